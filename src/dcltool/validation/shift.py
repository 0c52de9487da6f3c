"""Whether new samples, taken together, differ from the training cohort whatever their classes."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls
from scipy.special import bdtrc

from dcltool.engine.profile import SHIFTED, VANISHED, Profile, informative, moments
from dcltool.engine.reliance import Reliance, unseen
from dcltool.engine.samples import Samples

FEWEST = 5
# benchmarks/cohorts.py shows how often these flag a real new cohort, and how often the same one.
_TYPICAL = 0.4  # Standard deviations by which the typical feature may be off, beyond chance.
# In a panel up to this size, one feature counts. In a larger model, those with this much weight do.
_PANEL, _WEIGHT = 50, 0.05


@dataclass(frozen=True)
class Shift:
    """For each of the model's features: its `distance` from where the nearest mix of training
    strata would put it, in standard deviations, and its share of `gaps`. `moved` and `vanished`
    mask those that stand out, and `overall` says that the cohort does."""

    distance: np.ndarray
    gaps: np.ndarray
    moved: np.ndarray
    vanished: np.ndarray
    overall: bool


def cohort_shift(reliance: Reliance, profile: Profile | None, new: Samples, trained: int) -> Shift:
    """`trained` is the number of training subjects. Without a profile, only gaps are compared."""
    fitted, count = reliance.fitted, len(new.X)
    assert new.absent is not None
    heeded, usual = fitted.weighted & ~new.absent[0, fitted.used], reliance.gap_share[fitted.used]
    gaps = unseen(new.X[:, fitted.used]).sum(axis=0)
    unlikely = bdtrc(gaps - 1, count, usual + (1 - usual) * 3 / trained) < 0.01 / max(len(usual), 1)
    vanished = heeded & unlikely & (gaps / count - usual > VANISHED)
    distance, moved, typical = np.zeros(len(usual)), np.zeros(len(usual), dtype=bool), False
    if profile and heeded.any():
        mean, _, known = moments(informative(fitted, new), new.subjects)
        deviation = np.sqrt(profile.mixture()[1])
        if (usable := heeded & (known >= FEWEST) & (deviation > 0)).any():
            scaled = (profile.means[:, usable] - mean[usable]) / deviation[usable]
            # The heavy last row makes the shares add up to one.
            mix = nnls(np.vstack([scaled.T, np.full(len(scaled), 1e4)]), [*0 * scaled[0], 1e4])[0]
            distance[usable] = -mix @ scaled
            luck = np.sqrt(1 / known.clip(1) + len(scaled) / trained)
            moved = np.abs(distance) > SHIFTED + 2 * luck
            typical = np.sqrt(np.mean(distance[usable] ** 2)) > _TYPICAL + 1.5 * luck[usable].mean()
    single = reliance.weight(moved | vanished) >= _WEIGHT or heeded.sum() <= _PANEL
    return Shift(
        distance,
        gaps / count,
        moved,
        vanished,
        bool(typical or (single and (moved | vanished).any())),
    )
