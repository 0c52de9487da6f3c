"""New columns of the samples: those that their names give, and how any are added."""

import re

import pandas as pd

from dcltool.data.roles import texts
from dcltool.errors import DclError, counted, listing
from dcltool.io.readers.frames import annotations, free_name
from dcltool.io.readers.numbers import Notation


def derive(obs: pd.DataFrame, pattern: str, notes: list[str]) -> pd.DataFrame:
    """A column for each named group of a regular expression. `COL=` before it reads that column.

    >>> derive(pd.DataFrame(index=["F1T2"]), r"(?P<subject>(?P<label>.)\\d+)", []).iloc[0].to_dict()
    {'subject': 'F1', 'label': 'F'}
    """
    names = list(obs.index)
    column, _, rest = pattern.partition("=")
    if rest and column in obs:
        names, pattern = list(texts(obs, column)), rest
    try:
        # R and most other languages write a named group without the P.
        compiled = re.compile(re.sub(r"\(\?<(?=[^\W\d])", "(?P<", pattern))
    except re.error as error:
        raise DclError(f"--pattern {pattern!r} is no regular expression: {error}.") from error
    if not compiled.groupindex:
        raise DclError("--pattern needs a named group for each column, such as (?P<label>[A-Z]+).")
    found = [compiled.search(name) for name in names]
    missed = [name for name, match in zip(names, found, strict=True) if not match]
    if len(missed) == len(names):
        raise DclError(f"--pattern {pattern} matches none of {listing(names, 3)}.")
    if missed:
        notes.append(
            f"The pattern does not match {counted(len(missed), 'sample')}: {listing(missed, 50)}."
        )
    columns = ((key, [(m and m[key]) or "" for m in found]) for key in compiled.groupindex)
    return added(obs, annotations(obs.index, columns, Notation()), notes)


def added(obs: pd.DataFrame, new: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A column that is there already gives way, and is kept under another name if it differs."""
    obs = obs.copy()
    for name in new:
        if name in obs:
            old, given = texts(obs, name), texts(new, name)
            if ((old == given) | (given == "")).all():
                continue
            if ((old != given) & (old != "")).any():
                obs[other := free_name(f"{name}_original", obs)] = obs[name]
                notes.append(f"The file's own column {name!r} differs, and is kept as {other!r}.")
        obs[name] = new[name].array
    return obs
