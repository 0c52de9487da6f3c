"""What a file remembers under `uns["dcltool"]`: its recipe, column roles and seed."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from anndata import AnnData

from dcltool.engine.recipe import Recipe
from dcltool.engine.roles import Roles
from dcltool.errors import DclError

KEY = "dcltool"
FORMAT = 1
LABEL_FREE = "label-free-ms"


def stored(adata: AnnData) -> dict[str, Any]:
    """A copy of the file's entry, which is empty for a file that dcltool has not seen."""
    entry = adata.uns.get(KEY, {})
    if not isinstance(entry, dict):
        raise DclError(f"uns[{KEY!r}] is not a dcltool record. Rename or delete it.")
    if str(entry.get("format", FORMAT)) != str(FORMAT):
        raise DclError(
            f"This file's recipe has format {entry['format']}, and this dcltool reads format "
            f"{FORMAT}. Upgrade dcltool."
        )
    return dict(entry)


def remember(adata: AnnData, **entries: Any) -> None:
    # A new dict: subsets of an AnnData can share the old one.
    adata.uns[KEY] = {**stored(adata), "format": FORMAT, **entries}


def is_label_free(adata: AnnData) -> bool:
    return str(stored(adata).get("assay")) == LABEL_FREE


def is_from_text(adata: AnnData) -> bool:
    """Whether the file was read from a table or workbook, where a gap is written as a word."""
    account = json.loads(stored(adata).get("imported", '{"text": false}'))
    return bool(account.get("text", account.get("format") not in ("h5ad", "rds")))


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
