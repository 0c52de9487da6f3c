"""Covariates as numbers, by an encoding that is learned from the training samples alone.

Covariates arrive as samples × columns of text, with "" for a gap.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from dcltool.errors import DclError, listing

# Before a number, this says that it stands for a group.
CODE = "#"


def numbers(values: Sequence[str] | np.ndarray) -> np.ndarray:
    """Each text as a finite number, or NaN."""
    parsed = np.asarray(pd.to_numeric(np.asarray(values, dtype=object), errors="coerce"), float)
    return np.where(np.isfinite(parsed), parsed, np.nan)


def is_numeric(values: np.ndarray, name: str) -> bool:
    """Whether a column holds numbers. One that nearly does is refused, and not taken as levels."""
    known = values[values != ""]
    words = np.unique(known[np.isnan(numbers(known))])
    # Decimal commas, units and detection limits: 61,5 or 61 y or <5.
    alike = pd.Series(known, dtype=object).str.fullmatch(r"[<>~]?\s*[-+]?[\d.,]*\d(\s+\D+|[%+])?")
    if words.size and alike.sum() > len(known) / 2:
        raise DclError(
            f"The covariate {name!r} is mostly numbers, but also holds {listing(words, 4)}. Write "
            "plain numbers with a decimal point, and leave unknown ones empty. If they are codes "
            "for groups, put a letter before each."
        )
    return not words.size


def learn_encoding(covariates: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """A plain array with a row for each numeric column, and for each level of the others.

    A column's first level is its `reference`, and gets no indicator, as in R's `model.matrix`.
    """
    rows = []
    for column, (name, values) in enumerate(zip(names, covariates.T, strict=True)):
        known = values[values != ""]
        if not known.size:
            continue
        if is_numeric(values, name):
            rows.append((column, name, "", False, numbers(known).mean()))
        else:
            known = np.strings.lstrip(known.astype(str), CODE)
            levels = enumerate(np.unique(known))
            rows += [(column, name, level, not i, np.mean(known == level)) for i, level in levels]
    text = f"U{max((len(each) for row in rows for each in row[1:3]), default=1)}"
    fields = {"column": int, "name": text, "level": text, "reference": bool, "mean": float}
    return np.array(rows, dtype=list(fields.items()))


def encode(covariates: np.ndarray, encoding: np.ndarray) -> np.ndarray:
    """Samples × terms. A gap, or a level that training did not have, gets the training mean.

    >>> encoding = learn_encoding(np.array([["40", "f"], ["60", "m"]]), ["age", "sex"])
    >>> encode(np.array([["45", "m"], ["", "f"], ["70", "x"]]), encoding).tolist()
    [[45.0, 1.0], [50.0, 0.0], [70.0, 0.5]]
    """
    terms = encoding[~encoding["reference"]]
    encoded = np.empty((len(covariates), len(terms)))
    for position, term in enumerate(terms):
        values = np.strings.lstrip(covariates[:, term["column"]].astype(str), CODE)
        if term["level"]:
            known = np.isin(values, encoding["level"][encoding["column"] == term["column"]])
            own = values == term["level"]
        else:
            known, own = values != "", numbers(values)
            if (words := values[known & np.isnan(own)]).size:
                raise DclError(
                    f"The covariate {str(term['name'])!r} is a number in the training samples, but "
                    f"a held-out one has {str(words[0])!r}. Write a number, or leave it empty."
                )
        encoded[:, position] = np.where(known, own, term["mean"])
    return encoded
