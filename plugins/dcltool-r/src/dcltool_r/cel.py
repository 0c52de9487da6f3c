"""Reads Affymetrix arrays through RMA."""

import re
import tempfile
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.errors import DclError, counted, listing
from dcltool.io.packing import check_unpacked, chunks, damaged, head
from dcltool.limits import SMALL_ARRAYS
from dcltool_r import affymetrix
from dcltool_r.session import RError, call_r

_LARGEST = 2**31


class Cel:
    def accepts(self, path: Path) -> bool:
        return affymetrix.kind_of(head(path)) is not None

    def read(self, path: Path, notes: list[str] | None = None) -> AnnData:
        return self.read_many([path], notes)

    def read_many(self, paths: Sequence[Path], notes: list[str] | None = None) -> AnnData:
        """RMA of all the arrays together. One of the files may be the chip's CDF."""
        notes = [] if notes is None else notes
        arrays, cdf = _sorted_out(paths)
        names = pd.Index([re.sub(r"(?i)(\.cel)?(\.gz|\.bz2|\.xz)?$", "", p.name) for p in arrays])
        if names.has_duplicates:
            raise DclError(
                f"Several CEL files are named {listing(names[names.duplicated()].unique())}. A "
                "file's name becomes its sample's: give each once, or rename them."
            )
        packages = ["affy", "makecdfenv"] if cdf else ["affy"]
        with tempfile.TemporaryDirectory(prefix="dcltool-cel-") as folder:
            files = [str(Path(folder, f"{number}.CEL")) for number in range(len(arrays))]
            chip, size = _one_chip(arrays, files, packages)
            layout = Path(folder, "layout.CDF")
            if cdf:
                _check_layout(cdf, _unpack(cdf, layout), chip, size, notes)
            source = {
                "cdf": str(layout) if cdf else None,
                "package": None if cdf else _package(chip),
            }
            try:
                found = call_r("rma_values", packages, files=np.array(files), **source)
            except RError as error:
                raise DclError(
                    f"RMA failed: {error.reason}. Check that the files are whole, and that the "
                    f"CDF is that of the chip {chip!r}."
                ) from None
        notes.append(
            f"RMA gave log2 values for {counted(len(arrays), 'array')} of the chip {chip!r}. It "
            "normalises all arrays together, without labels, before any split."
        )
        obs = pd.DataFrame({"file": [path.name for path in arrays]}, index=names)
        var = pd.DataFrame(index=found["features"])
        return AnnData(np.ascontiguousarray(found["values"].T), obs, var)


def _sorted_out(paths: Sequence[Path]) -> tuple[list[Path], Path | None]:
    kinds = [(path, affymetrix.kind_of(head(path))) for path in map(Path, paths)]
    arrays, layouts, others = ([p for p, k in kinds if k == kind] for kind in ("CEL", "CDF", None))
    if others:
        raise DclError(f"{others[0]} is no CEL or CDF file, or is damaged. Leave it out.")
    if not arrays:
        raise DclError("A CDF holds no measurements. Name the CEL files along with it.")
    if len(layouts) > 1:
        raise DclError(f"There are several CDF files: {listing(layouts)}. Name the chip's only.")
    return arrays, next(iter(layouts), None)


def _unpack(path: Path, target: Path) -> bytes:
    """Copy a whole file to where R reads it, uncompressed and under a plain name."""
    check_unpacked(path, [path], SMALL_ARRAYS)
    data = b"".join(islice(chunks(path), _LARGEST // 2**20))
    if not affymetrix.is_whole(data):
        raise damaged(path)
    target.write_bytes(data)
    return data


def _one_chip(arrays: list[Path], files: list[str], packages: list[str]) -> tuple[str, list[int]]:
    chips: dict[tuple[str, int, int], Path] = {}
    for path, file in zip(arrays, files, strict=True):
        _unpack(path, Path(file))
        try:
            header = call_r("cel_chip", packages, file=file)
        except RError:
            raise damaged(path) from None
        columns, rows = map(int, header["size"])
        chips.setdefault((header["name"][0], columns, rows), path)
        if len(chips) > 1:
            both = " and ".join(f"{p} is {chip[0]!r}" for chip, p in chips.items())
            raise DclError(f"The arrays are of different chips: {both}. Import each chip alone.")
    name, *size = next(iter(chips))
    return name, size


def _check_layout(path: Path, cdf: bytes, chip: str, size: list[int], notes: list[str]) -> None:
    name, own_size = affymetrix.layout_of(cdf)
    if sorted(own_size) != sorted(size):
        raise DclError(
            f"{path} describes a chip of {own_size[0]} × {own_size[1]} cells, and the arrays are "
            f"{chip!r}, with {size[0]} × {size[1]}. Use the CDF of that chip."
        )
    # Chips can share a size, as HG-U133A and B do. Their names all have a digit, and a custom
    # layout's name adds to the chip's.
    stem = re.fullmatch(r"(?i)(.*)\.cdf(\.\w+)?", path.name)
    names = [name, stem[1] if stem else ""]
    if any(_bare(chip) in _bare(each) for each in names):
        return
    if other := next((each for each in names if re.search(r"\d", each)), None):
        raise DclError(
            f"{path} is named for the chip {other!r}, and the arrays are {chip!r}. Use the CDF of "
            f"that chip or, if this is it, rename the file {chip}.CDF."
        )
    notes.append(
        f"{path.name} names no chip. It has the size of {chip!r}, and is taken as its CDF."
    )


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _package(chip: str) -> str:
    found = call_r("cdf_package", ["affy"], chip=chip)
    name = found["name"][0]
    if not found["installed"][0]:
        # The name comes from the file, and must not add anything to a command that gets pasted.
        safe = re.sub(r"[^A-Za-z0-9.]", "", name)
        raise DclError(
            f"The layout of the chip {chip!r} is missing. Name its CDF file along with the CEL "
            f'files, or install it in R: BiocManager::install("{safe}"). For a chip that has no '
            "CDF, run oligo::rma in R, save the result with saveRDS, and import that."
        )
    return name
