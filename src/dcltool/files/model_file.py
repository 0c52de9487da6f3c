"""The model file: NumPy's .npz, with a JSON header among its arrays and never a pickle."""

import json
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from dcltool.errors import DclError

FORMAT = 1
_HEADER = "dcltool-model"
_MOST_BYTES = 8_000_000_000


def write_model(path: Path, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
    text = json.dumps({"format": FORMAT, **header}, allow_nan=False)
    members: dict[str, Any] = {_HEADER: np.frombuffer(text.encode(), dtype=np.uint8), **arrays}
    with path.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **members)


def read_model(path: Path) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    if not path.is_file():
        raise DclError(f"There is no file {path}. Check the path.")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise DclError(
                    f"{path} unpacks to over {_MOST_BYTES / 1e9:g} GB, which is the limit."
                )
        with np.load(path, allow_pickle=False) as members:
            header = dict(json.loads(members[_HEADER].tobytes()))
            if header.pop("format") != FORMAT:
                raise DclError(
                    f"{path} is from a later dcltool, which has another format. Upgrade."
                )
            return header, {name: members[name] for name in members if name != _HEADER}
    except DclError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError) as error:
        raise DclError(
            f"{path} is no model file, or a truncated or damaged one ({error}). `dcltool fit` and "
            "`dcltool discover` write them; give the model first, and the samples second."
        ) from error
