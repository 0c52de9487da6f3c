"""Finds the column that says whose sample each is: by its name, or by how it groups the samples.

A person's samples are more alike than strangers' are, usually share a class, and are few or one
to a visit. Sites and batches hold many samples, and a measurement's neighbouring values are as
alike as its equal ones.
"""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from natsort import index_natsorted, natsorted
from scipy.special import bdtrc

from dcltool.engine.roles import BATCH_NAME, Roles, texts
from dcltool.errors import DclError, listing
from dcltool.readers.vocabulary import key, words

_PERSON = "subject|u?subj|patient|participant|donor|individual|animal"
# pandas adds x or y, and GEO adds ch1.
_SUBJECT = re.compile(rf"(id)?({_PERSON})s?(id|identifier|no|nr|num|number|name|code)?(x|y|ch1)?")
_VISIT = re.compile(r"\b(visit|time ?point|time|hour|day|week|month|year)(s|\d+)?\b")
_TRAIT = re.compile(r"\b(age|sex|gender)\b")
# These may number the studies or the hospitals, or the people in one.
_EITHER = re.compile(r"\b(study|lab|hospital|cohort) ?(id|no|nr|number|code)\b")
# A sample's name without its last part: the V2 of P07_V2 or P07V2, the pre of Ann_pre, or the 1 of
# P07-1, which R and pandas add to a second P07.
_STEMS = (r"(?P<subject>.+?)([-_. ][^-_. ]+)?$", r"(?P<subject>.+?)((?<=\d)[A-Za-z]+\d*)?$")

# A pair of samples for each step from one to the next, in this many orders.
_ORDERS = 10
# More pairs from one group say little more about the column.
_PAIRS_PER_GROUP = 4


def subject_columns(obs: pd.DataFrame, roles: Roles) -> list[str]:
    """The columns whose name says that they identify a subject."""
    return [name for name in obs if name != roles.label and _SUBJECT.fullmatch(key(str(name)))]


def named_subject(obs: pd.DataFrame, roles: Roles) -> str | None:
    """The repeating column that is named for a subject, if there is one."""
    groupings = {}
    for name in subject_columns(obs, roles):
        values = pd.Series(texts(obs, name))
        if values[values != ""].str.casefold().duplicated().any():
            groupings[name] = tuple(pd.factorize(values)[0])
    if len(set(groupings.values())) > 1:
        raise _rivals(list(groupings))
    return next(iter(groupings), None)


def _rivals(names: list[str]) -> DclError:
    return DclError(
        f"The columns {listing(names)} could each be the subject, and they group the samples "
        "differently. Name the right one with --subject."
    )


def subject_names(obs: pd.DataFrame, roles: Roles) -> dict[str, str]:
    """Every name that the subjects go by, in any column, under its `plain_name`."""
    names = {roles.subject, *subject_columns(obs, roles)}
    return {plain_name(value): value for n in names if n for value in texts(obs, n) if value}


def plain_name(name: str) -> str:
    """Without case or leading zeros, which spreadsheets and people change."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", name.casefold())


def are_row_numbers(names: pd.Index) -> bool:
    """The numbers that AnnData or import give to unnamed samples identify nobody."""
    return any(list(names) == [*map(str, range(first, first + len(names)))] for first in (0, 1))


@dataclass
class Profiles:
    """Samples in which likeness can be measured, from one cohort or several."""

    cohorts: list[tuple[np.ndarray, np.ndarray]]

    @cached_property
    def y(self) -> np.ndarray:
        return np.concatenate([y for _, y in self.cohorts])

    @cached_property
    def rows(self) -> np.ndarray:
        """Ranks, without the class's mean and the sample's loading, at unit length."""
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
class _Grouping:
    """A column as `codes` in the order of its values, with -1 for a gap."""

    name: str
    codes: np.ndarray
    numbers: np.ndarray | None

    @classmethod
    def of(cls, name: str, values: np.ndarray) -> "_Grouping":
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
            steps.append(np.column_stack([rows[:-1], rows[1:]])[place[1:] <= _PAIRS_PER_GROUP])
        both = np.vstack(steps)
        inside = self.codes[both[:, 0]] == self.codes[both[:, 1]]
        return both[inside], both[~inside], int(inside.sum()) // _ORDERS

    def likeness(self, profiles: Profiles, apart: np.ndarray | None = None) -> float:
        """How much more a group's samples correlate than neighbours do, or 0 if chance may be."""
        mates, neighbours, count = self.pairs(apart)
        if count < 3 or not len(neighbours):
            return 0.0
        own, other = (
            np.einsum("ij,ij->i", *profiles.rows[pairs[:: -(-len(pairs) // 5000)].T])
            for pairs in (mates, neighbours)
        )
        strangers = min(len(self.codes), _PAIRS_PER_GROUP * len(self.sizes))
        error = other.std() * np.sqrt(1 / min(count, len(own)) + 1 / min(strangers, len(other)))
        excess = float(own.mean() - other.mean())
        return excess if excess > 4 * error else 0.0

    def keeps_class(self, y: np.ndarray) -> bool:
        """Whether a group's samples mostly share a class, and each class has several groups."""
        mates, _, count = self.pairs(None)
        agreeing = np.mean(y[mates[:, 0]] == y[mates[:, 1]])
        chance = np.sum((np.bincount(y[self.codes >= 0]) / self.sizes.sum()) ** 2)
        own = np.where(self.codes < 0, -1 - np.arange(len(y)), self.codes)
        groups = pd.Series(own).groupby(y).nunique()
        unlikely = bdtrc(round(agreeing * count) - 1, count, chance) < 0.01
        return bool(unlikely and agreeing >= (1 + chance) / 2 and groups.min() >= 2)

    def jumps(self, y: np.ndarray) -> bool:
        """Whether the class changes from one value to the next, as it would not along a scale."""
        own, other = (np.mean(y[p[:, 0]] == y[p[:, 1]]) for p in self.pairs(None)[:2])
        return bool(own > 0.95 and other < 0.75)

    def within(self, other: "_Grouping") -> bool:
        known = self.codes >= 0
        return bool(pd.Series(other.codes[known]).groupby(self.codes[known]).nunique().max() == 1)


def _candidates(obs: pd.DataFrame, roles: Roles) -> Iterator[_Grouping]:
    """The columns with three or more repeating values, unless they are named as something else."""
    for name in obs.columns[~obs.columns.duplicated(keep=False)]:
        said = words(str(name))
        other = (BATCH_NAME.search(said) and not _EITHER.search(said)) or _VISIT.search(said)
        if name in (roles.label, roles.batch) or _TRAIT.search(said) or other:
            continue
        grouping = _Grouping.of(name, texts(obs, name))
        if len(grouping.sizes) < 4 or (_EITHER.search(said) and not grouping.small):
            continue
        if not grouping.fractional or np.median(grouping.sizes) > 1:
            yield grouping


class _Judge:
    """Says of a grouping whether it is one of people: `sure`, `perhaps` or `no`."""

    def __init__(self, obs: pd.DataFrame, X: np.ndarray, y: np.ndarray) -> None:
        single = obs.columns[~obs.columns.duplicated(keep=False)]
        self.visits = [texts(obs, name) for name in single if _VISIT.search(words(str(name)))]
        self.profiles, self.names = Profiles([(X, y)]), obs.index

    @cached_property
    def order(self) -> np.ndarray:
        return np.array(index_natsorted(self.names))

    def __call__(self, grouping: _Grouping) -> str:
        timed, text = any(map(grouping.once_each, self.visits)), grouping.numbers is None
        one_class = grouping.keeps_class(self.profiles.y)
        if not (grouping.small or timed):
            return "perhaps" if text and one_class and grouping.likeness(self.profiles) else "no"
        likeness = grouping.likeness(self.profiles)
        if likeness and (one_class or timed or re.search(_PERSON, key(str(grouping.name)))):
            return "perhaps" if grouping.fractional else "sure"
        # A measurement that defines the class keeps to it too, but shows no design.
        in_runs = grouping.in_runs(self.order)
        designed = text or timed or in_runs or grouping.regular or grouping.jumps(self.profiles.y)
        few_in_runs = in_runs and 1 < np.median(grouping.sizes) <= 4 and not grouping.fractional
        return "perhaps" if likeness > 0.1 or (one_class and designed) or few_in_runs else "no"


def unnamed_subject(obs: pd.DataFrame, X: np.ndarray, y: np.ndarray, roles: Roles) -> str | None:
    """The column that groups the samples as people would. Where that is in doubt, this asks."""
    judge = _Judge(obs, X, y)
    found: dict[str, list[_Grouping]] = {"sure": [], "perhaps": [], "no": []}
    for grouping in _candidates(obs, roles):
        found[judge(grouping)].append(grouping)

    # Beside a sure column, a doubtful one counts only if it is finer and cuts across it.
    rivals = [
        each
        for each in found["perhaps"]
        if all(len(each.sizes) > len(s.sizes) and not each.within(s) for s in found["sure"])
    ]
    if people := _fittest(found["sure"] + rivals, judge.profiles):
        if len(people) > 1:
            raise _rivals([each.name for each in people])
        name, count = people[0].name, len(people[0].sizes)
        if any(people[0] is each for each in found["sure"]):
            return name
        raise DclError(
            f"The column {name!r} puts the samples in {count:,} groups, as a column of people "
            "would. A person on both sides of a split makes the score too high. If it says whose "
            f"sample each is, add --subject {shlex.quote(str(name))}. If each sample is from "
            "another person, add --subject none."
        )
    return None


def _fittest(groupings: list[_Grouping], profiles: Profiles) -> list[_Grouping]:
    """Without a person's traits, which join strangers, and a person's tubes, which split one."""
    kept: list[_Grouping] = []
    for each in sorted(
        groupings,
        key=lambda g: (-len(g.sizes), not re.search(_PERSON, key(str(g.name))), g.fractional),
    ):
        if all(each.likeness(profiles, finer.codes) for finer in kept):
            kept = [finer for finer in kept if not finer.within(each)] + [each]
    return kept


def check_names(obs: pd.DataFrame, X: np.ndarray, y: np.ndarray, subjects: np.ndarray) -> None:
    """With no column at all, names such as P07_V1 and P07_V2 may still show the people.

    `subjects` are the codes so far, under which near-duplicates are one.
    """
    names, judge = obs.index.astype(str), _Judge(obs, X, y)
    for stem in _STEMS:
        grouping = _Grouping.of("", names.str.extract(stem)["subject"].fillna("").to_numpy(object))
        if len(grouping.sizes) < 4 or grouping.within(_Grouping("", subjects, None)):
            continue
        if judge(grouping) == "sure":
            pair = names[grouping.codes == grouping.sizes.argmax()][:2]
            raise DclError(
                f"Samples with names such as {listing(pair)} seem to come from one person, and no "
                "column says so. If they do, make that column with dcltool import IN --pattern "
                f"{shlex.quote(stem)} -o OUT. If each sample is from another person, add --subject "
                "none."
            )


def linking_column(
    first: pd.DataFrame, second: pd.DataFrame, profiles: Profiles, roles: Roles
) -> str | None:
    """A column under whose values the same people stand in both of two cohorts."""
    first, second = (obs.loc[:, ~obs.columns.duplicated(keep=False)] for obs in (first, second))
    both = pd.DataFrame(
        {n: np.concatenate([texts(first, n), texts(second, n)]) for n in first if n in second}
    )
    cohort = np.arange(len(profiles.y)) >= len(first)
    for grouping in _candidates(both, roles):
        if grouping.small and grouping.likeness(profiles, cohort) > 0.1:
            return grouping.name
    return None
