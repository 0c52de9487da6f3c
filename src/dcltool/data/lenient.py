"""The gate for a file that is only to be looked at. Where `gather` stops to ask, this notes the
question, takes the likeliest answer on a stand-in for the file, and goes on."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from anndata.utils import make_index_unique
from scipy import sparse

from dcltool.data import matrix, provenance
from dcltool.data.batches import check_batches
from dcltool.data.cohort import Cohort, check_enough, gather
from dcltool.data.counts import announce_counts
from dcltool.data.gap_codes import UNKNOWN, gap_code, literals
from dcltool.data.omics import check_modalities
from dcltool.data.record import Record
from dcltool.data.roles import COLUMN_ROLES, Roles, column, texts
from dcltool.data.several_cohorts import check_cohorts
from dcltool.data.subjects import check_names, subject_columns
from dcltool.engine.notes import Notes
from dcltool.engine.recipe import Recipe
from dcltool.engine.samples import membership
from dcltool.errors import DclError
from dcltool.preprocessing.covariates import numbers

# What was assumed, with the file and the roles that follow from it.
Answer = tuple[str, AnnData, Roles]


@dataclass(frozen=True)
class Gathered:
    """`everyone` has all samples with values, and no outcome. `labelled` has those with an outcome,
    if there is enough of it to check. `stops` say why a model would not be fitted.

    `roles` are those that were asked for, with the subject that was found.
    """

    everyone: Cohort
    labelled: Cohort | None
    roles: Roles
    seed: int
    stops: list[str]
    notes: Notes


def gather_leniently(adata: AnnData, options: Mapping[str, Any]) -> Gathered:
    """Only a wrong option, or a file with nothing to show, is refused."""
    if not isinstance(adata, AnnData):
        matrix.check_matrix(adata)
    roles = (record := Record.read(adata)).roles.updated(options)
    for name in filter(None, (getattr(roles, role) for role in COLUMN_ROLES)):
        column(adata.obs, name)
    asked, stops, found = roles, [], _attempt(standing := adata, roles)
    while isinstance(found, DclError):
        # The answer to a question is the first one after which it is no longer asked.
        for assumed, changed, other in _answers(standing, roles):
            if str(after := _attempt(changed, other)) != str(found):
                stops.append(f"{found} {assumed}")
                found, standing, roles = after, changed, other
                break
        else:
            raise found
    cohort, notes = found.cohort, found.notes
    asked = replace(asked, subject=cohort.roles.subject)
    check_modalities(cohort, notes)
    announce_counts(cohort, [Recipe()], notes)
    stops += _refusals(adata, cohort, notes)
    if cohort.samples.outcome is None:
        return Gathered(cohort, None, asked, record.seed, stops, notes)
    everyone = replace(cohort, samples=replace(cohort.samples, outcome=None))
    if cohort.left_out:
        everyone = gather(standing, _without_outcome(cohort.roles), Notes(quiet=True))
    return Gathered(everyone, _checkable(cohort), asked, record.seed, stops, notes)


@dataclass(frozen=True, repr=False)
class _Passed:
    cohort: Cohort
    notes: Notes


def _attempt(adata: AnnData, roles: Roles) -> _Passed | DclError:
    try:
        matrix.check_matrix(adata)
        return _Passed(gather(adata, roles, notes := Notes(quiet=True)), notes)
    except DclError as error:
        return error


def _refusals(adata: AnnData, cohort: Cohort, notes: Notes) -> Iterator[str]:
    """Those that come after the gate."""
    checks: list[Callable[[], None]] = [
        partial(check_batches, cohort, False, Notes(quiet=True)),
        partial(check_cohorts, cohort, Recipe(), notes),
        partial(provenance.check_intact, adata, cohort.roles.predicted),
    ]
    if cohort.samples.outcome is not None:
        checks += [
            partial(check_enough, cohort),
            partial(check_names, cohort.obs, cohort.samples, cohort.roles),
        ]
    for check in checks:
        try:
            check()
        except DclError as error:
            yield str(error)


def _checkable(cohort: Cohort) -> Cohort | None:
    """A class of one subject does not keep the others from being checked."""
    samples = cohort.samples
    lonely = (membership(samples.strata, samples.subjects).sum(axis=0) < 2)[samples.strata]
    if samples.target.fixed_strata and 0 < lonely.mean() < 0.5:
        cohort = cohort.without(lonely, "in a class of one subject")
    return None if cohort.samples.target.shortage(cohort.samples.subjects) else cohort


def _without_outcome(roles: Roles) -> Roles:
    return Roles(subject=roles.subject, batch=roles.batch, cohort=roles.cohort, only=roles.only)


def _stand_in(adata: AnnData, **parts: object) -> AnnData:
    """It shares all other parts with the file."""
    return AnnData(**{"X": adata.X, "obs": adata.obs, "var": adata.var, "uns": adata.uns} | parts)


def _answers(adata: AnnData, roles: Roles) -> Iterator[Answer]:
    """Those that change least come first."""
    if adata.X is None or adata.isbacked or adata.X.dtype.kind not in "biuf":
        return
    if adata.obs_names.has_duplicates or adata.var_names.has_duplicates:
        frames = {"obs": adata.obs, "var": adata.var}
        renamed = {k: frame.set_axis(make_index_unique(frame.index)) for k, frame in frames.items()}
        yield "This report numbers the repeated names.", _stand_in(adata, **renamed), roles
        return
    if (X := _without_codes(adata)) is not None:
        yield "This report takes those cells as missing.", _stand_in(adata, X=X), roles
    for name, values, assumed in _mended_columns(adata, roles):
        if (values != texts(adata.obs, name)).any():
            obs = adata.obs.copy()
            obs[name] = values
            yield assumed, _stand_in(adata, obs=obs), roles
    if roles.subject is None:
        yield "This report takes each sample as one person.", adata, replace(roles, subject="")
    if roles.cohort:
        yield "This report takes all as one cohort.", adata, replace(roles, cohort=None)
    if roles.predicted:
        yield "This report only shows that column.", adata, _without_outcome(roles)


def _without_codes(adata: AnnData) -> np.ndarray | sparse.csr_array | None:
    """A copy of `X` with gaps for its infinite values, or else for a code such as -999."""
    values = adata.X.data if sparse.issparse(adata.X) else np.asarray(adata.X)
    if not (coded := np.isinf(values)).any():
        if not (found := gap_code(values, literals(adata))):
            return None
        coded = values == float(found[0])
    if not sparse.issparse(adata.X):
        return np.where(coded, np.nan, values)
    X = adata.X.copy()
    X.data = np.where(coded, np.nan, values)
    return X


def _mended_columns(adata: AnnData, roles: Roles) -> Iterator[tuple[str, np.ndarray, str]]:
    """A column's name, other values for it, and what those assume."""
    people = [name for name in (roles.subject, roles.batch, roles.cohort) if name]
    if roles.subject is None:
        people += subject_columns(adata.obs, roles)
    for name in (*roles.outcome_columns, *people):
        values = pd.Series(texts(adata.obs, name), dtype=object)
        alike = values.groupby(values.str.casefold()).transform("first")
        yield name, alike.to_numpy(), "This report takes them as the same."
        if name in people:
            own = "(empty)" if name in (roles.batch, roles.cohort) else "(" + adata.obs_names + ")"
            yield name, np.where(values == "", own, values), "This report keeps those apart."
            continue
        coded = np.array(
            [v.casefold() in UNKNOWN or bool(re.fullmatch("-9*|–", v)) for v in values]
        )
        if found := gap_code(numbers(values.to_numpy()), literals(adata)):
            coded |= numbers(values.to_numpy()) == float(found[0])
        yield name, np.where(coded, "", values), "This report takes it as unknown."
