"""The linear discriminant that `discover` hands over."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize_scalar

from dcltool.engine.evidence import WIDE, fences
from dcltool.methods.classifiers.linear import LinearLogits
from dcltool.methods.discriminant.moments import RIDGE, Moments, even_weights
from dcltool.methods.search import trust
from dcltool.plugin.validation import labelled, subject_codes, unseen


@dataclass(repr=False, eq=False, kw_only=True)
class LDA(LinearLogits):
    """Linear discriminant analysis of clipped values, with classes equally likely.

    Correlations between features are shrunk, the more the fewer the subjects. The last `n_given`
    columns are clinical ones, standardised. They are not clipped, and their correlations count in
    full, so a feature gets no credit for following them.

    A model for other cohorts gets a `drift`: how far each column moves if a whole sample reads
    higher. Its weights then tend to cancel that, and it clips only values far out, so that a
    shifted cohort keeps its order.

    The probabilities are too confident until `calibrate` has run, as it does in every recipe.

    Attributes
    ----------
    low_, high_, coef_, intercept_ : the logits are coef · x + intercept, with x clipped.

    Examples
    --------
    >>> LDA().fit([[0], [1], [4], [5]], ["a", "a", "b", "b"]).predict([[3]]).tolist()
    ['b']
    """

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        n_given: int = 0,
        drift: np.ndarray | None = None,
        cohort: np.ndarray | None = None,
    ) -> Self:
        data, codes = labelled(self, X, y)
        subjects, width = subject_codes(groups, len(data)), data.shape[1] - n_given
        self.low_, self.high_ = fences(data, None if drift is None else WIDE, cohort)
        self.low_[width:], self.high_[width:] = data[:, width:].min(0), data[:, width:].max(0)
        Z = np.clip(data, self.low_, self.high_)
        center, scale = Z.mean(axis=0), Z.std(axis=0)
        scale[scale < 1e-12 * np.abs(center) + 1e-100] = np.inf
        Z = (Z - center) / scale
        own, given = (Moments.of(part, codes, subjects) for part in np.hsplit(Z, [width]))

        beyond, slopes = own.beyond(given)
        beyond = beyond if drift is None else beyond.drifting(drift / scale[:width])
        weights = _shrunk_solve(beyond.residuals, beyond.means.T, trust(subjects.max() + 1))
        weights = np.vstack([weights, given.solve(given.means.T) - slopes @ weights]).T
        intercept = -(weights * np.hstack([own.means, given.means])).sum(axis=1) / 2
        form = np.column_stack([weights / scale, intercept - weights / scale @ center])
        form = np.diff(form, axis=0) if len(form) == 2 else form - form.mean(axis=0)
        self.coef_, self.intercept_ = form[:, :-1], form[:, -1]
        return self

    def calibrate(self, trials: Iterable[tuple[Any, ...]], y: Any, groups: Any) -> None:
        """Scale all logits by the one factor that suits samples which had no part in the model.

        For each inner fold, `trials` has its `LDA` with the held-out values, and their rows in `y`.
        """
        codes, subjects = np.searchsorted(self.classes_, y), subject_codes(groups, len(y))
        logits = np.zeros((len(codes), len(self.classes_)))
        for model, values, rows in trials:
            logits[rows] = model.logits(values)
        factor = best_factor(logits, codes, subjects)
        self.coef_, self.intercept_ = factor * self.coef_, factor * self.intercept_

    def logits(self, X: ArrayLike) -> np.ndarray:
        return super().logits(np.clip(unseen(self, X), self.low_, self.high_))


def _shrunk_solve(residuals: np.ndarray, sides: np.ndarray, heed: float) -> np.ndarray:
    """The inverse of the covariance, whose off-diagonal part counts `heed` times, times `sides`."""
    root = np.sqrt((1 - heed) * np.square(residuals).sum(axis=0) + RIDGE)
    R, sides = np.sqrt(heed) * residuals / root, sides / root[:, None]
    if R.shape[1] <= len(R):
        return np.linalg.solve(R.T @ R + np.eye(R.shape[1]), sides) / root[:, None]
    # Woodbury's identity needs a matrix of samples × samples only.
    return (sides - R.T @ np.linalg.solve(R @ R.T + np.eye(len(R)), R @ sides)) / root[:, None]


def best_factor(logits: np.ndarray, y: np.ndarray, subjects: np.ndarray) -> float:
    """The factor with the lowest log-loss. It is positive, so it changes no predicted class.

    One more subject is imagined, of any class, since a few right calls prove no certainty. Where
    the logits say little, a log-normal prior keeps the factor near one half.
    """
    count, classes = subjects.max() + 1, logits.shape[1]
    truth = (count * np.eye(classes)[y] + 1 / classes) / (count + 1)
    weights, gained = count * even_weights(y, subjects), (truth * logits).sum(axis=1)

    def loss(log: float) -> float:
        losses = np.logaddexp.reduce(np.exp(log) * logits, axis=1) - np.exp(log) * gained
        return weights @ losses + (log - np.log(0.5)) ** 2 / 2

    return float(np.exp(minimize_scalar(loss, bounds=(-12, 3), options={"xatol": 1e-6}).x))
