"""A second cohort, checked against the training cohort and lined up with it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.engine import matrix, provenance
from dcltool.engine.absence import blank, can_normalize, gap_shares, unmeasured
from dcltool.engine.cohort import Cohort, gather
from dcltool.engine.notes import Notes
from dcltool.engine.recipe import Recipe
from dcltool.engine.samples import Samples
from dcltool.engine.subjects import (
    Profiles,
    are_row_numbers,
    linking_column,
    subject_columns,
    subject_names,
)
from dcltool.engine.twins import twins_among
from dcltool.errors import DclError, counted, listing


@dataclass(frozen=True)
class External:
    """`joined` is the training samples, then these.

    `absent` marks the features that were not measured in it, and `empty` all with no value.
    """

    cohort: Cohort
    joined: Samples
    absent: np.ndarray
    empty: np.ndarray
    other_scale: bool

    def without(self, dropped: np.ndarray, reason: str) -> "External":
        cohort, first = self.cohort.without(dropped, reason), len(self.joined.X) - len(dropped)
        joined = self.joined.take(np.r_[:first, first + np.flatnonzero(~dropped)])
        return replace(self, cohort=cohort, joined=joined)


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
    cohort = gather_test(training, test, batched, recipe.covariates, notes)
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
    gap_share = gap_shares(first)
    X[blank(X[:, ~absent], gap_share[~absent])] = np.nan
    lacking = unmeasured(X, absent, gap_share)
    X[:, lacking] = np.nan
    other_scale = frozen and _on_other_scale(first.X[:, ~lacking], X[:, ~lacking], notes)
    y = pd.Index(training.classes).get_indexer(cohort.classes)[second.labels]
    joined = Samples(
        np.vstack([first.X, X]),
        np.concatenate([first.labels, y]),
        np.concatenate([first.subjects, second.subjects + first.subjects.max() + 1]),
        _joined_batches(first, second, notes) if frozen else None,
        _joined_covariates(first, second),
    )
    normalizes = recipe.preprocess.params["normalize"] != "none"
    if frozen and normalizes and not can_normalize(absent, lacking, gap_share):
        joined.X[:, lacking] = np.nan
        notes.add(
            f"Normalising needs the same features in both cohorts, so the model is fitted on the "
            f"{(~lacking).sum():,} that they share."
        )
    return External(cohort, joined, lacking, np.isnan(X).all(axis=0), other_scale)


def _on_other_scale(training: np.ndarray, test: np.ndarray, notes: Notes) -> bool:
    frames = pd.DataFrame(training), pd.DataFrame(test)
    low, high, middle = frames[0].min(), frames[0].max(), frames[1].median()
    if (share := ((middle < low) | (middle > high))[middle.notna()].mean()) > 0.5:
        notes.add(
            f"For {share:.0%} of the features, the test cohort's median lies outside all training "
            "values. One cohort may be logged and the other not, or in other units. If so, the "
            "score says nothing about the biology."
        )
    return bool(share > 0.5)


@in_test_cohort()
def gather_test(
    training: Cohort, test: AnnData, batched: bool, covariates: Sequence[str], notes: Notes
) -> Cohort:
    matrix.check_matrix(test)
    roles = training.roles
    only = {name: values for name, values in roles.only.items() if name in test.obs}
    if unapplied := roles.only.keys() - only.keys():
        notes.add(f"The test cohort has no column {listing(unapplied)}, so --only is not applied.")
    roles = replace(roles, only=only, batch=roles.batch if batched else None)
    if roles.subject != "" and roles.subject not in test.obs:
        named = subject_columns(test.obs, roles)
        roles = replace(roles, subject=named[0] if len(named) == 1 else None)
    own = Notes(prefix="In the test cohort: ", quiet=notes.quiet)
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


def _check_disjoint(
    source: AnnData,
    training: Cohort,
    test: AnnData,
    cohort: Cohort,
    X: np.ndarray,
    shared: np.ndarray,
) -> None:
    fix = "A test cohort must hold new people: remove them from it"
    numbered = are_row_numbers(source.obs_names) and are_row_numbers(test.obs_names)
    if not numbered and (repeats := sorted(set(training.names) & set(cohort.names))):
        raise DclError(
            f"The test cohort repeats {counted(len(repeats), 'training sample')}: "
            f"{listing(repeats)}. {fix}, or rename them if they only share a name."
        )
    first, second = source.obs.iloc[training.rows], test.obs.iloc[cohort.rows]
    known, new = subject_names(first, training.roles), subject_names(second, cohort.roles)
    if bool(known) != bool(new) and training.roles.subject != "":
        raise DclError(
            f"The {'test' if known else 'training'} cohort has no subject column, and the other "
            "has one. Add it under the same name, so that no subject can be in both unnoticed."
        )
    if repeats := sorted(new[key] for key in known.keys() & new.keys()):
        raise DclError(
            f"The test cohort repeats {counted(len(repeats), 'training subject')}: "
            f"{listing(repeats)}. {fix}, or rename them if they only share a name."
        )
    if not known and training.roles.subject is None:
        values = training.samples.X[:, shared], X[:, shared]
        profiles = Profiles(
            [*zip(values, (training.samples.labels, cohort.samples.labels), strict=True)]
        )
        if name := linking_column(first, second, profiles, training.roles):
            raise DclError(
                f"Samples that share a value of {name!r} are alike across the two cohorts, as "
                f"one person's would be. {fix}. If they are other people, add --subject none."
            )
    seen = set(matrix.row_digests(training.samples.X[:, shared]))
    copied = np.array([digest in seen for digest in matrix.row_digests(X[:, shared])])
    copied |= twins_among(training.samples.X[:, shared], training.samples.subjects, X[:, shared])
    if copied.any() if shared.sum() >= matrix.TELLING_WIDTH else copied.mean() > 0.5:
        raise DclError(
            f"The test cohort repeats the values of training samples, or nearly, under the names "
            f"{listing(cohort.names[copied])}. {fix}."
        )
