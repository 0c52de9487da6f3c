"""Further cohorts, checked against the training cohort and lined up with it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.data import matrix, provenance
from dcltool.data.cohort import Cohort, gather
from dcltool.data.groupings import Profiles
from dcltool.data.known_names import renaming, under_known_names
from dcltool.data.matching import matched, unmeasured
from dcltool.data.several_cohorts import check_comparable
from dcltool.data.subjects import are_row_numbers, linking_column, subject_columns, subject_names
from dcltool.data.twins import on_one_scale, twins_among
from dcltool.engine.notes import Notes
from dcltool.engine.reliance import gap_shares
from dcltool.engine.samples import Samples
from dcltool.errors import DclError, counted, listing
from dcltool.io.genes import symbol_cells
from dcltool.preprocessing.clinical import ClinicalTerms


@contextmanager
def in_test_cohort(indeed: bool = True) -> Iterator[None]:
    try:
        yield
    except DclError as error:
        raise DclError(f"{'In the test cohort: ' if indeed else ''}{error}") from error


def gather_test(
    training: Cohort,
    test: AnnData,
    batched: bool,
    columns: Mapping[str, Any],
    notes: Notes,
    by_symbol: bool = False,
) -> Cohort:
    """The test cohort, with its features under the training cohort's names.

    `batched` asks for the test cohort's batches. `columns` are keywords of `gather`.
    """
    roles, own = training.roles, Notes(prefix="In the test cohort: ")
    with in_test_cohort():
        matrix.check_matrix(test)
        only = {name: values for name, values in roles.only.items() if name in test.obs}
        if unapplied := listing(roles.only.keys() - only.keys()):
            notes.add(f"The test cohort has no column {unapplied}, so --only is not applied.")
        roles = replace(roles, only=only, batch=roles.batch if batched else None)
        roles = replace(roles, cohort=roles.cohort if roles.cohort in test.obs else None)
        if roles.subject != "" and roles.subject not in test.obs:
            named = subject_columns(test.obs, roles)
            roles = replace(roles, subject=named[0] if len(named) == 1 else None)
        genes = symbol_cells(training.source.var).iloc[training.columns]
        done = renaming(renamed := under_known_names(test, genes, by_symbol))
        own.add(*done.matches.notes(), *filter(None, [done.advice.strip()]))
        cohort = gather(renamed, roles, own, **columns, strict_only=False)
        if (known := training.samples.clinical) is not None:
            ClinicalTerms(columns["include"]).fit(known).check_levels(cohort.samples.clinical)
        notes.texts += own.texts
        notes.add(*training.samples.target.check_test(cohort.samples.target))
        if len(cohort.cohort_names) > 1 and cohort.samples.target.fixed_strata:
            check_comparable(cohort)
    provenance.check_intact(test, roles.predicted, "The test cohort")
    return cohort


def lined_up(training: Cohort, other: Cohort) -> tuple[np.ndarray, np.ndarray, bool]:
    """What `matched` gives for a cohort, unless it shares people with the training cohort."""
    if not (shared := training.features.isin(other.features)).any():
        raise DclError(
            f"The cohorts share no feature name: training has {listing(training.features, 3)}, the "
            f"test cohort {listing(other.features, 3)}. Give both the same identifiers."
            f"{renaming(other.source).advice}"
        )
    found = matched(other.source, other.rows, training.features, gap_shares(training.samples))
    _check_disjoint(training, other, found[0], shared)
    return found


def joined(training: Cohort, test: Cohort, normalizes: bool, notes: Notes) -> Samples:
    """The samples of both, in the training features. The test's cohorts get the last codes."""
    first, second = parts = training.samples, test.samples
    values, lacking, can_normalize = lined_up(training, test)
    theirs, shares = range(second.cohort.max() + 1), gap_shares(first)
    # Of several cohorts in the test file, each may lack further features.
    lacking = np.array([lacking | unmeasured(values[second.cohort == c], shares) for c in theirs])
    own = np.zeros_like(lacking[:1]) if first.absent is None else first.absent
    X, absent = np.vstack([first.X, values]), np.vstack([own, lacking])
    cohort = np.concatenate([first.cohort, second.cohort + len(own)])
    subjects = np.concatenate([first.subjects, second.subjects + first.subjects.max() + 1])
    batch, covariates, clinical = (
        None if any(each is None for each in columns) else np.concatenate(columns)
        for columns in zip(*((p.batch, p.covariates, p.clinical) for p in parts), strict=True)
    )
    if batch is not None and (
        shared := sorted({*batch[: len(first.X)]} & {*batch[len(first.X) :]})
    ):
        notes.add(
            f"Both cohorts have the batch {listing(shared)}, so its test samples get the training "
            "offset. Rename it in one cohort if they were not measured together."
        )
    if normalizes and not can_normalize:
        X[:, lacking.any(axis=0)] = np.nan
        notes.add(
            f"Normalising needs the same features in both cohorts, so the model is fitted on the "
            f"{(~lacking.any(axis=0)).sum():,} that they share."
        )
    y = np.concatenate([first.target.aligned(part.target).y for part in parts])
    target = replace(first.target, y=y)
    return Samples(X, target, subjects, cohort, batch, covariates, absent, clinical)


def on_other_scale(training: np.ndarray, test: np.ndarray, notes: Notes) -> bool:
    frames = pd.DataFrame(training), pd.DataFrame(test)
    low, high, middle = frames[0].min(), frames[0].max(), frames[1].median()
    if (share := ((middle < low) | (middle > high))[middle.notna()].mean()) > 0.5:
        notes.add(
            f"For {share:.0%} of the features, the test cohort's median lies outside all training "
            "values. One cohort may be logged and the other not, or in other units. If so, the "
            "score says nothing about the biology."
        )
    return bool(share > 0.5)


def _check_disjoint(training: Cohort, cohort: Cohort, X: np.ndarray, shared: np.ndarray) -> None:
    fix = "A test cohort must hold new people: remove them from it"
    numbered = all(are_row_numbers(each.source.obs_names) for each in (training, cohort))
    if not numbered and (repeats := sorted(set(training.names) & set(cohort.names))):
        raise DclError(
            f"The test cohort repeats {counted(len(repeats), 'training sample')}: "
            f"{listing(repeats)}. {fix}, or rename them if they only share a name."
        )
    first, second = training.obs, cohort.obs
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
    own, theirs = training.samples.X[:, shared], X[:, shared]
    if not known and training.roles.subject is None:
        profiles = Profiles([(own, training.samples.strata), (theirs, cohort.samples.strata)])
        if name := linking_column(first, second, profiles, training.roles):
            raise DclError(
                f"Samples that share a value of {name!r} are alike across the two cohorts, as "
                f"one person's would be. {fix}. If they are other people, add --subject none."
            )
    seen = set(matrix.row_digests(own))
    copied = np.array([digest in seen for digest in matrix.row_digests(theirs)])
    if np.ptp(codes := training.samples.cohort):
        both = np.vstack([own, theirs]), np.append(codes, codes.max() + 1 + cohort.samples.cohort)
        own, theirs = np.vsplit(on_one_scale(*both), [len(own)])
    copied |= twins_among(own, training.samples.subjects, theirs)
    if copied.any() if shared.sum() >= matrix.TELLING_WIDTH else copied.mean() > 0.5:
        raise DclError(
            f"The test cohort repeats the values of training samples, or nearly, under the names "
            f"{listing(cohort.names[copied])}. {fix}."
        )
