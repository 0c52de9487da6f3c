"""What new samples lack of a model's features. `predict` and `--test` both go by this."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dcltool.engine.model import Model
from dcltool.engine.notes import Notes
from dcltool.engine.samples import Samples
from dcltool.errors import DclError, counted, listing
from dcltool.plugin import Param
from dcltool.plugin.held_out import evidence

MAX_ABSENT = Param("max_absent", "float", 0.4, "", low=0, high=1)
UNCALLED = "with too little of the model's features measured"


def _unseen(X: np.ndarray) -> np.ndarray:
    return np.isnan(X) | (X == 0)


def gap_shares(training: Samples) -> np.ndarray:
    """Each feature's share of gaps and zeros, in the class that has the most."""
    unseen, y = _unseen(training.X), training.labels
    return np.max([unseen[y == c].mean(axis=0) for c in np.unique(y)], axis=0)


def blank(X: np.ndarray, gap_share: np.ndarray) -> np.ndarray:
    """Mask of the samples with only gaps and zeros, where chance would hardly leave nothing else.

    Zeros may be counts, but such a sample has failed, and says nothing about its patient.
    """
    return _unseen(X).all(axis=1) & (gap_share.clip(0.02).prod() < 0.001)


def unmeasured(X: np.ndarray, absent: np.ndarray, gap_share: np.ndarray) -> np.ndarray:
    """The `absent` features, and those that are empty in more samples than chance would leave.

    That takes ten samples, or as few as two if training had no gap. Such a feature was not
    measured, so it must not be read as too low to detect.
    """
    gaps = np.isnan(X)
    empty = np.where(gap_share == 0, _unseen(X).all(axis=0), gaps.all(axis=0))
    return absent | (empty & (gap_share.clip(0.02, 0.5) ** (~gaps.all(axis=1)).sum() < 0.001))


def can_normalize(absent: np.ndarray, lacking: np.ndarray, gap_share: np.ndarray) -> bool:
    """A median over other features is another number, and would shift every value of a sample."""
    return bool(np.mean(absent | (lacking & (gap_share < 0.5))) <= 0.05)


@dataclass(frozen=True)
class Reliance:
    """How far a model's scores rest on its features. `deviation` is that of the prepared ones."""

    fitted: Model
    features: pd.Index
    gap_share: np.ndarray
    deviation: np.ndarray

    def weight(self, lost: np.ndarray) -> float:
        """The share of a class's score's variance that goes when these get their median.

        It is measured on made-up samples, so it holds for any method. For a linear model it is
        the features' share of the squared standardised coefficients.
        """
        if lost.all() or not lost.any():
            return float(lost.any())
        count = int(np.clip(4_000_000 / len(lost), 32, 2000))
        steps = np.random.default_rng(0).standard_normal((count, len(lost))) * self.deviation
        whole, rest = (
            evidence(self.fitted.scores_of(self.fitted.medians + each))
            for each in (steps, steps * ~lost)
        )
        shares = (whole - rest).var(axis=0) / np.maximum(whole.var(axis=0), 1e-24)
        return min(1.0, float(shares.max()))

    def uncalled(
        self, X: np.ndarray, lacking: np.ndarray, most: float, what: str, notes: Notes
    ) -> np.ndarray:
        """Mask of the samples that get no prediction. A file that lacks too much is refused."""
        used = self.fitted.used
        lost, gaps = lacking[used], np.isnan(X[:, used]) | lacking[used]
        if lost.any():
            weight, names = self.weight(lost), listing(self.features[used][lost], 5)
            said = (
                f"{what} lacks {lost.sum():,} of the model's {counted(len(lost), 'feature')}, with "
                f"{weight:.0%} of its weight: {names}."
            )
            if weight > most or not most or lost.all():
                raise DclError(
                    f"{said} That is more than --max-absent {most:g} allows. A column that is "
                    "empty or all zero counts as lacking. Fit a model on the features that both "
                    "cohorts measure: list those for --features, with a selector to choose among "
                    "them."
                )
            notes.add(f"{said} They get their training median.")
        uncalled = gaps.all(axis=1) & used.any()
        # The model's score says nothing of gaps where training had none. Label-free data with gaps
        # anywhere is the exception: there, any feature may drop below detection.
        usual = self.fitted.preprocessor.fills_low and self.gap_share.any()
        strange = gaps & (self.gap_share[used] == 0) & ~lost & (not usual)
        pending = [np.flatnonzero(strange.any(axis=1) & ~uncalled)]
        while pending:
            rows = pending.pop()
            together = strange[rows].any(axis=0)
            if rows.size and self.weight(together | lost) > most:
                if (strange[rows] == together).all():
                    uncalled[rows] = True
                else:
                    pending += np.array_split(rows, 2)
        return uncalled


def check_known_batches(fitted: Model, new: Samples, known: np.ndarray, names: np.ndarray) -> None:
    """Refuse a batch that shares only its name with a training batch, and would get its offset.

    `known` masks the samples of such batches, and `names` has every sample's batch as typed.
    """
    preparing = fitted.preprocessor
    for name in np.unique(names[known]):
        own = new.take(np.flatnonzero(names == name))
        values = preparing.transform(**own.inputs) - preparing.medians
        measured = pd.DataFrame(np.where(_unseen(own.X[:, preparing.kept_]), np.nan, values))
        shifts = (measured.mean() / measured.std())[measured.count() >= 4].abs()
        # Markers move with the batch's mix of classes, so it takes most of many features.
        if len(shifts) >= 20 and shifts.median() > max(0.75, 3 / np.sqrt(len(own.X))):
            raise DclError(
                f"The new samples of the batch {str(name)!r} are unlike the training batch of that "
                "name, whose offset they would get. If they were measured apart, give the new "
                "batches other names."
            )
