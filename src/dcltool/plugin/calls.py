"""How the engine talks to an estimator. Methods composed of other methods use the same calls."""

import inspect
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache
from typing import Any

import numpy as np


@lru_cache(256)
def _parameters(function: Callable[..., Any]) -> Collection[str]:
    return inspect.signature(function).parameters


def call(function: Callable[..., Any], *args: Any, **offered: Any) -> Any:
    """Call `function`, adding those offered keywords that its signature names."""
    named = _parameters(getattr(function, "__func__", function))
    return function(*args, **{key: value for key, value in offered.items() if key in named})


def configured(estimator: Any, **settings: object) -> Any:
    """An unfitted copy, with each setting applied wherever it or an inner estimator has it."""
    from sklearn.base import clone  # `import` uses this module too, and starts faster without.

    copy = clone(estimator)
    leaves = {key: key.rpartition("__")[2] for key in copy.get_params()}
    return copy.set_params(**{k: settings[leaf] for k, leaf in leaves.items() if leaf in settings})


def class_scores(estimator: Any, X: np.ndarray, batch: np.ndarray | None = None) -> np.ndarray:
    """One column per class, higher for a likelier class: probabilities where there are any."""
    if hasattr(estimator, "predict_proba"):
        return np.asarray(call(estimator.predict_proba, X, batch=batch), dtype=float)
    margins = np.asarray(call(estimator.decision_function, X, batch=batch), dtype=float)
    return np.column_stack([-margins, margins]) if margins.ndim == 1 else margins


def _is_state(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")


def get_state(estimator: Any, but: Collection[str] = ()) -> dict[str, np.ndarray]:
    """What a portable estimator has learned, as arrays that `numpy.savez` stores unpickled."""
    state = {}
    for name, value in vars(estimator).items():
        if _is_state(name) and name not in but:
            state[name] = np.asarray(value)
            if state[name].dtype.hasobject:
                raise TypeError(f"{type(estimator).__name__}.{name} is not a plain array.")
    return state


def set_state(estimator: Any, state: Mapping[str, np.ndarray]) -> Any:
    """Make an unfitted estimator fitted, from the result of `get_state`."""
    for name, value in state.items():
        if not _is_state(name):
            raise ValueError(f"{name!r} is no name for what an estimator learns")
        setattr(estimator, name, value.item() if value.ndim == 0 else value)
    return estimator
