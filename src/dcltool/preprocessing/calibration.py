"""A fitted model in the units of another laboratory. Only its preprocessing changes."""

from copy import copy
from dataclasses import replace

import numpy as np

from dcltool.engine.model import Model
from dcltool.engine.profile import Profile, moments
from dcltool.preprocessing.cohorts import has_background
from dcltool.preprocessing.preprocessor import Preprocessor

# With fewer subjects, the cut-off would be uncertain by a third of the scores' standard deviation.
FEWEST = 10
MARGIN = 2.5  # Standard deviations from the controls to the cut-off, at most.
PRIOR = 20  # Subjects for which the training spread counts in a feature's local one.


def calibrated(
    fitted: Model, profile: Profile, X: np.ndarray, subjects: np.ndarray, mix: np.ndarray
) -> Model:
    """Shift and stretch each feature until the local samples `X` have the mean and the spread that
    training samples with this `mix` of strata had. Their own strata play no other part.

    A feature that none of them has is ignored from then on.
    """
    old, used = fitted.preprocessor, fitted.used
    panel, expected = used[old.kept_], profile.mixture(mix)
    if not used.any():
        return fitted
    whole = np.maximum(profile.mixture()[1], 1e-200)
    tried = [_in_units(fitted, X, log) for log in _logarithms(old, X[:, used])]
    found = [moments(values, subjects) for _, values, _ in tried]
    units = [_unit(variance, expected[1] * old.spread_[panel] ** 2) for _, variance, _ in found]
    # Another logarithm than the model's must bring the spreads twice as near.
    best = int(np.argmin(np.abs(np.log2(units)) + np.arange(len(units))))
    (new, values, low), (mean, variance, count), unit = tried[best], found[best], units[best]

    usual = unit * old.spread_[panel]
    seen, due = count * variance / usual**2, count * expected[1]
    spread = usual * np.sqrt((seen + PRIOR * whole) / (due + PRIOR * whole))
    center, known = mean - spread * expected[0], count > 0
    # A marker that these strata do not have moves as the other features do.
    borrowed = ~known & undetected(fitted, profile, mix) & known.any()
    scaled = unit * old.center_[panel]
    moved = np.median((center - scaled)[known]) if known.any() else 0
    center = np.where(known, center, scaled + moved)
    low = np.where(borrowed, center + spread * _prepared_fills(fitted), low)
    if np.count_nonzero(mix) == 1:
        prepared = np.where(np.isnan(values), fitted.medians, (values - center) / spread)
        center -= spread * _nearer(fitted, profile, prepared, int(mix.argmax()))
    # A feature that says nothing must favour no stratum.
    mid = center + spread * np.where(known | borrowed, fitted.medians, profile.mixture()[0])
    fill = np.where(np.isnan(low), mid, low)
    own = {
        "center_": center,
        "spread_": spread,
        "mid_": mid,
        "fill_": fill,
        "ignored_": ~(known | borrowed),
    }
    for name, values in own.items():
        every = (old.ignored if name == "ignored_" else getattr(old, name)).copy()
        every[panel] = values
        setattr(new, name, every)
    return replace(fitted, preprocessor=new)


def undetected(fitted: Model, profile: Profile, mix: np.ndarray) -> np.ndarray:
    """Mask of the features that were too low to detect in training samples of such strata."""
    fills, near = _prepared_fills(fitted), np.sqrt(profile.mixture()[1]) / 4
    return fitted.preprocessor.fills_low & (np.abs(profile.mixture(mix)[0] - fills) < near)


def _prepared_fills(fitted: Model) -> np.ndarray:
    own = fitted.preprocessor
    return ((own.fill_ - own.center_) / own.spread_)[fitted.used[own.kept_]]


def _nearer(fitted: Model, profile: Profile, prepared: np.ndarray, own: int) -> np.ndarray:
    """The step towards the other strata that leaves these samples `MARGIN` from the cut-off.

    Markers separate less in new patients than in those they were picked on, and samples of one
    stratum cannot show how much less. A cut-off far beyond all of them would only miss cases.
    """
    towards = np.delete(profile.means, own, axis=0).mean(axis=0) - profile.means[own]
    room = np.full((len(prepared), 1), 0.5)  # How far each can go before it changes sides.
    for width in 0.5 ** np.arange(8):
        stays = fitted.scores_of(prepared + room * towards).argmax(axis=1) == own
        room += np.where(stays, width, -width)[:, None]
    # Samples that are all alike, as in a gene that only cases have, still need some room.
    return towards * np.clip(room.mean() - MARGIN * room.std(ddof=1), 0, max(room.mean(), 0) * 0.7)


def _logarithms(old: Preprocessor, X: np.ndarray) -> list[str]:
    """The candidates. Where `--log auto` decided in training, the local values decide anew."""
    if old.log != "auto":
        return [old.log]
    if (X < 0).any() and not has_background(X):
        return ["none"]
    return ["2", "none"] if old.base_ else ["none", "2"]


def _in_units(
    fitted: Model, X: np.ndarray, log: str
) -> tuple[Preprocessor, np.ndarray, np.ndarray]:
    """A preprocessor with this logarithm, the panel's values under it, and their fills or NaN."""
    old, used = fitted.preprocessor, fitted.used
    new = Preprocessor(**old.get_params(deep=False))
    new.kept_, new.n_features_in_ = old.kept_, old.n_features_in_
    needed = np.ones_like(used) if old.normalize_ != "none" else used
    values = new.learn_units(X[:, needed].copy(), log, lenient=old.log == "auto")[:, used[needed]]
    units = copy(new)
    units.label_free = old.fills_low
    low = units.low_fill(np.fmin.reduce(values), old.impute)
    return new, np.where(np.isnan(values), low, values), low


def _unit(variance: np.ndarray, expected: np.ndarray) -> float:
    """By how much the typical feature's spread is wider than expected."""
    both = (variance > 1e-20 * expected) & (expected > 0)
    return float(np.sqrt(np.median(variance[both] / expected[both]))) if both.any() else 1.0
