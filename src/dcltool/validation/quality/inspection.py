"""All that `qc` measures in a file's samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dcltool.data import matrix
from dcltool.data.cohort import Cohort
from dcltool.data.lenient import Gathered
from dcltool.data.roles import Roles
from dcltool.data.shown_columns import is_grouping, shown, technical_columns
from dcltool.errors import DclError
from dcltool.validation.outliers import outlying
from dcltool.validation.quality.components import (
    Components,
    as_one_cohort,
    components,
    explained,
    prepared,
)
from dcltool.validation.quality.measures import Assay, measure, neighbour_distances


@dataclass(frozen=True)
class Space:
    """The components after the default preprocessing, which took the `log` and kept `features`.

    `explained` has, for each column, its share of each component and of all variance.
    """

    pca: Components
    log: str
    features: int
    explained: dict[str, tuple[np.ndarray, float]]


@dataclass(frozen=True)
class Inspection:
    """Every table is in the order of the cohort. `columns` are those of `obs` that are shown, and
    the `technical` ones say where or when a sample was measured. `flags` is what `outlying` gives
    for each assay, and `duplicates` has the rows of each set.

    With several cohorts, `space` has them on one scale, and `unaligned` as they were measured.
    Without a `space`, `failure` says why there is none.
    """

    cohort: Cohort
    roles: Roles
    columns: pd.DataFrame
    technical: list[str]
    assays: list[Assay]
    flags: list[pd.DataFrame]
    duplicates: list[np.ndarray]
    space: Space | None
    unaligned: Space | None
    failure: str


def inspect(file: Gathered, more: Sequence[str]) -> Inspection:
    """`more` are further columns to show."""
    cohort, roles, seed = file.everyone, file.roles, file.seed
    technical = technical_columns(cohort.obs, roles)
    names = dict.fromkeys([*roles.outcome_columns, *technical, *more])
    columns = pd.DataFrame(
        {name: shown(cohort.obs, name, roles) for name in names}, cohort.obs.index
    )
    assays, space, unaligned, failure = measure(cohort), None, None, ""
    try:
        if len(cohort.cohort_names) > 1:
            unaligned = _space(as_one_cohort(cohort), columns[[cohort.roles.cohort]], seed, 2)[0]
        space, X, codes = _space(cohort, columns, seed)
        assays = [_with_distances(cohort, each, X, codes) for each in assays]
    except DclError as error:
        failure = str(error)
    groups = [columns[name] for name in technical if is_grouping(columns[name])]
    flags = []
    for table in (assay.table for assay in assays):
        batches = (each.cat.codes.to_numpy(int)[table.index] for each in groups)
        flags.append(outlying(table, cohort.samples.cohort[table.index], batches))
    sets = _duplicates(cohort, cohort.twins + (file.labelled or cohort).twins)
    return Inspection(
        cohort, roles, columns, technical, assays, flags, sets, space, unaligned, failure
    )


def _space(
    cohort: Cohort, columns: pd.DataFrame, seed: int, count: int = 10
) -> tuple[Space, np.ndarray, np.ndarray | None]:
    """Also returns the prepared values, and each one's modality."""
    fitted, X = prepared(cohort, seed)
    pca = components(X, count)
    shares = {n: (explained(pca.points, v)[0], explained(X, v)[1]) for n, v in columns.items()}
    return Space(pca, fitted.describe_log(), X.shape[1], shares), X, fitted.modality


def _with_distances(cohort: Cohort, assay: Assay, X: np.ndarray, codes: np.ndarray | None) -> Assay:
    rows = assay.table.index.to_numpy()
    own = X if codes is None else X[np.ix_(rows, codes == assay.code)]
    if not own.size:
        return assay
    distance = neighbour_distances(own, cohort.samples.subjects[rows])
    return replace(assay, table=assay.table.assign(distance=distance))


def _duplicates(cohort: Cohort, twins: list[list[str]]) -> list[np.ndarray]:
    """Also exact copies under one subject, which do a model no harm but are still a mistake."""
    X, names = cohort.samples.X, pd.Index(cohort.names)
    wide = X.shape[1] >= matrix.TELLING_WIDTH
    sets = pd.factorize(matrix.row_digests(X))[0] if wide else np.arange(len(X))
    for rows in map(names.get_indexer, twins):
        sets[np.isin(sets, sets[rows])] = sets[rows].min()
    return [np.flatnonzero(sets == code) for code in np.flatnonzero(np.bincount(sets) > 1)]
