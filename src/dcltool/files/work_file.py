"""Finished folds and permutations on disk: a shard, or the progress of an interrupted run.

The file is gzipped JSON Lines: a header, then a line for each task. Each line is compressed on its
own, so a run can append as it goes, and a kill costs only the line that was being written.
"""

import base64
import gzip
import io
import json
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from dcltool.errors import DclError

FORMAT = 1
_MARK = "dcltool-work"
_LONGEST_HEADER = 1_000_000


class Damaged(DclError):
    """The file ends early, or was never one of these."""


def _encoded(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    np.save(stream := io.BytesIO(), value, allow_pickle=False)
    return {"$array": base64.b64encode(stream.getvalue()).decode()}


def _decoded(entry: dict[str, Any]) -> Any:
    if "$array" not in entry:
        return entry
    return np.load(io.BytesIO(base64.b64decode(entry["$array"])), allow_pickle=False)


def _line(entry: Mapping[str, Any]) -> bytes:
    return gzip.compress(json.dumps(entry, default=_encoded).encode() + b"\n", 1, mtime=0)


def write_work(path: Path, header: Mapping[str, Any], tasks: Mapping[str, Any]) -> None:
    with path.open("wb") as file:
        file.write(_line({_MARK: FORMAT, **header}))
        file.writelines(_line({name: result}) for name, result in tasks.items())


def append_work(path: Path, name: str, result: Any) -> None:
    with path.open("ab") as file:
        file.write(_line({name: result}))


def read_work(path: Path) -> Iterator[dict[str, Any]]:
    """The header, then each task as `{name: result}`, as far as the file is whole."""
    try:
        with gzip.open(path) as file:
            header = dict(json.loads(file.readline(_LONGEST_HEADER)))
            if header.pop(_MARK) != FORMAT:
                raise DclError(f"{path} is from another version of dcltool. Run it again.")
            yield header
            for line in file:
                yield dict(json.loads(line, object_hook=_decoded))
    except DclError:
        raise
    except (gzip.BadGzipFile, zlib.error, EOFError, KeyError, ValueError, TypeError) as error:
        raise Damaged(
            f"{path} is no shard, or a truncated or damaged one. --shard I/N writes them."
        ) from error
