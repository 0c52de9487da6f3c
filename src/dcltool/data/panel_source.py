"""A mark in a panel's table, by which the patients that chose the panel are known again.

It holds short salted digests of their names and values, and of the features that those are of.
Its last part has the members and genes of those features, which finds them under other names.
"""

import base64
import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from dcltool.blocks import distinct_values
from dcltool.data import matrix
from dcltool.data.cohort import Cohort
from dcltool.data.known_names import own_names
from dcltool.data.subjects import are_row_numbers, plain_name, subject_names
from dcltool.errors import DclError
from dcltool.io.feature_names import members
from dcltool.io.genes import feature_symbols, symbol_cells
from dcltool.io.panel import SOURCE

_START, _BYTES = "dcl1.", 5
# Of each kind. A spreadsheet's cell takes 32,767 characters.
_MOST = 2000
# The rows that carry the mark, and the features whose values it covers.
_TOP = 20
# Of each of those features.
_ALIASES = 24


def with_source(table: pd.DataFrame, mark: str | None) -> pd.DataFrame:
    """The mark stands in each of the first rows, so that a shortened table still has it."""
    if mark is None:
        return table
    return table.assign(**{SOURCE: np.where(np.arange(len(table)) < _TOP, mark, "")})


def source_mark(cohort: Cohort, ranked: Iterable[str]) -> str:
    features = sorted(list(ranked)[:_TOP])
    # A step may have prepared the cohort's own matrix in place.
    X = matrix.dense(cohort.source, cohort.rows, cohort.source.var_names.get_indexer(features))
    salt = hashlib.sha256(X.tobytes()).digest()[:_BYTES]
    kinds = features, _names(cohort), _values(X, cohort.names)
    parts = [salt, *(b"".join(sorted(set(_digests(kind, salt)))[:_MOST]) for kind in kinds)]
    aliases = enumerate(_aliases(cohort, features, salt))
    parts.append(b"".join(bytes([i]) + each for i, own in aliases for each in own[:_ALIASES]))
    return _START + ".".join(base64.urlsafe_b64encode(part).decode() for part in parts)


def shares_patients(mark: str, cohort: Cohort) -> bool:
    salt, features, names, values, aliases = _parsed(mark)
    if names & set(_digests(_names(cohort), salt)):
        return True
    spelt = own_names(cohort.source, cohort.features)
    named = (i for i, digest in enumerate(_digests(spelt, salt)) if digest in features)
    columns = sorted(named, key=spelt.__getitem__)
    if len(columns) < len(features):
        columns = _likest(aliases, _aliases(cohort, cohort.features, salt))
    return bool(values & set(_digests(_values(cohort.samples.X[:, columns], cohort.names), salt)))


def _aliases(cohort: Cohort, features: Collection[str], salt: bytes) -> list[list[bytes]]:
    """The digests of each feature's name, genes and members."""
    names = own_names(cohort.source, features)
    genes = feature_symbols(names, symbol_cells(cohort.source.var)[list(features)])
    return [
        _digests(dict.fromkeys([name, *sorted(own), *sorted(members(name))]), salt)
        for name, own in zip(names, genes, strict=True)
    ]


def _likest(marked: list[list[bytes]], aliases: list[list[bytes]]) -> list[int]:
    """For each marked feature, the column of its name, or else the one most like it.

    This may guess, since the values of a wrong column match no patient's.
    """
    owners = defaultdict(list)
    for column, own in enumerate(aliases):
        for alias in own:
            owners[alias].append(column)
    columns = []
    for own in marked:
        shared = Counter(column for alias in own for column in owners[alias])
        ranks = ((aliases[c][0] != own[0], -n, len(aliases[c]), c) for c, n in shared.items())
        columns += [min(ranks)[-1]] if shared else []
    return columns


def _parsed(mark: str) -> tuple[bytes, set[bytes], set[bytes], set[bytes], list[list[bytes]]]:
    try:
        salt, *parts = map(base64.urlsafe_b64decode, mark.removeprefix(_START).split("."))
        features, names, values = (
            {part[i : i + _BYTES] for i in range(0, len(part), _BYTES)} for part in parts[:3]
        )
    except ValueError as error:
        raise DclError(
            f"The panel's column {SOURCE!r} has been changed or cut short. Use the table as "
            "dcltool wrote it."
        ) from error
    aliases, last = defaultdict(list), b"".join(parts[3:])
    for i in range(0, len(last), 1 + _BYTES):
        aliases[last[i]].append(last[i + 1 : i + 1 + _BYTES])
    return salt, features, names, values, list(aliases.values())


def _digests(texts: Iterable[str], salt: bytes) -> list[bytes]:
    return [hashlib.sha256(salt + str(text).encode()).digest()[:_BYTES] for text in texts]


def _names(cohort: Cohort) -> list[str]:
    samples = [] if are_row_numbers(cohort.source.obs_names) else map(plain_name, cohort.names)
    return [*samples, *subject_names(cohort.obs, cohort.roles)]


def _values(X: np.ndarray, names: np.ndarray) -> list[str]:
    """Strangers can share a few distinct values, so then the sample's name must match too."""
    telling = distinct_values(X.T) >= 8 if X.size else np.zeros(len(X), dtype=bool)
    return list(matrix.row_digests(X) + np.where(telling, "", names))
