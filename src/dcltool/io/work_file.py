"""Finished folds and permutations on disk: a shard, or the progress of an interrupted run.

After a mark come a header and an entry for each task: gzipped JSON, after its length. Each has its
own checksum, so a run can append as it goes, and a kill costs only the entry being written.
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

_MARK = b"dcltool-work 1\n"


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


def _packed(entry: Mapping[str, Any]) -> bytes:
    packed = gzip.compress(json.dumps(entry, default=_encoded).encode(), 1, mtime=0)
    return len(packed).to_bytes(4) + packed


def write_work(path: Path, header: Mapping[str, Any], tasks: Mapping[str, Any]) -> None:
    with path.open("wb") as file:
        file.write(_MARK + _packed(header))
        file.writelines(_packed({name: result}) for name, result in tasks.items())


def append_work(path: Path, name: str, result: Any) -> None:
    with path.open("ab") as file:
        file.write(_packed({name: result}))


def read_work(path: Path) -> Iterator[dict[str, Any]]:
    """The header, then each task as `{name: result}`, as far as the file is whole."""
    try:
        with path.open("rb") as file:
            if file.read(len(_MARK)) != _MARK or not file.peek(1):
                raise EOFError
            while length := file.read(4):
                packed = file.read(min(int.from_bytes(length), path.stat().st_size))
                yield dict(json.loads(gzip.decompress(packed), object_hook=_decoded))
    except (gzip.BadGzipFile, zlib.error, EOFError, ValueError, TypeError) as error:
        raise Damaged(
            f"{path} is no shard, or a truncated or damaged one. --shard I/N writes them."
        ) from error
