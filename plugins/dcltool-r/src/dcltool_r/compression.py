"""Opens a file through whichever compression its content shows."""

import bz2
import gzip
import lzma
import zlib
from pathlib import Path
from typing import Any

DAMAGE = (EOFError, OSError, lzma.LZMAError, zlib.error)
_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}


def unpacked(path: Path) -> Any:
    with path.open("rb") as file:
        start = file.read(5)
    return next((f for magic, f in _OPENERS.items() if start.startswith(magic)), open)(path, "rb")


def head(path: Path, size: int = 64) -> bytes:
    """The first bytes of the content, or none if they cannot be read."""
    try:
        with unpacked(path) as file:
            return file.read(size)
    except DAMAGE:
        return b""
