"""A mark in a panel's table, by which the patients that chose the panel are known again.

It holds short salted digests of their names and values, and of the features that those are of.
"""

import base64
import hashlib
from collections.abc import Iterable

import numpy as np
import pandas as pd

from dcltool.blocks import distinct_values
from dcltool.data import matrix
from dcltool.data.cohort import Cohort
from dcltool.data.subjects import are_row_numbers, plain_name, subject_names
from dcltool.errors import DclError
from dcltool.io.panel import SOURCE

_START, _BYTES = "dcl1.", 5
# Of each kind. A spreadsheet's cell takes 32,767 characters.
_MOST = 2000
# The rows that carry the mark, and the features whose values it covers.
_TOP = 20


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
    return _START + ".".join(base64.urlsafe_b64encode(part).decode() for part in parts)


def shares_patients(mark: str, cohort: Cohort) -> bool:
    salt, features, names, values = _parsed(mark)
    if names & set(_digests(_names(cohort), salt)):
        return True
    digests = _digests(cohort.features, salt)
    columns = [i for i, digest in enumerate(digests) if digest in features]
    return bool(values & set(_digests(_values(cohort.samples.X[:, columns], cohort.names), salt)))


def _parsed(mark: str) -> tuple[bytes, set[bytes], set[bytes], set[bytes]]:
    try:
        salt, *parts = map(base64.urlsafe_b64decode, mark.removeprefix(_START).split("."))
        features, names, values = (
            {part[i : i + _BYTES] for i in range(0, len(part), _BYTES)} for part in parts
        )
    except ValueError as error:
        raise DclError(
            f"The panel's column {SOURCE!r} has been changed or cut short. Use the table as "
            "dcltool wrote it."
        ) from error
    return salt, features, names, values


def _digests(texts: Iterable[str], salt: bytes) -> list[bytes]:
    return [hashlib.sha256(salt + str(text).encode()).digest()[:_BYTES] for text in texts]


def _names(cohort: Cohort) -> list[str]:
    samples = [] if are_row_numbers(cohort.source.obs_names) else map(plain_name, cohort.names)
    return [*samples, *subject_names(cohort.obs, cohort.roles)]


def _values(X: np.ndarray, names: np.ndarray) -> list[str]:
    """Strangers can share a few distinct values, so then the sample's name must match too."""
    telling = distinct_values(X.T) >= 8 if X.size else np.zeros(len(X), dtype=bool)
    return list(matrix.row_digests(X) + np.where(telling, "", names))
