"""How far a model rests on features that new samples lack. `predict` and `--test` go by this."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dcltool.engine.model import Model
from dcltool.engine.notes import Notes
from dcltool.engine.samples import Samples
from dcltool.errors import DclError, counted, listing
from dcltool.plugin.held_out import evidence

UNCALLED = "with too little of the model's features measured"


def unseen(X: np.ndarray) -> np.ndarray:
    return np.isnan(X) | (X == 0)


def too_few(measured: np.ndarray) -> np.ndarray:
    """Whether a library's depth cannot be told, from the mask of its genes that were measured."""
    return measured.mean(axis=-1) < 0.5


def gap_rates(X: np.ndarray) -> np.ndarray:
    """Each sample's share of gaps, which is 0 if there is no feature."""
    return np.isnan(X).sum(axis=1) / max(X.shape[1], 1)


def gap_shares(training: Samples) -> np.ndarray:
    """Each feature's share of gaps and zeros, in the stratum that has the most."""
    gaps, y = unseen(training.X), training.strata
    return np.max([gaps[y == c].mean(axis=0) for c in np.unique(y)], axis=0)


@dataclass(frozen=True)
class Reliance:
    """How far a model's scores rest on its features. `deviation` is that of the prepared ones."""

    fitted: Model
    features: pd.Index
    gap_share: np.ndarray
    deviation: np.ndarray

    def weight(self, lost: np.ndarray) -> float:
        """The share of a score's variance that goes when these get their median.

        It is measured on made-up samples, so it holds for any method. For a linear model it is
        the features' share of the squared standardised coefficients.
        """
        if lost.all() or not lost.any():
            return float(lost.any())
        count = int(np.clip(4_000_000 / len(lost), 32, 2000))
        steps = np.random.default_rng(0).standard_normal((count, len(lost))) * self.deviation
        steps *= self.fitted.weighted
        medians, scores_of = self.fitted.medians, self.fitted.scores_of
        whole, rest = (evidence(scores_of(medians + each)) for each in (steps, steps * ~lost))
        shares = (whole - rest).var(axis=0) / np.maximum(whole.var(axis=0), 1e-24)
        return min(1.0, float(shares.max()))

    def uncalled(self, new: Samples, most: float, what: str, notes: Notes) -> np.ndarray:
        """Mask of a cohort's samples that get no prediction. One that lacks too much is refused."""
        return self.short_of_panel(new, most, what, notes) | self._short_of_library(new, what)

    def _short_of_library(self, new: Samples, what: str) -> np.ndarray:
        assert new.absent is not None
        short = np.zeros(len(new.X), dtype=bool)
        for code, genes in self.fitted.libraries.items():
            has = ~np.isnan(new.X[:, self.fitted.preprocessor.columns_of(code)]).all(axis=1)
            if too_few(present := ~new.absent[new.cohort[0], genes]) and has.any():
                raise DclError(
                    f"{what} lacks {(~present).sum():,} of the {len(present):,} genes from which "
                    "this model tells a sample's sequencing depth, and it needs half of them. Give "
                    "the counts of all genes. For a laboratory that measures only the panel, adapt "
                    "the model with `dcltool calibrate`."
                )
            values = new.X[:, genes]
            short |= has & (too_few(~np.isnan(values)) | unseen(values).all(axis=1))
        return short

    def short_of_panel(self, new: Samples, most: float, what: str, notes: Notes) -> np.ndarray:
        """As `uncalled`, by the features that the classifier sees."""
        assert new.absent is not None
        used, X, lacking = self.fitted.used, new.X, new.absent[new.cohort[0]]
        ignored = self.fitted.ignored
        lost, gaps = lacking[used] & ~ignored, np.isnan(X[:, used]) | lacking[used] | ignored
        if (missed := lost & (weighted := self.fitted.weighted)).any():
            weight, names = self.weight(lost), listing(self.features[used][missed], 5)
            said = (
                f"{what} lacks {missed.sum():,} of the model's "
                f"{counted(int(weighted.sum()), 'feature')}, with {weight:.0%} of its weight: "
                f"{names}."
            )
            if weight > most or not most or lost.all():
                raise DclError(
                    f"{said} That is more than --max-absent {most:g} allows. A column that is "
                    "empty or all zero counts as lacking. Fit a model on the features that both "
                    "cohorts measure: list those for --features, and let discover or a selector "
                    "choose among them."
                )
            notes.add(f"{said} They get their training median.")
        uncalled = gaps.all(axis=1) & used.any()
        # The model's score says nothing of gaps where training had none. Label-free data with gaps
        # anywhere is the exception: there, any feature may drop below detection.
        usual = self.fitted.preprocessor.fills_low and self.gap_share.any()
        whole = self.fitted.preprocessor.lacking(X)[:, used]
        strange = gaps & (self.gap_share[used] == 0) & ~(lost | ignored) & (whole | (not usual))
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
        values = fitted.prepared(**own.inputs) - preparing.medians
        measured = pd.DataFrame(np.where(unseen(own.X[:, preparing.kept_]), np.nan, values))
        shifts = (measured.mean() / measured.std())[measured.count() >= 4].abs()
        # Markers move with the batch's mix of patients, so it takes most of many features.
        if len(shifts) >= 20 and shifts.median() > max(0.75, 3 / np.sqrt(len(own.X))):
            raise DclError(
                f"The new samples of the batch {str(name)!r} are unlike the training batch of that "
                "name, whose offset they would get. If they were measured apart, give the new "
                "batches other names."
            )
