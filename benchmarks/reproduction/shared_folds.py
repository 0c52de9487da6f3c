"""`evaluate` for several classifiers at once, with the steps before them fitted once per fold."""

from collections.abc import Mapping
from typing import Any

from anndata import AnnData

from dcltool.data.analysis import prepare, record_of
from dcltool.engine.recipe import Recipe, Step
from dcltool.options.commands import COMPARE
from dcltool.plugin.held_out import HeldOut
from dcltool.validation.ledger import Sharing
from dcltool.validation.protocols import cross_validation
from dcltool.validation.scoring import score


def held_out(
    adata: AnnData,
    recipe: Recipe,
    classifiers: Mapping[str, dict],
    cv: str,
    panel: list[str] | None = None,
    **options: Any,
) -> dict[str, HeldOut]:
    steps = (Step.of("classifier", name, params) for name, params in classifiers.items())
    options = COMPARE.parse({"cv": cv, **options}) | {"features": panel}
    recipes = {step.method: recipe.with_steps(step) for step in steps}
    analysis = prepare(adata, record_of(adata, options), recipes, options)
    scores = score(cross_validation(analysis), Sharing(jobs=-1))
    return {each.name: each.held_out for each in scores}
