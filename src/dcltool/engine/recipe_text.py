"""The recipe that a command runs: the file's own, with the slots and parameters that were given."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from dcltool.engine.own.step import any_step
from dcltool.engine.recipe import Recipe, Step, assign
from dcltool.engine.target import Target
from dcltool.errors import DclError, logger, unknown
from dcltool.limits import MAX_RECIPES
from dcltool.plugin.declaration import SLOTS
from dcltool.plugin.registry import registry

_EMPTY = {"selector": "none", "reducer": "none"}
_METHODS = (*SLOTS, "n_features", "params", "tune")


def recipe_of(
    own: Recipe,
    target: type[Target],
    given: Mapping[str, Any],
    step_of: Callable[..., Step] = Step.of,
) -> tuple[Recipe, list[Step]]:
    """The recipe, and the evaluators, which take parameters too. `given` are a command's options.

    Naming the method that a slot already holds keeps its stored parameters. A command that stores
    no recipe passes `any_step` as `step_of`, so that a slot can take an estimator too.
    """
    recipe, names = own, {kind: given.get(kind) for kind in SLOTS}
    if names["classifier"] in (None, ""):
        names["classifier"] = target.model
    if given.get("features") is not None and names["selector"] is None and own.selector:
        logger.info("The panel takes the place of the selector %s.", own.selector.method)
        names["selector"] = "none"
    for kind, name in names.items():
        if name == "none" and kind != "classifier":
            recipe = recipe.without(kind)
        elif name is not None:
            step, current = step_of(kind, name, {}), getattr(own, kind)
            same = current and isinstance(name, str) and current.method == step.method
            recipe = recipe if same else recipe.with_steps(step)
    params = dict(given.get("params") or {})
    if given.get("n_features") is not None:
        if recipe.selector is None:
            raise DclError("--n-features needs a selector. Name one with --selector.")
        params["selector.n_features"] = given["n_features"]
    fitting = (method for method in registry().methods("evaluator") if method.takes(target.kind))
    steps = [step.updated({}) for step in recipe.steps]
    steps += [Step.of("evaluator", method.name, {}) for method in fitting]
    steps = assign(steps, params, given.get("tune"))
    evaluators = steps[len(recipe.steps) :]
    if any(step.candidates for step in evaluators):
        raise DclError("An evaluator's parameter cannot be tuned. Give it a value with -p.")
    return recipe.with_steps(*steps[: len(recipe.steps)]), evaluators


def recipe_name(recipe: Recipe, own: Recipe) -> str:
    """Its steps, apart from preprocessing that it has from the file's `own` recipe."""
    shown = (step for step in recipe.steps if step not in (own.preprocess, own.correction))
    return " → ".join(map(str, shown))


def parse_recipe(own: Recipe, target: type[Target], text: str) -> tuple[str, Recipe, list[Step]]:
    """A name, and what `recipe_of` gives.

    Slots that the text does not fill are empty. Several values for a parameter are tuned.
    """
    slots: dict[str, Any] = dict(_EMPTY)
    name, params, tune = "", dict[str, str](), dict[str, str]()
    for item in re.split(r"[,;\s]+(?=[\w.-]+=)", text.strip()):
        key, equals, value = item.partition("=")
        if item == "discover":
            slots, name = dict(target.search), name or text.strip()
        elif not equals:
            raise DclError(
                f"The recipe {text!r} cannot be read. Write one as 'selector=anova n_features=10 "
                "classifier=svm', or 'discover'."
            )
        elif key == "name":
            name = value
        else:
            (slots if key in SLOTS else tune if "," in value else params)[key] = value
    recipe, evaluators = recipe_of(own, target, slots | {"params": params, "tune": tune})
    return name or recipe_name(recipe, own), recipe, evaluators


def _compared(own: Recipe, target: type[Target], given: Any) -> tuple[str, Recipe]:
    """From a text, a dictionary of `evaluate`'s keywords for the methods, or a classifier."""
    if isinstance(given, str):
        return parse_recipe(own, target, given)[:2]
    entries = given if isinstance(given, Mapping) else {"classifier": given}
    for key in entries:
        if key not in ("name", *_METHODS):
            raise unknown("entry of a recipe", key, ("name", *_METHODS))
    filled = {key: value for key, value in entries.items() if value is not None}
    for key in ("params", "tune"):
        if not isinstance(filled.get(key, {}), Mapping):
            raise DclError(f"A recipe's {key!r} must be a dictionary, by the parameters' names.")
    recipe = recipe_of(own, target, _EMPTY | filled, any_step)[0]
    return str(filled.get("name") or recipe_name(recipe, own)), recipe


def named_recipes(own: Recipe, target: type[Target], given: Sequence[Any]) -> dict[str, Recipe]:
    """Those of a comparison. If none are `given`, the common ones and the file's `own`."""
    listed = [given] if isinstance(given, str | Mapping) or hasattr(given, "fit") else given
    parsed = [_compared(own, target, each) for each in listed or target.common_recipes]
    if not listed and (own.selector or own.reducer):
        replayed = recipe_of(own, target, {})[0]
        parsed = [(recipe_name(replayed, own), replayed), *(p for p in parsed if p[1] != replayed)]
    if not 2 <= len(parsed) <= MAX_RECIPES:
        raise DclError(f"compare takes 2 to {MAX_RECIPES} recipes, and --recipe has {len(parsed)}.")
    if len({recipe.covariates for _, recipe in parsed}) > 1:
        raise DclError("The recipes must correct for the same covariates. Set those by preprocess.")
    named: dict[str, Recipe] = {}
    for place, (name, recipe) in enumerate(parsed, start=1):
        # Estimators can differ in what their text leaves out, such as the body of a function.
        if name in named and name == recipe_name(recipe, own) and recipe not in named.values():
            name += f" (recipe {place})"
        if named.setdefault(name, recipe) is not recipe:
            raise DclError(f"Two recipes are both {name!r}. Leave one out, or give each a name=.")
    return named


def chosen_recipe(
    own: Recipe, target: type[Target], given: Mapping[str, Any]
) -> tuple[str, Recipe, list[Step]]:
    """From the text `recipe`, or else from the options for the single methods."""
    if given["recipe"] is None:
        recipe, evaluators = recipe_of(own, target, given, any_step)
        return recipe_name(recipe, own), recipe, evaluators
    if any(given[key] not in (None, {}) for key in _METHODS):
        raise DclError(
            "--recipe names the methods and their parameters. Move --selector, --reducer, "
            "--classifier, --n-features, --param and --tune into its text, or leave it out."
        )
    return parse_recipe(own, target, given["recipe"])
