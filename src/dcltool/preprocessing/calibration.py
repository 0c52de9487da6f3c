"""A fitted model in the units of another laboratory. Only its preprocessing changes."""

from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from dcltool.engine.model import Chosen, Model
from dcltool.engine.profile import Profile, moments
from dcltool.engine.reliance import too_few
from dcltool.preprocessing.cohorts import has_background
from dcltool.preprocessing.preprocessor import Preprocessor, looks_unlogged

# With fewer subjects, the cut-off would be uncertain by a third of the scores' standard deviation.
FEWEST = 10
MARGIN = 2.5  # Standard deviations from the controls to the cut-off, at most.
PRIOR = 20  # Subjects for which the training spread counts in a feature's local one.


def calibrated(
    fitted: Model,
    profile: Profile,
    X: np.ndarray,
    subjects: np.ndarray,
    mix: np.ndarray,
    thresholds: bool = False,
) -> Model:
    """Shift and stretch each feature until the local samples `X` have the mean and the spread that
    training samples with this `mix` of strata had. Their own strata play no other part.

    A feature that is `unmeasured` is ignored from then on. If the model has `thresholds` for a
    specificity, controls are put exactly where training had them, so that those hold.
    """
    if not (used := fitted.used).any():
        return fitted
    if fitted.preprocessor.modality is not None:
        return _each_modality(fitted, profile, X, subjects, mix)
    old, (due_mean, due_variance) = fitted.preprocessor, profile.mixture(mix)
    panel, whole = used[old.kept_], np.maximum(profile.mixture()[1], 1e-200)
    X, failed = X.copy(), unmeasured(fitted, profile, X, subjects, mix)
    X[:, np.flatnonzero(used)[failed]] = np.nan
    local = _best_units(fitted, X, subjects, due_variance * old.spread_[panel] ** 2)
    usual, known = local.unit * old.spread_[panel], local.count > 0
    seen, due = local.count * local.variance / usual**2, local.count * due_variance
    spread = usual * np.sqrt((seen + PRIOR * whole) / (due + PRIOR * whole))
    center, scaled = local.mean - spread * due_mean, local.unit * old.center_[panel]

    # A marker that these strata do not have moves as the other features do.
    borrowed = ~known & ~failed & known.any()
    moved = np.median((center - scaled)[known]) if known.any() else 0
    center, heeded = np.where(known, center, scaled + moved), known | borrowed
    low = np.where(borrowed, center + spread * _prepared_fills(fitted), local.low)
    if (
        np.count_nonzero(mix) == 1
        and not thresholds
        and getattr(fitted.target, "fixed_strata", False)
    ):
        values = np.where(np.isnan(local.values), low, local.values)
        prepared = np.where(np.isnan(values), fitted.medians, (values - center) / spread)
        center -= spread * _nearer(fitted, profile, prepared, int(mix.argmax()))
    # A feature that says nothing must favour no stratum.
    mid = center + spread * np.where(heeded, fitted.medians, profile.mixture()[0])

    new, own = local.preprocessor, {"center_": center, "spread_": spread, "mid_": mid}
    own |= {"fill_": np.where(np.isnan(low), mid, low), "ignored_": ~heeded}
    for name, values in own.items():
        every = (old.ignored if name == "ignored_" else getattr(old, name)).copy()
        every[panel] = values
        setattr(new, name, every)
    return replace(fitted, preprocessor=new)


def _each_modality(
    fitted: Model, profile: Profile, X: np.ndarray, subjects: np.ndarray, mix: np.ndarray
) -> Model:
    """On the samples that have it. One that too few have is ignored from then on."""
    whole, parts = fitted.preprocessor, {}
    for code, part in whole.parts.items():
        used = fitted.used[columns := whole.columns_of(code)]
        own = Profile(*(each[:, columns[fitted.used]] for each in profile.arrays.values()))
        rows = ~np.isnan(values := X[:, columns]).all(axis=1)
        if len(np.unique(subjects[rows])) < FEWEST // 2:
            parts[code] = copy(part)
            parts[code].ignored_ = used[part.kept_]
        else:
            alone = Model(part, Chosen(used[part.kept_]))
            parts[code] = calibrated(alone, own, values[rows], subjects[rows], mix).preprocessor
    return replace(fitted, preprocessor=whole.of(parts, whole.codes, whole.names))


def unmeasured(
    fitted: Model, profile: Profile, X: np.ndarray, subjects: np.ndarray, mix: np.ndarray
) -> np.ndarray:
    """Mask of the model's features that have one value or none in `X`, though their training
    values in such strata were not that often the lowest. The laboratory's assay has failed."""
    panel = X[:, fitted.used]
    known = (~np.isnan(panel)).sum(axis=0)
    # One value among gaps is a marker that was seldom detected.
    flat = (known != 1) & ~(np.fmax.reduce(panel) > np.fmin.reduce(panel))
    plausible = profile.may_be_flat(mix, len(np.unique(subjects)))
    low = fitted.preprocessor.fills_low & ~fitted.preprocessor.lacking(X)[:, fitted.used].all(
        axis=0
    )
    return flat & ~(plausible & ((known > 0) | low))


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


@dataclass(frozen=True)
class _Units:
    """The local `values` of the panel under the logarithm of a `preprocessor`, with their moments.

    `low` is what fills a gap, or NaN where that says nothing. `unit` is how many times wider than
    expected the typical feature's spread is.
    """

    preprocessor: Preprocessor
    values: np.ndarray
    low: np.ndarray
    mean: np.ndarray
    variance: np.ndarray
    count: np.ndarray
    unit: float


def _best_units(fitted: Model, X: np.ndarray, subjects: np.ndarray, expected: np.ndarray) -> _Units:
    """Where `--log auto` decided in training, the local values decide anew. Another logarithm than
    the model's must bring their spreads twice as near to those of the variances
    `expected`."""
    old, panel = fitted.preprocessor, X[:, fitted.used]
    logs = ["2", "none"] if old.base_ else ["none", "2"]
    if old.log != "auto" or _has_libraries(old, X):
        logs = [old.log]
    elif (panel < 0).any() and not has_background(panel):
        logs = ["none"]
    tried = [_in_units(fitted, X, subjects, expected, log) for log in logs]
    return tried[np.argmin([abs(np.log2(each.unit)) + i for i, each in enumerate(tried)])]


def _has_libraries(old: Preprocessor, X: np.ndarray) -> bool:
    """Whether a model of counts can tell the depth of these samples. Their laboratory may instead
    measure the panel alone, or give logarithms."""
    return any(
        not too_few(~np.isnan(own := X[:, genes]).all(axis=0)) and looks_unlogged(own)
        for genes in old.libraries.values()
    )


def _in_units(
    fitted: Model, X: np.ndarray, subjects: np.ndarray, expected: np.ndarray, log: str
) -> _Units:
    old, used = fitted.preprocessor, fitted.used
    new = Preprocessor(**old.get_params(deep=False) | {"label_free": old.fills_low})
    new.kept_, new.n_features_in_ = old.kept_, old.n_features_in_
    if _has_libraries(old, X):
        new.learn_like(old)
        values = new.in_units(X.copy())[:, used]
    else:
        new.normalize = "none" if old.normalize_ == "tmm" else old.normalize_
        needed = np.ones_like(used) if new.normalize != "none" else used
        values = new.learn_units(X[:, needed].copy(), log, old.log == "auto")[:, used[needed]]
    low = new.low_fill(np.fmin.reduce(values), old.impute)
    mean, variance, count = moments(values := np.where(np.isnan(values), low, values), subjects)
    both = (variance > 1e-20 * expected) & (expected > 0)
    unit = float(np.sqrt(np.median(variance[both] / expected[both]))) if both.any() else 1.0
    return _Units(new, values, low, mean, variance, count, unit)
