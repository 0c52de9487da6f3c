"""The checks with which an estimator's methods begin."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from dcltool.errors import DclError
from dcltool.plugin.declaration import Param


def _is_ready(X: Any, fewest: int, allow_nan: bool) -> bool:
    """Whether scikit-learn's checks would pass `X` unchanged. They cost as much as a small fit."""
    return (
        type(X) is np.ndarray
        and X.dtype == np.float64
        and X.ndim == 2
        and len(X) >= fewest
        and X.size > 0
        and bool(not np.isinf(X).any() if allow_nan else np.isfinite(X).all())
    )


def seen(estimator: Any, X: Any, *, allow_nan: bool = False, fewest: int = 1) -> np.ndarray:
    """Check training values, and return them as float64."""
    if _is_ready(X, fewest, allow_nan) and not hasattr(estimator, "feature_names_in_"):
        estimator.n_features_in_ = X.shape[1]
        return X
    finite = "allow-nan" if allow_nan else True
    return validate_data(
        estimator, X, dtype=np.float64, ensure_all_finite=finite, ensure_min_samples=fewest
    )


def labelled(estimator: Any, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Check training data and set `classes_`. Returns float64 values, and positions in it."""
    coded = type(y) is np.ndarray and y.dtype.kind == "i"
    if coded and type(X) is np.ndarray and y.shape == X.shape[:1]:
        X = seen(estimator, X)
    else:
        X, y = validate_data(estimator, X, y, dtype=np.float64)
        check_classification_targets(y)
    estimator.classes_, codes = np.unique(y, return_inverse=True)
    if len(estimator.classes_) < 2:
        raise DclError("The training samples hold one class. At least two are needed.")
    return X, codes


def ordered(estimator: Any, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Check training data whose `y` is numbers, or events and times in that order."""
    if not (fields := getattr(getattr(y, "dtype", None), "names", None)):
        if type(y) is np.ndarray and y.dtype == float and y.ndim == 1 and np.isfinite(y).all():
            check_consistent_length(X := seen(estimator, X, fewest=2), y)
            return X, y
        X, y = validate_data(
            estimator, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2
        )
        return X, y.astype(float)
    check_consistent_length(X := seen(estimator, X, fewest=2), y)
    if len(fields) != 2 or y.dtype[0].kind != "b" or not np.isfinite(y[fields[1]]).all():
        raise DclError("y must have an event and a time for each sample. See dcltool.survival_y.")
    return X, y.astype([("event", bool), ("time", float)])


def unseen(estimator: Any, X: Any, *, allow_nan: bool = False) -> np.ndarray:
    """Check new samples against what a fitted estimator was trained on."""
    width = (
        None if hasattr(estimator, "feature_names_in_") else vars(estimator).get("n_features_in_")
    )
    if _is_ready(X, 1, allow_nan) and X.shape[1] == width:
        return X
    check_is_fitted(estimator)
    finite = "allow-nan" if allow_nan else True
    return validate_data(estimator, X, dtype=np.float64, reset=False, ensure_all_finite=finite)


def subject_codes(groups: ArrayLike | None, samples: int) -> np.ndarray:
    """Codes from 0. Without `groups`, each sample is a subject."""
    return np.arange(samples) if groups is None else np.unique(groups, return_inverse=True)[1]


def seed_of(estimator: Any) -> int:
    return int(check_random_state(estimator.random_state).randint(2**31))


def checked(estimator: Any, params: Iterable[Param]) -> dict[str, Any]:
    """The values of those declared parameters that the estimator has."""
    return {p.name: p.parse(vars(estimator)[p.name]) for p in params if p.name in vars(estimator)}


class Supervised(BaseEstimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
