"""The array checks with which an estimator's methods begin."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from dcltool.errors import DclError


def labelled(estimator: Any, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Check training data and set `classes_`. Returns float64 values, and positions in it."""
    data, labels = validate_data(estimator, X, y, dtype=np.float64)
    check_classification_targets(labels)
    estimator.classes_, codes = np.unique(labels, return_inverse=True)
    if len(estimator.classes_) < 2:
        raise DclError("The training samples hold one class. At least two are needed.")
    return data, codes


def unseen(estimator: Any, X: ArrayLike, *, allow_nan: bool = False) -> np.ndarray:
    """Check new samples against what a fitted estimator was trained on."""
    check_is_fitted(estimator)
    finite = "allow-nan" if allow_nan else True
    return validate_data(estimator, X, dtype=np.float64, reset=False, ensure_all_finite=finite)


def subject_codes(groups: ArrayLike | None, samples: int) -> np.ndarray:
    """Codes from 0. Without `groups`, each sample is a subject."""
    return np.arange(samples) if groups is None else np.unique(groups, return_inverse=True)[1]
