"""Tells a table's measurements from its annotations, along its rows or along its columns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import compress, groupby

import numpy as np

from dcltool.errors import DclError, counted, listing, typed
from dcltool.io import vocabulary

# Annotations come in small groups, and a few hundred values show what a column is like.
_FEW, _GLANCE = 50, 500
_WHOLE = "holds only small whole numbers, unlike the rest"


@dataclass
class Axis:
    """The rows, or the columns. `measured` starts as the mask of those that hold numbers."""

    noun: str
    names: list[str]
    measured: np.ndarray

    @property
    def positions(self) -> list[int]:
        return np.flatnonzero(self.measured).tolist()

    @property
    def used(self) -> list[str]:
        return [*compress(self.names, self.measured)]

    @property
    def unused(self) -> list[str]:
        return [*compress(self.names, ~self.measured)]

    def find(self, item: str) -> list[int]:
        """The positions of a name, of a range FIRST:LAST, or of a wildcard.

        >>> axis = Axis("column", ["a", "c", "d", "x Area"], np.ones(4, dtype=bool))
        >>> axis.find("*Area"), axis.find("c:d"), axis.find("e")
        ([3], [1, 2], [])
        """
        if item in self.names:
            return [i for i, name in enumerate(self.names) if name == item]
        for colon in (i for i, character in enumerate(item) if character == ":"):
            ends = item[:colon].strip(), item[colon + 1 :].strip()
            if all(end in self.names for end in ends):
                at = [i for i, name in enumerate(self.names) if name in ends]
                return [i for i in range(at[0], at[-1] + 1) if self.measured[i]]
        return [i for i, name in enumerate(self.names) if fnmatchcase(name, item)]

    def named(self, lines: Sequence[int]) -> str:
        """How to name these lines in a shell, briefly."""
        names = [self.names[i] for i in lines]
        words = names[0].split()
        ends = [f"{' '.join(words[:n])} *" for n in range(1, len(words))]
        ends += [f"* {' '.join(words[n:])}" for n in range(1, len(words))]
        brief = [*ends, f"{names[0]}:{names[-1]}"] if len(names) > 3 else []
        found = (item for item in brief if self.find(item) == [*lines])
        return typed(next(found, ",".join(dict.fromkeys(names))))

    def spans(self) -> str:
        """The same for all that are measured."""
        named = ([*filter(None, (self.names[i] for i in run))] for run in self._runs())
        return typed(",".join(":".join(dict.fromkeys([n[0], n[-1]])) for n in named if n))

    def _runs(self) -> list[list[int]]:
        return [[*run] for key, run in groupby(range(len(self.names)), self.measured.item) if key]

    def set_aside(self, values: np.ndarray, about: str, notes: list[str]) -> None:
        """Unmark the numbers whose name says that they describe the samples or the features."""
        found = [
            i
            for i in np.flatnonzero(self.measured)
            if vocabulary.only_describes(name := self.names[i], about)
            or (self.noun == "column" and _identifies(name, values[i]))
        ]
        self.measured[found] = False
        if found:
            notes.append(
                f"Took {counted(len(found), f'numeric {self.noun}')} to describe the {about}, "
                f"not as measurements: {listing(self.names[i] for i in found)}. --values "
                "overrides that."
            )

    def check(self, values: np.ndarray, about: str, source: object, notes: list[str]) -> None:
        """Stop at numbers that are unlike the rest, since a clinical value may hold the label.

        Where only the name is unlike the rest, or only the values of a row, say so and go on.
        """
        lines = np.flatnonzero(self.measured)
        if about == "features":
            check_one_quantity(self, source)
        doubts = dict.fromkeys(self._strays(), "stands among the annotations")
        if len(lines) > 2:
            found, unusual = self._unlike(lines, values[lines, :_GLANCE], about)
            doubts |= {lines[k]: reason for k, reason in found.items()}
            if unusual:
                notes.append(
                    f"Took {listing(self.names[lines[k]] for k in unusual)} as measured, though "
                    f"unlike the other {self.noun}s. If that is wrong, use --annotations."
                )
        # A line with no name is dropped later, and no option could name it.
        if doubts := {i: reason for i, reason in doubts.items() if self.names[i]}:
            names = [self.names[i] for i in sorted(doubts)]
            every = lines.tolist()
            alike = max(_blocks(self, every), key=len) if about == "features" else every
            only = f" If only these {len(alike):,} are, add --values {self.named(alike)}."
            raise DclError(
                f"{source}: it is unclear whether the {self.noun}s {listing(names, 20)} are "
                f"measurements. {names[0]!r} {doubts[min(doubts)]}. If they describe the {about}, "
                f"add --annotations {self.named(sorted(doubts))}. If they are measurements, add "
                f"--values {self.spans()}."
                + only
                * ({*alike} not in ({*every}, {*every} - {*doubts}))
            )

    def _strays(self) -> list[int]:
        """Numbers that annotations cut off from the main block, and that are not named like it."""
        main = max(runs := self._runs(), key=len, default=[])
        forms = {_form(self.names[i]) for i in main[:_GLANCE]}
        strays = [i for run in runs if run is not main and len(run) <= _FEW for i in run]
        return [i for i in strays if _form(self.names[i]) not in forms]

    def _unlike(
        self, lines: np.ndarray, values: np.ndarray, about: str
    ) -> tuple[dict[int, str], list[int]]:
        """Among `lines`, those in doubt with the reason, and those that are only unusual."""
        whole, level, traits = _value_traits(values)
        names = [self.names[i] for i in lines]
        traits["is named like an annotation"] = np.array(
            [vocabulary.describes(n, about) for n in names]
        )
        doubts = {k: reason for reason, odd in traits.items() for k in _odd_ends(odd)}
        misnamed = sorted({k for odd in _name_traits(names, about) for k in _odd_ends(odd)})
        unusual = misnamed
        if self.noun == "row" and about == "samples" and self.measured.all():
            # Rows of features are often sorted by their values, so those alone prove nothing.
            unusual = sorted({*unusual, *doubts})
            doubts = {k: reason for k, reason in doubts.items() if k in misnamed}
            doubts |= dict.fromkeys(_odd_ends(whole), _WHOLE)
        elif _few(whole):
            doubts |= dict.fromkeys(np.flatnonzero(whole).tolist(), _WHOLE)
        if about == "features":
            sums = [k for k, name in enumerate(names) if vocabulary.summarises(name)]
            if len(sums) <= len(names) / 2:
                doubts |= dict.fromkeys(sums, "is named like a summary of other samples")
        if len(rest := np.delete(level, misnamed)) > 2:
            margin = max(np.ptp(rest) / 2, 0.3)
            apart = [
                k for k in misnamed if not rest.min() - margin < level[k] < rest.max() + margin
            ]
            doubts = dict.fromkeys(apart, "is named and scaled unlike the rest") | doubts
        return doubts, unusual


def check_one_quantity(samples: Axis, source: object) -> None:
    kinds: dict[frozenset[str], list[int]] = {}
    for i in samples.positions:
        kinds.setdefault(vocabulary.quantities(samples.names[i]), []).append(i)
    if len(sets := [lines for lines in kinds.values() if len(lines) > 1]) > 1:
        offers = [block for lines in sets for block in _blocks(samples, lines)]
        offers = sorted(offers, key=len, reverse=True)[:6]
        choices = " or ".join(
            f"--values {samples.named(lines)} for {counted(len(lines), samples.noun)}"
            for lines in offers
        )
        raise DclError(
            f"{source} seems to hold each sample more than once, or other numbers beside the "
            f"samples, as in {listing(samples.names[lines[0]] for lines in sets)}. To take one "
            f"quantity, add {choices}."
        )


def _blocks(axis: Axis, lines: list[int]) -> list[list[int]]:
    """Lines that are scattered may be of many kinds, so those that are named alike are offered."""
    alike: dict[str, list[int]] = {}
    for i in lines:
        alike.setdefault(re.sub(r"\d+[A-Z]?", "0", axis.names[i]), []).append(i)
    families = [family for family in alike.values() if len(family) > 2]
    even = len({*np.diff(lines)}) == 1
    return (
        [lines] if even or not families or vocabulary.quantities(axis.names[lines[0]]) else families
    )


def named_lines(listed: str, axes: Sequence[Axis]) -> Iterator[tuple[str, Axis, list[int]]]:
    """Each item of a list, with the first axis that has it and its positions there, if any.

    >>> axis = Axis("column", ["a,b", "a", "c"], np.ones(3, dtype=bool))
    >>> [(item, at) for item, _, at in named_lines("a,b, c,x", [axis])]
    [('a,b', [0]), ('c', [2]), ('x', [])]
    """
    pieces = listed.split(",")
    commas = max(name.count(",") for axis in axes for name in axis.names)
    while pieces:
        # A name may hold commas itself, and a range holds two names.
        for size in range(min(len(pieces), 2 * commas + 1), 0, -1):
            item = ",".join(pieces[:size]).strip()
            axis, at = next(((a, at) for a in axes if (at := a.find(item))), (axes[0], []))
            if at:
                break
        if item:
            yield item, axis, at
        del pieces[:size]


def _form(name: str) -> str:
    return "identifier" if vocabulary.FEATURE_ID.fullmatch(name) else re.sub(r"\d+", "0", name)


def _few(odd: np.ndarray) -> bool:
    return bool(odd.sum() <= min(_FEW, len(odd) / 3))


def _odd_ends(odd: np.ndarray) -> list[int]:
    """The positions at either end that have a trait, if those between them hardly ever do."""
    if not _few(odd):
        return []
    first, last = np.flatnonzero(~odd)[[0, -1]]
    rare = odd[first:last].sum() <= 0.01 * (last - first)
    return [*range(first), *range(last + 1, len(odd))] if rare else []


def _identifies(name: str, values: np.ndarray) -> bool:
    """Whether a column of numbers is an index or a code."""
    whole = (values == np.round(values)) | np.isnan(values)
    counts = vocabulary.counts_rows(name) and len(np.unique(np.diff(values))) < 2
    named = (
        vocabulary.names_rows(name) or counts or (len(name) > 1 and vocabulary.counts_rows(name))
    )
    return not name or bool(named and whole.all())


def _value_traits(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, dict[str, np.ndarray]]:
    """Which lines are whole numbers among fractions, each one's level, and their other traits."""
    seen = np.isfinite(values)
    filled = np.where(seen, values, 0)
    telling = (seen.sum(axis=1) > 2) & (np.abs(filled).max(axis=1) < 10_000)
    telling &= np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
    whole = telling & (filled == filled.round()).all(axis=1)
    level = np.arcsinh(filled).sum(axis=1) / np.maximum((filled != 0).sum(axis=1), 1)
    measured = (filled != 0).any(axis=1)
    low, high = np.quantile(level[measured], [0.25, 0.75]) if measured.any() else (0, 0)
    margin = max(4 * (high - low), 1.5) if len(values) >= 10 else np.inf
    # A sparse feature is all zeros but for a value or two, which may be whole by chance.
    dense = (filled != 0).sum(axis=1) > np.minimum(2, seen.sum(axis=1) / 5)
    fractions = np.mean((filled != filled.round()).any(axis=1)) > 0.6
    return (
        whole & dense & fractions,
        level,
        {
            "is on another scale than the rest": measured
            & (np.abs(level - (low + high) / 2) > margin),
            "has fewer decimals than the rest": telling & (filled == filled.round(2)).all(axis=1),
            "counts in whole steps": (np.diff(filled, axis=1) == 1).all(axis=1) & (seen.sum(1) > 2),
        },
    )


def _name_traits(names: list[str], about: str) -> list[np.ndarray]:
    forms = np.array([*map(_form, names)], dtype=object)
    traits = [np.array([not re.search(r"\d", name) for name in names])]
    if about == "samples":
        # Gene symbols are in capitals, but for the likes of C1orf12.
        traits.append(np.array([bool(re.search("[a-z _]", n.replace("orf", ""))) for n in names]))
        traits.append(forms != forms[len(forms) // 2])
    return [trait & (forms != "identifier") for trait in traits]
