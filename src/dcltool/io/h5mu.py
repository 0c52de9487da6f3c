"""Reading and writing MuData's .h5mu files."""

import io
import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import anndata
import h5py

from dcltool.errors import DclError
from dcltool.io.h5ad import check_arrays, checked_shape, reading, remove_nulls, writing
from dcltool.io.modalities import is_mudata
from dcltool.io.storable import storable
from dcltool.limits import check_shape


@contextmanager
def mudata_library() -> Iterator[Any]:
    """It leaves the modalities' columns where they are, and says nothing of shared names."""
    # It logs through the root logger, which would then print each of dcltool's messages again.
    logging.root.addHandler(quiet := logging.NullHandler())
    try:
        with warnings.catch_warnings(action="ignore"):
            import mudata

            with mudata.set_options(pull_on_update=False):
                yield mudata
    finally:
        logging.root.removeHandler(quiet)


def new_mudata(modalities: Mapping[str, anndata.AnnData]) -> Any:
    with mudata_library() as mudata:
        return mudata.MuData(dict(modalities))


class H5mu:
    def accepts(self, path: Path) -> bool:
        with suppress(OSError), h5py.File(path) as file:
            return "mod" in file
        with path.open("rb") as start:  # A truncated one is refused for that cause.
            return start.read(8) == b"MuData ("

    def read(self, path: Path) -> Any:
        with mudata_library() as mudata, reading(path):
            with h5py.File(path) as file:
                shapes = [checked_shape(part, f"{path} ({n})") for n, part in file["mod"].items()]
                check_shape(max(rows for rows, _ in shapes), sum(width for _, width in shapes))
                check_arrays(file, path)
            return mudata.read_h5mu(path)

    def write(self, data: Any, path: Path) -> None:
        """An AnnData becomes the one modality `data`."""
        if not is_mudata(data):
            data = new_mudata({"data": data})
        if not all(isinstance(part, anndata.AnnData) for part in data.mod.values()):
            raise DclError("A modality of this MuData is a MuData itself. Join those first.")
        with writing("MuData cannot be stored as .h5mu"), mudata_library() as mudata:
            stand_in = mudata.MuData({name: storable(part) for name, part in data.mod.items()})
            order = stand_in.obs_names
            if len(order) == data.n_obs and order.isin(data.obs_names).all():
                stand_in = (
                    stand_in if order.equals(data.obs_names) else stand_in[data.obs_names].copy()
                )
                stand_in.obs = storable(data.obs)
            for part in ("obsm", "obsp", "varm", "varp", "uns"):
                own = {
                    k: v
                    for k, v in getattr(data, part).items()
                    if part == "uns" or k not in data.mod
                }
                getattr(stand_in, part).update(storable(own))
            stand_in.var = storable(data.var)
            image = _image(stand_in, mudata)
        path.write_bytes(image)


def _image(data: Any, mudata: Any) -> memoryview:
    """The file's bytes. mudata's own writer fails with anndata 0.14, and writes straight to disk,
    where HDF5 crashes the process if that fills up."""
    with h5py.File(image := io.BytesIO(), "w", userblock_size=512) as file:
        for name in ("obs", "var"):
            anndata.io.write_elem(file, name, storable(getattr(data, name)))
        for name in ("obsm", "varm", "obsp", "varp", "uns", "obsmap", "varmap"):
            anndata.io.write_elem(file, name, dict(getattr(data, name)))
        for name, part in data.mod.items():
            anndata.io.write_elem(file.require_group("mod"), name, part)
        file["mod"].attrs["mod-order"] = [*data.mod]
        version = mudata.__mudataversion__
        file.attrs.update({"encoding-type": "MuData", "encoding-version": version, "axis": 0})
        remove_nulls(file)
    image.seek(0)
    image.write(f"MuData (format-version={version};creator=dcltool)".encode())
    return image.getbuffer()
