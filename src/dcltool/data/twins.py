"""Finds samples whose values are so alike that they must come from one person."""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from dcltool.blocks import distinct_values
from dcltool.data import matrix
from dcltool.preprocessing.preprocessor import looks_unlogged

# Twins are under half as far apart as either is from its sixth neighbour. Where most samples have
# a neighbour within three quarters, the cohort is made of replicates, and those count too.
_NEIGHBOUR, _CLOSE, _FAIRLY_CLOSE = 6, 0.5, 0.75
# Of the usual distance. This finds sets of more than six.
_VERY_CLOSE = 0.2
# With fewer features, strangers come that close by chance. More add nothing but time.
_FEWEST, _MOST = 50, 2000
_MOST_SAMPLES = 20_000
# Among more samples than this, each is compared only with a short list of likely neighbours, which
# are found in a random projection to a few dimensions.
_ALL_PAIRS, _LISTED, _SKETCH = 2000, 24, 128


def can_find_near(samples: int, features: int) -> bool:
    return features >= _FEWEST and 2 * _NEIGHBOUR <= samples <= _MOST_SAMPLES


def merge_twins(
    X: np.ndarray, strata: np.ndarray, subjects: np.ndarray, cohort: np.ndarray
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Subject codes under which twins are one subject, and the rows of each set of twins."""
    pairs = [np.empty((0, 2), dtype=int)]
    if X.shape[1] >= matrix.TELLING_WIDTH:
        copies = pd.factorize(matrix.row_digests(X))[0]
        first = np.unique(copies, return_index=True)[1]
        pairs.append(np.column_stack([first[copies], np.arange(len(X))]))
    if can_find_near(*X.shape):
        pairs.append(_near_pairs(on_one_scale(X, cohort), strata, subjects))
    rows = np.vstack(pairs)
    rows = rows[subjects[rows[:, 0]] != subjects[rows[:, 1]]]
    sets = _components(rows, len(X))
    merged = _components(subjects[rows], subjects.max() + 1)[subjects]
    return pd.factorize(merged)[0], [np.flatnonzero(sets == s) for s in np.unique(sets[rows])]


def twins_among(known: np.ndarray, subjects: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Mask of the new samples that are far closer to one known subject than to any other."""
    found = np.zeros(len(new), dtype=bool)
    if can_find_near(len(known) + len(new), new.shape[1]):
        profiles = _Profiles(np.vstack([new, known]))
        for rows in _blocks(np.arange(len(new))):
            apart = profiles.distances(rows, slice(len(new), None))
            nearest = apart.min(axis=1)
            others = np.where(subjects == subjects[apart.argmin(axis=1), None], np.inf, apart)
            second, usual = _finite(others.min(axis=1)), _finite(np.median(apart, axis=1))
            found[rows] = (nearest < _CLOSE * second) & (nearest < usual / 3)
    return found


def on_one_scale(X: np.ndarray, cohort: np.ndarray) -> np.ndarray:
    """With several cohorts, enough features to compare samples by, standardised in each. Beside the
    distance between two scales, all samples of one would look alike."""
    if not np.ptp(cohort):
        return X
    frames = (_telling(X, rows) for rows in (cohort == each for each in np.unique(cohort)))
    return (
        pd.concat((frame - frame.mean()) / frame.std() for frame in frames).sort_index().to_numpy()
    )


def _telling(X: np.ndarray, rows: np.ndarray) -> pd.DataFrame:
    """Those rows of some features, logged, with NaN for all that says nothing about a person."""
    frame = pd.DataFrame(X[:, :: -(-X.shape[1] // _MOST)][rows], np.flatnonzero(rows))
    if looks_unlogged(frame.to_numpy()):
        frame = np.log2(frame.where(frame > 0))
    # Strangers often agree on features that take few values, such as low counts.
    frame.loc[:, distinct_values(frame.to_numpy()) < np.minimum(frame.count() / 2, 20)] = np.nan
    return frame


def _components(links: np.ndarray, size: int) -> np.ndarray:
    graph = sparse.coo_array((np.ones(len(links)), links.T), (size, size))
    return connected_components(graph, directed=False)[1]


def _finite(distances: np.ndarray) -> np.ndarray:
    """A yardstick that could not be measured makes nothing close."""
    return np.nan_to_num(distances, posinf=0)


def _near_pairs(X: np.ndarray, y: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    profiles, nearest = _Profiles(X), np.empty((len(X), _NEIGHBOUR), dtype=int)
    distances, (usual, widest) = np.empty(nearest.shape), np.empty((2, len(X)))

    def measure(wanted: np.ndarray, exact: bool) -> None:
        others = np.arange(len(X)) if exact else _some_of_each(y)
        for rows in _blocks(wanted):
            apart = profiles.distances(rows, slice(None) if exact else others)
            peers = np.ma.masked_where((y[rows, None] != y[others]) | np.isinf(apart), apart)
            usual[rows], widest[rows] = np.ma.median(peers, 1).filled(0), peers.max(1).filled(0)
            listed = np.broadcast_to(others, apart.shape)
            if not exact:
                listed = profiles.short_lists(rows, subjects)
                apart = np.vstack([*map(profiles.distances, rows[:, None], listed)])
            apart[subjects[rows, None] == subjects[listed]] = np.inf
            order = np.argsort(apart, axis=1, kind="stable")[:, :_NEIGHBOUR]
            nearest[rows] = np.take_along_axis(listed, order, axis=1)
            distances[rows] = np.take_along_axis(apart, order, axis=1)

    def below(share: float, yardstick: np.ndarray) -> np.ndarray:
        return distances < share * np.minimum(yardstick[:, None], yardstick[nearest])

    def pairs() -> np.ndarray:
        # A small stratum that is far from the others is no set of twins, however tight.
        local = np.minimum(_finite(distances[:, -1]), widest)
        share = _FAIRLY_CLOSE if below(_FAIRLY_CLOSE, local)[:, 0].mean() > 0.75 else _CLOSE
        row, rank = np.nonzero(below(share, local) | below(_VERY_CLOSE, usual))
        return np.column_stack([row, nearest[row, rank]])

    measure(np.arange(len(X)), exact=len(X) <= _ALL_PAIRS)
    # A short list can miss a neighbour, which makes the nearest one look too close.
    if 0 < len(suspects := np.unique(found := pairs())) <= _ALL_PAIRS < len(X):
        measure(suspects, exact=True)
        found = pairs()
    return found[np.isin(found, suspects).all(axis=1)]


def _blocks(rows: np.ndarray) -> list[np.ndarray]:
    return np.array_split(rows, -(-len(rows) // 500))


def _some_of_each(y: np.ndarray) -> np.ndarray:
    """Enough rows of each stratum to tell the usual distance in it."""
    rows = np.random.default_rng(0).permutation(len(y))
    return rows[pd.Series(y[rows]).groupby(y[rows]).cumcount() < max(20, 200 // len(set(y)))]


class _Profiles:
    """The samples' values, standardised and without each sample's loading."""

    def __init__(self, X: np.ndarray) -> None:
        frame = _telling(X, np.ones(len(X), dtype=bool)).dropna(axis=1, how="all")
        frame -= frame.mean()
        frame = frame.sub(frame.median(axis=1), axis=0)
        standard = np.ascontiguousarray((frame / frame.std()).to_numpy(np.float32))
        self.seen = np.isfinite(standard).astype(np.float32)
        self.values = np.where(self.seen, standard, 0)
        self.squares = self.values**2

    def distances(self, rows: np.ndarray, others: np.ndarray | slice) -> np.ndarray:
        """Over the features that both samples have. Infinite where those are too few."""
        seen = self.seen[others].T
        shared = self.seen[rows] @ seen
        total = self.squares[rows] @ seen + self.seen[rows] @ self.squares[others].T
        total -= 2 * self.values[rows] @ self.values[others].T
        mean = np.maximum(total, 0) / np.maximum(shared, 1)
        return np.where(shared >= 0.6 * _FEWEST, np.sqrt(mean), np.inf)

    @cached_property
    def _sketch(self) -> np.ndarray:
        """At unit length, since a sample with many gaps would otherwise be near to all."""
        directions = np.random.default_rng(0).normal(size=(self.values.shape[1], _SKETCH))
        sketch = self.values @ np.linalg.qr(directions)[0].astype(np.float32)
        return sketch / np.linalg.norm(sketch, axis=1, keepdims=True).clip(1e-9)

    def short_lists(self, rows: np.ndarray, subjects: np.ndarray) -> np.ndarray:
        """For each row, the likeliest neighbour of another subject in each of a few shares of the
        samples. That is much quicker than the likeliest few of all, and nearly the same."""
        dealt, found = np.random.default_rng(0).permutation(len(subjects)), []
        for share in np.array_split(dealt, _LISTED):
            alike = self._sketch[rows] @ self._sketch[share].T
            alike[subjects[rows, None] == subjects[share]] = -1
            found.append(share[alike.argmax(axis=1)])
        return np.column_stack(found)
