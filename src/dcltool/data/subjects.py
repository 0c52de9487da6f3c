"""Finds the column that says whose sample each is: by its name, or by how it groups the samples.

A person's samples are more alike than strangers' are, usually share an outcome, and are few or one
to a visit. Sites and batches hold many samples, and a measurement's neighbouring values are as
alike as its equal ones.
"""

import re
import shlex
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd
from natsort import index_natsorted

from dcltool.data.batch_columns import are_dates
from dcltool.data.bridging import BRIDGED
from dcltool.data.groupings import Grouping, Profiles
from dcltool.data.roles import BATCH_NAME, Roles, readable_columns, texts
from dcltool.engine.samples import Samples
from dcltool.errors import DclError, listing
from dcltool.io.vocabulary import PERSON, key, names_people, words

_VISIT = re.compile(r"\b(visit|time ?point|time|hour|day|week|month|year)(s|\d+)?\b")
_TRAIT = re.compile(r"\b(age|sex|gender)\b")
# These may number the studies or the hospitals, or the people in one.
_EITHER = re.compile(r"\b(study|lab|hospital|cohort) ?(id|no|nr|number|code)\b")
_NUMBERED_PERSON = re.compile(rf"({PERSON})s? ?(id|identifier|no|nr|num|number|code)\b")
_GAP, _PART = "[-_.,;: ]+", "[^-_.,;: ]+"
# Where a sample's name may hold the person: P07 in P07_V2, in P07V2, in the P07-1 that R and pandas
# make of a second P07, in V2_P07_plasma, and AD_07 in AD_07_V2_plasma.
_PATTERNS = (
    rf"(?P<subject>.+?)({_GAP}{_PART})?$",
    r"(?P<subject>.+?)((?<=\d)[A-Za-z]+\d*)?$",
    *(rf"^({_PART}{_GAP}){{{before}}}(?P<subject>{_PART})" for before in range(5)),
    *(rf"^(?P<subject>{_PART}({_GAP}{_PART}){{{more}}})" for more in (1, 2)),
)


def subject_columns(obs: pd.DataFrame, roles: Roles) -> list[str]:
    """The columns whose name says that they identify a subject."""
    named = (name for name in obs if name not in roles.outcome_columns and names_people(str(name)))
    # Such a column may instead say whether someone is a patient.
    answers = {"yes", "no", "y", "n", "true", "false"}
    return [name for name in named if not answers >= set(map(str.casefold, texts(obs, name)))]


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


def _candidates(obs: pd.DataFrame, roles: Roles) -> Iterator[Grouping]:
    """The columns with three or more repeating values, unless they are named as something else."""
    for name in readable_columns(obs):
        said = words(str(name))
        batch = BATCH_NAME.search(said) and not _EITHER.search(said)
        other = batch or _VISIT.search(said) or _TRAIT.search(said)
        named = name in (*roles.outcome_columns, roles.batch, roles.cohort, BRIDGED)
        if named or (other and not _NUMBERED_PERSON.search(said)):
            continue
        grouping = Grouping.of(name, texts(obs, name))
        if len(grouping.sizes) < 4 or (_EITHER.search(said) and not grouping.small):
            continue
        if not grouping.fractional or np.median(grouping.sizes) > 1:
            yield grouping


class _Judge:
    """Says of a grouping whether it is one of people: `sure`, `perhaps` or `no`."""

    def __init__(self, obs: pd.DataFrame, X: np.ndarray, y: np.ndarray) -> None:
        timed = (name for name in readable_columns(obs) if _VISIT.search(words(str(name))))
        self.visits = [texts(obs, name) for name in timed]
        self.profiles, self.names = Profiles([(X, y)]), obs.index

    @cached_property
    def order(self) -> np.ndarray:
        return np.array(index_natsorted(self.names))

    def __call__(self, grouping: Grouping) -> str:
        timed, text = any(map(grouping.once_each, self.visits)), grouping.numbers is None
        one_stratum = grouping.keeps_stratum(self.profiles.y)
        if not (grouping.small or timed):
            # Numbers may be the grades of a scale, whose samples are somewhat alike too.
            alike = one_stratum and grouping.likeness(self.profiles) > (0 if text else 0.1)
            return "perhaps" if alike else "no"
        likeness = grouping.likeness(self.profiles)
        if likeness and (one_stratum or timed or re.search(PERSON, key(str(grouping.name)))):
            return "perhaps" if grouping.fractional else "sure"
        # A measurement that defines the outcome keeps to it too, but shows no design.
        in_runs = grouping.in_runs(self.order)
        designed = text or timed or in_runs or grouping.regular or grouping.jumps(self.profiles.y)
        few_in_runs = in_runs and 1 < np.median(grouping.sizes) <= 4 and not grouping.fractional
        return "perhaps" if likeness > 0.1 or (one_stratum and designed) or few_in_runs else "no"


def unnamed_subject(obs: pd.DataFrame, X: np.ndarray, y: np.ndarray, roles: Roles) -> str | None:
    """The column that groups the samples as people would. Where that is in doubt, this asks."""
    judge = _Judge(obs, X, y)
    found: dict[str, list[Grouping]] = {"sure": [], "perhaps": []}
    for grouping in _candidates(obs, roles):
        answer = judge(grouping)
        # Dates are for the check of batches, unless they clearly stand for people.
        if answer == "sure" or (answer == "perhaps" and not are_dates(texts(obs, grouping.name))):
            found[answer].append(grouping)

    # Beside a sure column, a doubtful one counts only if it is finer and cuts across it.
    finer = [g for g in found["perhaps"] if all(len(g.sizes) > len(s.sizes) for s in found["sure"])]
    rivals = [each for each in finer if not any(map(each.within, found["sure"]))]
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
            "a different person, add --subject none."
        )
    return None


def _fittest(groupings: list[Grouping], profiles: Profiles) -> list[Grouping]:
    """Without a person's traits, which join strangers, and a person's tubes, which split one."""
    kept: list[Grouping] = []
    for each in sorted(
        groupings,
        key=lambda g: (-len(g.sizes), not re.search(PERSON, key(str(g.name))), g.fractional),
    ):
        if all(each.likeness(profiles, finer.codes) for finer in kept):
            kept = [finer for finer in kept if not finer.within(each)] + [each]
    return kept


def check_names(obs: pd.DataFrame, samples: Samples, roles: Roles) -> None:
    """With no column of people, names such as P07_V1 and P07_V2 may still show them."""
    if roles.subject is not None or subject_columns(obs, roles):
        return
    judge, tried = _Judge(obs, samples.X, samples.strata), set()
    so_far = Grouping("", samples.subjects, None)
    for column, names in _name_columns(obs):
        for pattern in _PATTERNS:
            parts = names.str.extract(pattern)["subject"]
            codes = pd.factorize(parts)[0]
            if parts.hasnans or parts.is_unique or codes.tobytes() in tried:
                continue
            tried.add(codes.tobytes())
            grouping = Grouping.of("", parts.to_numpy(object))
            if len(grouping.sizes) < 4 or grouping.within(so_far) or judge(grouping) != "sure":
                continue
            pair = names[grouping.codes == grouping.sizes.argmax()][:2]
            raise DclError(
                f"Samples with names such as {listing(pair)} seem to come from one person, and no "
                "column says so. If they do, make that column with dcltool import IN --pattern "
                f"{shlex.quote(column + pattern)} -o OUT. If each sample is from a different "
                "person, add --subject none."
            )


def _name_columns(obs: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    """The samples' names, and columns of other names, each with what --pattern needs to read it."""
    yield "", pd.Series(obs.index.astype(str), dtype=object)
    worded = obs.loc[:, readable_columns(obs)].select_dtypes(exclude="number")
    distinct = (name for name in worded if worded[name].nunique() > 0.9 * len(obs))
    for name in islice(distinct, 4):
        if not (BATCH_NAME.search(said := words(str(name))) and "file" not in said):
            yield f"{name}=", pd.Series(texts(obs, name), dtype=object)


def linking_column(
    first: pd.DataFrame, second: pd.DataFrame, profiles: Profiles, roles: Roles
) -> str | None:
    """A column under whose values the same people stand in both of two cohorts."""
    first, second = (obs.loc[:, readable_columns(obs)] for obs in (first, second))
    both = pd.DataFrame(
        {n: np.concatenate([texts(first, n), texts(second, n)]) for n in first if n in second}
    )
    cohort = np.arange(len(profiles.y)) >= len(first)
    for grouping in _candidates(both, roles):
        if grouping.small and grouping.likeness(profiles, cohort) > 0.1:
            return grouping.name
    return None
