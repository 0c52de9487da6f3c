"""What a held-out cohort would score after `calibrate` on other patients of its own."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dcltool.engine.classes.metrics import AUC, BSR, rate, success_rates
from dcltool.engine.model import Model
from dcltool.engine.profile import Profile, mix_of
from dcltool.engine.samples import Samples
from dcltool.engine.splits import comparable
from dcltool.engine.target import Target
from dcltool.plugin.held_out import HeldOut
from dcltool.plugin.registry import registry
from dcltool.preprocessing.calibration import FEWEST, calibrated
from dcltool.validation.folds import FoldFit
from dcltool.validation.protocols import Validation

PARTS = 10


def add_recalibration(validation: Validation) -> Validation:
    """Wherever whole cohorts are held out, unless a correction adapts to them already."""
    samples, groups = validation.samples, validation.groups
    if groups and samples.target.fixed_strata and validation.analysis.recipe.correction is None:
        validation.extras["calibrated"] = Recalibrated(samples.strata, samples.subjects, groups[0])
    return validation


def in_turn(fitted: Model, profile: Profile, new: Samples, y: np.ndarray, seed: int) -> np.ndarray:
    """For each sample, its prediction and then its scores, or NaN if the others are too few.

    Each tenth of the subjects is scored by the model as calibrated on the other nine. The tenths
    are drawn without the labels, so nobody's own label bears on their score.
    """
    people, codes = np.unique(new.subjects, return_inverse=True)
    parts = np.random.default_rng(seed).permutation(len(people))[codes] % PARTS
    said = np.full((len(y), 1 + (count := len(profile.means))), np.nan)
    for part in range(PARTS) if len(people) * (PARTS - 1) // PARTS >= FEWEST else ():
        own, others = new.take(np.flatnonzero(parts == part)), parts != part
        mix = mix_of(y[others], codes[others], count)
        local = calibrated(fitted, profile, new.X[others], codes[others], mix)
        said[~others] = np.column_stack(local.predict(own.X, own.batch, clinical=own.clinical))
    return said


@dataclass(frozen=True)
class Recalibrated:
    """Runs `in_turn` in each of the `groups`, which are cohorts or batches."""

    y: np.ndarray
    subjects: np.ndarray
    groups: np.ndarray

    def __call__(self, fit: FoldFit) -> np.ndarray:
        y, subjects, groups = (each[fit.new_rows] for each in (self.y, self.subjects, self.groups))
        profile, said = (
            Profile.of(fit.fitted, fit.train),
            np.empty((len(y), 1 + fit.scores.shape[1])),
        )
        new = Samples(
            fit.new["X"], None, subjects, groups, fit.new["batch"], clinical=fit.new["clinical"]
        )
        for rows in (np.flatnonzero(groups == group) for group in np.unique(groups)):
            said[rows] = in_turn(fit.fitted, profile, new.take(rows), y[rows], fit.fold.seed)
        return said

    def metrics(self, target: Target, held_out: HeldOut, said: np.ndarray) -> dict[str, Any]:
        """Of the cohorts that are large enough."""
        if not (rows := np.flatnonzero(~np.isnan(said[-1, :, 0]))).size:
            return {}
        frozen = held_out.take(rows)
        if not (np.ptp(frozen.y) and comparable(frozen.y, frozen.blocks)):
            return {}
        scores, predicted = said[1:, rows, 1:], said[1:, rows, 0].astype(int)
        local = replace(frozen, predicted=predicted, scores=scores, ranking_scores=scores)
        found = {"bsr": success_rates(local), "auc": AUC.against_chance(local)}
        found |= registry().build("evaluator", "calibration", {}).evaluate(local)
        found |= _rates(local, found["bsr"]["per_class"])
        return {"calibrated": found | {"gain": BSR.lead(local, frozen), "samples": len(rows)}}


def _rates(held_out: HeldOut, per_class: dict[str, Any]) -> dict[str, Any]:
    """Sensitivity and specificity, as far as there are samples for them."""
    if (case := held_out.positive) is None:
        return {}
    names = {"tpr": held_out.classes[case], "tnr": held_out.classes[1 - case]}
    return {key: per_class[name] for key, name in names.items() if name in per_class}


def one_class(held_out: HeldOut, said: np.ndarray | None) -> dict[str, Any]:
    """The metrics of a cohort of one class: the share that is `correct`."""

    def correct(predicted: np.ndarray) -> dict[str, Any]:
        share = rate(held_out, predicted == held_out.y, [np.ones(len(held_out.y), bool)])
        return {"correct": share} | _rates(held_out, {held_out.classes[held_out.y[0]]: share})

    if said is None or np.isnan(said[1:]).any():
        return correct(held_out.predicted)
    return correct(held_out.predicted) | {"calibrated": correct(said[1:, :, 0])}
