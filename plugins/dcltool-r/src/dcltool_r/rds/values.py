"""R's vectors, matrices and tables as those of numpy and pandas."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from dcltool.io.storable import storable
from dcltool.limits import check_shape
from dcltool_r.rds.compact import is_runs
from dcltool_r.rds.node import NA_INTEGER, Node

_NUMBERS = ("logical", "integer", "double")


class Unreadable(Exception):
    """An object that has no counterpart here. The message says what it is."""

    def __init__(self, node: Node) -> None:
        kind = node.classes[0] if node.classes else "matrix" if node["dim"] else node.kind
        super().__init__("R code" if kind == "code" else f"an object of the class {kind}")


def floats(node: Node) -> np.ndarray:
    if node.kind not in _NUMBERS:
        raise Unreadable(node)
    if "integer64" in node.classes:
        whole = node.value.view(">i8")
        return np.where(whole == -(2**63), np.nan, whole)
    # R's NA is a NaN that would make numpy warn in every sum.
    missing = np.isnan(node.value) if node.kind == "double" else node.value == NA_INTEGER
    return np.where(missing, np.nan, node.value)


def shape(node: Node) -> tuple[int, ...]:
    dimensions = node["dim"] or node["Dim"]
    return tuple(map(int, dimensions.value)) if dimensions else ()


def matrix(node: Node) -> np.ndarray:
    """A base or Matrix matrix of numbers, dense, with R's rows and columns."""
    if is_table(node) and (parts := members(node)):
        for _, part in parts:
            if "factor" in part.classes:
                raise Unreadable(part)
        return np.column_stack([floats(part) for _, part in parts])
    if len(size := shape(node)) != 2:
        raise Unreadable(node)
    check_shape(*sorted(size))
    if node.kind != "S4":
        return floats(node).reshape(size, order="F")
    layout = node.classes[0][1:]
    if layout == "geMatrix":
        return floats(node["x"]).reshape(size, order="F")
    if layout not in ("gCMatrix", "gRMatrix", "gTMatrix"):
        raise Unreadable(node)
    # Through coordinates, which scipy checks against the shape.
    rows, columns = (node[axis].value if node[axis] else _pointed(node) for axis in "ij")
    rows, columns = rows.astype(int), columns.astype(int)
    values = floats(node["x"]) if node["x"] else np.ones(len(rows))
    return sparse.coo_array((values, (rows, columns)), size).toarray(order="F")


def _pointed(node: Node) -> np.ndarray:
    """Each value's place on the axis that a sparse matrix stores as pointers."""
    return _repeated(_lengths(node["p"].value[1:], len((node["i"] or node["j"]).value)))


def _lengths(ends: np.ndarray, total: int) -> np.ndarray:
    """The lengths of the consecutive parts that end at these places."""
    lengths = np.diff(ends.astype(int), prepend=0)
    if (lengths < 0).any() or lengths.sum(dtype=float) != total:
        raise ValueError("a vector's parts do not add up to it")
    return lengths


def _repeated(counts: np.ndarray) -> np.ndarray:
    return np.repeat(np.arange(len(counts)), counts.astype(int))


def is_table(node: Node) -> bool:
    return "data.frame" in node.classes or bool(node["nrows"])


def members(node: Node) -> list[tuple[str, Node]]:
    """The entries of a list, table or environment. One without a name gets its number."""
    if node.kind == "environment":
        return sorted(node.value.items(), key=lambda entry: entry[0])
    node = node["listData"] or node
    if node and node.kind != "list":
        raise Unreadable(node)
    items = node.value or []
    names = node["names"].items("character") or [""] * len(items)
    pairs = enumerate(zip(names, items, strict=True), start=1)
    return [(name or str(number), item) for number, (name, item) in pairs]


def column(node: Node) -> Any:
    """A vector as a pandas column would hold it. A list's entries are joined by semicolons."""
    if is_runs(node):
        return column(node["values"])[_repeated(node["lengths"].value)]
    if node["unlistData"]:
        flat = column(node["unlistData"])
        ends = _lengths(node["partitioning"]["end"].value, len(flat)).cumsum()
        return _joined([flat[start:end] for start, end in pairwise([0, *ends])])
    if (node.kind == "list" and set(node.classes) <= {"AsIs", "list"}) or node["listData"]:
        return _joined([column(item) if item else [] for _, item in members(node)])
    if node.kind == "character":
        return np.array(node.value, dtype=object)
    values = floats(node)
    if "factor" in node.classes:
        positions, levels = pd.factorize(column(node["levels"]))
        if ((values < 0) | (values > len(positions))).any():
            raise ValueError("a factor has a code without a level")
        codes = np.append(-1, positions)[np.nan_to_num(values).astype(int)]
        return pd.Categorical.from_codes(codes, levels, ordered="ordered" in node.classes)
    if unit := "D" if "Date" in node.classes else "s" if "POSIXct" in node.classes else "":
        # An .h5ad file has no type for times.
        values[np.abs(values) > 2**53] = np.nan  # Such as Inf, R's earliest of no dates.
        times = np.datetime_as_string(values.astype(f"datetime64[{unit}]"), timezone="UTC")
        return np.where(np.isnan(values), None, times.astype(object))  # type: ignore[call-overload]
    if node.kind == "double":
        return values
    if np.isnan(values).any():
        return pd.array(values, dtype="boolean" if node.kind == "logical" else "Int64")
    return values.astype(bool if node.kind == "logical" else np.int64)


def _joined(entries: list[Any]) -> np.ndarray:
    found = (np.asarray(entry, dtype=object)[~pd.isna(entry)] for entry in entries)
    texts = (";".join(map(str, values)) for values in found)
    return np.array([text or None for text in texts], dtype=object)


def array(node: Node) -> np.ndarray:
    """A vector or array, keeping whole numbers and truth values where none is missing."""
    values = column(node)
    if node.kind in _NUMBERS and not isinstance(values, np.ndarray | pd.Categorical):
        values = floats(node)
    values = np.asarray(values)
    if values.dtype == object:
        values[pd.isna(values)] = ""
    return values.reshape(shape(node) or -1, order="F")


def plain(node: Node) -> Any:
    """What `uns` can hold: a list as a dict, and a single value without dimensions as itself."""
    if not node:
        return None
    if is_table(node):
        return storable(pd.DataFrame({name: column(part) for name, part in members(node)}))
    if node.kind == "list":
        return {name: plain(item) for name, item in members(node)}
    if node.kind not in ("character", *_NUMBERS):
        raise Unreadable(node)
    values = array(node)
    return values.item() if values.size == 1 and not shape(node) else values
