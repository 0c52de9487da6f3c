"""The recipe that a command runs: the file's own, with the slots and parameters that were given."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from dcltool.engine.recipe import Recipe, Step, assign
from dcltool.engine.target import Target
from dcltool.errors import DclError, logger
from dcltool.limits import MAX_RECIPES
from dcltool.plugin.declaration import SLOTS
from dcltool.plugin.registry import registry


def recipe_of(
    own: Recipe, target: type[Target], given: Mapping[str, Any]
) -> tuple[Recipe, list[Step]]:
    """The recipe, and the evaluators, which take parameters too. `given` are a command's options.

    Naming the method that a slot already holds keeps its stored parameters.
    """
    recipe, names = own, {kind: given.get(kind) for kind in SLOTS}
    names["classifier"] = names["classifier"] or target.model
    if given.get("features") is not None and names["selector"] is None and own.selector:
        logger.info("The panel takes the place of the selector %s.", own.selector.method)
        names["selector"] = "none"
    for kind, name in names.items():
        if name == "none" and kind != "classifier":
            recipe = recipe.without(kind)
        elif name is not None:
            step, current = Step.of(kind, name, {}), getattr(own, kind)
            same = current and current.method == step.method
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
    slots: dict[str, Any] = {"selector": "none", "reducer": "none"}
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


def named_recipes(own: Recipe, target: type[Target], texts: Sequence[str]) -> dict[str, Recipe]:
    """Those of a comparison. Without `texts`, the common ones and the file's `own`."""
    listed = [texts] if isinstance(texts, str) else texts or target.common_recipes
    parsed = [parse_recipe(own, target, text)[:2] for text in listed]
    if not texts and (own.selector or own.reducer):
        replayed = recipe_of(own, target, {})[0]
        parsed = [(recipe_name(replayed, own), replayed), *(p for p in parsed if p[1] != replayed)]
    if not 2 <= len(parsed) <= MAX_RECIPES:
        raise DclError(f"compare takes 2 to {MAX_RECIPES} recipes, and --recipe has {len(parsed)}.")
    if len({recipe.covariates for _, recipe in parsed}) > 1:
        raise DclError("The recipes must correct for the same covariates. Set those by preprocess.")
    named: dict[str, Recipe] = {}
    for name, recipe in parsed:
        if named.setdefault(name, recipe) is not recipe:
            raise DclError(f"Two recipes are both {name!r}. Leave one out, or give each a name=.")
    return named


def chosen_recipe(
    own: Recipe, target: type[Target], given: Mapping[str, Any]
) -> tuple[str, Recipe, list[Step]]:
    """From the text `recipe`, or else from the options for the single methods."""
    if given["recipe"] is None:
        recipe, evaluators = recipe_of(own, target, given)
        return recipe_name(recipe, own), recipe, evaluators
    if any(given[key] not in (None, {}) for key in (*SLOTS, "n_features", "params", "tune")):
        raise DclError(
            "--recipe names the methods and their parameters. Move --selector, --reducer, "
            "--classifier, --n-features, --param and --tune into its text, or leave it out."
        )
    return parse_recipe(own, target, given["recipe"])
