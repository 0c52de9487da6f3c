"""What in a file needs attention, and what to do about it. Each finding is a check."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from dcltool.data import matrix
from dcltool.data.batches import confounding
from dcltool.data.cohort import Cohort
from dcltool.data.lenient import Gathered
from dcltool.data.roles import kept_by
from dcltool.data.shown_columns import in_groups, is_grouping
from dcltool.data.twins import can_find_near
from dcltool.errors import DclError, and_list, counted, listing
from dcltool.validation.checks import Check, run_checks
from dcltool.validation.outliers import FEWEST_PEERS, MARGINS
from dcltool.validation.quality.inspection import Inspection

# A batch that explains this share of all variance is an effect that a model will notice.
_BATCH_EFFECT = 0.1
_REASONS = {
    "detected": "{ratio:.0%} of the usual number of detections",
    "shift": "intensities {ratio:.2g} times the usual",
    "library_size": "{ratio:.0%} of the usual library size",
    "distance": "{ratio:.1f} times the usual distance from other samples",
}
_ADVICE = {
    "missingness": " Find out whether they were measured apart, and if so name the runs with "
    "--batch. Trust a panel only once it has held in another cohort."
}
# A batch is a warning if its typical sample has a smaller share of the usual detections.
_BATCH_DETECTIONS = 0.8


def _check(name: str, status: str, text: str) -> Check:
    return {"name": name, "status": status, "text": text}


def outliers(found: Inspection) -> list[dict[str, Any]]:
    """Each flagged sample with its `reasons`, from the most extreme down."""
    reasons: dict[int, list[str]] = {}
    extreme: dict[int, float] = {}
    for assay, flags in zip(found.assays, found.flags, strict=True):
        for (row, measure), ratio in flags.stack().dropna().items():
            said = _REASONS[measure].format(ratio=float(f"{ratio:.3g}"))
            reasons.setdefault(row, []).append(said + f" in {assay.name}" * bool(assay.name))
            size = abs(np.log(ratio)) / np.log(MARGINS[measure])
            extreme[row] = max(extreme.get(row, 0), size)
    rows = sorted(reasons, key=lambda row: -extreme[row])
    return [{"sample": found.cohort.names[row], "reasons": reasons[row]} for row in rows]


def duplicates(found: Inspection) -> list[dict[str, Any]]:
    """Each set's `samples`, whether they are `identical`, and the columns in which they differ."""
    cohort, sets = found.cohort, []
    for rows in found.duplicates:
        differing = found.columns.iloc[rows].nunique() > 1
        sets.append(
            {
                "samples": [*cohort.names[rows]],
                "identical": len({*matrix.row_digests(cohort.samples.X[rows])}) == 1,
                "differ_in": [*differing.index[differing]],
            }
        )
    return sets


def empty_samples(cohort: Cohort) -> list[str]:
    """Those that were asked for and have no value at all."""
    asked = kept_by(cohort.source.obs, cohort.roles.only, strict=False)
    return [*cohort.source.obs_names[asked & ~matrix.measured(cohort.source)]]


def all_checks(file: Gathered, found: Inspection) -> list[Check]:
    """What stops a model comes first, then what could fool one, and then single samples."""
    stops = [f"A model cannot be fitted as things stand. {text}" for text in file.stops]
    checks = [_check("input", "warning", text) for text in stops]
    checks += [*_confounding(file), *_batch_effects(found), *_weak_batches(found)]
    checks += [_duplicates(found), _outliers(found)]
    if empty := empty_samples(found.cohort):
        text = (
            f"There is no measured value for {counted(len(empty), 'sample')}: {listing(empty, 4)}. "
            "Every command leaves such a sample out. Check that its name matches the measurements."
        )
        checks.append(_check("empty_samples", "warning", text))
    if found.failure:
        text = f"There is no PCA, and a model would fail in the same way. {found.failure}"
        checks.append(_check("pca", "warning", text))
    return checks


def _confounding(file: Gathered) -> Iterator[Check]:
    if (cohort := file.labelled) is None:
        why = "no outcome was named. Name it with --label, --outcome, or --time and --event"
        why = "the outcome cannot be used as it is" if file.roles.predicted else why
        yield _check("confounding", "skipped", f"Confounding was not checked, since {why}.")
        return
    try:
        checks = run_checks(cohort, file.seed)
    except DclError as error:
        checks = [_check("confounding", "skipped", f"Confounding was not checked. {error}")]
    # Duplicates have a check of their own here, which needs no outcome.
    for check in (check for check in checks if check["name"] != "duplicates"):
        advice = _ADVICE.get(check["name"], "") * (check["status"] == "warning")
        yield check | {"text": check["text"] + advice}
    samples = cohort.samples
    if confounding(samples.cohort, replace(samples, cohort=0 * samples.cohort)):
        text = (
            f"The cohorts differ in their mix of {samples.target.strata_noun}. "
            "Keep --cohort when modelling, so that patients are compared within their own cohort."
        )
        yield _check("cohort", "note", text)


def _batch_effects(found: Inspection) -> Iterator[Check]:
    # Among a few samples, chance alone explains more.
    cohort, strong = found.cohort.roles.cohort, max(_BATCH_EFFECT, 2 / len(found.columns))
    if found.unaligned and cohort:
        text = (
            f"As measured, {cohort!r} explains {found.unaligned.explained[cohort][1]:.0%} of the "
            "variance. With --cohort, each cohort is put on one scale before modelling."
        )
        yield _check("cohort_effect", "note", text)
    for name, (each, share) in found.space.explained.items() if found.space else ():
        if name == cohort or name not in found.technical:
            continue
        said = f"{name!r} explains {share:.0%} of the variance in the measurements."
        if share < strong and each[:2].max() > 0.5:
            text = f"The samples cluster by batch in the PCA, but the effect is not strong: {said}"
            yield _check("batch_effect", "note", text)
            continue
        if share < strong:
            yield _check("batch_effect", "ok", f"There is no strong batch effect: {said}")
            continue
        values, quoted = found.columns[name], shlex.quote(name)
        advice = "Check whether the instrument drifted or the samples aged."
        if is_grouping(values) and in_groups(values) is values:
            advice = (
                f"To learn whether a model holds in a new batch, use --batch {quoted} and add "
                f"--cv batch when modelling. For sites or studies, use --cohort {quoted}."
            )
        yield _check("batch_effect", "warning", f"There is a batch effect: {said} {advice}")


def _weak_batches(found: Inspection) -> Iterator[Check]:
    """A whole batch with few detections, whose samples are therefore no outliers."""
    for name in (name for name in found.technical if name != found.cohort.roles.cohort):
        for assay in found.assays:
            detected = assay.table["detected"]
            usual = detected.groupby(found.cohort.samples.cohort[detected.index]).transform(
                "median"
            )
            groups = in_groups(found.columns[name]).array[detected.index]
            shares = (detected / usual).groupby(groups, observed=True).agg(["median", "size"])
            weak = shares["median"][(shares["median"] < _BATCH_DETECTIONS) & (shares["size"] > 2)]
            if len(weak):
                text = (
                    f"Fewer features{f' of {assay.name}' * bool(assay.name)} were detected where "
                    f"{name!r} is {listing(weak.sort_values().index, 4)}: down to {weak.min():.0%} "
                    "of the usual number. Ask the laboratory whether those runs failed."
                )
                yield _check("weak_batch", "warning", text)


def _duplicates(found: Inspection) -> Check:
    cohort = found.cohort
    if not (sets := duplicates(found)):
        if can_find_near(*cohort.samples.X.shape):
            return _check("duplicates", "ok", "No samples are duplicates of each other.")
        text = "No two samples have the same values. Near-duplicates cannot be told at this size."
        if cohort.samples.X.shape[1] < matrix.TELLING_WIDTH:
            text = "There are too few features to tell duplicates."
        return _check("duplicates", "skipped", text)
    first = listing(sets[0]["samples"], 4)
    text = f"The samples {first} are so alike that they seem to come from one person. "
    text += f"There are {len(sets):,} such sets. " * (len(sets) > 1)
    outcome = {*found.roles.outcome_columns}
    if mixed := sum(bool(outcome.intersection(each["differ_in"])) for each in sets):
        where = f" in {mixed:,} of them" * (len(sets) > 1)
        text += f"The outcome differs{where}, which suggests a mix-up. "
    text += "Remove any accidental copy. Give replicates and repeat visits one name in a column of "
    return _check("duplicates", "warning", text + "subjects, and name that with --subject.")


def _outliers(found: Inspection) -> Check:
    flagged, count = outliers(found), len(found.cohort.names)
    if not flagged:
        if count < FEWEST_PEERS:
            return _check("outliers", "skipped", "There are too few samples to tell an outlier.")
        return _check("outliers", "ok", "No sample is an outlier.")
    first, names = flagged[0], [each["sample"] for each in flagged]
    text = f"The sample {first['sample']!r} is an outlier: it has {and_list(first['reasons'])}. "
    if len(flagged) > 1:
        text = f"Of the {count:,} samples, {len(flagged):,} are outliers: {listing(names, 4)}. "
    text += (
        "Look for a cause in the laboratory's records, and remove a sample only for a technical "
        "fault, since an unusual patient is still a patient."
    )
    return _check("outliers", "warning", text)


def verdict(checks: list[Check]) -> dict[str, Any]:
    """`attention` counts the warnings, and `complete` says whether confounding was checked."""
    count = sum(check["status"] == "warning" for check in checks)
    complete = not any(check["name"] == "confounding" for check in checks)
    headline = "Nothing needs attention" + ", but confounding was not checked" * (not complete)
    if count:
        headline = f"{counted(count, 'thing')} need{'s' * (count == 1)} attention before modelling"
    return {"headline": headline, "attention": count, "complete": complete}
