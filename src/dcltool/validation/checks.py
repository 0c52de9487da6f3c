"""Whether something other than biology could explain a good score."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist
from scipy.stats import rankdata

from dcltool.blocks import column_blocks
from dcltool.data.batch_columns import batch_columns, orders
from dcltool.data.batches import confounding
from dcltool.data.cohort import Cohort
from dcltool.data.counts import Part, parts_of, whose
from dcltool.data.twins import can_find_near
from dcltool.engine.metric import Estimate
from dcltool.engine.notes import Notes
from dcltool.engine.samples import Samples
from dcltool.engine.splits import Fold, NoSplit, Splitter
from dcltool.engine.workers import run_one
from dcltool.errors import counted, listing
from dcltool.io.modalities import modality_settings
from dcltool.plugin.calls import call
from dcltool.preprocessing.cohorts import CohortPreprocessor
from dcltool.preprocessing.omics import OmicsPreprocessor
from dcltool.preprocessing.preprocessor import Preprocessor

_MOST_PATTERNS = 1000
_PERIODS = 5

Check = dict[str, Any]


def run_checks(cohort: Cohort, seed: int) -> list[Check]:
    """Each has a `name`, a `status` of ok, note, warning or skipped, and a plain `text`."""

    def run() -> list[Check]:
        linear = _LinearModel(cohort.samples, seed)
        scored = [_missingness(cohort, linear), _batches(cohort, linear), *_depth(cohort, linear)]
        return [*scored, _label_copies(cohort), _twins(cohort)]

    return run_one(run, notes=Notes(quiet=True))


def _check(name: str, status: str, text: str, **numbers: Any) -> Check:
    return {"name": name, "status": status, "text": text, **numbers}


class _LinearModel:
    """Says how well something other than the measurements predicts the outcome, by subject."""

    def __init__(self, samples: Samples, seed: int) -> None:
        self.target, self.subjects, self.seed = samples.target, samples.subjects, seed
        self.cohort = samples.cohort
        try:
            self.folds: list[Fold] = Splitter("kfold", seed, folds=5, repeats=3).split(samples)
        except NoSplit:
            self.folds = []

    def score(self, X: np.ndarray, best: int = 0) -> Estimate:
        """On all columns, or on each fold's `best`."""
        predicted = np.zeros((self.folds[-1].repeat, len(X)))
        if self.cohort.any():  # What only tells the cohorts apart cannot explain a score.
            X = X - pd.DataFrame(X).groupby(self.cohort).transform("mean").to_numpy()
        for fold in self.folds:
            known, new, target = X[fold.train], X[fold.test], self.target.take(fold.train)
            if best:
                shares = [known[target.strata == c].mean(axis=0) for c in np.unique(target.strata)]
                top = np.argsort(-np.var(shares, axis=0), kind="stable")[:best]
                known, new = known[:, top], new[:, top]
            predicted[fold.repeat - 1, fold.test] = target.ridge(known, new)
        held_out = self.target.held_out(self.subjects, self.seed, predicted, cohorts=self.cohort)
        return self.target.checked_by.against_chance(held_out)

    def beats_chance(self, score: Estimate) -> bool:
        return self.target.checked_by.beats(score, score["chance"])

    def words(self, score: Estimate) -> str:
        return self.target.phrases["check"].format(**score)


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


def _gaps(X: np.ndarray) -> np.ndarray:
    # Without negative values, a zero is a value that was not seen.
    gaps = np.isnan(X) if (X < 0).any() else ~(X > 0)
    filled = np.hstack([_filled(X[:, block]) for block in column_blocks(X)])
    # A few features may simply sit at a limit of their assay.
    return gaps | filled if filled.any(axis=0).mean() > 0.1 else gaps


def _missingness(cohort: Cohort, linear: _LinearModel) -> Check:
    samples, codes = cohort.samples, cohort.modality
    X, noun, metric = samples.X, samples.target.noun, samples.target.checked_by.name
    parts = [X] if codes is None else (X[:, codes == code] for code in np.unique(codes))
    gaps = np.hstack([*map(_gaps, parts)])
    gaps = gaps[:, gaps.any(axis=0) & ~gaps.all(axis=0)]
    if not gaps.size:
        return _check("missingness", "ok", "No gaps or zeros differ between the samples.")
    some = gaps[:, :: -(-gaps.shape[1] // _MOST_PATTERNS)]
    if not linear.folds:
        return _check("missingness", "skipped", "There are too few subjects to test the gaps.")
    if not linear.beats_chance(score := linear.score(some)):
        # Separate runs show in many features at once, and on/off markers in a few.
        if linear.beats_chance(few := linear.score(gaps, best=10)):
            text = (
                f"The gaps of a few features predict the {noun} ({linear.words(few)}), and those "
                "of all features together do not. Markers near the detection limit look like "
                "that."
            )
            return _check("missingness", "note", text, **{metric: few})
        text = f"Which values are missing does not predict the {noun} ({linear.words(score)})."
        return _check("missingness", "ok", text, **{metric: score})
    apart = pdist(some[:: -(-len(some) // _MOST_PATTERNS)], "hamming")
    groups = int(fcluster(linkage(apart), apart.mean() / 10, "distance").max())
    one, several = samples.target.stratum, samples.target.strata_noun
    cause = (
        f"That may be markers that are on in one {one} only, or {several} measured in separate runs"
    )
    if groups <= min(len(X), _MOST_PATTERNS) / 4 and some.shape[1] > len(X):
        cause = (
            f"The {len(X):,} samples fall into only {groups} groups by their gaps, which suggests "
            f"that the {several} were measured in separate runs"
        )
    text = (
        f"Missingness alone predicts the {noun}: knowing only which values are missing gives "
        f"{linear.words(score)}. {cause}. A model can learn the run instead of the disease, and "
        "then fails on a new cohort."
    ) + " Zeros and values that recur like a filled gap count as missing here." * bool(
        gaps.sum() > 2 * np.isnan(X).sum()
    )
    return _check("missingness", "warning", text, **{metric: score}, patterns=groups)


def _batches(cohort: Cohort, linear: _LinearModel) -> Check:
    target, scores, confounded = cohort.samples.target, {}, []
    for name, values in batch_columns(cohort.obs, cohort.roles).items() if linear.folds else ():
        tested = []
        for codes in filter(np.any, _groupings(values)):
            score = linear.score(np.eye(codes.max() + 1)[codes])
            # The interval needs many subjects, so a test on one row per subject backs it up.
            linked = bool(confounding(codes, cohort.samples) or linear.beats_chance(score))
            tested.append((linked, target.checked_by.merit(score["value"]), score))
        if tested:
            linked, _, scores[name] = max(tested, key=lambda found: found[:2])
            confounded += [name] * linked
    if not scores:
        where = " within a cohort" * bool(cohort.cohort_names)
        text = f"No column says which samples were measured together{where}. Name one with --batch."
        return _check("batch", "skipped", text)
    said = "; ".join(f"{n!r} alone gives {linear.words(scores[n])}" for n in confounded or scores)
    numbers = {target.checked_by.name: scores}
    if not confounded:
        text = f"The batch does not predict the {target.noun}: {said}."
        return _check("batch", "ok", text, **numbers)
    text = (
        f"Batch and {target.noun} are confounded: {said}. A difference between the "
        f"{target.strata_noun} may be one between batches. To tell which, hold out whole batches: "
        "name the column with --batch, and add --cv batch. For sites or studies, use --cohort."
    )
    return _check("batch", "warning", text, **numbers, columns=confounded)


def _groupings(values: np.ndarray) -> list[np.ndarray]:
    """The batches if they repeat and, of many dates or running numbers, the study's fifths."""
    levels, codes = np.unique(values, return_inverse=True)
    found = [codes] if len(levels) <= min(len(values) / 2, _MOST_PATTERNS) else []
    if not found or len(levels) > 2 * _PERIODS:
        found += [np.ceil(places * _PERIODS).astype(int)[codes] for places in orders(levels)]
    return [np.unique(each, return_inverse=True)[1] for each in found]


def _depth(cohort: Cohort, linear: _LinearModel) -> list[Check]:
    """Only for counts. No normalisation gives a shallow library the genes that it has missed."""
    target, found = cohort.samples.target, dict[str, list[Part]]()
    for part in parts_of(cohort):
        if part.evidence != "none":
            found.setdefault(part.modality, []).append(part)
    if not found:
        return []
    if not linear.folds:
        return [_check("depth", "skipped", "There are too few subjects to test sequencing depth.")]
    tested = [(*_by_depth(parts, cohort.samples, linear), parts) for parts in found.values()]
    linked, score, parts = max(tested, key=lambda t: (t[0], target.checked_by.merit(t[1]["value"])))
    clear = all(part.evidence == "clear" for part in parts)
    what = ("Sequencing depth" if clear else "The total") + whose(parts) * bool(parts[0].modality)
    numbers = {target.checked_by.name: score}
    if not linked:
        text = f"{what} is not shown to go with the {target.noun} ({linear.words(score)})."
        return [_check("depth", "ok", text, **numbers)]
    text = (
        f"{what} goes with the {target.noun}: each sample's total alone gives "
        f"{linear.words(score)}. {'Even' if clear else 'If these are read counts, then even'} "
        "after normalisation, a shallow library has more zeros and more noise. A model can learn "
        "those instead of the disease, and then fails on a new cohort. Confirm the result in "
        f"samples whose depth does not go with the {target.noun}."
    )
    return [_check("depth", "warning", text, **numbers)]


def _by_depth(parts: list[Part], samples: Samples, linear: _LinearModel) -> tuple[bool, Estimate]:
    """Depth counts by its rank within a cohort, so that one failed library decides nothing."""
    ranks = np.zeros(len(samples.X))
    for part in parts:
        ranks[part.rows] = (rankdata(part.depth) - 0.5) / len(part.rows) - 0.5
    X, where = ranks[:, None], {"cohort": samples.cohort, "modality": None}
    # Of one column, the false discovery rate is the p-value. The thirds catch what is no trend.
    trend = samples.target.evidence(X, samples.subjects, X[:, :0], None, **where).fdr[0] < 0.01
    thirds = np.digitize(ranks, [-1 / 6, 1 / 6])
    return bool(trend or confounding(thirds, samples)), linear.score(X)


def _label_copies(cohort: Cohort) -> Check:
    samples, kind = cohort.samples, CohortPreprocessor if cohort.cohort_names else Preprocessor
    preparing: Any = kind(max_missing=1, scale="none")
    if cohort.modality is not None:
        preparing = OmicsPreprocessor(preparing, cohort.modality, modality_settings(cohort.source))
    prepared = call(preparing.fit_transform, samples.X, samples.strata, cohort=samples.cohort)
    copies = samples.target.copies(samples.X, prepared, preparing.kept_, samples.subjects)
    names = sorted(cohort.features[copies])
    what, made = ("label", "diagnosis") if cohort.roles.label else ("outcome", "outcome")
    if not names:
        return _check("label_copy", "ok", f"No feature is a copy of the {what}.")
    text = (
        f"{listing(names)} {'follows' if len(names) == 1 else 'follow'} the {what} almost exactly, "
        f"as a copy of it would. Unless that is a real measurement, and one that the {made} did "
        "not rest on, remove it and start again."
    )
    return _check("label_copy", "warning", text, features=names)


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
