"""The model file: NumPy's .npz, with a JSON header among its arrays and never a pickle."""

import json
import math
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from dcltool.errors import DclError, short
from dcltool.limits import MAX_FEATURES

FORMAT = 1
_HEADER = "dcltool-model"
_MOST_BYTES = 8_000_000_000
# Past a few bytes, no model's numbers pack this many times smaller.
_FEW_BYTES, _MOST_PACKED = 50_000_000, 100
_ENTRIES = {
    **dict.fromkeys(("samples", "subjects", "seed"), int),
    **dict.fromkeys(("batch", "subject?"), str | None),
    "label": str,
    "features": [str],
    "bins": [int | float],
    "fitted_recipe": dict,
    "verdict?": str,
    "include?": [str],
    "symbols?": [str],
    "cohort?": str,
    **{"cohorts?": [str], "units?": [str], "modalities?": [str]},
    "once_calibrated?": {"verdict": str},
    "calibration?": {"basis": str, "samples": int, "subjects": int},
    "failed_checks?": [{"name": str, "text": str}],
}


def write_model(path: Path, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
    text = json.dumps({"format": FORMAT, **header}, allow_nan=False)
    members: dict[str, Any] = {_HEADER: np.frombuffer(text.encode(), dtype=np.uint8), **arrays}
    with path.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **members)


def read_model(path: Path) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    if not path.is_file():
        raise DclError(f"There is no file {path}. Check the path.")
    with path.open("rb") as file:
        try:
            arrays = _arrays(zipfile.ZipFile(file), path)
            header = dict(json.loads(arrays.pop(_HEADER).tobytes()))
            if header.pop("format") > FORMAT:
                raise DclError(
                    f"{path} is from a later dcltool, which has another format. Upgrade."
                )
            _check(header, _ENTRIES)
        except (DclError, MemoryError):
            raise
        except Exception as error:
            # Between them, zipfile, zlib, NumPy and json raise a dozen kinds for damaged bytes.
            raise DclError(
                f"{path} is no model file, or a truncated or damaged one ({short(error, 100)}). "
                "`dcltool fit` and `dcltool discover` write them; give the model first, and the "
                "samples second."
            ) from error
    return header, arrays


def _arrays(archive: zipfile.ZipFile, path: Path) -> dict[str, np.ndarray]:
    """No size that the file states is taken on trust."""
    most = min(_MOST_BYTES, _FEW_BYTES + _MOST_PACKED * path.stat().st_size)
    if sum(member.file_size for member in archive.infolist()) > most:
        raise DclError(f"{path} unpacks to over {most / 1e6:,.0f} MB, the limit for its size.")
    arrays = {}
    for member in archive.infolist():
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("unknown compression")
        with archive.open(member) as stream:
            short_header = npy.read_magic(stream) == (1, 0)
            read = npy.read_array_header_1_0 if short_header else npy.read_array_header_2_0
            shape, _, dtype = read(stream)
            size = math.prod(shape) * dtype.itemsize
            # An array of no bytes can still claim any length.
            if size != member.file_size - stream.tell() or (not size and sum(shape) > MAX_FEATURES):
                raise ValueError(f"{member.filename} has another size than it says")
            stream.seek(0)
            name = member.filename.removesuffix(".npy")
            arrays[name] = npy.read_array(stream, allow_pickle=False)
    return arrays


def _check(value: Any, kind: Any, name: str = "header") -> None:
    """`kind` is a type, a list of one kind, or a dict of kinds in which ? marks an optional key."""
    if isinstance(kind, dict):
        _check(value, dict, name)
        for key, inner in kind.items():
            if not key.endswith("?") or key[:-1] in value:
                _check(value[key.rstrip("?")], inner, key)
    elif isinstance(kind, list):
        _check(value, list, name)
        for each in value:
            _check(each, kind[0], name)
    elif not isinstance(value, kind):
        raise TypeError(f"its {name.rstrip('?')} is of the wrong type")
