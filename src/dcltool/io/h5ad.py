"""Reading and writing .h5ad files."""

import io
import warnings
from pathlib import Path

import anndata
import h5py

from dcltool.errors import DclError
from dcltool.io.storable import storable
from dcltool.limits import check_shape


class H5ad:
    def accepts(self, path: Path) -> bool:
        return bool(h5py.is_hdf5(path))

    def read(self, path: Path) -> anndata.AnnData:
        try:
            with h5py.File(path) as file:
                if not {"X", "obs", "var"} <= file.keys():
                    raise DclError(
                        f"{path} is an HDF5 file, but no AnnData with a matrix X, obs and var. "
                        "Write it with AnnData.write_h5ad."
                    )
                X = file["X"]
                check_shape(*map(int, X.shape if isinstance(X, h5py.Dataset) else X.attrs["shape"]))
            # anndata warns of duplicate names, which get their own message.
            with warnings.catch_warnings(action="ignore"):
                return anndata.read_h5ad(path)
        except (DclError, MemoryError):
            raise
        except Exception as error:
            raise DclError(
                f"Cannot read {path}: the file is truncated or damaged ({error}). Copy, download "
                "or write it again."
            ) from error

    def write(self, adata: anndata.AnnData, path: Path) -> None:
        try:
            with (
                # A column may well be named `CRP (mg/L)`.
                anndata.settings.override(disallow_forward_slash_in_h5ad=False),
                warnings.catch_warnings(action="ignore"),
                # HDF5 crashes the process when a disk fills up, so it writes to memory.
                h5py.File(image := io.BytesIO(), "w") as file,
            ):
                anndata.io.write_elem(file, "/", storable(adata))
                _remove_nulls(file)
        except (DclError, MemoryError):
            raise
        except Exception as error:  # anndata's error for an unknown type has no public class.
            where = " ".join(getattr(error, "__notes__", ()))
            raise DclError(f"This AnnData cannot be stored as .h5ad: {error}. {where}") from error
        path.write_bytes(image.getbuffer())


def _remove_nulls(group: h5py.Group) -> None:
    """anndata 0.10 cannot read the stand-in for `None`, and itself leaves such entries out."""
    for key, item in list(group.items()):
        encoding = item.attrs.get("encoding-type")
        if encoding == "null":
            del group[key]
        elif isinstance(item, h5py.Group) and encoding != "dataframe":
            _remove_nulls(item)
