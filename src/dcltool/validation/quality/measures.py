"""What each sample holds: how many values, how high they are, and how like the others it is."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd

from dcltool.blocks import row_blocks
from dcltool.data.cohort import Cohort
from dcltool.data.counts import Part, parts_of
from dcltool.io.modalities import modality_names
from dcltool.preprocessing.cohorts import has_background
from dcltool.preprocessing.preprocessor import looks_unlogged

# A sample is compared with this many others at most, so that the time grows with their number.
_COMPARED = 1000
# Up to three samples that failed alike do not vouch for each other.
_NEIGHBOUR = 3
_DRAWN = 600


@dataclass(frozen=True)
class Assay:
    """One modality, or a whole file that has none. `code` is its place among the modalities.

    `table` has a row for each sample that has it, under its position in the cohort. `seen` masks
    the detected values of features that only some samples have, from the most complete down.
    `logged` says of each cohort whether its intensities are the log2 of the file's values.
    """

    name: str
    code: int
    features: int
    table: pd.DataFrame
    seen: np.ndarray
    logged: list[bool]
    zeros: bool


def measure(cohort: Cohort) -> list[Assay]:
    codes = {name: code for code, name in enumerate(modality_names(cohort.source))}
    modalities = groupby(parts_of(cohort), lambda part: part.modality)
    return [_assay(cohort.samples.X, codes.get(name, 0), [*parts]) for name, parts in modalities]


def _assay(X: np.ndarray, code: int, parts: list[Part]) -> Assay:
    """Each cohort is a part, and may be on its own scale."""
    X = X if parts[0].columns.all() else X[:, parts[0].columns]
    seen, tables, logged, zeros = ~np.isnan(X), [], [], False
    for part in parts:
        values = X if len(part.rows) == len(X) else X[part.rows]
        # Without negative values, a zero is a value that was not seen.
        if not (values < 0).any() and (values == 0).any():
            seen[part.rows], zeros = values > 0, True
        logged.append(looks_unlogged(values) or has_background(values))
        table = _intensities(values, seen[part.rows], logged[-1]).set_axis(part.rows)
        tables.append(table.assign(library_size=part.depth) if part.evidence == "clear" else table)
    seen = seen[(table := pd.concat(tables).sort_index()).index]
    table.insert(0, "detected", seen.sum(axis=1))
    table.insert(1, "missing_share", 1 - seen.mean(axis=1))
    gappy = np.flatnonzero(seen.any(axis=0) & ~seen.all(axis=0))
    gappy = gappy[np.argsort(-seen.sum(axis=0)[gappy], kind="stable")]
    some = gappy[:: max(1, -(-len(gappy) // _DRAWN))]
    return Assay(parts[0].modality, code, X.shape[1], table, seen[:, some], logged, zeros)


def _intensities(X: np.ndarray, seen: np.ndarray, log: bool) -> pd.DataFrame:
    """The quartiles of each sample's detected values, and its `shift` from a typical sample.

    The shift is taken over the features that most samples have, one by one, since a sample that
    lost its low values has a higher median without being any brighter.
    """

    def detected(rows: slice) -> np.ndarray:
        values = np.where(seen[rows], X[rows], np.nan)
        return np.log2(np.where(values > 0, values, np.nan)) if log else values

    typical = _quantiles(detected(slice(None, None, -(-len(X) // _COMPARED))).T, 0.5)[:, 0]
    typical[seen.mean(axis=0) < 0.5] = np.nan
    parts = (
        np.hstack([_quantiles(values, 0.25, 0.5, 0.75), _quantiles(values - typical, 0.5)])
        for values in map(detected, row_blocks(X))
    )
    return pd.DataFrame(np.vstack([*parts]), columns=["q1", "median", "q3", "shift"])


def _quantiles(X: np.ndarray, *shares: float) -> np.ndarray:
    """Of each row, without its gaps. Sorting is many times faster than `nanquantile`."""
    ordered, last = np.sort(X, axis=1), (~np.isnan(X)).sum(axis=1, keepdims=True).clip(1) - 1
    places = last * np.array(shares)
    low, high = (
        np.take_along_axis(ordered, rounded(places).astype(int), axis=1)
        for rounded in (np.floor, np.ceil)
    )
    return low + (high - low) * (places % 1)


def neighbour_distances(prepared: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """The root mean square difference between each sample and its third nearest of other subjects.

    Unlike the distance from the centre, it is small for every member of a group that stands apart.
    """
    if len(np.unique(subjects)) <= _NEIGHBOUR:
        subjects = np.arange(len(subjects))
    others = np.random.default_rng(0).permutation(len(prepared))[:_COMPARED]
    known, found = prepared[others], []
    lengths, rank = np.square(known).sum(axis=1), min(_NEIGHBOUR, max(1, len(others) // 2)) - 1
    for rows in row_blocks(prepared):
        block = prepared[rows]
        squares = np.square(block).sum(axis=1)[:, None] + lengths - 2 * block @ known.T
        squares[subjects[rows, None] == subjects[others]] = np.nan
        found.append(np.partition(squares, rank, axis=1)[:, rank])
    return np.sqrt(np.concatenate(found).clip(0) / prepared.shape[1])
