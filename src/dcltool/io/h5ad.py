"""Reading and writing .h5ad files."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import anndata
import h5py

from dcltool.errors import DclError
from dcltool.io.storable import storable
from dcltool.limits import check_shape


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


def checked_shape(group: h5py.Group, name: object) -> tuple[int, int]:
    if not {"X", "obs", "var"} <= group.keys():
        raise DclError(
            f"{name} is an HDF5 file, but no AnnData with a matrix X, obs and var. "
            "Write it with AnnData.write_h5ad."
        )
    rows, columns = map(
        int, X.shape if isinstance(X := group["X"], h5py.Dataset) else X.attrs["shape"]
    )
    check_shape(rows, columns)
    return rows, columns


class H5ad:
    def accepts(self, path: Path) -> bool:
        return bool(h5py.is_hdf5(path))

    def read(self, path: Path) -> anndata.AnnData:
        with reading(path):
            with h5py.File(path) as file:
                checked_shape(file, path)
            return anndata.read_h5ad(path)

    def write(self, adata: anndata.AnnData, path: Path) -> None:
        # HDF5 crashes the process when a disk fills up, so it writes to memory.
        with (
            writing("AnnData cannot be stored as .h5ad"),
            h5py.File(image := io.BytesIO(), "w") as file,
        ):
            anndata.io.write_elem(file, "/", storable(adata))
            remove_nulls(file)
        path.write_bytes(image.getbuffer())


def remove_nulls(group: h5py.Group) -> None:
    """anndata 0.10 cannot read the stand-in for `None`, and itself leaves such entries out."""
    for key, item in list(group.items()):
        encoding = item.attrs.get("encoding-type")
        if encoding == "null":
            del group[key]
        elif isinstance(item, h5py.Group) and encoding != "dataframe":
            remove_nulls(item)
