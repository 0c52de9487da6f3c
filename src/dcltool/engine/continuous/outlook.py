"""Prediction intervals."""

from copy import copy
from typing import Self

import numpy as np
from scipy.special import stdtrit

from dcltool.engine.ordered.outlook import Outlook, Trials
from dcltool.engine.samples import Samples, mix_of

LEVEL = 0.95


def _reach(errors: np.ndarray, subjects: np.ndarray) -> float:
    """Subjects count equally, and only their number says how well the typical error is known."""
    _, codes, visits = np.unique(subjects, return_inverse=True, return_counts=True)
    typical = np.sqrt(np.average(np.square(errors), weights=1 / visits[codes]))
    return float(stdtrit(len(visits), (1 + LEVEL) / 2) * typical)


class PredictionInterval(Outlook):
    """A new patient's outcome lies within `reach_` of the prediction, `LEVEL` of the time.

    `edges_` are the highest training outcome of each stratum but the last.
    """

    def _learn(self, train: Samples, scores: np.ndarray, trials: Trials) -> None:
        y, strata = train.target.y, train.strata
        _, predicted, rows = map(np.concatenate, zip(*trials, strict=True))
        self.reach_ = _reach(y[rows] - predicted, train.subjects[rows])
        self.edges_ = np.array([y[strata == s].max() for s in range(strata.max())])

    def extended(self, scores: np.ndarray) -> np.ndarray:
        return (scores + self.shift_)[:, None] + self.reach_ * np.array([0, -1, 1])

    def describe(self) -> str:
        return (
            f"The score is the predicted value. Its {LEVEL:.0%} prediction interval runs from "
            f"{self.reach_:.4g} below it to as much above."
        )

    def local_mix(self, y: np.ndarray, subjects: np.ndarray) -> np.ndarray:
        return mix_of(np.searchsorted(self.edges_, y), subjects, len(self.mix_))

    def localised(self, scores: np.ndarray, y: np.ndarray, subjects: np.ndarray) -> Self:
        local, count = copy(self), len(np.unique(subjects))
        local.shift_ = float(np.average(y - scores, weights=1 / np.bincount(subjects)[subjects]))
        # The shift was fitted to these errors, and is itself uncertain.
        widening = np.sqrt((count + 1) / (count - 1))
        local.reach_ = _reach(widening * (y - scores - local.shift_), subjects)
        return local
