"""Reading and writing .h5ad files."""

import io
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import anndata
import h5py
import numpy as np
from scipy import sparse

from dcltool.errors import DclError, typed
from dcltool.io.storable import storable
from dcltool.io.uns import stored
from dcltool.limits import SMALL_ARRAYS, check_packed, check_shape


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        # anndata warns of duplicate names, which get their own message.
        with warnings.catch_warnings(action="ignore"):
            yield
    except (DclError, MemoryError):
        raise
    except Exception as error:
        raise DclError(
            f"Cannot read {path}: the file is truncated or damaged ({error}). Copy, download "
            "or write it again."
        ) from error


@contextmanager
def writing(failure: str) -> Iterator[None]:
    try:
        with (
            # A column may well be named `CRP (mg/L)`.
            anndata.settings.override(disallow_forward_slash_in_h5ad=False),
            warnings.catch_warnings(action="ignore"),
        ):
            yield
    except (DclError, MemoryError):
        raise
    except Exception as error:  # anndata's error for an unknown type has no public class.
        where = " ".join(getattr(error, "__notes__", ()))
        raise DclError(f"This {failure}: {error}. {where}") from error


def checked_shape(group: h5py.Group, name: object, matrix: str = "X") -> tuple[int, int]:
    if not {"obs", "var"} <= group.keys() or matrix not in group:
        raise DclError(
            f"{name} is an HDF5 file, but no AnnData with a matrix X, obs and var. "
            "Write it with AnnData.write_h5ad."
        )
    X = group[matrix]
    # anndata 0.6 had other names for the attributes of a sparse matrix.
    size = X.shape if isinstance(X, h5py.Dataset) else X.attrs.get("h5sparse_shape")
    rows, columns = map(int, X.attrs["shape"] if size is None else size)
    check_shape(rows, columns)
    return rows, columns


def check_arrays(file: h5py.File, path: Path) -> None:
    """An array takes no room in the file where it was never written."""
    sizes: list[int] = []
    file.visititems(lambda _, item: sizes.append(getattr(item, "nbytes", 0)))
    check_packed(path, sum(sizes), SMALL_ARRAYS)


@dataclass(kw_only=True)
class H5ad:
    layer: str = ""

    def accepts(self, path: Path) -> bool:
        return bool(h5py.is_hdf5(path))

    def read(self, path: Path, notes: list[str] | None = None) -> anndata.AnnData:
        with reading(path):
            with h5py.File(path) as file:
                matrices = {name: f"layers/{name}" for name in file.get("layers", ())}
                for raw in (name for name in ("raw/X", "raw.X") if name in file):
                    matrices.setdefault("raw", raw)
                layer = self._chosen(path, matrices, "X" in file)
                checked_shape(file, path, matrices[layer] if layer else "X")
                check_arrays(file, path)
            adata = anndata.read_h5ad(path)
        if not layer:
            return adata
        (notes if notes is not None else []).append(f"The values are those of {matrices[layer]}.")
        return _with_matrix(adata, layer, path)

    def _chosen(self, path: Path, matrices: Collection[str], has_X: bool) -> str:
        if self.layer in matrices or (not self.layer and (has_X or not matrices)):
            return self.layer
        if not self.layer and len(matrices) == 1:
            return next(iter(matrices))
        problem = f"has no layer {self.layer!r}" if self.layer else "has layers, but no matrix X"
        choices = " or ".join(f"--layer {typed(name)}" for name in matrices)
        raise DclError(f"{path} {problem}. " + (f"Use {choices}." if choices else "It has none."))

    def write(self, adata: anndata.AnnData, path: Path) -> None:
        # HDF5 crashes the process when a disk fills up, so it writes to memory.
        with (
            writing("AnnData cannot be stored as .h5ad"),
            h5py.File(image := io.BytesIO(), "w") as file,
        ):
            anndata.io.write_elem(file, "/", storable(adata))
            remove_nulls(file)
        path.write_bytes(image.getbuffer())


def _with_matrix(adata: anndata.AnnData, layer: str, path: Path) -> anndata.AnnData:
    """Nothing that was computed from the old X is kept."""
    if stored(adata) and "preprocessed" in adata.layers:
        raise DclError(
            f"{path} has been through preprocess, select or reduce, and taking another matrix "
            "would hide what those steps saw. Take the layer of the file as it was before them."
        )
    source = adata if layer in adata.layers else adata.raw
    X, uns = adata.layers[layer] if source is adata else source.X, dict(adata.uns)
    values = X.data if sparse.issparse(X) else X
    # scanpy's mark is about X. Counts and intensities are clearly not logged.
    if np.nanmax(values, initial=0) > 100 or not np.nansum(values % 1):
        uns.pop("log1p", None)
    with warnings.catch_warnings(action="ignore"):
        raw = adata.raw if source is adata else None
        return anndata.AnnData(X, obs=adata.obs, var=source.var, uns=uns, raw=raw)


def remove_nulls(group: h5py.Group) -> None:
    """anndata 0.10 cannot read the stand-in for `None`, and itself leaves such entries out."""
    for key, item in list(group.items()):
        encoding = item.attrs.get("encoding-type")
        if encoding == "null":
            del group[key]
        elif isinstance(item, h5py.Group) and encoding != "dataframe":
            remove_nulls(item)
