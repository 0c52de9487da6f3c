"""Each marker in each cohort: its effect there, how far it has shifted, and its share of gaps."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dcltool.data.selection import shown_names
from dcltool.engine.profile import SHIFTED, VANISHED, moments, tamed
from dcltool.engine.samples import Samples
from dcltool.limits import MAX_PANEL
from dcltool.preprocessing.cohorts import in_own_units
from dcltool.validation.protocols import Validation
from dcltool.validation.scoring import Score

_SHOWN = 20
_OTHER_SCALE = 3  # Beyond this many standard deviations, a model clips nearly every value.


def usual_features(found: Score) -> np.ndarray:
    """Those that most folds used."""
    counts = Counter(feature for fold in found.folds for feature in fold.used.tolist())
    return np.array([feature for feature, _ in counts.most_common(_SHOWN)], dtype=int)


def describe_markers(validation: Validation, found: Score, panel: np.ndarray) -> dict[str, Any]:
    """For each cohort, lists that follow the `panel`, and the class that each effect is of.

    Each entry of the score's `by_cohort` also gets `markers`, which sums up the features of the
    very model that scored that cohort.
    """
    assert validation.groups
    (codes, names), samples, cohort = validation.groups, validation.samples, validation.cohorts[0]
    folds = [each for each in found.folds if 0 < len(each.used) <= MAX_PANEL]
    wanted = np.unique(np.concatenate([panel, *(each.used for each in folds)]))
    shown = np.array(shown_names(cohort.features[wanted], cohort.source), dtype=object)
    rows = {code: np.flatnonzero(codes == code) for code in np.unique(codes)}
    seen = {code: _Seen.of(validation, samples.take(own), wanted) for code, own in rows.items()}
    shifts: dict[int, np.ndarray] = {}
    for result in found.folds:
        held = np.unique(codes[result.fold.test])
        shifts |= _shifts(validation, result.fold.train, {c: rows[c] for c in held}, wanted)
        known = _together([seen[code] for code in np.unique(codes[result.fold.train])])
        for code in held if 0 < len(result.used) <= MAX_PANEL else ():
            own = np.searchsorted(wanted, result.used)
            said = _summed_up(seen[code].take(own), known.take(own), shifts[code][own], shown[own])
            found.metrics["by_cohort"][names[code]]["markers"] = said

    trained = np.unique(np.concatenate([codes[each.fold.train] for each in found.folds]))
    own, unknown = np.searchsorted(wanted, panel), np.full(len(wanted), np.nan)
    marked = _together([seen[code] for code in trained]).take(own).marked(found)
    return {
        "features": cohort.features[panel].tolist(),
        "names": shown[own].tolist(),
        **(
            {"classes": [found.held_out.classes[c] for c in marked]}
            if found.held_out.classes
            else {}
        ),
        "cohorts": {
            names[code]: {
                "effect_size": _plain(each.effects[marked, own]),
                "shift": _plain(shifts.get(code, unknown)[own]),
                "missing": _plain(each.missing[own]),
            }
            for code, each in seen.items()
        },
    }


@dataclass(frozen=True)
class _Seen:
    """`effects` is classes × features, in a cohort's own units."""

    effects: np.ndarray
    missing: np.ndarray
    subjects: int

    @classmethod
    def of(cls, validation: Validation, own: Samples, wanted: np.ndarray) -> "_Seen":
        values, like = own.X.copy(), validation.models[0].preprocessor
        for code in (
            (None,) if (modality := validation.cohorts[0].modality) is None else set(modality)
        ):
            columns = slice(None) if code is None else modality == code
            if not np.isnan(values[:, columns]).all():
                values[:, columns] = in_own_units(getattr(like, "each", like), values[:, columns])[
                    1
                ]
        gaps = np.isnan(values := values[:, wanted])
        effects = own.target.marker_effects(tamed(values), own.subjects)
        return cls(effects.clip(-99, 99), gaps.mean(axis=0), len(set(own.subjects)))

    def take(self, features: np.ndarray) -> "_Seen":
        return replace(self, effects=self.effects[:, features], missing=self.missing[features])

    def marked(self, found: Score | None = None) -> np.ndarray:
        """For each feature, the class to detect, or else the one that it sets apart most."""
        if found and found.held_out.positive is not None:
            return np.full(len(self.missing), found.held_out.positive)
        return np.nan_to_num(np.abs(self.effects)).argmax(axis=0)


def _mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Over the first axis, without its NaN."""
    total = (weights * ~np.isnan(values)).sum(axis=0)
    return np.nansum(weights * values, axis=0) / np.where(total > 0, total, np.nan)


def _together(parts: list[_Seen]) -> _Seen:
    sizes, effects = [part.subjects for part in parts], np.array([p.effects for p in parts])
    mean = _mean(effects, np.array(sizes)[:, None, None])
    return _Seen(mean, np.average([part.missing for part in parts], 0, sizes), sum(sizes))


def _shifts(
    validation: Validation, fitted_on: np.ndarray, held: dict[int, np.ndarray], wanted: np.ndarray
) -> dict[int, np.ndarray]:
    """How far each held-out cohort lies from training, class for class, as the frozen model sees
    it. The unit is the training standard deviation within classes."""
    model, train = validation.models[0], validation.samples.take(fitted_on)
    bare = replace(
        model,
        selector=None,
        reducer=None,
        classifier=None,
        variants=(),
        clinical=None,
        outlook=None,
    )
    fitted, _ = bare.fit(train, validation.analysis.seed)
    kept = fitted.preprocessor.kept_

    def by_class(own: Samples) -> dict[int, tuple[np.ndarray, ...]]:
        values = np.full((len(own.X), len(wanted)), np.nan)
        values[:, kept[wanted]] = fitted.prepared(**own.inputs)[
            :, (kept.cumsum() - 1)[wanted][kept[wanted]]
        ]
        values[np.isnan(own.X[:, wanted])] = np.nan
        classes = ((c, own.target.groups == c) for c in np.unique(own.target.groups))
        return {c: moments(values[rows], own.subjects[rows]) for c, rows in classes}

    before, found = by_class(train), {}
    deviation = np.sqrt(np.mean([variance for _, variance, _ in before.values()], axis=0))
    for code, rows in held.items():
        now = by_class(validation.samples.take(rows))
        gaps = np.array([mean - before[c][0] for c, (mean, *_) in now.items()])
        counts = np.array([count for *_, count in now.values()])
        found[code] = _mean(gaps, counts) / np.where(deviation > 0, deviation, np.nan)
    return found


def _summed_up(own: _Seen, known: _Seen, shifts: np.ndarray, names: np.ndarray) -> dict[str, Any]:
    """`strength` is the effects here as a share of those in training."""
    at = known.marked(), np.arange(len(names))
    here, there = own.effects[at], known.effects[at]
    both = ~np.isnan(here * there) & (there != 0)
    furthest = np.argsort(-np.nan_to_num(np.abs(shifts)), kind="stable")
    return {
        "count": len(names),
        "compared": int(both.sum()),
        "same_direction": int((here * there > 0).sum()),
        "strength": float((here * np.sign(there))[both].sum() / np.abs(there[both]).sum())
        if both.any()
        else None,
        "higher": names[furthest][shifts[furthest] > SHIFTED].tolist(),
        "lower": names[furthest][shifts[furthest] < -SHIFTED].tolist(),
        "other_scale": bool(np.mean(np.abs(shifts) > _OTHER_SCALE) > 0.5),
        "missing": names[own.missing - known.missing > VANISHED].tolist(),
    }


def _plain(values: np.ndarray) -> list[float | None]:
    return [round(float(value), 4) if np.isfinite(value) else None for value in values]
