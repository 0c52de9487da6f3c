"""Reads each sample's class from its column."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
from anndata import AnnData
from natsort import natsorted

from dcltool.data.classes.positive import is_guess, positive_class
from dcltool.data.gap_codes import UNKNOWN, literals, missing_or_literal
from dcltool.data.roles import Roles, as_text, check_spelling, texts
from dcltool.engine.classes.target import Classes
from dcltool.errors import DclError
from dcltool.io.uns import is_from_text


def bin_names(edges: list[float]) -> list[str]:
    return [f"({as_text(low)},{as_text(high)}]" for low, high in pairwise(edges)]


def read(obs: pd.DataFrame, roles: Roles) -> tuple[Classes, dict[str, np.ndarray]]:
    """The class of every sample, and masks of those that have none, by the reason."""
    assert roles.label is not None
    values, dtype = texts(obs, roles.label), obs[roles.label].dtype
    gaps = {"with no label": values == ""}
    if roles.bins:
        numbers, names = pd.to_numeric(values, errors="coerce"), bin_names(roles.bins)
        if (bad := values[pd.isna(numbers) & (values != "")]).size:
            raise DclError(
                f"--bins needs numbers, but the column {roles.label!r} holds {bad[0]!r}."
            )
        values = np.array(["", *names, ""], dtype=object)[np.searchsorted(roles.bins, numbers)]
        gaps["outside the bins"] = values == ""
    elif isinstance(dtype, pd.CategoricalDtype) and dtype.ordered:
        names = [name for name in dict.fromkeys(map(as_text, dtype.categories)) if name in values]
    else:
        names = natsorted(sorted(set(values) - {""}))
    y = np.where(values == "", -1, pd.Index(names, dtype=object).get_indexer(values))
    return Classes(y, roles.label, names, roles.bins), gaps


def settled(target: Classes, adata: AnnData, roles: Roles) -> Classes:
    """Check the classes of the samples that take part, and find the positive one."""
    names = target.names
    check_spelling(np.array(names, dtype=object)[target.y], target.label)
    check_known(adata, names, target.label, roles.only.get(target.label, []))
    named = roles.positive if len(names) > 1 else None
    return replace(target, positive=positive_class(names, named), guessed=is_guess(names, named))


def check_known(adata: AnnData, names: list[str], label: str, wanted: list[str]) -> None:
    """`wanted` are the classes that --only names, which the user has therefore seen."""
    real = {*wanted, *literals(adata)}
    # Only a text file has no other way to write a gap.
    real |= set() if is_from_text(adata) else {"NA"}
    for name in names:
        dash = name in ("-", "–") and "+" not in names
        if name not in real and (dash or name.casefold() in UNKNOWN or re.fullmatch("-9+", name)):
            raise DclError(
                f"The class column {label!r} holds {name!r}, which may mean that the class is "
                f"unknown. {missing_or_literal(name, 'is a class')}"
            )
