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
        "preprocess": fitted.preprocessor,
        "correction": getattr(fitted.preprocessor, "correction_", None),
        "reducer": fitted.reducer,
        "clinical": fitted.clinical,
        "classifier": None if fitted.empty else fitted.classifier,
    }
    arrays = {"center": np.asarray(fitted.center), "spread": np.asarray(fitted.spread)}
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
    recipe: Recipe, arrays: Mapping[str, np.ndarray], target: Target, clinical: Any = None
) -> Model:
    """The methods are looked up by name among those installed. Batches must be `masked`.

    `clinical` is the unfitted estimator of the clinical terms, if the model has any.
    """
    check_portable(recipe)
    built = {str(step.kind): step.build() for step in recipe.without("selector").steps}
    for slot, estimator in (built | ({"clinical": clinical} if clinical else {})).items():
        owned = (key.partition(".") for key in arrays)
        set_state(estimator, {n: arrays[f"{slot}.{n}"] for owner, _, n in owned if owner == slot})
    preprocessor = built.pop("preprocess")
    if "correction" in built:
        preprocessor.correction = preprocessor.correction_ = built.pop("correction")
    selector = Chosen(arrays["support"]) if "support" in arrays else None
    scaling: dict[str, Any] = {"center": arrays["center"], "spread": float(arrays["spread"])}
    model = Model(
        preprocessor, selector, **built, target=type(target), clinical=clinical, **scaling
    )
    return replace(model, classifier=target.guess()) if model.empty else model
