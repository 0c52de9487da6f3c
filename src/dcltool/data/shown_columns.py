"""A column of `obs` as numbers or as groups, for a figure or a table."""

import numpy as np
import pandas as pd
from natsort import natsorted

from dcltool.data.batch_columns import are_dates, batch_columns, orders
from dcltool.data.classes import labels
from dcltool.data.roles import Roles, as_text, texts
from dcltool.preprocessing.covariates import numbers

# Up to this many different numbers are taken as codes of groups, such as stages.
_CODES = 8
_MOST_FOUND = 3


def shown(obs: pd.DataFrame, name: str, roles: Roles) -> pd.Series:
    """Floats if the column is a measurement, and else categories in their natural order.

    >>> obs = pd.DataFrame({"day": ["02/01/2024", "31/12/2023", None]})
    >>> shown(obs, "day", Roles()).cat.categories.tolist()
    ['31/12/2023', '02/01/2024']
    """
    values, dtype = texts(obs, name), obs[name].dtype
    levels = np.array(natsorted(sorted(set(values) - {""})), dtype=object)
    measured = not np.isnan(numbers(levels)).any()
    if name == roles.label and roles.bins and measured:
        classes = labels.read(obs, roles)[0]
        return pd.Series(pd.Categorical.from_codes(classes.y, classes.names), obs.index, name=name)
    if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered:
        levels = pd.Index(map(as_text, dtype.categories)).intersection(levels, sort=False)
    elif len(levels) and are_dates(levels) and (readings := orders(levels)):
        levels = levels[np.argsort(readings[0], kind="stable")]
    elif measured and name not in (roles.label, roles.subject, roles.batch, roles.cohort):
        if len(levels) > _CODES or (len(levels) and name in (roles.outcome, roles.time)):
            return pd.Series(numbers(values), obs.index, name=name)
        levels = levels[np.argsort(numbers(levels))]
    codes = pd.Index(levels, dtype=object).get_indexer(values)
    return pd.Series(pd.Categorical.from_codes(codes, levels), obs.index, name=name)


def is_grouping(values: pd.Series) -> bool:
    return isinstance(values.dtype, pd.CategoricalDtype)


def technical_columns(obs: pd.DataFrame, roles: Roles) -> list[str]:
    """The cohort, the batch, and the first few other columns that seem to say where or when a
    sample was measured."""

    def telling(values: np.ndarray) -> bool:
        count = len(set(values) - {""})
        return count > 1 and (count <= len(values) / 2 or bool(orders(np.unique(values))))

    found = [n for n, values in batch_columns(obs, roles).items() if n in obs and telling(values)]
    return [*dict.fromkeys(filter(None, [roles.cohort, roles.batch, *found[:_MOST_FOUND]]))]


def in_groups(values: pd.Series) -> pd.Series:
    """Groups as they are. Numbers, and names that hardly repeat, are cut into up to five.

    >>> in_groups(pd.Series([1.0, 2, 3, 4, 5, 6, 7, 8, 9, 10])).cat.categories.tolist()
    ['1 to 5', '6 to 10']
    """
    if is_grouping(values) and values.nunique() <= max(_CODES, values.count() / 2):
        return values
    places = values.cat.codes.where(values.notna()) if is_grouping(values) else values
    parts = np.ceil(places.rank(method="min", pct=True) * np.clip(values.count() // 5, 2, 5))
    ends = places.groupby(parts).agg(["min", "max"])
    name = (lambda v: values.cat.categories[int(v)]) if is_grouping(values) else "{:.6g}".format
    names = [" to ".join(dict.fromkeys(map(name, pair))) for pair in ends.to_numpy()]
    grouped = pd.Categorical(
        parts.map(dict(zip(ends.index, names, strict=True))), pd.unique(np.array(names))
    )
    return pd.Series(grouped, values.index, name=values.name)
