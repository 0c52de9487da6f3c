"""The one gate from an AnnData to checked arrays."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from anndata import AnnData
from natsort import natsorted

from dcltool.data import matrix, roles as columns
from dcltool.data.bridging import linked
from dcltool.data.covariates import extract, included
from dcltool.data.gap_codes import check_values, literals
from dcltool.data.outcomes import READERS
from dcltool.data.roles import Roles
from dcltool.data.subjects import named_subject, subject_columns, unnamed_subject
from dcltool.data.twins import merge_twins, on_one_scale
from dcltool.engine.notes import Notes
from dcltool.engine.samples import Samples
from dcltool.errors import DclError, counted, listing
from dcltool.io.modalities import modality_codes, modality_names
from dcltool.io.uns import is_label_free
from dcltool.limits import MAX_COHORTS


@dataclass(frozen=True)
class Cohort:
    """The samples that take part, sorted by name. `rows` and `columns` point into the `source`.

    With a column of cohorts, `cohort_names` has the name for each code in `samples.cohort`.
    """

    source: AnnData
    rows: np.ndarray
    columns: np.ndarray
    samples: Samples
    roles: Roles
    left_out: dict[str, int]
    twins: list[list[str]]
    cohort_names: Sequence[str] = ()

    @cached_property
    def obs(self) -> pd.DataFrame:
        return self.source.obs.iloc[self.rows]

    @cached_property
    def names(self) -> np.ndarray:
        return np.array(self.obs.index, dtype=object)

    @cached_property
    def features(self) -> pd.Index:
        return self.source.var_names[self.columns]

    @property
    def label_free(self) -> bool:
        return is_label_free(self.source)

    @cached_property
    def modality(self) -> np.ndarray | None:
        """Each feature's position in `modality_names`, if the file has several omics."""
        names = modality_names(self.source)
        return modality_codes(self.features, names) if names else None

    def without(self, dropped: np.ndarray, reason: str) -> "Cohort":
        rows, samples = np.flatnonzero(~dropped), self.samples
        subjects, outcome = pd.factorize(samples.subjects[rows])[0], samples.target.subset(rows)
        samples = replace(samples.take(rows), outcome=outcome, subjects=subjects)
        left_out = self.left_out | {reason: int(dropped.sum())}
        return replace(self, rows=self.rows[rows], samples=samples, left_out=left_out)

    @cached_property
    def checksum(self) -> str:
        samples, target = self.samples, self.samples.target
        digest = hashlib.sha256(samples.X.data)
        parts = [self.names, self.features, target.strata_names, target.y, samples.subjects]
        parts += [
            samples.batch,
            *(c for c in (samples.covariates, samples.clinical) if c is not None),
            *([self.cohort_names, samples.cohort] if self.cohort_names else ()),
        ]
        digest.update(json.dumps([np.asarray(part).tolist() for part in parts]).encode())
        return digest.hexdigest()


def gather(
    adata: AnnData,
    roles: Roles,
    notes: Notes,
    *,
    covariates: Sequence[str] = (),
    include: Sequence[str] = (),
    strict_only: bool = True,
) -> Cohort:
    """Check a file and extract the samples that have values and, if one is named, an outcome."""
    check_values(adata)
    obs, reader = adata.obs, READERS[roles.target.kind]
    if roles.subject is None and (found := named_subject(obs, roles)):
        notes.add(f"Taking the column {found!r} as the subject, since it repeats.")
        roles = replace(roles, subject=found)
    if roles.label is None and (roles.bins or roles.positive):
        raise DclError("--bins and --positive describe classes. Name their column with --label.")

    taking_part = np.ones(adata.n_obs, dtype=bool)
    left_out = {}

    def drop(mask: np.ndarray, reason: str) -> None:
        if lost := int((taking_part & mask).sum()):
            left_out[reason] = lost
            notes.add(f"Left out {counted(lost, 'sample')} {reason}.")
        taking_part[mask] = False
        if not taking_part.any():
            raise DclError(f"No sample is left once those {reason} are left out. Check the column.")

    rules = "; ".join(f"{name}={','.join(values)}" for name, values in roles.only.items())
    drop(~columns.kept_by(obs, roles.only, strict_only), f"outside --only {rules}")
    target, gaps = (None, {}) if roles.predicted is None else reader.read(obs, roles)
    for reason, mask in (gaps | {"with no measured value": ~matrix.measured(adata)}).items():
        drop(mask, reason)
    if taking_part.sum() < 2:
        raise DclError("Only one sample is left to work with. Check --only and --label.")

    by_name = matrix.name_order(adata.obs_names)
    rows, features = by_name[taking_part[by_name]], matrix.name_order(adata.var_names)
    obs, X, zeros = obs.iloc[rows], matrix.dense(adata, rows, features), np.zeros_like(rows)
    target = target and reader.settled(target.subset(rows), adata, roles)
    cohort, names = (zeros, []) if roles.cohort is None else _cohorts(obs, roles.cohort)
    if (
        target
        and roles.subject is None
        and (found := unnamed_subject(obs, on_one_scale(X, cohort), target.strata, roles))
    ):
        notes.add(
            f"Taking the column {found!r} as the subject, since it groups the samples as "
            "people would. --subject none declines that."
        )
        roles = replace(roles, subject=found)
    batch = None if roles.batch is None else _identifiers(obs, roles.batch, "batch")
    subjects, twins = _subjects(obs, X, target.strata if target else zeros, cohort, roles, notes)
    known = extract(obs, covariates, roles, literals(adata))
    clinical = included(obs, include, roles, literals(adata))
    lacking = [np.isnan(X[cohort == code]).all(axis=0) for code in range(len(names))]
    absent = np.array(lacking) if names else None
    samples = Samples(X, target, subjects, cohort, batch, known, absent, clinical)
    return Cohort(adata, rows, features, samples, roles, left_out, twins, names)


def _cohorts(obs: pd.DataFrame, name: str) -> tuple[np.ndarray, list[str]]:
    """Each sample's code, and the names."""
    values = _identifiers(obs, name, "cohort")
    if len(names := natsorted(set(values.tolist()))) > MAX_COHORTS:
        raise DclError(
            f"The column {name!r} has {len(names):,} cohorts, and the limit is {MAX_COHORTS}. For "
            "plates or runs, use --batch."
        )
    return pd.Index(names).get_indexer(values), names


def _identifiers(obs: pd.DataFrame, name: str, role: str) -> np.ndarray:
    values = columns.texts(obs, name)
    if (blank := obs.index[values == ""]).size:
        raise DclError(
            f"The {role} column {name!r} is empty for {listing(blank)}. Fill it in, or remove "
            "those samples from the file."
        )
    columns.check_spelling(values, name)
    return values.astype(str)


def _subjects(
    obs: pd.DataFrame,
    X: np.ndarray,
    strata: np.ndarray,
    cohort: np.ndarray,
    roles: Roles,
    notes: Notes,
) -> tuple[np.ndarray, list[list[str]]]:
    """Subject codes, and the sets of twins, which are one subject whatever their names."""
    codes = np.arange(len(obs))
    if roles.subject:
        codes = pd.factorize(_identifiers(obs, roles.subject, "subject"))[0]
    codes = linked(codes, obs)
    for name in subject_columns(obs, roles):
        values = columns.texts(obs, name)
        named = values != ""
        if (pd.Series(codes[named]).groupby(values[named]).nunique() > 1).any():
            notes.add(
                f"Samples that share a value of {name!r} are treated as different subjects. If "
                f"they are one person, scores will be too high: use --subject {name}."
            )
    merged, sets = merge_twins(X, strata, codes, cohort)
    twins = [list(obs.index[rows]) for rows in sets]
    if twins:
        notes.add(
            f"The samples {listing(name for names in twins for name in names)} repeat each other's "
            "values, or nearly, under different subjects. Copies are treated as one subject."
        )
    return merged, twins


def check_enough(cohort: Cohort) -> None:
    """Refuse an outcome that nothing can be learned from, or validated on."""
    roles, samples = cohort.roles, cohort.samples
    if roles.subject in roles.outcome_columns:
        what = "label" if roles.label else "outcome"
        raise DclError(f"{roles.subject!r} cannot be both the {what} and the subject. Change one.")
    if roles.event and roles.event == roles.time:
        raise DclError(f"{roles.time!r} cannot be both the time and the event. Change one.")
    if cause := samples.target.shortage(samples.subjects):
        twins = " Samples that repeat each other's values count as one subject."
        raise DclError(cause + twins * bool(cohort.twins))
