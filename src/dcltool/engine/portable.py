"""A fitted recipe as plain arrays, and back. Nothing in them is code, or names code to import."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from dcltool.engine.model import Chosen, Model
from dcltool.engine.recipe import Recipe
from dcltool.engine.target import Target
from dcltool.errors import DclError, listing
from dcltool.plugin.calls import get_state, set_state
from dcltool.plugin.registry import registry

Arrays = dict[str, np.ndarray]


def check_portable(recipe: Recipe) -> None:
    for step in filter(None, (recipe.correction, recipe.reducer, recipe.classifier)):
        if not step.declaration.portable:
            others = [method.name for method in registry().methods(step.kind) if method.portable]
            raise DclError(
                f"The {step.kind} {step.method} cannot be saved as plain numbers, and a model file "
                f"holds no pickle or code. Use one of {listing(others, 20)}."
            )


def masked(batches: np.ndarray) -> np.ndarray:
    """Digests in place of the batches' names, which are the subjects' under subject centring."""
    return np.array([hashlib.sha256(str(name).encode()).hexdigest()[:24] for name in batches])


def to_arrays(fitted: Model, batches: np.ndarray | None) -> Arrays:
    steps = {
        slot: getattr(fitted, slot) for slot in ("reducer", "clinical", "classifier", "outlook")
    }
    arrays = {"center": np.asarray(fitted.center), "spread": np.asarray(fitted.spread)}
    if (modality := fitted.preprocessor.modality) is not None:
        arrays["modality"] = fitted.preprocessor.codes
    for code, part in fitted.preprocessor.parts.items():
        ending = "" if modality is None else str(code)
        steps |= {f"preprocess{ending}": part, f"correction{ending}": vars(part).get("correction_")}
    if fitted.selector is not None:
        arrays["support"] = fitted.selector.get_support()
    for slot, estimator in steps.items():
        state = {} if estimator is None else get_state(estimator, but=("correction_",))
        for name, values in state.items():
            named = batches is not None and values.dtype.kind == "U" and values.ndim == 1
            named = named and bool(np.isin(values, np.asarray(batches)).all())
            arrays[f"{slot}.{name}"] = masked(values) if named else values
    return arrays


def from_arrays(
    recipe: Recipe,
    arrays: Mapping[str, np.ndarray],
    target: Target,
    clinical: Any = None,
    joined: Any = None,
) -> Model:
    """The methods are looked up by name among those installed. Batches must be `masked`.

    `clinical` is the unfitted estimator of the clinical terms, if the model has any. `joined` makes
    one preprocessor of those of several modalities.
    """

    def restored(slot: str, estimator: Any) -> Any:
        owned = (key.partition(".") for key in arrays)
        state = {name: arrays[f"{slot}.{name}"] for owner, _, name in owned if owner == slot}
        return None if estimator is None else set_state(estimator, state)

    def built(slot: str, ending: object = "") -> Any:
        step = getattr(recipe, slot)
        return restored(f"{slot}{ending}", step and step.build(target.kind))

    def preparing(ending: object = "") -> Any:
        part = built("preprocess", ending)
        if recipe.correction is not None:
            part.correction = part.correction_ = built("correction", ending)
        return part

    check_portable(recipe)
    if (codes := arrays.get("modality")) is not None:
        present = (c for c in np.unique(codes).tolist() if f"preprocess{c}.kept_" in arrays)
        preprocessor = joined({code: preparing(code) for code in present}, codes)
    model = Model(
        preparing() if codes is None else preprocessor,
        Chosen(arrays["support"]) if "support" in arrays else None,
        built("reducer"),
        built("classifier"),
        type(target),
        center=arrays["center"],
        spread=float(arrays["spread"]),
        clinical=restored("clinical", clinical),
        outlook=restored("outlook", target.outlook()),
    )
    return (
        replace(model, classifier=restored("classifier", target.guess())) if model.empty else model
    )
