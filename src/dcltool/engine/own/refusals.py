"""What keeps an estimator from filling a slot."""

from collections.abc import Iterator, Mapping
from typing import Any

from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from dcltool.engine.own.text import is_estimator, short_text
from dcltool.errors import DclError, short
from dcltool.plugin.declaration import ORDERED

_NEEDS = {"selector": "get_support", "reducer": "transform", "classifier": "predict"}


def unfitted_copy(slot: str, estimator: Any) -> Any:
    """A clone, if the estimator suits the slot and will learn from each training fold alone."""
    if isinstance(estimator, type):
        name = estimator.__name__
        raise DclError(f"The {slot} {name} is a class. Give an instance of it, such as {name}().")
    if not all(hasattr(estimator, method) for method in ("fit", "get_params", "set_params")):
        raise DclError(
            f"The {slot} {short(short_text(estimator), 60)} is neither a method's name nor a "
            "scikit-learn estimator, which has fit, get_params and set_params."
        )
    subject = f"The {slot} {type(estimator).__name__}"
    try:
        copy, kept = clone(estimator), next(_kept_fits(estimator), None)
    except (TypeError, RuntimeError, AttributeError) as error:
        raise DclError(f"{subject} cannot be copied for each fold: {error}") from error
    if kept:
        raise DclError(
            f"{subject} keeps an earlier fit ({kept}), which may have seen the held-out samples. "
            "Give it without that, so that each training fold fits it afresh."
        )
    if cause := _misfit(slot, copy):
        raise DclError(f"{subject} {cause}")
    return copy


def _kept_fits(value: Any) -> Iterator[str]:
    """The parts, at any depth, that cloning would leave fitted."""
    if is_estimator(value):
        if clone(value) is value:
            yield type(value).__name__
        yield from _kept_fits(value.get_params(deep=False))
    elif isinstance(value, Mapping):
        for key, part in value.items():
            # In a grid of parameters, a name has a prefix and several values.
            name = str(key).rpartition("__")[2]
            for each in part if isinstance(part, list | tuple) else [part]:
                if name in ("prefit", "cv") and str(each) in ("True", "prefit"):
                    yield f"{name}={each!r}"
            yield from _kept_fits(part)
    elif isinstance(value, list | tuple):
        for part in value:
            yield from _kept_fits(part)
    elif is_estimator(owner := getattr(value, "__self__", None)):
        yield f"a method of {type(owner).__name__}"


def _selects(estimator: Any) -> bool:
    if isinstance(estimator, Pipeline):
        return _selects(estimator[-1])
    searches = hasattr(estimator, "refit") and hasattr(estimator, "estimator")
    return _selects(estimator.estimator) if searches else hasattr(estimator, "get_support")


def _kind(estimator: Any) -> str | None:
    return get_tags(estimator).estimator_type if hasattr(estimator, "__sklearn_tags__") else None


def targets_of(estimator: Any) -> tuple[str, ...]:
    """Those that it may predict. scikit-learn has no tag for a model of survival."""
    kinds = {"classifier": ("classes",), "regressor": ("continuous",)}
    return kinds.get(_kind(estimator) or "", ("classes", *ORDERED))


def _misfit(slot: str, estimator: Any) -> str:
    kind, selects = _kind(estimator), _selects(estimator)
    # An ensemble may have no `predict` until it is fitted.
    classifies = kind in ("classifier", "regressor") or (not kind and hasattr(estimator, "predict"))
    reduces = hasattr(estimator, "transform") and not selects
    suits = {"selector": selects, "classifier": classifies, "reducer": reduces}
    if suits[slot]:
        return ""
    if other := next((name for name, suited in suits.items() if suited), None):
        return f"is in the wrong slot: it is a {other}. Give it as the {other}."
    if slot == "classifier" and kind:
        return f"is no classifier: scikit-learn calls it a {kind.replace('_', ' ')}."
    return f"has no method {_NEEDS[slot]}, which a {slot} needs for held-out samples."
