"""The recipe that a command runs: the file's own, with the slots and parameters that were given."""

import logging
import re
from collections.abc import Iterable, Mapping
from typing import Any

from anndata import AnnData

from dcltool.api.job import record_of
from dcltool.engine.recipe import Recipe, Step, assign
from dcltool.engine.record import Record
from dcltool.errors import DclError
from dcltool.files.atomic import PathLike
from dcltool.plugin.declaration import Kind
from dcltool.plugin.registry import registry

logger = logging.getLogger("dcltool")

Features = Iterable[str] | PathLike
DISCOVER: dict[str, Any] = {"selector": "forward", "reducer": "none", "classifier": "gaussian"}


def recipe_of(
    adata: AnnData,
    *,
    selector: str | None = None,
    reducer: str | None = None,
    classifier: str | None = None,
    n_features: int | None = None,
    params: Mapping[str, Any] | None = None,
    tune: Mapping[str, Any] | None = None,
    features: Features | None = None,
) -> tuple[Recipe, list[Step]]:
    """The recipe, and the evaluators, which take parameters too."""
    recipe = record_of(adata).recipe
    if features is not None and selector is None and recipe.selector is not None:
        logger.info("The panel takes the place of the selector %s.", recipe.selector.method)
        selector = "none"
    recipe = _with_methods(recipe, selector=selector, reducer=reducer, classifier=classifier)
    given = dict(params or {})
    if n_features is not None:
        if recipe.selector is None:
            raise DclError("--n-features needs a selector. Name one with --selector.")
        given["selector.n_features"] = n_features
    judges = [Step.of("evaluator", m.name, {}) for m in registry().methods("evaluator")]
    steps = assign([*(step.updated({}) for step in recipe.steps), *judges], given, tune)
    if any(step.kind == "evaluator" and step.candidates for step in steps):
        raise DclError("An evaluator's parameter cannot be tuned. Give it a value with -p.")
    return recipe.with_steps(*steps[: -len(judges)]), steps[-len(judges) :]


def recipe_name(recipe: Recipe, own: Recipe) -> str:
    """Its steps, apart from preprocessing that it has from the file's `own` recipe."""
    shown = (step for step in recipe.steps if step not in (own.preprocess, own.correction))
    return " → ".join(map(str, shown))


def parse_recipe(adata: AnnData, text: str) -> tuple[str, Recipe, list[Step]]:
    """A name, and what `recipe_of` gives.

    Slots that the text does not fill are empty. Several values for a parameter are tuned.
    """
    slots: dict[str, Any] = {"selector": "none", "reducer": "none"}
    name, params, tune = "", dict[str, str](), dict[str, str]()
    for item in re.split(r"[,;\s]+(?=[\w.-]+=)", text.strip()):
        key, equals, value = item.partition("=")
        if item == "discover":
            slots, name = dict(DISCOVER), name or text.strip()
        elif not equals:
            raise DclError(
                f"The recipe {text!r} cannot be read. Write one as 'selector=anova n_features=10 "
                "classifier=svm', or 'discover'."
            )
        elif key == "name":
            name = value
        else:
            (slots if key in DISCOVER else tune if "," in value else params)[key] = value
    recipe, judges = recipe_of(adata, **slots, params=params, tune=tune)
    return name or recipe_name(recipe, Record.read(adata).recipe), recipe, judges


def _with_methods(recipe: Recipe, **methods: str | None) -> Recipe:
    """Naming the method that a slot already holds keeps its stored parameters."""
    methods["classifier"] = methods["classifier"] or "logistic"
    kind: Kind
    for kind in ("selector", "reducer", "classifier"):
        name, current = methods[kind], getattr(recipe, kind)
        if name == "none" and kind != "classifier":
            recipe = recipe.without(kind)
        elif name is not None:
            step = Step.of(kind, name, {})
            recipe = (
                recipe if current and current.method == step.method else recipe.with_steps(step)
            )
    return recipe
