"""A column of every type that pandas has, beside the values that a file must hold for it."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from scipy import sparse

DAYS = ["2020-02-28", "2020-02-29", None]
MOMENTS = ["2020-02-28T00:00:00", "2020-07-01T10:30:00.000000001", None]
ZONED = ["2020-02-28T00:00:00+01:00", "2020-07-01T10:30:00.000000001+02:00", None]
SPANS = ["P1DT2H0M0S", "-P0DT0H0M1.5S", None]


def _objects(*values):
    return pd.Series(values, dtype=object)


def cases():
    """Pairs of a column and its stored values, by name. Each comes as categories too."""
    arrow = pytest.importorskip("pyarrow")
    days = pd.Series(pd.to_datetime(DAYS))
    moments = pd.Series(pd.to_datetime(MOMENTS, format="ISO8601"))
    zoned = moments.dt.tz_localize("Europe/Zurich")
    spans = pd.Series(pd.to_timedelta(["26h", "-1.5s", None]))
    found = {
        "days": (days, DAYS),
        "moments": (moments, MOMENTS),
        "zoned": (zoned, ZONED),
        "old days": (pd.Series(np.array(["1066-10-14"] * 3, "M8[s]")), ["1066-10-14"] * 3),
        "dates": (days.dt.date, DAYS),
        "datetimes": (
            _objects(datetime(2020, 1, 2), datetime(2020, 1, 2, tzinfo=UTC), None),
            ["2020-01-02T00:00:00", "2020-01-02T00:00:00+00:00", None],
        ),
        "times": (_objects(time(9), time(9, 5, 1), None), ["09:00:00", "09:05:01", None]),
        "spans": (spans, SPANS),
        "timedeltas": (_objects(timedelta(hours=26), timedelta(seconds=-1.5), None), SPANS),
        "months": (days.dt.to_period("M"), ["2020-02", "2020-02", None]),
        "intervals": (
            pd.Series([pd.Interval(0.5, 1), pd.Interval(1, 2.5), None], dtype="interval"),
            ["(0.5, 1.0]", "(1.0, 2.5]", None],
        ),
        "decimals": (_objects(Decimal("0.10"), Decimal(3), None), ["0.10", "3", None]),
        "mixed": (_objects("<5", 7.5, None), ["<5", "7.5", None]),
        "mixed, whole": (_objects(True, 2, date(2020, 1, 2)), ["True", "2", "2020-01-02"]),
        "too long": (_objects(2**70, 1, None), [str(2**70), "1", None]),
        "inexact": (_objects(2**53 + 1, 0.5, None), [str(2**53 + 1), "0.5", None]),
        "bytes": (_objects(b"a", "é".encode(), None), ["a", "é", None]),
        "numpy text": (_objects(*np.array(["a", "b", "c"])), ["a", "b", "c"]),
        "CRP (mg/L)": (pd.Series([0.5, 1, 2]), [0.5, 1, 2]),
        "sparse": (pd.Series([0, 1.5, None], dtype="Sparse[float]"), [0, 1.5, None]),
        "arrow days": (days.astype("date32[pyarrow]"), DAYS),
        "arrow zoned": (zoned.astype(pd.ArrowDtype(arrow.timestamp("ns", "Europe/Zurich"))), ZONED),
        "arrow spans": (spans.astype("duration[ns][pyarrow]"), SPANS),
    }
    dictionary = pd.ArrowDtype(arrow.dictionary(arrow.int8(), arrow.string()))
    texts = (None, object, "string[python]", "string[pyarrow]", pd.ArrowDtype(arrow.string()))
    for values, dtypes in (
        ([0.5, -2.25, None], (object, "float32", "Float32", "Float64", "float[pyarrow]")),
        ([1, 200, None], (object, "UInt8", "Int64", "int64[pyarrow]", "uint8[pyarrow]")),
        ([1, 200, 3], (object, "uint8", "Int64", "int64[pyarrow]")),
        ([True, False, None], (object, "boolean", "bool[pyarrow]")),
        ([True, False, True], (object, "bool", "boolean")),
        (["007", "", None], texts),
        (["NA", "é", "b"], texts),
        ([None, None, None], (object, "string", "Float64", "datetime64[ns]")),
    ):
        for dtype in dtypes:
            found[f"{dtype} {len(found)}"] = pd.Series(values, dtype=dtype), values
    found |= {
        f"categories of {name}": (column.astype("category").cat.as_ordered(), values)
        for name, (column, values) in found.items()
        if name not in ("datetimes", "mixed", "mixed, whole", "inexact", "sparse")
    }
    return found | {
        "mixed categories": (pd.Series(pd.Categorical([1, "a", None])), ["1", "a", None]),
        "dictionary": (pd.Series(["b", "a", None], dtype=dictionary), ["b", "a", None]),
        "lists": (_objects([1, 2], np.arange(2000), None), ["[1, 2]", str([*range(2000)]), None]),
    }


def everywhere():
    """An AnnData with those columns in each place that takes a table, and the stored values."""
    found = cases()
    table = pd.DataFrame({name: column for name, (column, _) in found.items()})
    table.index = pd.Index(["007", "NA", "é"], name="name")
    adata = AnnData(np.arange(9.0).reshape(3, 3), table.copy(), table.copy())
    adata.layers["counts"] = sparse.csr_matrix(np.eye(3))
    adata.obsm["table"], adata.varm["table"] = table.copy(), table.copy()
    adata.uns["inner"] = {"table": table.copy()}
    return adata, {name: values for name, (_, values) in found.items()}


def tables(adata):
    return (
        adata.obs,
        adata.var,
        adata.obsm["table"],
        adata.varm["table"],
        adata.uns["inner"]["table"],
    )


def typed(values):
    """Values with their kinds, so that 1, True and "1" differ. A gap is None."""
    values = [value.item() if isinstance(value, np.generic) else value for value in values]
    return [None if pd.isna(value) else (value, isinstance(value, bool)) for value in values]
