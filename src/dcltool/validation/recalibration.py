"""What a held-out cohort would score after `calibrate` on other patients of its own."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dcltool.engine.model import Model
from dcltool.engine.profile import Profile
from dcltool.engine.samples import Samples, mix_of
from dcltool.engine.splits import comparable
from dcltool.engine.target import Target
from dcltool.plugin.held_out import HeldOut
from dcltool.plugin.registry import registry
from dcltool.preprocessing.calibration import FEWEST, calibrated
from dcltool.validation.classes.recalibration import class_metrics
from dcltool.validation.folds import FoldFit
from dcltool.validation.protocols import Validation

PARTS = 10


def add_recalibration(validation: Validation) -> Validation:
    """Wherever whole cohorts are held out, unless a correction adapts to them already."""
    samples, groups = validation.samples, validation.groups
    if groups and validation.analysis.recipe.correction is None:
        validation.extras["calibrated"] = Recalibrated(
            samples.target.y, samples.subjects, groups[0]
        )
    return validation


def adapted(
    fitted: Model, profile: Profile, local: Samples, y: np.ndarray, thresholds: bool = False
) -> Model:
    """The model for the laboratory whose `local` samples have the outcomes `y`."""
    if (outlook := fitted.outlook) is None:
        mix = mix_of(y, local.subjects, len(profile.means))
        return calibrated(fitted, profile, local.X, local.subjects, mix, thresholds)
    mix = outlook.local_mix(y, local.subjects)
    moved = calibrated(replace(fitted, outlook=None), profile, local.X, local.subjects, mix)
    scores, _ = moved.predict(local.X, local.batch, clinical=local.clinical)
    return replace(moved, outlook=outlook.localised(scores, y, local.subjects))


def in_turn(fitted: Model, profile: Profile, new: Samples, y: np.ndarray, seed: int) -> np.ndarray:
    """For each sample, its prediction and then its scores, or NaN if the others are too few.

    Each tenth of the subjects is scored by the model as calibrated on the other nine. The tenths
    are drawn without the labels, so nobody's own label bears on their score.
    """
    people, codes = np.unique(new.subjects, return_inverse=True)
    parts = np.random.default_rng(seed).permutation(len(people))[codes] % PARTS
    width = fitted.predict(new.X[:1], clinical=new.take(np.arange(1)).clinical)[1].shape[1]
    said = np.full((len(y), 1 + width), np.nan)
    for part in range(PARTS) if len(people) * (PARTS - 1) // PARTS >= FEWEST else ():
        own, others = new.take(np.flatnonzero(parts == part)), parts != part
        local = adapted(fitted, profile, new.take(np.flatnonzero(others)), y[others])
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
        local = frozen.with_answers(said[:, rows, 0], said[:, rows, 1:])
        if not target.take(rows).scorable or (
            local.classes and not comparable(local.y, local.blocks)
        ):
            return {}
        found = class_metrics(local) if local.classes else _own_metrics(target, local)
        return {
            "calibrated": found | {"gain": target.primary.lead(local, frozen), "samples": len(rows)}
        }


def _own_metrics(target: Target, local: HeldOut) -> dict[str, Any]:
    name = {"continuous": "errors", "survival": "risks"}[target.kind]
    found = registry().build("evaluator", name, {}).evaluate(local)
    return {key: value for key, value in found.items() if key != "risk_groups"}
