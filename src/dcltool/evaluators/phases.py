"""Early against late, derived from the predictions of binned times."""

from dataclasses import replace
from typing import Any

import numpy as np

from dcltool.evaluators.rates import BSR
from dcltool.evaluators.roc import ROC
from dcltool.plugin.held_out import HeldOut

PHASES = ["early", "late"]


class EarlyLate:
    """A prediction is right if its bin is on the true side of the cut. `late` masks the classes."""

    def __init__(self, cut: float, late: np.ndarray) -> None:
        self.cut, self.late = cut, late

    def _merged(self, scores: np.ndarray, probabilities: bool) -> np.ndarray:
        """Probabilities add up. Other scores, such as votes, compare each side's best."""
        early, late = scores[..., ~self.late], scores[..., self.late]
        if probabilities:
            return np.stack([early.sum(axis=2), late.sum(axis=2)], axis=2)
        lead = late.max(axis=2) - early.max(axis=2)
        return np.stack([-lead, lead], axis=2)

    def _phases(self, held_out: HeldOut) -> HeldOut:
        return replace(
            held_out,
            classes=PHASES,
            positive=1,
            y=self.late[held_out.y].astype(int),
            predicted=self.late[held_out.predicted].astype(int),
            scores=self._merged(held_out.scores, held_out.has_probabilities),
            ranking_scores=self._merged(held_out.ranking_scores, held_out.has_probabilities),
        )

    def statistics(self, held_out: HeldOut) -> dict[str, float]:
        return {"early_late": BSR().statistics(self._phases(held_out))["bsr"]}

    def evaluate(self, held_out: HeldOut) -> dict[str, Any]:
        phases = self._phases(held_out)
        bsr = BSR().evaluate(replace(phases, ranking_basis="pooled"))["bsr"]
        if not any(np.ptp(phases.y[phases.blocks == block]) for block in set(phases.blocks)):
            phases = replace(phases, blocks=np.zeros_like(phases.blocks))
        auc = ROC().evaluate(phases)["auc"]
        return {"early_late": {**bsr, "cut": self.cut, "auc": {k: auc[k] for k in ("value", "ci")}}}
