"""How a column groups the samples: its groups' sizes, their likeness, and their strata."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from natsort import natsorted
from scipy.special import bdtrc

# A pair of samples for each step from one to the next, in this many orders.
_ORDERS = 10


@dataclass
class Profiles:
    """Samples in which likeness can be measured, from one cohort or several."""

    cohorts: list[tuple[np.ndarray, np.ndarray]]

    @cached_property
    def y(self) -> np.ndarray:
        return np.concatenate([y for _, y in self.cohorts])

    @cached_property
    def rows(self) -> np.ndarray:
        """Ranks, without the stratum's mean and the sample's loading, at unit length."""
        width, parts = min(2000, max(50, 2_000_000 // len(self.y))), []
        for X, y in self.cohorts:
            ranks = pd.DataFrame(X[:, :: -(-X.shape[1] // width)]).rank(pct=True)
            ranks -= ranks.groupby(y).transform("mean")
            # Among a few features, the mean of a sample is most of what it has to say.
            ranks = ranks.sub(ranks.mean(axis=1) * (X.shape[1] >= 10), axis=0)
            parts.append(ranks.fillna(0).to_numpy(np.float32))
        rows = np.vstack(parts)
        return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)


@dataclass
class Grouping:
    """A column as `codes` in the order of its values, with -1 for a gap."""

    name: str
    codes: np.ndarray
    numbers: np.ndarray | None

    @classmethod
    def of(cls, name: str, values: np.ndarray) -> "Grouping":
        codes, levels = pd.factorize(pd.Series(values).str.casefold().where(values != ""))
        numbers = np.asarray(pd.to_numeric(levels, errors="coerce"), dtype=float)
        numeric = np.isfinite(numbers).sum() > len(levels) / 2
        if np.count_nonzero(np.bincount(codes + 1)[1:] > 1) < 3:
            return cls(name, np.full(len(codes), -1), None)
        order = np.argsort(numbers) if numeric else levels.get_indexer(natsorted(levels))
        ranked = np.where(codes < 0, -1, np.argsort(order)[codes])
        return cls(name, ranked, numbers if numeric else None)

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.codes[self.codes >= 0])

    @property
    def small(self) -> bool:
        """A few samples to a group, or many groups and more of them than samples in one."""
        return bool(self.sizes.mean() <= 4 or len(self.sizes) >= max(15, self.sizes.mean()))

    @property
    def quota(self) -> int:
        """The most pairs to take from a group, so that one large group cannot speak for all."""
        return max(4, int(np.median(self.sizes)))

    @property
    def fractional(self) -> bool:
        return self.numbers is not None and bool((self.numbers % 1 > 0).any())

    @property
    def regular(self) -> bool:
        """Most groups have the same number of samples, as a study's design gives them."""
        return bool(np.bincount(self.sizes)[2:].max() >= 0.8 * len(self.sizes))

    def in_runs(self, order: np.ndarray) -> bool:
        """Whether a group's samples mostly follow each other in this order of the samples."""
        codes = self.codes[order]
        adjacent = ((codes[1:] == codes[:-1]) & (codes[1:] >= 0)).sum()
        return bool(adjacent >= 0.8 * (self.sizes - 1).sum())

    def once_each(self, visits: np.ndarray) -> bool:
        """Whether no group has two samples at one visit, which chance would not give."""
        frame = pd.DataFrame({"group": self.codes, "visit": visits})[self.codes >= 0]
        expected = (self.sizes * (self.sizes - 1)).sum() / 2 / frame["visit"].nunique()
        return expected >= 3 and not frame.duplicated().any()

    @cached_property
    def all_pairs(self) -> tuple[np.ndarray, np.ndarray, int]:
        return self.pairs(None)

    def pairs(self, apart: np.ndarray | None) -> tuple[np.ndarray, np.ndarray, int]:
        """Pairs of samples from one group, pairs from neighbouring groups, and how many of the
        former are independent. No pair from one group has the same value of `apart`."""
        rng, steps = np.random.default_rng(0), []
        for _ in range(_ORDERS):
            rows = rng.permutation(np.flatnonzero(self.codes >= 0))
            if apart is not None:
                units = pd.DataFrame({"group": self.codes[rows], "apart": apart[rows]})
                rows = rows[~units.duplicated().to_numpy()]
            rows = rows[np.argsort(self.codes[rows], kind="stable")]
            place = np.arange(len(rows)) - np.searchsorted(self.codes[rows], self.codes[rows])
            steps.append(np.column_stack([rows[:-1], rows[1:]])[place[1:] <= self.quota])
        both = np.vstack(steps)
        inside = self.codes[both[:, 0]] == self.codes[both[:, 1]]
        return both[inside], both[~inside], int(inside.sum()) // _ORDERS

    def likeness(self, profiles: Profiles, apart: np.ndarray | None = None) -> float:
        """How much more a group's samples correlate than neighbours do, or 0 if chance may be."""
        mates, neighbours, count = self.all_pairs if apart is None else self.pairs(apart)
        if count < 3 or not len(neighbours):
            return 0.0
        own, other = (
            np.einsum("ij,ij->i", *profiles.rows[pairs[:: -(-len(pairs) // 5000)].T])
            for pairs in (mates, neighbours)
        )
        strangers = min(len(self.codes), self.quota * len(self.sizes))
        error = other.std() * np.sqrt(1 / min(count, len(own)) + 1 / min(strangers, len(other)))
        excess = float(own.mean() - other.mean())
        return excess if excess > 4 * error else 0.0

    def keeps_stratum(self, y: np.ndarray) -> bool:
        """Whether a group's samples mostly share a stratum, and each stratum has several groups."""
        mates, _, count = self.all_pairs
        agreeing = np.mean(y[mates[:, 0]] == y[mates[:, 1]])
        chance = np.sum((np.bincount(y[self.codes >= 0]) / self.sizes.sum()) ** 2)
        own = np.where(self.codes < 0, -1 - np.arange(len(y)), self.codes)
        groups = pd.Series(own).groupby(y).nunique()
        unlikely = bdtrc(round(agreeing * count) - 1, count, chance) < 0.01
        return bool(unlikely and agreeing >= (1 + chance) / 2 and groups.min() >= 2)

    def jumps(self, y: np.ndarray) -> bool:
        """Whether the stratum changes from one value to the next, as it would not along a scale."""
        own, other = (np.mean(y[p[:, 0]] == y[p[:, 1]]) for p in self.all_pairs[:2])
        return bool(own > 0.95 and other < 0.75)

    def within(self, other: "Grouping") -> bool:
        known = self.codes >= 0
        return bool(pd.Series(other.codes[known]).groupby(self.codes[known]).nunique().max() == 1)
