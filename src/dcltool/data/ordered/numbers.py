"""Reads each sample's outcome from a column of numbers."""

import shlex

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.data.gap_codes import UNKNOWN, gap_code, literals
from dcltool.data.roles import Roles, texts
from dcltool.engine.continuous.target import Continuous
from dcltool.errors import DclError, counted, listing
from dcltool.preprocessing.covariates import numbers


def known_texts(obs: pd.DataFrame, name: str) -> np.ndarray:
    """With "" for every word that means a gap."""
    values = texts(obs, name)
    return np.where([value.casefold() in UNKNOWN for value in values], "", values)


def column_of_numbers(obs: pd.DataFrame, name: str, role: str, advice: str) -> np.ndarray:
    """With NaN for a gap."""
    found = numbers(values := known_texts(obs, name))
    if (words := np.unique(values[np.isnan(found) & (values != "")])).size:
        raise DclError(
            f"The {role} column {name!r} must hold numbers, but it holds {listing(words, 4)}. "
            f"Write plain numbers with a decimal point, and leave unknown ones empty. {advice}"
        )
    return found


def check_codes(values: np.ndarray, adata: AnnData, name: str, flags: str) -> None:
    """`flags` are the options that name the outcome, which `import` needs to find the codes."""
    if found := gap_code(np.ascontiguousarray(values), literals(adata)):
        raise DclError(
            f"The column {name!r} holds {found[0]} in {counted(found[1], 'sample')}, which looks "
            f"like a code for a missing value. If so, run dcltool import on the file with {flags} "
            f"--missing={found[0]}. If it is a real value, use --literal={found[0]} instead."
        )


def read(obs: pd.DataFrame, roles: Roles) -> tuple[Continuous, dict[str, np.ndarray]]:
    """The outcome of every sample, and masks of those that have none, by the reason."""
    assert roles.outcome is not None
    y = column_of_numbers(obs, roles.outcome, "outcome", "For classes, use --label.")
    return Continuous(y, roles.outcome), {"with no outcome": np.isnan(y)}


def settled(target: Continuous, adata: AnnData, roles: Roles) -> Continuous:
    check_codes(target.y, adata, target.label, f"--outcome {shlex.quote(target.label)}")
    return target
