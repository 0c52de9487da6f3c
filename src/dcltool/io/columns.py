"""Any pandas column in the few types that .h5ad and .rds files hold, with every value kept."""

from datetime import date, datetime, time, timedelta
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_object_dtype

from dcltool.errors import DclError

_NUMBERS = ("boolean", "integer", "floating", "mixed-integer-float")


def plain(values: Any) -> pd.Series:
    """A series, index or vector as numbers, truth values, text, or categories of those.

    Text is of the type `object`, with `None` for a gap. Times become ISO 8601 text.

    >>> plain(pd.to_datetime(["2020-02-28", None])).tolist()
    ['2020-02-28', None]
    >>> plain(pd.array([1.5, None], dtype="Float64")).tolist()
    [1.5, nan]
    """
    column = _series(values).reset_index(drop=True)
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        names = plain(dtype.categories.rename(column.name)).to_numpy()
        categories = pd.Index(names, dtype=names.dtype)
        return pd.Series(pd.Categorical.from_codes(column.cat.codes, categories, dtype.ordered))
    if isinstance(dtype, pd.SparseDtype):
        return plain(column.sparse.to_dense())
    if isinstance(dtype, pd.ArrowDtype) and dtype.kind not in "biu":
        return plain(column.array.__arrow_array__().to_pandas().rename(column.name))
    if dtype.kind not in "biufc":
        return _from_objects(column)
    if isinstance(dtype, np.dtype):
        return column
    if dtype.kind == "f":
        return pd.Series(column.to_numpy(dtype.numpy_dtype, na_value=np.nan))
    filled = column.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0))
    return pd.Series(pd.array(filled)).mask(column.isna())


def _series(values: Any) -> pd.Series:
    """Told that it has objects, pandas does not guess a type for them."""
    if isinstance(values, pd.MultiIndex):
        values = values.to_flat_index()
    return pd.Series(values, dtype=object if is_object_dtype(values) else None)


def _from_objects(column: pd.Series) -> pd.Series:
    found = column.notna().to_numpy()
    values = column.to_numpy(object)[found]
    kind = infer_dtype(values, skipna=False)
    if kind in _NUMBERS:
        numbers = np.array(values.tolist())
        # A whole number that no array holds exactly goes on to become text.
        if numbers.dtype != object and numbers.tolist() == values.tolist():
            places = np.where(found, found.cumsum() - 1, -1)
            return plain(
                numbers if found.all() else pd.array(numbers).take(places, allow_fill=True)
            )
    texts = np.full(len(column), None)
    texts[found] = values if kind == "string" else _texts(values, column.name)
    return _series(texts)


def _texts(objects: np.ndarray, name: object) -> list[str]:
    values = [_unwrapped(value) for value in objects]
    moments = (value for value in values if isinstance(value, pd.Timestamp))
    days = all(moment.tzinfo is None and moment == moment.normalize() for moment in moments)
    texts = [_text(value, days) for value in values]
    typed = {value for value in values if isinstance(value, str)}
    for value, text in zip(values, texts, strict=True):
        if text in typed and not isinstance(value, str):
            raise DclError(
                f"{'An array' if name is None else f'The column {name!r}'} holds both {value!r} "
                f"and the text {text!r}, which a file cannot tell apart. Change one of them."
            )
    return texts


def _unwrapped(value: Any) -> Any:
    if isinstance(value, datetime | np.datetime64):
        return pd.Timestamp(value)
    if isinstance(value, timedelta | np.timedelta64):
        return pd.Timedelta(value)
    # The text of a long array would leave out its middle.
    return value.tolist() if isinstance(value, np.ndarray) else value


def _text(value: Any, days: bool) -> str:
    if isinstance(value, pd.Timestamp) and days:
        return str(value.isoformat().partition("T")[0])
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, pd.Timedelta):
        return f"{'-' if value.days < 0 else ''}{abs(value).isoformat()}"
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
