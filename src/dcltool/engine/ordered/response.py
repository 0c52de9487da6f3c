"""A number or a time to an event, as linear methods take it: what is left for them to explain."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from dcltool.engine.evidence import Evidence, weigh_evidence
from dcltool.engine.survival.cox import Fit, PartialLikelihood


def is_survival(y: np.ndarray) -> bool:
    return y.dtype.names is not None


class Response:
    """`y` within each `cohort`, beyond the standardised clinical terms that are `given`.

    `residuals` are those of least squares, or the martingale residuals of a Cox model. `offset` is
    what the terms alone predict, with the weights `clinical`.
    """

    def __init__(
        self, y: np.ndarray, given: np.ndarray | None = None, cohort: np.ndarray | None = None
    ) -> None:
        codes = np.zeros(len(y), int) if cohort is None else np.unique_inverse(cohort)[1]
        self.y, self.cohort, self.cox = y, codes, None
        self._members = sparse.csr_array((np.ones(len(y)), (codes, np.arange(len(y)))))
        self.terms = np.empty((len(y), 0)) if given is None else given
        self.given, self.offset = self.centred(self.terms), np.zeros(len(y))
        if is_survival(y):
            self.cox = PartialLikelihood(y, codes)
        else:
            self.residuals = self.centred(y[:, None])[:, 0]
        # This penalty is that of one sample, which only matters where terms copy each other.
        self.clinical = self.weights(self.given, np.full(self.given.shape[1], 1 / len(y)))
        self.offset = self.given @ self.clinical
        self.residuals = (
            self.cox.at(self.offset).residuals if self.cox else self.residuals - self.offset
        )

    def centred(self, X: np.ndarray) -> np.ndarray:
        if not self.cohort.any():
            return X - X.mean(axis=0)
        return X - (self._members @ X / np.bincount(self.cohort)[:, None])[self.cohort]

    def beyond(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What the cohorts and the terms leave of these columns, and their slopes on the terms."""
        X = self.centred(X)
        if not self.given.size:
            return X, np.empty((0, X.shape[1]))
        slopes = np.linalg.pinv(self.given, 1e-8) @ X
        return X - self.given @ slopes, slopes

    def weights(self, X: np.ndarray, penalties: np.ndarray) -> np.ndarray:
        """Of a ridge model of centred columns. A penalty counts as much as a column's variance."""
        if self.cox:
            return self.cox.maximised(X, self.y["event"].sum() * penalties, self.offset)[0]
        gram = X.T @ X + len(X) * np.diag(penalties + 1e-12)
        return np.linalg.solve(gram, X.T @ self.residuals)

    def loss(self, rows: np.ndarray) -> Callable[[np.ndarray], Fit]:
        """How well scores for these samples explain what is left of their outcome."""
        if self.cox:
            likelihood = PartialLikelihood(self.y[rows], self.cohort[rows])
            return lambda scores: likelihood.at(self.offset[rows] + scores)

        def squares(scores: np.ndarray) -> Fit:
            errors = (errors := self.residuals[rows] - scores) - errors.mean()
            return Fit(errors @ errors / 2, np.ones(len(errors)), errors, np.empty((0, 0)))

        return squares

    def linear_form(
        self, X: np.ndarray, weights: np.ndarray, slopes: np.ndarray
    ) -> tuple[np.ndarray, float]:
        """From the `weights` of what `beyond` left of `X`: those of `X` and then of the terms, and
        the intercept. A risk is zero for the average patient."""
        clinical = self.clinical - slopes @ weights
        middle = X.mean(axis=0) @ weights + self.terms.mean(axis=0) @ clinical
        return np.append(weights, clinical), float((0 if self.cox else self.y.mean()) - middle)

    def evidence(
        self,
        X: np.ndarray,
        subjects: np.ndarray,
        spread: np.ndarray | None = None,
        modality: np.ndarray | None = None,
    ) -> Evidence:
        cohorts = self._members.T.toarray() if self.cohort.any() else None
        design = self.residuals[:, None]
        return weigh_evidence(X, design, self.terms, spread, cohorts, modality, subjects)

    def correlations(self, X: np.ndarray) -> np.ndarray:
        """Of each column with the residuals. Gaps take no part. It takes 4 values."""
        known, own = ~np.isnan(X), self.residuals[:, None]
        with np.errstate(all="ignore"):
            pair = (np.where(known, each, 0) for each in (X, own))
            first, second = (known * (v - v.sum(axis=0) / known.sum(axis=0)) for v in pair)
            lengths = np.linalg.norm(first, axis=0) * np.linalg.norm(second, axis=0)
            return np.where(known.sum(axis=0) > 3, (first * second).sum(axis=0) / lengths, np.nan)
