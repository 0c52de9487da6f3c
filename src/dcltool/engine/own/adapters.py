"""Makes a user's estimator keep the contract of its slot."""

import inspect
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from dcltool.errors import DclError
from dcltool.plugin.calls import call, class_scores


@dataclass(repr=False, eq=False)
class _Adapter(BaseEstimator):
    """`make` gives a fresh clone. Behind it, the user's seeds and devices are not overwritten.

    The estimator gets copies of the values, since one with `copy=False` writes to its input.
    """

    make: Callable[[], Any]
    random_state: int | None = None

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        groups: np.ndarray | None = None,
        batch: np.ndarray | None = None,
        spread: np.ndarray | None = None,
        pair_support: np.ndarray | None = None,
        fitted_selector: object = None,
    ) -> Self:
        estimator, offered = self.make(), {"groups": groups, "batch": batch, "spread": spread}
        offered_too = {"pair_support": pair_support, "fitted_selector": fitted_selector}
        params = estimator.get_params().items()
        unseeded = (k for k, v in params if k.rpartition("__")[2] == "random_state" and v is None)
        self.fitted_ = estimator.set_params(**dict.fromkeys(unseeded, self.random_state))
        with self._running(), config_context(enable_metadata_routing=False):
            routed = _share_subjects(estimator, y, groups)
            named = inspect.signature(estimator.fit).parameters
            routed |= {key: value for key, value in (offered | offered_too).items() if key in named}
            estimator.fit(X.copy(), y, **routed)
            self._learn(X, y)
        return self

    def _learn(self, X: np.ndarray, y: np.ndarray) -> None:
        """Take from the fitted estimator what the slot needs."""

    @contextmanager
    def _running(self) -> Iterator[None]:
        # A part with no parameter for a seed, such as a function that scores features, draws from
        # NumPy's global generator.
        state = np.random.get_state()  # noqa: NPY002
        np.random.seed(self.random_state)  # noqa: NPY002
        try:
            yield
        except (ValueError, TypeError, AttributeError, IndexError) as error:
            raise DclError(f"{type(self.fitted_).__name__} failed in a fold: {error}") from error
        finally:
            np.random.set_state(state)  # noqa: NPY002


def _share_subjects(estimator: Any, y: np.ndarray, groups: np.ndarray | None) -> dict[str, Any]:
    """Give the subjects to a `cv` that splits by groups, and return them as keywords of `fit`."""
    if isinstance(estimator, Pipeline):
        steps = ((name, step) for name, step in estimator.steps if hasattr(step, "fit"))
        return {
            f"{name}__{key}": value
            for name, step in steps
            for key, value in _share_subjects(step, y, groups).items()
        }
    cv: Any = estimator.get_params(deep=False).get("cv")
    if hasattr(cv, "get_metadata_routing") and cv.get_metadata_routing().consumes(
        "split", ["groups"]
    ):
        estimator.set_params(cv=list(cv.split(y, y, groups)))
    return {"groups": groups} if "groups" in inspect.signature(estimator.fit).parameters else {}


class Selector(_Adapter):
    """Only the choice of features is used, whatever else a pipeline does to their values."""

    def _learn(self, X: np.ndarray, y: np.ndarray) -> None:
        inner = getattr(self.fitted_, "best_estimator_", self.fitted_)
        if hasattr(inner, "get_support"):
            self.support_ = np.asarray(inner.get_support(), dtype=bool)
        else:
            names = np.array([f"x{i}" for i in range(X.shape[1])], dtype=object)
            kept = set(inner.get_feature_names_out(names))
            self.support_ = np.array([name in kept for name in names])
            if not kept <= set(names):
                raise ValueError(
                    "it selects among new features. Give it as part of the classifier."
                )
        # dcltool's own classifiers use this of dcltool's own selectors.
        if hasattr(inner, "pair_support_"):
            self.pair_support_ = inner.pair_support_

    def get_support(self) -> np.ndarray:
        return self.support_


class Reducer(_Adapter):
    def transform(self, X: np.ndarray, batch: np.ndarray | None = None) -> np.ndarray:
        with self._running():
            placed = call(self.fitted_.transform, X.copy(), batch=batch)
        return placed.toarray() if issparse(placed) else placed


class Classifier(_Adapter):
    def _learn(self, X: np.ndarray, y: np.ndarray) -> None:
        self.classes_ = np.unique(y)

    def predict(self, X: np.ndarray, batch: np.ndarray | None = None) -> np.ndarray:
        with self._running():
            predicted = np.ravel(call(self.fitted_.predict, X.copy(), batch=batch))
            if not np.isin(predicted, self.classes_).all():
                raise ValueError("it predicts values that are not classes. Give a classifier.")
        return predicted

    def decision_function(self, X: np.ndarray, batch: np.ndarray | None = None) -> np.ndarray:
        """Probabilities where there are any, else margins, else 1 or -1 for each class."""
        if not any(hasattr(self.fitted_, name) for name in ("predict_proba", "decision_function")):
            warnings.warn(
                f"{type(self.fitted_).__name__} gives a class but no score, so its AUC rests on "
                "one cut-off, and understates what a score could reach.",
                stacklevel=2,
            )
            return np.where(self.predict(X, batch)[:, None] == self.classes_, 1.0, -1.0)
        with self._running():
            scores = class_scores(self.fitted_, X.copy(), batch)
            if scores.shape != (len(X), len(self.classes_)):
                raise ValueError("it does not give one score for each class.")
        return scores


class Regressor(_Adapter):
    """Predicts a number, or a risk that is higher for an earlier event."""

    def predict(self, X: np.ndarray, batch: np.ndarray | None = None) -> np.ndarray:
        with self._running():
            return np.asarray(call(self.fitted_.predict, X.copy(), batch=batch), float).reshape(
                len(X)
            )
