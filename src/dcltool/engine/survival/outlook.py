"""From a risk score to the chance of staying without the event, and to a risk group."""

from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np

from dcltool.engine.ordered.outlook import Outlook, Trials
from dcltool.engine.ordered.response import Response
from dcltool.engine.samples import Samples
from dcltool.engine.survival.curves import KaplanMeier
from dcltool.errors import and_list

GROUPS = ("low", "middle", "high")


class Prognosis(Outlook):
    """Survival at each horizon is exp(-`hazards_` × exp(`slope_` × (risk - `center_`))).

    `limits_` are the highest risks of the low and the middle group: the thirds of held-out
    patients. A model's own training patients would make both the slope and the limits too bold.
    """

    def __init__(self, horizons: Sequence[float]) -> None:
        self.horizons = np.array(horizons, dtype=float)

    def _learn(self, train: Samples, scores: np.ndarray, trials: Trials) -> None:
        # Each inner model may have a scale of its own, so each is judged by its training spread.
        parts = [(_standard(held, own), rows) for own, held, rows in trials]
        held, rows = map(np.concatenate, zip(*parts, strict=True))
        y, spread = train.target.y[rows], float(scores.std())
        spread *= spread > 1e-12 * np.abs(scores).max()
        slope = max(Response(y, held[:, None], train.cohort[rows]).clinical[0], 0) if spread else 0
        self.center_, self.slope_ = float(scores.mean()), float(slope / (spread or 1))
        # Breslow's estimate.
        at_risk, curve = KaplanMeier.of(y, np.exp(slope * held)).at_risk, KaplanMeier.of(y)
        self.hazards_ = (curve.times <= self.horizons[:, None]) @ (curve.events / at_risk)
        known = held[held != 0] if held.any() else _standard(scores, scores)
        self.limits_ = self.center_ + spread * np.quantile(known, [1 / 3, 2 / 3])

    def _ratios(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(np.clip(self.slope_ * (scores - self.center_), -100, 100))

    def extended(self, scores: np.ndarray) -> np.ndarray:
        survival = np.exp(-np.outer(self._ratios(scores), self.hazards_))
        # A model that tells nobody apart puts everyone in the middle.
        groups = np.searchsorted(self.limits_, scores) if np.ptp(self.limits_) else 1 + 0 * scores
        return np.column_stack([scores, survival, groups])

    def describe(self) -> str:
        average = np.exp(-self.hazards_ * self._ratios(np.zeros(1)))
        each = (f"{s:.5g} at {h:.10g}" for s, h in zip(average, self.horizons, strict=True))
        low, high = self.limits_
        return (
            f"The score is the risk. Up to {low:.5g} it is low, and above {high:.5g} it is high. "
            f"The chance of being without the event is S to the power of exp({self.slope_:.5g} × "
            f"score), where S is {and_list([*each])}."
        )

    def counts(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Each sample's observed and expected events, up to the last horizon."""
        hazards = np.interp(y["time"], [0, *self.horizons], [0, *self.hazards_])
        return np.array(
            [y["event"] & (y["time"] <= self.horizons[-1]), hazards * self._ratios(scores)]
        )

    def localised(self, scores: np.ndarray, y: np.ndarray, subjects: np.ndarray) -> Self:
        observed, expected = self.counts(scores, y) @ (1 / np.bincount(subjects)[subjects])
        local = copy(self)
        # With one more event on each side, a few patients cannot make the hazard zero.
        local.hazards_ = self.hazards_ * (observed + 1) / (expected + 1)
        return local


def _standard(scores: np.ndarray, like: np.ndarray) -> np.ndarray:
    return (scores - like.mean()) / like.std() if np.ptp(like) else 0 * scores
