"""Reading and writing .h5ad files."""

import io
import warnings
from pathlib import Path

import anndata
import h5py
import pandas as pd

from dcltool.errors import DclError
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
        _check_keys([*adata.obs.columns])
        _check_keys([*adata.var.columns])
        adata = adata.copy() if adata.is_view else adata
        # anndata would convert the caller's own frames.
        frames = {"obs": adata.obs, "var": adata.var}
        try:
            for name, frame in frames.items():
                setattr(adata, name, storable(frame))
            # A column may well be named `CRP (mg/L)`.
            allowed = {
                "allow_write_nullable_strings": True,
                "disallow_forward_slash_in_h5ad": False,
            }
            with anndata.settings.override(**allowed), warnings.catch_warnings(action="ignore"):
                # HDF5 crashes the process when a disk fills up, so it writes to memory.
                with h5py.File(image := io.BytesIO(), "w") as file:
                    anndata.io.write_elem(file, "/", adata)
                    if adata.raw is None:
                        file.pop("raw", None)  # Older readers take its stand-in for a matrix.
                path.write_bytes(image.getbuffer())
        except (TypeError, ValueError) as error:
            where = " ".join(getattr(error, "__notes__", ()))
            raise DclError(f"This AnnData cannot be stored as .h5ad: {error}. {where}") from error
        finally:
            for name, frame in frames.items():
                setattr(adata, name, frame)


def storable(frame: pd.DataFrame) -> pd.DataFrame:
    """Text with gaps can be stored only as categories."""
    gappy = frame.columns[(frame.dtypes == "object") & frame.isna().any()]
    return frame.astype(dict.fromkeys(gappy, "category"))


def _check_keys(columns: list[object]) -> None:
    """HDF5 reads a slash as a path, so that the column `ER` would overwrite `ER/PR`."""
    for name in columns:
        folders = str(name).split("/")
        parents = {"/".join(folders[:depth]) for depth in range(1, len(folders))}
        if parents & {"", *columns} or (parents and {"", "."} & {*folders}):
            raise DclError(
                f"An .h5ad file cannot hold the column {name!r} beside the others, because of its "
                "slash. Rename it."
            )
