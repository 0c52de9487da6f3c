"""A second cohort, checked against the training cohort and lined up with it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.engine import matrix, provenance
from dcltool.engine.cohort import Cohort, gather
from dcltool.engine.notes import Notes
from dcltool.engine.roles import subject_columns, texts
from dcltool.engine.samples import Samples
from dcltool.errors import DclError, counted, listing


@dataclass(frozen=True)
class External:
    """`joined` is the training samples, then these. `absent` marks the features that they lack."""

    cohort: Cohort
    joined: Samples
    absent: np.ndarray


def attach(
    source: AnnData, training: Cohort, test: AnnData, corrected: bool, notes: Notes
) -> External:
    try:
        cohort = _gather(training, test, corrected, notes)
    except DclError as error:
        raise DclError(f"In the test cohort: {error}") from error
    provenance.check_intact(test, "The test cohort")
    position = cohort.features.get_indexer(training.features)
    absent = position < 0
    if absent.all():
        raise DclError(
            f"The cohorts share no feature name: training has {listing(training.features, 3)}, the "
            f"test cohort {listing(cohort.features, 3)}. Give both the same identifiers."
        )
    first, second = training.samples, cohort.samples
    X = second.X[:, position]
    X[:, absent] = np.nan
    _check_disjoint(source, training, test, cohort, X, ~absent)
    y = pd.Index(training.classes).get_indexer(cohort.classes)[second.labels]
    joined = Samples(
        np.vstack([first.X, X]),
        np.concatenate([first.labels, y]),
        np.concatenate([first.subjects, second.subjects + first.subjects.max() + 1]),
        _joined_batches(first, second, notes),
    )
    return External(cohort, joined, absent)


def _gather(training: Cohort, test: AnnData, corrected: bool, notes: Notes) -> Cohort:
    matrix.check_matrix(test)
    roles = training.roles
    only = {name: values for name, values in roles.only.items() if name in test.obs}
    if unapplied := roles.only.keys() - only.keys():
        notes.add(f"The test cohort has no column {listing(unapplied)}, so --only is not applied.")
    roles = replace(roles, only=only, batch=roles.batch if corrected else None)
    if roles.subject not in test.obs and len(named := subject_columns(test.obs, roles)) == 1:
        roles = replace(roles, subject=named[0] if roles.subject else None)
    if roles.subject is not None and roles.subject not in test.obs:
        raise DclError(
            f"There is no subject column {roles.subject!r}. Add it, so that these subjects can be "
            "checked against the training subjects."
        )
    own = Notes(prefix="In the test cohort: ")
    cohort = gather(test, roles, own, strict_only=False)
    notes.texts += own.texts
    if new := [name for name in cohort.classes if name not in training.classes]:
        raise DclError(
            f"The class {listing(new)} is not among the training classes, "
            f"{listing(training.classes)}. Rename it, or leave it out with --only."
        )
    if len(cohort.classes) < 2:
        raise DclError(f"There is only one class, {cohort.classes[0]!r}. A score needs two.")
    if lacking := [name for name in training.classes if name not in cohort.classes]:
        notes.add(f"The test cohort has no {listing(lacking)}; scores cover its other classes.")
    return cohort


def _joined_batches(first: Samples, second: Samples, notes: Notes) -> np.ndarray | None:
    if first.batch is None or second.batch is None:
        return None
    if shared := sorted(set(first.batch) & set(second.batch)):
        notes.add(
            f"Both cohorts have the batch {listing(shared)}, so its test samples get the training "
            "offset. Rename it in one cohort if they were not measured together."
        )
    return np.concatenate([first.batch, second.batch])


def _subject_names(adata: AnnData, cohort: Cohort) -> dict[str, str]:
    """Every name that the subjects go by, in a column that repeats or not, by its folded form."""
    obs, roles = adata.obs.iloc[cohort.rows], cohort.roles
    names = [roles.subject] if roles.subject else subject_columns(obs, roles)
    return {value.casefold(): value for name in names for value in texts(obs, name) if value}


def _check_disjoint(
    source: AnnData,
    training: Cohort,
    test: AnnData,
    cohort: Cohort,
    X: np.ndarray,
    shared: np.ndarray,
) -> None:
    fix = "A test cohort must hold new people: remove them from it"
    # The row numbers that AnnData gives to unnamed samples identify nobody.
    numbered = all(list(a.obs_names) == [*map(str, range(a.n_obs))] for a in (source, test))
    if not numbered and (repeats := sorted(set(training.names) & set(cohort.names))):
        raise DclError(
            f"The test cohort repeats {counted(len(repeats), 'training sample')}: "
            f"{listing(repeats)}. {fix}, or rename them if they only share a name."
        )
    known, new = _subject_names(source, training), _subject_names(test, cohort)
    # Where one cohort has no subject column, its samples' names stand for its subjects.
    if known and not new:
        new = {name.casefold(): name for name in cohort.names}
    elif new and not known:
        known = {name.casefold(): name for name in training.names}
    if repeats := sorted(new[key] for key in known.keys() & new.keys()):
        raise DclError(
            f"The test cohort repeats {counted(len(repeats), 'training subject')}: "
            f"{listing(repeats)}. {fix}, or rename them if they only share a name."
        )
    seen = set(matrix.row_digests(training.samples.X[:, shared]))
    copied = np.array([digest in seen for digest in matrix.row_digests(X[:, shared])])
    if copied.any() if shared.sum() >= matrix.TELLING_WIDTH else copied.mean() > 0.5:
        raise DclError(
            f"The test cohort repeats the values of training samples, under the names "
            f"{listing(cohort.names[copied])}. {fix}."
        )
