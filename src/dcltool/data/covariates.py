"""Clinical columns, for a correction or for a model, and the ones that must not be used.

A correction subtracts each sample's own covariates from its values, held-out samples included. A
covariate that spells out the label would so write the label into them.
"""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from dcltool.data.gap_codes import UNKNOWN, check_covariate
from dcltool.data.roles import Roles, check_spelling, texts
from dcltool.engine.samples import Samples
from dcltool.errors import DclError
from dcltool.preprocessing.covariates import CODE, is_numeric, numbers

# A copy of the label with a few slips in it is still a copy.
_AGREEMENT = 0.95
# A factor of more numbers than this is a measurement that was read as text.
_MOST_CODES = 10


def extract(
    obs: pd.DataFrame,
    names: Sequence[str],
    roles: Roles,
    literal: Collection[str],
    gaps: Collection[str] = (),
    fewest: int = 0,
) -> np.ndarray | None:
    """Samples × columns of text, with "" for an empty cell and for the words in `gaps`.

    `literal` are the cells that only look like codes for a gap. A column may be all gaps only among
    fewer than `fewest` samples.
    """
    columns = []
    for name in names:
        if name in roles.outcome_columns:
            raise _leak(f"{name!r} is the {'label' if roles.label else 'outcome'}")
        for role in ("subject", "batch"):
            if name == getattr(roles, role):
                raise DclError(f"{name!r} cannot be both the {role} and a covariate. Change one.")
        values = texts(obs, name)
        values[[value.casefold() in gaps for value in values]] = ""
        check_covariate(name, numbers(values), literal)
        if (values == "").all() and len(obs) >= fewest:
            raise DclError(f"The covariate {name!r} is empty. Fill it in, or leave it out.")
        coded = obs[name].dtype == "category" and 2 < len(set(values) - {""}) <= _MOST_CODES
        if coded and not np.isnan(numbers(values[values != ""])).any():
            values = np.where(values == "", "", CODE + values)
        elif not is_numeric(values, name):
            check_spelling(values, name)
        columns.append(values.astype(str))
    return np.column_stack(columns) if columns else None


def included(
    obs: pd.DataFrame, names: Sequence[str], roles: Roles, literal: Collection[str]
) -> np.ndarray | None:
    """The columns of `--include`, as `extract` gives them."""
    check_apart(names, roles, "--include")
    return extract(obs, names, roles, literal, UNKNOWN, fewest=10)


def check_apart(names: Sequence[str], roles: Roles, option: str) -> None:
    for name in (name for name in roles.outcome_columns if name in names):
        what = "label" if roles.label else "outcome"
        raise DclError(f"{name!r} is the {what}. Leave it out of {option}.")


def check_included(samples: Samples, names: Sequence[str]) -> None:
    """Refuse a clinical column that a model cannot use, or that a new patient would not have."""
    for name, values in zip(
        names, () if samples.clinical is None else samples.clinical.T, strict=True
    ):
        numeric = is_numeric(values, name)
        if len(set(values) - {""}) < 2:
            cause = "has the same value in every sample"
        elif not numeric and _is_personal(values, samples.subjects):
            cause = "has a level of its own for most subjects, which says nothing of a new one"
        elif _gives_away(values, numeric, samples):
            cause = (
                f"gives {samples.target.label!r} away, by its values or by its gaps. A new patient "
                "would hardly have it before the outcome is known"
            )
        else:
            continue
        raise DclError(f"The column {name!r} {cause}. Leave it out of --include.")


def check_covariates(samples: Samples, names: Sequence[str]) -> None:
    """Refuse a covariate that names subjects, or gives their outcome away."""
    if samples.covariates is None:
        return
    for name, values in zip(names, samples.covariates.T, strict=True):
        numeric = is_numeric(values, name)
        if not numeric and _is_personal(values, samples.subjects):
            raise DclError(
                f"The covariate {name!r} has a level of its own for most subjects, so its effect "
                "on a new subject cannot be learned. Group its levels, or leave it out."
            )
        if samples.outcome and _gives_away(values, numeric, samples):
            raise _leak(f"{name!r} gives {samples.outcome.label!r} away by itself")


def _leak(cause: str) -> DclError:
    return DclError(
        f"The covariate {cause}. Removing its effect would write each held-out sample's label "
        "into its values. Leave it out of --covariates."
    )


def _is_personal(values: np.ndarray, subjects: np.ndarray) -> bool:
    """Whether most samples with a value share it with no other subject."""
    known = values != ""
    sharers = pd.Series(subjects[known]).groupby(values[known]).transform("nunique")
    return bool((sharers == 1).mean() > 0.5)


def _gives_away(values: np.ndarray, numeric: bool, samples: Samples) -> bool:
    copied = numeric and samples.target.is_copied_by(numbers(values))
    return copied or _recodes(values, numeric, samples.strata, samples.subjects)


def _recodes(values: np.ndarray, numeric: bool, y: np.ndarray, subjects: np.ndarray) -> bool:
    known = values != ""
    # A stage that only the cases have gives the class away by its gaps.
    if _predicts(known, y):
        return True
    # Most values of a measurement belong to one class, merely because few subjects share them.
    levels = len(set(values[known])) <= _MOST_CODES if numeric else True
    if (
        levels
        and not _is_personal(values, subjects)
        and (_predicts(values, y) or _predicts(values[known], y[known]))
    ):
        return True
    if numeric:
        # The measurement that --bins cut into classes, under another name or in other units.
        ranges = pd.Series(numbers(values[known])).groupby(y[known]).agg(["min", "max"])
        low, high = ranges.sort_values("min").to_numpy().T
        if len(low) > 1 and (low[1:] > high[:-1]).all():
            return True
    # A coarser label, such as sick or well beside four grades.
    return _predicts(y[known], values[known])


def _predicts(source: np.ndarray, target: np.ndarray) -> bool:
    """Whether a table from one's levels to the other's is nearly always right, level by level."""
    shares = pd.crosstab(source, target, normalize="columns")
    return shares.shape[1] > 1 and shares.max(axis=1).sum() / shares.shape[1] >= _AGREEMENT - 1e-9
