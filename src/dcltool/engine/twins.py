"""Finds samples whose values are so alike that they must come from one person."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from dcltool.engine import matrix
from dcltool.preprocessing.preprocessor import looks_unlogged

# Two samples are twins if their distance is below this share of that to either's sixth neighbour.
_CLOSE, _NEIGHBOUR = 0.5, 6
# With fewer features, strangers come that close by chance. More add nothing but time.
_FEWEST, _MOST = 50, 2000
_MOST_SAMPLES = 20_000


def can_find_near(samples: int, features: int) -> bool:
    return features >= _FEWEST and 2 * _NEIGHBOUR <= samples <= _MOST_SAMPLES


def merge_twins(X: np.ndarray, subjects: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """Subject codes under which twins are one subject, and the rows of each set of twins."""
    pairs = [np.empty((0, 2), dtype=int)]
    if X.shape[1] >= matrix.TELLING_WIDTH:
        copies = pd.factorize(matrix.row_digests(X))[0]
        first = np.unique(copies, return_index=True)[1]
        pairs.append(np.column_stack([first[copies], np.arange(len(X))]))
    if can_find_near(*X.shape):
        pairs.append(_near_pairs(X, subjects))
    rows = np.vstack(pairs)
    rows = rows[subjects[rows[:, 0]] != subjects[rows[:, 1]]]
    sets = _components(rows, len(X))
    merged = _components(subjects[rows], subjects.max() + 1)[subjects]
    return pd.factorize(merged)[0], [np.flatnonzero(sets == s) for s in np.unique(sets[rows])]


def _components(links: np.ndarray, size: int) -> np.ndarray:
    graph = sparse.coo_array((np.ones(len(links)), links.T), (size, size))
    return connected_components(graph, directed=False)[1]


def _near_pairs(X: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Distances are over the features that both samples have, and ignore a sample's loading."""
    frame = pd.DataFrame(X[:, :: -(-X.shape[1] // _MOST)])
    if looks_unlogged(frame.to_numpy()):
        frame = np.log2(frame.where(frame > 0))
    frame -= frame.mean()
    frame = frame.sub(frame.median(axis=1), axis=0)
    standard = (frame / frame.std()).to_numpy(np.float32)
    seen = np.isfinite(standard).astype(np.float32)
    values = np.where(seen, standard, 0)
    squares = values**2

    nearest = np.empty((len(X), _NEIGHBOUR), dtype=int)
    distances = np.empty(nearest.shape)
    for rows in np.array_split(np.arange(len(X)), -(-len(X) // 500)):
        shared = seen[rows] @ seen.T
        total = squares[rows] @ seen.T + seen[rows] @ squares.T - 2 * values[rows] @ values.T
        usable = (shared >= _FEWEST * 0.6) & (subjects[rows, None] != subjects)
        squared = np.where(usable, total / np.maximum(shared, 1), np.inf)
        nearest[rows] = np.argsort(squared, axis=1, kind="stable")[:, :_NEIGHBOUR]
        distances[rows] = np.take_along_axis(squared, nearest[rows], axis=1)
    usual = np.nan_to_num(distances[:, -1], posinf=0)
    row, rank = np.nonzero(distances < _CLOSE**2 * np.minimum(usual[:, None], usual[nearest]))
    return np.column_stack([row, nearest[row, rank]])
