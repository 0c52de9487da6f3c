"""Early against late, derived from the predictions of binned times."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dcltool.data.classes.labels import bin_names
from dcltool.engine.classes.metrics import AUC, BSR, success_rates
from dcltool.engine.splits import comparable
from dcltool.errors import DclError
from dcltool.plugin.held_out import HeldOut
from dcltool.validation.protocols import Validation

PHASES = ["early", "late"]


def early_late(validation: Validation) -> dict[str, "EarlyLate"]:
    """The evaluator by its name, if there is a cut."""
    scored, names = validation.scored, validation.samples.target.strata_names
    if (cut := scored.roles.cut) is None:
        return {}
    late = bin_names([edge for edge in scored.roles.bins if edge >= cut])
    if len({name in late for name in scored.samples.target.strata_names}) < 2:
        raise DclError(f"All scored samples lie on one side of --cut {cut:g}. Use --cut none.")
    return {"early-late": EarlyLate(cut, names, np.isin(names, late))}


@dataclass(frozen=True)
class EarlyLate:
    """A prediction is right if its bin is on the true side of the cut. `late` masks those bins."""

    cut: float
    classes: list[str]
    late: np.ndarray

    def added_to(self, table: pd.DataFrame) -> pd.DataFrame:
        phase = dict(zip(self.classes, np.array(PHASES, object)[self.late * 1], strict=True))
        true, called = table["label"].map(phase), table["predicted"].map(phase)
        return table.assign(phase=true, predicted_phase=called)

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
        return {"early_late": BSR.value(self._phases(held_out))}

    def evaluate(self, held_out: HeldOut) -> dict[str, Any]:
        phases = self._phases(held_out)
        if not comparable(phases.y, phases.blocks):
            phases = replace(phases, blocks=np.zeros_like(phases.blocks))
        more = {"cut": self.cut, "auc": AUC.estimate(phases)}
        return {"early_late": success_rates(phases) | more}
