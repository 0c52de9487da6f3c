"""Whether something other than biology could explain a good score."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist
from scipy.stats import contingency, f
from sklearn.linear_model import ridge_regression

from dcltool.blocks import column_blocks
from dcltool.engine.batch_columns import orders
from dcltool.engine.cohort import Cohort
from dcltool.engine.matrix import distinct_values
from dcltool.engine.samples import Samples, per_subject
from dcltool.engine.splits import NoSplit, Scheme
from dcltool.engine.twins import can_find_near
from dcltool.errors import counted, listing
from dcltool.evaluators.rates import rate
from dcltool.plugin.held_out import HeldOut
from dcltool.preprocessing.preprocessor import Preprocessor
from dcltool.selectors.anova import f_statistic

_MOST_PATTERNS = 1000
_PERIODS = 5
# Of the variance between subjects, the share that no real marker's classes explain.
_COPY = 0.99

Check = dict[str, Any]


def run_checks(cohort: Cohort, batches: Mapping[str, np.ndarray], seed: int) -> list[Check]:
    """Each has a `name`, a `status` of ok, note, warning or skipped, and a plain `text`."""
    return [
        _missingness(cohort, seed),
        _batches(cohort, batches, seed),
        _label_copies(cohort),
        _twins(cohort),
    ]


def _check(name: str, status: str, text: str, **numbers: Any) -> Check:
    return {"name": name, "status": status, "text": text, **numbers}


def _score_of(X: np.ndarray, samples: Samples, seed: int, best: int = 0) -> dict[str, Any] | None:
    """The held-out BSR of a linear model, by subject, on all columns or each fold's `best`."""
    y, scheme = samples.labels, Scheme("kfold", seed, repeats=3)
    try:
        folds = scheme.split(samples)
    except NoSplit:
        return None
    right = np.zeros((scheme.repeats, len(y)), dtype=bool)
    for fold in folds:
        known, new, labels = X[fold.train], X[fold.test], y[fold.train]
        if best:
            shares = np.array([known[labels == c].mean(axis=0) for c in np.unique(labels)])
            top = np.argsort(-shares.var(axis=0), kind="stable")[:best]
            known, new = known[:, top], new[:, top]
        # RidgeClassifier does the same, but takes longer than the recipe's own folds.
        weights = len(labels) / np.bincount(labels)[labels] / (y.max() + 1)
        mean, targets = np.average(known, 0, weights), np.eye(y.max() + 1)[labels]
        slopes = ridge_regression(known - mean, targets, 1.0, sample_weight=weights)
        predicted = ((new - mean) @ slopes.T).argmax(axis=1)
        right[fold.repeat - 1, fold.test] = predicted == y[fold.test]
    sides = [y == c for c in np.unique(y)]
    return {
        **rate(HeldOut.of_labels(y, samples.subjects, seed), right, sides),
        "chance": 1 / len(sides),
    }


def _beats_chance(score: dict[str, Any]) -> bool:
    return bool(score["ci"][0] > score["chance"])


def _against_chance(score: dict[str, Any]) -> str:
    return f"{score['value']:.0%} correct, where guessing gives {score['chance']:.0%}"


def _filled(X: np.ndarray) -> np.ndarray:
    """Gaps that were filled before: a value that recurs in a feature whose others hardly do."""
    ordered, rows = np.sort(X, axis=0), np.arange(1, len(X))[:, None]
    ties = ordered[1:] == ordered[:-1]
    runs = rows - np.maximum.accumulate(np.where(ties, 0, rows), axis=0)
    longest, others = runs.max(axis=0), (ordered[1:] > ordered[:-1]).sum(axis=0)
    value = ordered[runs.argmax(axis=0) + 1, np.arange(X.shape[1])]
    return (
        (value == X) & (longest >= 3) & (others >= 5) & (ties.sum(axis=0) - longest <= longest / 4)
    )


def _missingness(cohort: Cohort, seed: int) -> Check:
    X = cohort.samples.X
    # Without negative values, a zero is a value that was not seen.
    gaps = np.isnan(X) if (X < 0).any() else ~(X > 0)
    filled = np.hstack([_filled(X[:, block]) for block in column_blocks(X)])
    # A few features may simply sit at a limit of their assay.
    if filled.any(axis=0).mean() > 0.1:
        gaps |= filled
    gaps = gaps[:, gaps.any(axis=0) & ~gaps.all(axis=0)]
    if not gaps.size:
        return _check("missingness", "ok", "No gaps or zeros differ between the samples.")
    some = gaps[:, :: -(-gaps.shape[1] // _MOST_PATTERNS)]
    if (score := _score_of(some, cohort.samples, seed)) is None:
        return _check("missingness", "skipped", "There are too few subjects to test the gaps.")
    if not _beats_chance(score):
        # Separate runs show in many features at once, and on/off markers in a few.
        if (few := _score_of(gaps, cohort.samples, seed, best=10)) and _beats_chance(few):
            text = (
                f"The gaps of a few features predict the class ({_against_chance(few)}), and gaps "
                "at large do not. Markers near the detection limit look like that."
            )
            return _check("missingness", "note", text, bsr=few)
        text = f"Which values are missing does not predict the class ({_against_chance(score)})."
        return _check("missingness", "ok", text, bsr=score)
    apart = pdist(some[:: -(-len(some) // _MOST_PATTERNS)], "hamming")
    groups = int(fcluster(linkage(apart), apart.mean() / 10, "distance").max())
    cause = (
        "That may be markers that are on in one class only, or classes measured in separate runs"
    )
    if groups <= min(len(X), _MOST_PATTERNS) / 4 and some.shape[1] > len(X):
        cause = (
            f"The {len(X):,} samples fall into only {groups} groups by their gaps, which suggests "
            "that the classes were measured in separate runs"
        )
    text = (
        f"Missingness alone predicts the class: knowing only which values are missing gives "
        f"{_against_chance(score)}. {cause}. A model can learn the run instead of the disease, and "
        "then fails on a new cohort."
    )
    return _check("missingness", "warning", text, bsr=score, patterns=groups)


def _batches(cohort: Cohort, batches: Mapping[str, np.ndarray], seed: int) -> Check:
    samples, scores, confounded = cohort.samples, {}, []
    for name, values in batches.items():
        tested = [
            found for codes in _groupings(values) if (found := _batch_score(codes, samples, seed))
        ]
        if tested:
            linked, scores[name] = max(tested, key=lambda found: (found[0], found[1]["value"]))
            confounded += [name] * linked
    if not scores:
        text = "No column says which samples were measured together. Name one with --batch."
        return _check("batch", "skipped", text)
    said = "; ".join(
        f"{name!r} alone gives {_against_chance(scores[name])}" for name in confounded or scores
    )
    if not confounded:
        return _check("batch", "ok", f"The batch does not predict the class: {said}.", bsr=scores)
    text = (
        f"Batch and class are confounded: {said}. A difference between the classes may be one "
        "between batches. To tell which, hold out whole batches: name the column with --batch, "
        "and add --cv batch."
    )
    return _check("batch", "warning", text, bsr=scores, columns=confounded)


def _groupings(values: np.ndarray) -> list[np.ndarray]:
    """The batches if they repeat and, of many dates or running numbers, the study's fifths."""
    levels, codes = np.unique(values, return_inverse=True)
    found = [codes] if len(levels) <= min(len(values) / 2, _MOST_PATTERNS) else []
    if not found or len(levels) > 2 * _PERIODS:
        found += [np.ceil(places * _PERIODS).astype(int)[codes] for places in orders(levels)]
    return [np.unique(each, return_inverse=True)[1] for each in found]


def _batch_score(
    codes: np.ndarray, samples: Samples, seed: int
) -> tuple[bool, dict[str, Any]] | None:
    """Whether the batch is confounded with the class, and the BSR that it gives alone."""
    if not codes.any() or not (score := _score_of(np.eye(codes.max() + 1)[codes], samples, seed)):
        return None
    # The interval needs many subjects, so a test on one row per subject backs it up.
    units = np.unique(np.column_stack([samples.subjects, codes, samples.labels]), axis=0)
    counts = contingency.crosstab(units[:, 1], units[:, 2]).count
    linked = (
        contingency.chi2_contingency(counts).pvalue < 0.01
        and contingency.association(counts) >= 0.3
    )
    return bool(linked or _beats_chance(score)), score


def _label_copies(cohort: Cohort) -> Check:
    samples, preparing = cohort.samples, Preprocessor(max_missing=1, scale="none")
    X, parts = preparing.fit_transform(samples.X, samples.y), []
    for block in column_blocks(X):
        means, y, _ = per_subject(X[:, block], samples.labels, samples.subjects)
        parts.append(f_statistic(means, y))
    between, within = len(cohort.classes) - 1, len(y) - len(cohort.classes)
    statistic = np.concatenate(parts)
    explained = 1 - within / (within + between * statistic)
    # Among many features and few subjects, one can do as well by luck.
    unlucky = f.sf(statistic, between, within) * X.shape[1] < 0.01
    # Real markers come in families. A noisy copy towers over every other feature.
    towering = statistic > 10 * np.sort(statistic)[-min(3, len(statistic))]
    copies = unlucky & ((explained >= _COPY) | ((explained >= 0.9) & towering))
    names = sorted({*cohort.features[preparing.kept_][copies], *cohort.features[_codes(cohort)]})
    if not names:
        return _check("label_copy", "ok", "No feature is a copy of the label.")
    text = (
        f"{listing(names)} {'follows' if len(names) == 1 else 'follow'} the label almost exactly, "
        "as a copy of it would. Unless that is a real measurement, and one that the diagnosis did "
        "not rest on, remove it and start again."
    )
    return _check("label_copy", "warning", text, features=names)


def _codes(cohort: Cohort) -> list[int]:
    """Features with as few values as there are classes, which follow those nine times in ten, and
    the measurement that the bins were cut from."""
    X, y = cohort.samples.X, cohort.samples.labels
    if len(X) < 20:
        return []
    levels = distinct_values(X)
    few = np.flatnonzero((levels > 1) & (levels <= y.max() + 1) & (np.isnan(X).mean(axis=0) < 0.2))
    found = []
    # Where most features are codes, as genotypes are, one such marker is nothing strange.
    for column in few if len(few) <= min(max(5, X.shape[1] / 4), 200) else ():
        shares = pd.crosstab(X[:, column], y, normalize="columns").to_numpy()
        if shares.max(axis=0).mean() >= 0.9 and np.ptp(shares.argmax(axis=0)):
            found.append(int(column))
    if cohort.roles.bins:
        low, high = (
            np.array([end.reduce(X[y == c]) for c in np.unique(y)]) for end in (np.fmin, np.fmax)
        )
        edges = np.array(cohort.roles.bins)[:, None]
        inside = (low[0] > edges[0]) & (high[-1] <= edges[-1]) & (high[:-1] < low[1:]).all(axis=0)
        found += np.flatnonzero(inside).tolist()
    return found


def _twins(cohort: Cohort) -> Check:
    if twins := cohort.twins:
        shown = "; ".join(listing(names, 4) for names in twins[:5]) + "; …" * (len(twins) > 5)
        text = (
            "Near-duplicate samples stand under different subjects, in "
            f"{counted(len(twins), 'set')}: {shown}. Each set was kept on one side of every split. "
            "Check for a mix-up or a missing subject column: repeats that are less alike would not "
            "be found, and would make the score too high."
        )
        # Several sets with no subject column suggest repeat visits, of which only some were found.
        partly = len(twins) > 2 and sum(map(len, twins)) < 0.9 * len(cohort.names)
        harmless = not (partly and cohort.roles.subject is None)
        return _check("duplicates", "warning", text, sets=twins, harmless=harmless)
    if not can_find_near(*cohort.samples.X.shape):
        text = "No two subjects have the same values. Near-duplicates cannot be told at this size."
        return _check("duplicates", "skipped", text)
    return _check("duplicates", "ok", "No two subjects have near-duplicate samples.")
