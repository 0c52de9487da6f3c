"""A second cohort, checked against the training cohort and lined up with it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.engine import matrix, provenance
from dcltool.engine.cohort import Cohort, gather
from dcltool.engine.notes import Notes
from dcltool.engine.recipe import Recipe
from dcltool.engine.roles import subject_columns, texts
from dcltool.engine.samples import Samples
from dcltool.engine.twins import twins_among
from dcltool.errors import DclError, counted, listing


@dataclass(frozen=True)
class External:
    """`joined` is the training samples, then these.

    `absent` marks the features that the cohort's file lacks, and `empty` also those with no value.
    """

    cohort: Cohort
    joined: Samples
    absent: np.ndarray
    empty: np.ndarray


@contextmanager
def in_test_cohort(indeed: bool = True) -> Iterator[None]:
    try:
        yield
    except DclError as error:
        raise DclError(f"{'In the test cohort: ' if indeed else ''}{error}") from error


def attach(
    source: AnnData,
    training: Cohort,
    test: AnnData,
    recipe: Recipe,
    notes: Notes,
    batched: bool,
    frozen: bool = True,
) -> External:
    """`batched` asks for the test cohort's batches. Only a `frozen` model needs equal scales."""
    with in_test_cohort():
        cohort = _gather(training, test, batched, recipe.covariates, notes)
    provenance.check_intact(test, training.roles.label, "The test cohort")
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
    if frozen:
        _check_scale(first.X[:, ~absent], X[:, ~absent], notes)
    y = pd.Index(training.classes).get_indexer(cohort.classes)[second.labels]
    joined = Samples(
        np.vstack([first.X, X]),
        np.concatenate([first.labels, y]),
        np.concatenate([first.subjects, second.subjects + first.subjects.max() + 1]),
        _joined_batches(first, second, notes) if frozen else None,
        _joined_covariates(first, second),
    )
    if frozen and absent.any() and recipe.preprocess.params["normalize"] != "none":
        # A median over other features is another number, and would shift the whole cohort.
        joined.X[:, absent] = np.nan
        notes.add(
            f"Normalising needs the same features in both cohorts, so the model is fitted on the "
            f"{(~absent).sum():,} that they share."
        )
    return External(cohort, joined, absent, np.isnan(X).all(axis=0))


def _check_scale(training: np.ndarray, test: np.ndarray, notes: Notes) -> None:
    frames = pd.DataFrame(training), pd.DataFrame(test)
    low, high, middle = frames[0].min(), frames[0].max(), frames[1].median()
    if (share := ((middle < low) | (middle > high))[middle.notna()].mean()) > 0.5:
        notes.add(
            f"For {share:.0%} of the features, the test cohort's median lies outside all training "
            "values. One cohort may be logged and the other not, or in other units. If so, the "
            "score says nothing about the biology."
        )


def _gather(
    training: Cohort, test: AnnData, batched: bool, covariates: Sequence[str], notes: Notes
) -> Cohort:
    matrix.check_matrix(test)
    roles = training.roles
    only = {name: values for name, values in roles.only.items() if name in test.obs}
    if unapplied := roles.only.keys() - only.keys():
        notes.add(f"The test cohort has no column {listing(unapplied)}, so --only is not applied.")
    roles = replace(roles, only=only, batch=roles.batch if batched else None)
    if roles.subject not in test.obs:
        named = subject_columns(test.obs, roles)
        roles = replace(roles, subject=named[0] if len(named) == 1 else None)
    own = Notes(prefix="In the test cohort: ")
    cohort = gather(test, roles, own, covariates=covariates, strict_only=False)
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


def _joined_covariates(first: Samples, second: Samples) -> np.ndarray | None:
    if first.covariates is None or second.covariates is None:
        return None
    return np.vstack([first.covariates, second.covariates])


def _subject_names(adata: AnnData, cohort: Cohort) -> dict[str, str]:
    """Every name that the subjects go by, in any column, keyed without case or leading zeros."""
    obs, roles = adata.obs.iloc[cohort.rows], cohort.roles
    names = {roles.subject, *subject_columns(obs, roles)}
    values = (value for name in names if name for value in texts(obs, name) if value)
    return {re.sub(r"(?<!\d)0+(?=\d)", "", value.casefold()): value for value in values}


def _check_disjoint(
    source: AnnData,
    training: Cohort,
    test: AnnData,
    cohort: Cohort,
    X: np.ndarray,
    shared: np.ndarray,
) -> None:
    fix = "A test cohort must hold new people: remove them from it"
    # The row numbers that AnnData or import give to unnamed samples identify nobody.
    numbered = all(
        any(list(a.obs_names) == [*map(str, range(first, first + a.n_obs))] for first in (0, 1))
        for a in (source, test)
    )
    if not numbered and (repeats := sorted(set(training.names) & set(cohort.names))):
        raise DclError(
            f"The test cohort repeats {counted(len(repeats), 'training sample')}: "
            f"{listing(repeats)}. {fix}, or rename them if they only share a name."
        )
    known, new = _subject_names(source, training), _subject_names(test, cohort)
    if bool(known) != bool(new):
        raise DclError(
            f"The {'test' if known else 'training'} cohort has no subject column, and the other "
            "has one. Add it under the same name, so that no subject can be in both unnoticed."
        )
    if repeats := sorted(new[key] for key in known.keys() & new.keys()):
        raise DclError(
            f"The test cohort repeats {counted(len(repeats), 'training subject')}: "
            f"{listing(repeats)}. {fix}, or rename them if they only share a name."
        )
    seen = set(matrix.row_digests(training.samples.X[:, shared]))
    copied = np.array([digest in seen for digest in matrix.row_digests(X[:, shared])])
    copied |= twins_among(training.samples.X[:, shared], training.samples.subjects, X[:, shared])
    if copied.any() if shared.sum() >= matrix.TELLING_WIDTH else copied.mean() > 0.5:
        raise DclError(
            f"The test cohort repeats the values of training samples, or nearly, under the names "
            f"{listing(cohort.names[copied])}. {fix}."
        )
