"""The one rule for which features of several files are the same, though their names differ.

An equal name comes first, then the same members, then a shared member. Gene symbols, if they are
given, take the last two steps again. A step joins features only where none of them has a rival.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_
from typing import Any

import numpy as np

from dcltool.errors import counted, listing, short

Symbols = Sequence[frozenset[str]]

_ACCESSIONS = (
    r"(?:[OPQ]\d[A-Z\d]{0,4}|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})(?:-\d+)?",  # UniProt
    r"(?:[ANWXY]P_\d+|ENS[A-Z]*P\d+|IPI\d+|FBpp\d+|AT[1-5CM]G\d{5})(?:\.\d+)?",
    r"[A-Z]{3}\d{5,7}\.\d+",  # GenBank
    r"Y[A-P][LR]\d{3}[WC](?:-[A-Z])?",  # SGD
    # The tag is part of the member: a decoy is not its target.
    r"(?:CON__|REV__|Cont_|contam_|cRAP-)\S+",
)
_ENTRY_NAME = r"[A-Z\d]+_[A-Z9][A-Z]{2}[A-Z\d]{0,2}"
_PROTEIN = re.compile(rf"(?:(?:sp|tr)\|)?({'|'.join(_ACCESSIONS)})(?:\|{_ENTRY_NAME})?")
_WORD = re.compile(r"[A-Za-z][\w.|-]*")
_RIVALS_KEPT = 8


def members(name: str) -> frozenset[str]:
    """The accessions of a protein group. A name with any other part is no group, and has none.

    >>> sorted(members("sp|P02768|ALBU_HUMAN; Q56G89-2")), members("P31749;S473")
    (['P02768', 'Q56G89-2'], frozenset())
    """
    found = [_PROTEIN.fullmatch(part.strip()) for part in name.rstrip("; ").split(";")]
    return frozenset(each[1] for each in found if each) if all(found) else frozenset()


def _words(name: str) -> tuple[str, ...]:
    """Order means nothing in a list of genes or sites, though one part is not the whole."""
    parts = [part.strip() for part in name.split(";")]
    return tuple(sorted(parts)) if parts[1:] and all(map(_WORD.fullmatch, parts)) else ()


@dataclass(frozen=True)
class Identities:
    """For each file, `codes` has the place in `names` of each feature's name in the first file
    that has it. By code, `rules` has the last step that joined a feature, and `rivals` has some of
    the features that it might have been joined to."""

    names: list[str]
    codes: list[np.ndarray]
    rules: dict[int, str]
    rivals: dict[int, list[int]]


def identify(
    files: Sequence[Iterable[str]], symbols: Sequence[Symbols] | None = None
) -> Identities:
    """No two features of one file get the same code. The order of the files changes only names."""
    places: dict[str, int] = {}
    codes = [[places.setdefault(name, len(places)) for name in names] for names in files]
    # For each feature, a bit for each file that has it.
    held, root = [0] * len(places), list(range(len(places)))
    for file, own in enumerate(codes):
        for code in own:
            held[code] |= 1 << file
    rules: dict[int, str] = {}
    rivals: dict[int, list[int]] = {}
    for rule, keyed in _steps(list(places), codes, symbols) if _could_join(held) else ():
        keys: dict[int, set[Hashable]] = defaultdict(set)
        for code, own_keys in keyed:
            if own_keys:
                keys[root[code]].update(own_keys)
        for first, *others in _joinable(keys, held, rivals):
            rules[first] = rule
            for other in others:
                root[other], held[first] = first, held[first] | held[other]
        root = [root[code] for code in root]
    final = np.array(root, dtype=int)
    return Identities(list(places), [final[own] for own in codes], rules, rivals)


def _could_join(held: list[int]) -> bool:
    """Not if one file has every feature."""
    return bool(held) and not reduce(int.__and__, held)


def _steps(
    names: list[str], codes: list[list[int]], symbols: Sequence[Symbols] | None
) -> Iterator[tuple[str, Iterable[tuple[int, Collection[Hashable]]]]]:
    """Each step's name, and the keys of which features must share one to be joined by it."""
    groups = [*map(members, names)]
    wholes = (group or _words(name) for name, group in zip(names, groups, strict=True))
    yield "same members", ((code, [whole]) for code, whole in enumerate(wholes) if whole)
    yield "shared member", enumerate(groups)
    if symbols is not None:
        files = zip(codes, symbols, strict=True)
        genes = [pair for own, theirs in files for pair in zip(own, theirs, strict=True)]
        yield "same symbols", ((code, [whole]) for code, whole in genes if whole)
        yield "shared symbol", genes


def _joinable(
    keys: dict[int, set[Hashable]], held: list[int], rivals: dict[int, list[int]]
) -> list[list[int]]:
    """The sets of features that have a key in common, are of different files, and have no link to
    any other. The remaining features that have a candidate are added to `rivals`."""
    owners: dict[Hashable, list[int]] = defaultdict(list)
    for code, own in keys.items():
        for key in own:
            owners[key].append(code)
    links = {
        key: sharing
        for key, sharing in owners.items()
        if sharing[1:] and reduce(or_, (held[code] for code in sharing)).bit_count() > 1
    }
    joinable = []
    for linked in _connected(keys, dict(links)):
        files = [held[code] for code in linked]
        apart = sum(files) == reduce(or_, files) and not any(code in rivals for code in linked)
        if apart and set.intersection(*(keys[code] for code in linked)):
            joinable.append(linked)
        else:
            rivals |= _candidates(linked, keys, held) | {
                c: rivals[c] for c in linked if c in rivals
            }
    return joinable


def _connected(
    keys: dict[int, set[Hashable]], links: dict[Hashable, list[int]]
) -> Iterator[list[int]]:
    """The sets of features that chains of links connect. It uses `links` up."""
    while links:
        pending = list(links.popitem()[1])
        linked = set()
        while pending:
            if (code := pending.pop()) not in linked:
                linked.add(code)
                pending += (other for key in keys[code] for other in links.pop(key, ()))
        yield sorted(linked)


def _candidates(
    linked: list[int], keys: dict[int, set[Hashable]], held: list[int]
) -> dict[int, list[int]]:
    """For each feature, the first few that share a key with it and are in none of its files."""
    owners: dict[Hashable, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for code in linked:
        for key in keys[code]:
            owners[key][held[code]].append(code)
    found = {}
    for code in linked:
        free = (own for key in keys[code] for at, own in owners[key].items() if not at & held[code])
        if others := {other for own in free for other in own[:_RIVALS_KEPT]}:
            found[code] = sorted(others)[:_RIVALS_KEPT]
    return found


@dataclass(frozen=True)
class Matches:
    """By known name: its other name in a file, the rule that matched the two, and the candidates
    of a feature that is left unmatched. Equal names are in none of these."""

    found: dict[str, str] = field(default_factory=dict)
    rules: dict[str, str] = field(default_factory=dict)
    ambiguous: dict[str, list[str]] = field(default_factory=dict)

    def among(self, names: Iterable[str]) -> "Matches":
        kept = set(names)
        parts = ({k: v for k, v in part.items() if k in kept} for part in vars(self).values())
        return Matches(*parts)

    def to_dict(self) -> dict[str, list[dict[str, Any]]]:
        matched = (
            {"feature": name, "found_as": other, "by": self.rules[name]}
            for name, other in self.found.items()
        )
        unsure = ({"feature": name, "candidates": each} for name, each in self.ambiguous.items())
        return {"matched_features": list(matched), "ambiguous_features": list(unsure)}

    def notes(self, most: int | None = 3) -> list[str]:
        """With that many examples, or with every name in full."""
        notes, size = [], len(self.found)
        if self.found:
            cut = str if most is None else short
            pairs = [f"{cut(a)!r} with {cut(b)!r}" for a, b in list(self.found.items())[:most]]
            more = f" and {size - len(pairs):,} more" * (size > len(pairs))
            notes.append(
                f"Matched {counted(size, 'feature')} under another name: {', '.join(pairs)}{more}."
            )
        if self.ambiguous:
            (name, others), size = next(iter(self.ambiguous.items())), len(self.ambiguous)
            notes.append(
                f"Left {counted(size, 'feature')} unmatched, since more than one pairing is "
                f"possible: {listing(self.ambiguous, most or size)}. {name!r} could be "
                f"{' or '.join(map(repr, others))}. To settle a pair, give both the same name."
            )
        return notes


def match_names(
    known: Iterable[str], others: Iterable[str], symbols: Sequence[Symbols] | None = None
) -> Matches:
    """Which of the `others` are `known` features under another name. Neither may repeat a name.

    >>> match_names(["P1;Q2", "P3", "P4;P5"], ["Q2;P1", "P3;Q6", "P4", "P5"]).found
    {'P1;Q2': 'Q2;P1', 'P3': 'P3;Q6'}
    """
    same = identify([known, others := list(others)], symbols)
    ours, theirs = (each.tolist() for each in same.codes)
    spelt, names = dict(zip(theirs, others, strict=True)), same.names
    return Matches(
        {names[code]: spelt[code] for code in ours if code in same.rules},
        {names[code]: same.rules[code] for code in ours if code in same.rules},
        {names[c]: [names[other] for other in same.rivals[c]] for c in ours if c in same.rivals},
    )
