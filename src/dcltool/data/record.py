"""What a file remembers of its analysis: its recipe, column roles and seed."""

import json
from dataclasses import asdict, dataclass, field
from typing import Self

from anndata import AnnData

from dcltool.data.roles import Roles
from dcltool.engine.recipe import Recipe
from dcltool.errors import DclError
from dcltool.io.uns import KEY, remember, stored


@dataclass(frozen=True)
class Record:
    """Kept as JSON text, since HDF5 holds no `None` and takes no `BCR/ABL` as a key."""

    recipe: Recipe = field(default_factory=Recipe)
    roles: Roles = field(default_factory=Roles)
    seed: int = 0

    @classmethod
    def read(cls, adata: AnnData) -> Self:
        entry = stored(adata)
        if "recipe" not in entry:
            return cls()
        try:
            recipe = Recipe.from_dict(json.loads(entry["recipe"]))
            return cls(recipe, Roles(**json.loads(entry["roles"])), int(entry["seed"]))
        except (ValueError, TypeError, KeyError) as error:
            raise DclError(
                f"The recipe in uns[{KEY!r}] is damaged ({error}). Start again from the original "
                "file."
            ) from error

    def write(self, adata: AnnData) -> None:
        recipe, roles = json.dumps(self.recipe.to_dict()), json.dumps(asdict(self.roles))
        remember(adata, recipe=recipe, roles=roles, seed=self.seed)
