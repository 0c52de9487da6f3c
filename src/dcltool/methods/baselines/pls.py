"""Partial least squares discriminant analysis."""

import warnings
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.cross_decomposition import PLSRegression

from dcltool.methods.baselines import COMPONENTS
from dcltool.methods.baselines.deviance import best_candidate, class_weights
from dcltool.methods.classifiers.linear import LinearLogits
from dcltool.methods.rowspace import centred_product, is_wide, row_space
from dcltool.methods.solvers.logistic import fit_logistic
from dcltool.plugin.validation import labelled, seed_of, subject_codes

_MOST_TRIED = 10


@dataclass(repr=False, eq=False, kw_only=True)
class PLSDA(LinearLogits):
    """Class-balanced logistic regression on PLS components. `n_components_` is how many it used.

    Examples
    --------
    >>> X, y = [[0, 1], [1, 0], [4, 4], [5, 6]], ["a", "a", "b", "b"]
    >>> PLSDA(n_components=1).fit(X, y).predict([[4, 3]]).tolist()
    ['b']
    """

    n_components: int = 0
    random_state: int | None = 0

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`groups` are the subjects, which the inner cross-validation keeps whole."""
        count, (data, codes) = COMPONENTS.parse(self.n_components), labelled(self, X, y)
        mean = data.mean(axis=0)
        # Rotating the features changes no component, so the inner folds can share the row space.
        Z, values = row_space(data, mean) if is_wide(data) else (data - mean, None)
        classes = len(self.classes_)

        def logits(train: np.ndarray, test: np.ndarray) -> list[np.ndarray]:
            most = max(_MOST_TRIED, classes)
            axes = _axes(Z[train], codes[train], most)
            fits = (_on_axes(Z[train], codes[train], axes[:, : k + 1]) for k in range(most))
            return [slopes @ Z[test].T + intercept[:, None] for slopes, intercept in fits]

        if not count:
            subjects = subject_codes(groups, len(codes))
            count = 1 + best_candidate(logits, codes, subjects, seed_of(self), classes - 1)
        axes = _axes(Z, codes, count)
        slopes, intercept = _on_axes(Z, codes, axes)
        if values is not None:
            slopes = centred_product(slopes / values @ Z.T, data, mean)
        self.coef_, self.intercept_ = slopes, intercept - slopes @ mean
        self.n_components_ = axes.shape[1]
        return self


def _axes(X: np.ndarray, y: np.ndarray, most: int) -> np.ndarray:
    """Features × as many components as there are, up to `most`. Each has unit variance."""
    weights = class_weights(y)
    A, B = (np.sqrt(weights)[:, None] * (M - weights @ M) for M in (X, np.eye(y.max() + 1)[y]))
    rank = np.linalg.matrix_rank(A, 1e-9 * np.abs(X).max())
    for count in range(min(most, rank), 0, -1):
        # Asked for a component that has no covariance with the classes, PLS divides zero by zero.
        with suppress(FloatingPointError), np.errstate(invalid="raise"), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "[yY] residual is constant")
            # PLSRegression takes no weights, and would centre the weighted rows once more. With
            # their mirror images, their mean is zero.
            pls = PLSRegression(count, scale=False, max_iter=10_000, tol=1e-10)
            axes = pls.fit(np.vstack([A, -A]), np.vstack([B, -B])).x_rotations_
            axes = axes[:, pls.x_weights_.any(axis=0)]
            return axes / np.linalg.norm(A @ axes, axis=0)
    return np.zeros((X.shape[1], 0))


def _on_axes(X: np.ndarray, y: np.ndarray, axes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The logistic model of the components, in the units of `X`."""
    slopes, intercept = fit_logistic(X @ axes, y, 1.0)
    return slopes @ axes.T, intercept
