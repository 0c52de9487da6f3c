"""Cox's partial likelihood, with Efron's rule for tied times."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

_MOST_STEPS = 50
# Keeps the weights finite where a column separates the events perfectly, or copies another.
_LEAST_PENALTY = 1e-8


class _RiskSets:
    """One cohort's samples, which are `rows` of all, from the latest time to the earliest."""

    def __init__(self, rows: np.ndarray, y: np.ndarray) -> None:
        self.rows = rows = rows[np.argsort(-y["time"][rows], kind="stable")]
        time, self.events = -y["time"][rows], np.flatnonzero(y["event"][rows])
        times, self.starts, self.ties, sizes = np.unique(
            time[self.events], return_index=True, return_inverse=True, return_counts=True
        )
        # For each event: the last sample at risk, and the share of its ties that has gone before.
        self.last = np.searchsorted(time, times, "right")[self.ties] - 1
        self.gone = (np.arange(len(self.events)) - self.starts[self.ties]) / sizes[self.ties]

    def at_risk(self, values: np.ndarray) -> np.ndarray:
        """Events × columns: the sum of `values` over the samples that could have had each."""
        tied = np.add.reduceat(values[self.events], self.starts)[self.ties]
        return values.cumsum(axis=0)[self.last] - self.gone[:, None] * tied

    def exposure(self, steps: np.ndarray) -> np.ndarray:
        """For each sample, the sum of the `steps` of the events that it could have had."""
        total = np.bincount(self.last, steps, len(self.rows))[::-1].cumsum()[::-1]
        total[self.events] -= np.bincount(self.ties, steps * self.gone)[self.ties]
        return total


@dataclass(frozen=True)
class Fit:
    """At some scores: the `loss`, which is minus the log-likelihood, and each sample's `expected`
    events. `residuals` are its events less those. `information` is the loss's curvature."""

    loss: float
    expected: np.ndarray
    residuals: np.ndarray
    information: np.ndarray


class PartialLikelihood:
    """Samples are compared only within their `cohort`, so each has a baseline hazard of its own."""

    def __init__(self, y: np.ndarray, cohort: np.ndarray) -> None:
        self.observed, eventful = y["event"].astype(float), np.unique(cohort[y["event"]])
        self.sets = [_RiskSets(np.flatnonzero(cohort == code), y) for code in eventful]

    def at(self, scores: np.ndarray, X: np.ndarray | None = None) -> Fit:
        """The information is for the weights of the columns of `X`."""
        X = np.empty((len(scores), 0)) if X is None else X
        loss, expected, between = 0.0, np.zeros(len(scores)), np.zeros((X.shape[1],) * 2)
        for own in self.sets:
            logs = (scores[own.rows] - scores[own.rows].max()).clip(-300)
            hazards = np.exp(logs)[:, None]
            totals = np.maximum(own.at_risk(hazards)[:, 0], 1e-300)
            loss += np.log(totals).sum() - self.observed[own.rows] @ logs
            expected[own.rows] = hazards[:, 0] * own.exposure(1 / totals)
            if X.size:
                means = own.at_risk(hazards * X[own.rows]) / totals[:, None]
                between += means.T @ means
        rooted = X * np.sqrt(expected.clip(0))[:, None]
        return Fit(float(loss), expected, self.observed - expected, rooted.T @ rooted - between)

    def maximised(
        self, X: np.ndarray, penalties: np.ndarray | float = 0.0, offset: np.ndarray | float = 0.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """The weights that minimise the loss plus `penalties @ w² / 2`, and the curvature there.

        The columns of `X` should be centred, and of about unit spread. `offset` adds to the scores.
        """
        w = np.zeros(X.shape[1])
        fit, penalties = self.at(offset + X @ w, X), penalties + np.full(len(w), _LEAST_PENALTY)
        for _ in range(_MOST_STEPS if X.size else 0):
            slope, before = X.T @ fit.residuals - penalties * w, fit.loss + penalties @ w**2 / 2
            step = np.linalg.solve(fit.information + np.diag(penalties), slope)
            if slope @ step < 1e-9:
                w = w + step
                break
            for new in (w + step / 2**halvings for halvings in range(30)):
                if (fit := self.at(offset + X @ new, X)).loss + penalties @ new**2 / 2 <= before:
                    break
            w = new
        return w, fit.information + np.diag(penalties)


def hazard_ratio(
    y: np.ndarray, X: np.ndarray, subjects: np.ndarray, cohort: np.ndarray
) -> np.ndarray:
    """For each column, the ratio per unit and the ends of its 95% Wald interval.

    A subject's event is one piece of evidence, however many of its samples carry it.
    """
    weights, curvature = PartialLikelihood(y, cohort).maximised(X - X.mean(axis=0))
    repeats = y["event"].sum() / max(len(np.unique(subjects[y["event"]])), 1)
    reach = ndtri(0.975) * np.sqrt(repeats * np.diag(np.linalg.inv(curvature)).clip(0))
    return np.exp(np.column_stack([weights, weights - reach, weights + reach]).clip(-20, 20))
