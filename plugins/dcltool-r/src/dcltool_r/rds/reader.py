"""Reads an ExpressionSet or a SummarizedExperiment. R takes no part, so nothing in it can run."""

import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.data.provenance import LAYER
from dcltool.errors import DclError, listing, unknown
from dcltool.io.packing import DAMAGE, check_unpacked, head, unpacked
from dcltool.io.storable import storable
from dcltool.limits import SMALL_ARRAYS, check_shape
from dcltool_r.rds import values
from dcltool_r.rds.compact import TooLong
from dcltool_r.rds.node import NULL, Node
from dcltool_r.rds.stream import Parser
from dcltool_r.rds.values import Unreadable

_BINARY = re.compile(rb"X\n\0\0\0[\2\3]")
# A workspace from save(), and the text and native forms of saveRDS, get a message of their own.
_OTHER = re.compile(rb"RD[XAB][23]\r?\n[XAB]\r?\n|A\r?\n[23]\r?\n\d{6}\r?\n|B\n[\2\3]\0\0\0")
_FIX = (
    "In R, save one ExpressionSet or SummarizedExperiment with saveRDS(x, file). A matrix or a "
    "data.frame can go through write.csv instead."
)


@dataclass(frozen=True)
class _Parts:
    assays: dict[str, Node]
    samples: Node
    features: Node
    sample_names: Node
    feature_names: Node
    metadata: Node


class RdsReader:
    def __init__(self, assay: str = "auto") -> None:
        self.assay = assay

    def accepts(self, path: Path) -> bool:
        start = head(path)
        return bool(_BINARY.match(start) or _OTHER.match(start))

    def read(self, path: Path, notes: list[str] | None = None) -> AnnData:
        if not _BINARY.match(head(path)):
            raise DclError(
                f"{path} is a workspace from save(), or not saveRDS's default form. {_FIX}"
            )
        check_unpacked(path, [path], SMALL_ARRAYS)
        try:
            with unpacked(path) as file:
                root = (parser := Parser(file, path)).parse()
            if root.kind != "S4":
                raise Unreadable(root)
            parser.expand()
            return self._convert(_parts(root), [] if notes is None else notes)
        except DclError:
            raise
        except Unreadable as error:
            raise DclError(f"{path} holds {error}, which cannot be read. {_FIX}") from None
        except TooLong as error:
            raise DclError(
                f"{path} holds sequences or runs, such as 1:n or an Rle, that stand for {error} "
                "values, far more than its data. In R, remove them and save the object again."
            ) from None
        except (*DAMAGE, ValueError, LookupError, TypeError, AttributeError, RuntimeError) as error:
            raise DclError(
                f"Cannot read {path}: the file is truncated or damaged ({error}). Copy, download "
                "or write it again."
            ) from error

    def _convert(self, parts: _Parts, notes: list[str]) -> AnnData:
        name = self._choose(list(parts.assays), notes)
        assay = parts.assays[name]
        if len(size := values.shape(assay)) == 2:
            check_shape(*reversed(size))
        try:
            X = np.ascontiguousarray(_matrix(assay, parts))
        except Unreadable as error:
            raise DclError(
                f"The assay {name!r} is {error}, and no matrix of numbers. Choose another with "
                "-p assay=NAME or, if you trust the file, convert it in R with as.matrix."
            ) from None
        rows, columns = (assay["dimnames"] or assay["Dimnames"]).items("list") or (NULL, NULL)
        obs_names = _names(parts.sample_names or columns, len(X), "sample", notes)
        var_names = _names(parts.feature_names or rows, X.shape[1], "feature", notes)
        obs, obsm = _table(parts.samples, obs_names, "sample", notes)
        var, varm = _table(parts.features, var_names, "feature", notes)
        layers, uns = {}, {}
        # Left among the layers too, prepared values cannot pass for measured ones in `evaluate`.
        for other in (key for key in parts.assays if key != name or key == LAYER):
            try:
                layers[_key(other, notes)] = _matrix(parts.assays[other], parts)
            except Unreadable as error:
                notes.append(f"Dropped the assay {other!r}, which is {error}.")
        for key, item in values.members(parts.metadata):
            try:
                uns[key] = values.plain(item)
            except Unreadable as error:
                notes.append(f"Dropped the metadata {key!r}, which holds {error}.")
        # anndata warns of duplicate names, which get their own message.
        with warnings.catch_warnings(action="ignore"):
            return AnnData(X, obs, var, uns, obsm=obsm, varm=varm, layers=layers)

    def _choose(self, names: list[str], notes: list[str]) -> str:
        if self.assay in names:
            return self.assay
        if self.assay != "auto":
            raise unknown("assay", self.assay, names)
        if not names:
            raise DclError(f"The object holds no assay, so there are no values. {_FIX}")
        name = next((usual for usual in ("X", "exprs") if usual in names), names[0])
        if len(names) > 1:
            notes.append(
                f"Took the assay {name!r} of {listing(names)}; the others become layers. Choose "
                "another with -p assay=NAME."
            )
        return name


def _parts(root: Node) -> _Parts:
    """Told by its slots and not its class, so that every subclass is read without its package."""
    if root["assayData"] and root["phenoData"]:
        tables = root["phenoData"]["data"], root["featureData"]["data"]
        # Automatic row names are stored as a count, and the assay's own names then serve.
        names = (t["row.names"] if t["row.names"].kind == "character" else NULL for t in tables)
        samples, features = names
        return _Parts(dict(values.members(root["assayData"])), *tables, samples, features, NULL)
    if not root["colData"] or root["ExperimentList"]:
        raise Unreadable(root)
    assays = root["assays"]["data"]
    # Before Bioconductor 3.10, the assays were a reference class.
    if fields := root["assays"][".xData"].items("environment"):
        assays = fields.get(".->data") or fields["data"]
    ranges = root["rowRanges"]
    return _Parts(
        _by_name(values.members(assays)),
        root["colData"],
        (ranges or root)["elementMetadata"],
        root["colData"]["rownames"],
        (ranges["ranges"] or ranges["partitioning"] or root)["NAMES"],
        root["metadata"],
    )


def _matrix(assay: Node, parts: _Parts) -> np.ndarray:
    """With samples in rows. A sparse matrix can claim any size, so that is checked first."""
    tables = (parts.features, parts.samples) if assay.kind == "S4" else ()
    for count, table in zip(values.shape(assay), tables, strict=False):
        if table["nrows"] and table["nrows"].value[0] != count:
            raise ValueError("an assay does not match its samples and features")
    return values.matrix(assay).T


def _by_name(assays: list[tuple[str, Node]]) -> dict[str, Node]:
    if len(named := dict(assays)) < len(assays):
        raise DclError(
            f"Two of the assays {listing(n for n, _ in assays)} share a name. Rename one."
        )
    return named


def _key(name: str, notes: list[str]) -> str:
    """An .h5ad file can hold no layer or embedding with a slash in its name."""
    if "/" in name:
        notes.append(f"Stored {name!r} as {name.replace('/', '_')!r}.")
    return name.replace("/", "_")


def _names(node: Node, count: int, what: str, notes: list[str]) -> pd.Index:
    if not node:
        notes.append(f"The {what}s have no names, so they are numbered from 1.")
        return pd.RangeIndex(1, count + 1).astype(str)
    names = pd.Index(values.column(node))
    if names.hasnans:
        raise DclError(f"A {what}'s name is NA. In R, give every {what} a name.")
    return names.astype(str)


def _table(
    node: Node, index: pd.Index, what: str, notes: list[str]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The plain columns, and those that are matrices or tables, as embeddings are."""
    columns: dict[str, Any] = {}
    blocks: dict[str, Any] = {}
    for name, part in values.members(node):
        if name in columns or name in blocks:
            raise DclError(f"Several {what} columns are named {name!r}. In R, rename all but one.")
        try:
            if values.is_table(part):
                blocks[_key(name, notes)] = storable(_table(part, index, what, notes)[0])
            elif len(values.shape(part)) > 1:
                blocks[_key(name, notes)] = values.array(part)
            else:
                columns[name] = values.column(part)
        except Unreadable as error:
            notes.append(f"Dropped the {what} column {name!r}, which holds {error}.")
    return pd.DataFrame(columns, index=index), blocks
