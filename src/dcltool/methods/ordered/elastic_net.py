"""The lasso and the elastic net for a number or a time to an event, with glmnet's objective.

Each step of reweighted least squares is solved by scikit-learn's coordinate descent.
"""

import warnings
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from dcltool.engine.ordered.response import Response
from dcltool.engine.splits import subject_folds
from dcltool.engine.survival.cox import Fit
from dcltool.engine.tuning import FOLDS
from dcltool.methods.baselines import L1_RATIO, PENALTY
from dcltool.methods.baselines.elastic_net import FINE, ROUGH, SparseSelector, candidates
from dcltool.methods.baselines.path import descend
from dcltool.methods.ordered.linear import LinearScore
from dcltool.plugin.validation import ordered, seed_of, subject_codes

_MOST_ROUNDS = 500
_PATIENCE = 3  # The search ends once this many weaker penalties in a row have done no better.


def _path(
    X: np.ndarray, loss: Callable[[np.ndarray], Fit], penalties: np.ndarray, tolerance: float
) -> Iterator[np.ndarray]:
    """The weights for each row of L1 and L2 `penalties`. Each starts from the one before."""
    w, fit = np.zeros(X.shape[1]), loss(np.zeros(len(X)))
    pull = fit.residuals @ X / len(X)
    least = np.abs(pull).max() / 100
    for l1, l2 in penalties:
        for _ in range(_MOST_ROUNDS):
            own = np.flatnonzero((w != 0) | (np.abs(pull) > l1))
            old, slope, values = w[own], pull[own], X[:, own]
            off = np.where(old, np.abs(slope - l1 * np.sign(old) - l2 * old), np.abs(slope) - l1)
            if off.max(initial=0) <= tolerance * max(l1, least):
                break
            weights = np.maximum(fit.expected, 1e-9)
            z = values @ old + fit.residuals / weights
            w[own] = descend(values, z, weights / len(X), l1, l2, old)[0]
            before = fit.loss / len(X) + l1 * np.abs(old).sum() + l2 * (old @ old) / 2
            for _ in range(30):
                fit = loss(values @ w[own])
                if fit.loss / len(X) + l1 * np.abs(w).sum() + l2 * (w @ w) / 2 <= before * (
                    1 + 1e-12
                ):
                    break
                w[own] = (w[own] + old) / 2
            pull = fit.residuals @ X / len(X)
        else:
            warnings.warn("The elastic net did not converge.", ConvergenceWarning, stacklevel=2)
        yield w.copy()


def _solve(estimator: Any, X: np.ndarray, response: Response, subjects: np.ndarray) -> np.ndarray:
    """Also sets the estimator's `penalty_`."""
    penalty, ratio = PENALTY.parse(estimator.penalty), L1_RATIO.parse(estimator.l1_ratio)
    strengths = candidates(X, np.abs(response.residuals @ X).max() / len(X) / ratio)
    # As in glmnet, the units of a number change no choice.
    parts = np.array([ratio, (1 - ratio) / (1 if response.cox else response.residuals.std() or 1)])
    whole = response.loss(np.arange(len(X)))
    if not penalty:
        folds = subject_folds(0 * subjects, subjects, FOLDS, seed_of(estimator))
        own = [(fold.train, response.loss(fold.train)) for fold in folds]
        paths = (_path(X[rows], loss, np.outer(strengths, parts), ROUGH) for rows, loss in own)
        losses: list[float] = []
        for each in zip(*paths, strict=True):
            # What the held-out subjects add to the loss. They may be too few for one of their own.
            pairs = zip(np.array(each) @ X.T, own, strict=True)
            losses.append(sum(whole(s).loss - loss(s[rows]).loss for s, (rows, loss) in pairs))
            if len(losses) - np.argmin(losses) > _PATIENCE:
                break
        penalty = strengths[np.argmin(losses)]
    estimator.penalty_, steps = float(penalty), np.append(strengths[strengths > penalty], penalty)
    return deque(_path(X, whole, np.outer(steps, parts), FINE), maxlen=1).pop()


class _Model(LinearScore):
    def _weights(self, X: np.ndarray, response: Response, subjects: np.ndarray) -> np.ndarray:
        return _solve(self, X, response, subjects)


class _Selector(SparseSelector):
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        given: np.ndarray | None = None,
        cohort: np.ndarray | None = None,
    ) -> Self:
        data, outcome = ordered(self, X, y)
        values, _ = (response := Response(outcome, given, cohort)).beyond(data)
        weights = _solve(self, values, response, subject_codes(groups, len(data)))
        pull = response.loss(np.arange(len(data)))(values @ weights).residuals @ values
        return self._keep(data, weights[None], pull[None])


@dataclass(repr=False, eq=False, kw_only=True)
class LassoRegressor(_Model):
    """Linear or Cox regression with an L1 penalty. `penalty_` is the strength it used.

    Examples
    --------
    >>> X, y = [[0, 1], [1, 0], [4, 0], [5, 1]], [0.0, 1, 4, 5]
    >>> LassoRegressor(penalty=0.425).fit(X, y).coef_.round(2).tolist()
    [0.9, 0.0]
    """

    penalty: float = 0.0
    random_state: int | None = 0
    l1_ratio = 1.0


@dataclass(repr=False, eq=False, kw_only=True)
class ElasticNetRegressor(_Model):
    """As `LassoRegressor`, with an L2 penalty too, so that correlated features share a weight."""

    penalty: float = 0.0
    l1_ratio: float = 0.5
    random_state: int | None = 0


@dataclass(repr=False, eq=False)
class OrderedLassoSelector(_Selector):
    """Keeps the features to which `LassoRegressor` gives a weight, or the heaviest of them."""

    n_features: int = 0
    penalty: float = 0.0
    random_state: int | None = 0
    l1_ratio = 1.0


@dataclass(repr=False, eq=False)
class OrderedElasticNetSelector(_Selector):
    """As `OrderedLassoSelector`, with the weights of `ElasticNetRegressor`."""

    n_features: int = 0
    penalty: float = 0.0
    l1_ratio: float = 0.5
    random_state: int | None = 0
