"""The one gate from an AnnData to checked arrays."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy.stats import contingency

from dcltool.engine import matrix
from dcltool.engine import roles as columns
from dcltool.engine.covariates import extract
from dcltool.engine.gap_codes import check_labels, check_values, literals
from dcltool.engine.notes import Notes
from dcltool.engine.roles import Roles
from dcltool.engine.samples import Samples, membership
from dcltool.engine.subjects import named_subject, subject_columns, unnamed_subject
from dcltool.engine.twins import merge_twins
from dcltool.errors import DclError, counted, listing
from dcltool.limits import MAX_CLASSES


@dataclass(frozen=True)
class Cohort:
    """The samples that take part, sorted by name. `rows` and `columns` point into the file."""

    samples: Samples
    names: np.ndarray
    features: pd.Index
    classes: list[str]
    roles: Roles
    rows: np.ndarray
    columns: np.ndarray
    left_out: dict[str, int]
    twins: list[list[str]]

    def without(self, dropped: np.ndarray, reason: str) -> "Cohort":
        rows, samples = np.flatnonzero(~dropped), self.samples
        present, y = np.unique(samples.labels[rows], return_inverse=True)
        return replace(
            self,
            samples=replace(
                samples.take(rows), y=y, subjects=pd.factorize(samples.subjects[rows])[0]
            ),
            names=self.names[rows],
            classes=[self.classes[c] for c in present],
            rows=self.rows[rows],
            left_out=self.left_out | {reason: int(dropped.sum())},
        )

    def checksum(self) -> str:
        samples = self.samples
        digest = hashlib.sha256(samples.X.data)
        parts = [
            self.names,
            self.features,
            self.classes,
            samples.y,
            samples.subjects,
            samples.batch,
        ]
        parts += [] if samples.covariates is None else [samples.covariates]
        digest.update(json.dumps([np.asarray(part).tolist() for part in parts]).encode())
        return digest.hexdigest()


def gather(
    adata: AnnData,
    roles: Roles,
    notes: Notes,
    *,
    covariates: Sequence[str] = (),
    strict_only: bool = True,
) -> Cohort:
    """Check a file and extract the samples that have values and, if there is a label, a label."""
    matrix.check_matrix(adata)
    check_values(adata)
    obs = adata.obs
    if roles.subject is None and (found := named_subject(obs, roles)):
        notes.add(f"Taking the column {found!r} as the subject, since it repeats.")
        roles = replace(roles, subject=found)
    if roles.label is None and (roles.bins or roles.positive):
        raise DclError("--bins and --positive describe the label. Name its column with --label.")

    taking_part = np.ones(adata.n_obs, dtype=bool)
    left_out = {}

    def keep(mask: np.ndarray, reason: str) -> None:
        if lost := int((taking_part & ~mask).sum()):
            left_out[reason] = lost
            notes.add(f"Left out {counted(lost, 'sample')} {reason}.")
        taking_part[~mask] = False
        if not taking_part.any():
            raise DclError(f"No sample is left once those {reason} are left out. Check the column.")

    rules = "; ".join(f"{name}={','.join(values)}" for name, values in roles.only.items())
    keep(columns.kept_by(obs, roles.only, strict_only), f"outside --only {rules}")
    if roles.label is not None:
        keep(columns.texts(obs, roles.label) != "", "with no label")
        labels, order = columns.labels_of(obs, roles.label, roles.bins)
        keep(labels != "", "outside the bins")
    keep(matrix.measured(adata), "with no measured value")
    if taking_part.sum() < 2:
        raise DclError("Only one sample is left to work with. Check --only and --label.")

    by_name = matrix.name_order(adata.obs_names)
    rows, order_of_features = by_name[taking_part[by_name]], matrix.name_order(adata.var_names)
    X = matrix.dense(adata, rows, order_of_features)
    obs = obs.iloc[rows]
    y, classes = None, []
    if roles.label is not None:
        columns.check_spelling(labels[rows], roles.label)
        present = set(labels[rows])
        classes = [name for name in order if name in present]
        check_labels(adata, classes, roles.label, roles.only.get(roles.label, []))
        y = pd.Index(classes).get_indexer(labels[rows])
        if roles.subject is None and (found := unnamed_subject(obs, X, y, roles)):
            notes.add(
                f"Taking the column {found!r} as the subject, since it groups the samples as "
                "people would. --subject none declines that."
            )
            roles = replace(roles, subject=found)
    batch = None if roles.batch is None else _identifiers(obs, roles.batch, "batch")
    subjects, twins = _subjects(obs, X, y, roles, notes)
    return Cohort(
        Samples(X, y, subjects, batch, extract(obs, covariates, roles, literals(adata))),
        np.array(obs.index, dtype=object),
        adata.var_names[order_of_features],
        classes,
        roles,
        rows,
        order_of_features,
        left_out,
        twins,
    )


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
    obs: pd.DataFrame, X: np.ndarray, y: np.ndarray | None, roles: Roles, notes: Notes
) -> tuple[np.ndarray, list[list[str]]]:
    """Subject codes, and the sets of twins, which are one subject whatever their names."""
    codes = np.arange(len(obs))
    if roles.subject:
        codes = pd.factorize(_identifiers(obs, roles.subject, "subject"))[0]
    for name in subject_columns(obs, roles):
        values = columns.texts(obs, name)
        named = values != ""
        if (pd.Series(codes[named]).groupby(values[named]).nunique() > 1).any():
            notes.add(
                f"Samples that share a value of {name!r} are treated as different subjects. If "
                f"they are one person, scores will be too high: use --subject {name}."
            )
    merged, sets = merge_twins(X, y, codes)
    twins = [list(obs.index[rows]) for rows in sets]
    if twins:
        notes.add(
            f"The samples {listing(name for names in twins for name in names)} repeat each other's "
            "values, or nearly, under different subjects. Copies are treated as one subject."
        )
    return merged, twins


def check_classes(cohort: Cohort) -> None:
    """Refuse labels that nothing can be learned from, or validated on."""
    roles, classes = cohort.roles, cohort.classes
    if len(classes) < 2:
        raise DclError(
            f"The label {roles.label!r} has only one class, {classes[0]!r}, among the samples "
            "used. At least two are needed: check --label and --only."
        )
    if roles.subject == roles.label:
        raise DclError(f"{roles.label!r} cannot be both the label and the subject. Change one.")
    cut = "" if roles.bins else " If the label is a measurement, cut it into classes with --bins."
    if len(classes) > MAX_CLASSES:
        raise DclError(
            f"The label {roles.label!r} has {len(classes):,} classes, and the limit is "
            f"{MAX_CLASSES}.{cut}"
        )
    sizes = membership(cohort.samples.labels, cohort.samples.subjects).sum(axis=0)
    if lonely := [name for name, size in zip(classes, sizes, strict=True) if size < 2]:
        raise DclError(
            f"Only one subject has {'each of the classes' if lonely[1:] else 'the class'} "
            f"{listing(lonely)} of {roles.label!r}. A class needs two, one to train on and one to "
            "test on. Merge it into another class, or leave it "
            f"out with --only.{cut if len(lonely) > 2 else ''}"
            + (
                " Samples that repeat each other's values count as one subject."
                * bool(cohort.twins)
            )
        )


def check_batches(cohort: Cohort, corrected: bool, notes: Notes) -> None:
    """Refuse batches that cannot be used."""
    batch, name = cohort.samples.batch, cohort.roles.batch
    if batch is None:
        if corrected:
            raise DclError("A correction needs a batch column. Name it with --batch.")
        return
    batches, sizes = np.unique(batch, return_counts=True)
    if (sizes == 1).any():
        raise DclError(
            f"The batch {listing(batches[sizes == 1])} of {name!r} has only one sample. Merge it "
            "into a batch that it was measured with, or leave it out with --only."
        )
    check_confounding(cohort, corrected, notes)


def check_confounding(cohort: Cohort, corrected: bool, notes: Notes) -> None:
    """Report how far batches coincide with classes, and refuse to correct if they nearly do."""
    name = cohort.roles.batch
    batches, codes = np.unique(np.asarray(cohort.samples.batch), return_inverse=True)
    if len(cohort.classes) < 2 or len(batches) < 2:
        return
    single = membership(cohort.samples.labels, codes).sum(axis=1) == 1
    # Centring then leaves only a batch's spread, which a classifier can read its size from.
    if corrected and single[codes].mean() >= 0.9:
        raise DclError(
            f"{'Every' if single.all() else 'Nearly every'} batch of {name!r} holds one class, so "
            "correcting for it would erase the difference between the classes. Leave out --correct."
        )
    counts = contingency.crosstab(codes, cohort.samples.labels).count
    strength = contingency.association(counts)
    if single.any() or (strength >= 0.3 and contingency.chi2_contingency(counts).pvalue < 0.05):
        notes.add(
            f"Batch and class are confounded (Cramér's V {strength:.2f}); {single.sum()} of the "
            f"{len(batches)} batches of {name!r} hold one class only. A difference between classes "
            "may be one between batches."
        )
