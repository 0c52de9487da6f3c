"""Linear models of a number, and Cox models of a time to an event. `y` says which it is."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import eigh, orth
from sklearn.base import RegressorMixin

from dcltool.engine.evidence import WIDE, fences
from dcltool.engine.ordered.response import Response, is_survival
from dcltool.engine.survival.cox import PartialLikelihood
from dcltool.errors import DclError, counted
from dcltool.methods.ordered import PENALTY
from dcltool.methods.rowspace import is_wide, row_space
from dcltool.plugin.validation import Supervised, ordered, subject_codes, unseen

# A selected feature is as uncertain as this many that were fixed beforehand. A risk only has to put
# patients in order, which gains from more caution. benchmarks/outcomes.py shows what these buy.
CAUTION, RISK_CAUTION, MOST_PENALTY = 6, 20, 0.5


class LinearScore(RegressorMixin, Supervised):
    """A subclass writes `_weights`. The prediction is coef_ · x + intercept_.

    For a time to an event, that is the log of the hazard against the average training patient's.
    """

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        n_given: int = 0,
        cohort: np.ndarray | None = None,
    ) -> Self:
        """The last `n_given` columns are standardised clinical terms, which are fitted first and
        get no penalty. With each sample's `cohort`, only differences within those count."""
        data, outcome = ordered(self, X, y)
        own, given = np.hsplit(self._tamed(data, n_given, cohort), [data.shape[1] - n_given])
        response = Response(outcome, given, cohort)
        values, slopes = response.beyond(own)
        subjects = subject_codes(groups, len(data))
        weights = self._weights(values, response, subjects) if values.any() else values[0]
        self.coef_, self.intercept_ = response.linear_form(own, weights, slopes)
        return self

    def _tamed(self, X: np.ndarray, n_given: int, cohort: np.ndarray | None) -> np.ndarray:
        return X

    def _weights(self, X: np.ndarray, response: Response, subjects: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def linear_form(self) -> tuple[np.ndarray, np.ndarray]:
        return self.coef_[None], np.array([self.intercept_])

    def predict(self, X: ArrayLike) -> np.ndarray:
        return unseen(self, X) @ self.coef_ + self.intercept_


def _axes(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of a centred `X` along its principal axes, and the sum of squares along each."""
    if is_wide(X):
        return row_space(X, np.zeros(X.shape[1]))
    squares, axes = eigh(X.T @ X)
    kept = squares > 1e-12 * squares[-1]
    return X @ axes[:, kept], squares[kept]


def _ridge(X: np.ndarray, axes: tuple, response: Response, penalty: float) -> np.ndarray:
    coordinates, squares = axes
    weights = response.weights(coordinates, np.full(len(squares), penalty))
    return coordinates @ (weights / squares) @ X


@dataclass(repr=False, eq=False, kw_only=True)
class Ridge(LinearScore):
    """Ridge regression, or a Cox model with that penalty. `penalty_` is the strength it used.

    Examples
    --------
    >>> Ridge(penalty=1e-9).fit([[0], [1], [2], [3]], [1.0, 3, 5, 7]).predict([[4]]).round(3)
    array([9.])
    """

    penalty: float = 0.0

    def _weights(self, X: np.ndarray, response: Response, subjects: np.ndarray) -> np.ndarray:
        axes = _axes(X)
        self.penalty_ = PENALTY.parse(self.penalty) or _best_penalty(*axes, response, subjects)
        return _ridge(X, axes, response, self.penalty_)


def _best_penalty(
    coordinates: np.ndarray, squares: np.ndarray, response: Response, subjects: np.ndarray
) -> float:
    """The one that best predicts each subject's residuals from the others', without a refit."""
    fixed = orth(
        np.column_stack([np.eye(response.cohort.max() + 1)[response.cohort], response.given])
    )
    basis = np.hstack([fixed, coordinates / np.sqrt(squares)])
    penalties = squares.sum() * np.geomspace(10, 1e-6, 29)
    kept = np.pad(
        squares / (squares + penalties[:, None]), [(0, 0), (fixed.shape[1], 0)], constant_values=1
    )
    misses = response.residuals - (kept * (response.residuals @ basis)) @ basis.T
    order, sizes, errors = np.argsort(subjects, kind="stable"), np.bincount(subjects), 0 * penalties
    for size in np.unique(sizes):
        rows = order[sizes[subjects[order]] == size].reshape(-1, size)
        own, unit = basis[rows], (1 + 1e-9) * np.eye(size)
        for i, (shares, missed) in enumerate(zip(kept, misses, strict=True)):
            leverage = (own * shares) @ own.mT
            errors[i] += np.square(np.linalg.solve(unit - leverage, missed[rows, None])).sum()
    return float(penalties[errors.argmin()] / len(subjects))


@dataclass(repr=False, eq=False, kw_only=True)
class RobustRidge(LinearScore):
    """Ridge regression of clipped and standardised values, or a Cox model of those.

    Cross-validation of a penalty would be misled by features that were chosen on the same samples.
    So the penalty is that of empirical Bayes, with an allowance for the choosing: the more noise
    for each subject and feature, the stronger. A model for other cohorts clips only far out.

    Attributes
    ----------
    low_, high_, coef_, intercept_ : the prediction is coef · x + intercept, with x clipped.

    Examples
    --------
    >>> RobustRidge().fit([[0], [1], [2], [3]], [1.0, 3, 5, 7]).predict([[2.5]]).round(1)
    array([6.])
    """

    penalty: float = 0.0

    def _tamed(self, X: np.ndarray, n_given: int, cohort: np.ndarray | None) -> np.ndarray:
        self.low_, self.high_ = fences(X, None if cohort is None else WIDE, cohort)
        given = slice(X.shape[1] - n_given, None)
        self.low_[given], self.high_[given] = X[:, given].min(axis=0), X[:, given].max(axis=0)
        return np.clip(X, self.low_, self.high_)

    def _weights(self, X: np.ndarray, response: Response, subjects: np.ndarray) -> np.ndarray:
        scale = np.where((scale := X.std(axis=0)) > 1e-9 * scale.max(), scale, np.inf)
        coordinates, squares = axes = _axes(X := X / scale)
        crowding, along = X.shape[1] / (subjects.max() + 1), response.residuals @ coordinates
        rough = coordinates @ (along / (squares + len(X) * crowding))
        explained = np.nan_to_num(response.correlations(rough[:, None])[0]) ** 2
        noise = crowding * (1 - explained) / max(explained, 1e-3)
        rule = RISK_CAUTION * noise if response.cox else min(CAUTION * noise, MOST_PENALTY)
        self.penalty_ = PENALTY.parse(self.penalty) or float(rule)
        return _ridge(X, axes, response, self.penalty_) / scale

    def predict(self, X: ArrayLike) -> np.ndarray:
        return super().predict(np.clip(unseen(self, X), self.low_, self.high_))


@dataclass(repr=False, eq=False, kw_only=True)
class Cox(LinearScore):
    """Cox's model as R's `coxph` fits it. Each `cohort` has a baseline hazard of its own.

    Examples
    --------
    >>> from dcltool import survival_y
    >>> y = survival_y(time=[1, 2, 3, 4, 5], event=[1, 1, 1, 1, 0])
    >>> Cox().fit([[2], [0], [1], [0], [0]], y).coef_.round(2)
    array([1.6])
    """

    def fit(self, X: ArrayLike, y: ArrayLike, cohort: np.ndarray | None = None) -> Self:  # type: ignore[override]
        data, outcome = ordered(self, X, y)
        if not is_survival(outcome):
            raise DclError("Cox needs times and events. Make y with dcltool.survival_y.")
        if data.shape[1] >= (events := int(outcome["event"].sum())):
            raise DclError(
                f"cox has no penalty, so it needs fewer features than events, and a training fold "
                f"has {counted(data.shape[1], 'feature')} for {counted(events, 'event')}. Use "
                "--classifier ridge, or select fewer features."
            )
        mean, scale = data.mean(axis=0), np.where(np.ptp(data, axis=0), data.std(axis=0), np.inf)
        likelihood = PartialLikelihood(outcome, np.zeros(len(data)) if cohort is None else cohort)
        self.coef_ = likelihood.maximised((data - mean) / scale)[0] / scale
        self.intercept_ = float(-mean @ self.coef_)
        return self
