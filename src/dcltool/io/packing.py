"""Compressed files and zip archives, known by their content."""

import bz2
import gzip
import io
import lzma
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

from dcltool.errors import DclError
from dcltool.limits import MAX_MEMBERS, SMALL_TEXT, check_packed, check_text

DAMAGE = (EOFError, OSError, lzma.LZMAError, zlib.error, zipfile.BadZipFile)
ZIP = b"PK\x03\x04"


def _zstd(path: Path, _mode: str) -> Any:
    import pyarrow

    return io.BufferedReader(pyarrow.input_stream(str(path), compression="zstd"))


_OPENERS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": _zstd,
}


def start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(8)


def unpacked(path: Path) -> Any:
    """The file's bytes, through whichever compression it has."""
    first = start(path)
    return next((f for magic, f in _OPENERS.items() if first.startswith(magic)), open)(path, "rb")


def chunks(path: Path) -> Iterator[bytes]:
    try:
        with unpacked(path) as file:
            yield from iter(partial(file.read, 1 << 20), b"")
    except DAMAGE as error:
        raise damaged(path) from error


def check_unpacked(path: Path, files: Iterable[Path], small: int = SMALL_TEXT) -> None:
    """Refuse `path` if its `files` unpack to too much, without holding any of it."""
    for size in accumulate(len(chunk) for file in files for chunk in chunks(file)):
        check_packed(path, size, small)


def head(path: Path, size: int = 64) -> bytes:
    """The first bytes of the content, or none if they cannot be read."""
    try:
        with unpacked(path) as file:
            return file.read(size)
    except DAMAGE:
        return b""


def damaged(path: Path) -> DclError:
    return DclError(f"{path} is truncated or damaged. Copy or download it again.")


@contextmanager
def checked_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    """No member is read beyond the size that the archive declares for it."""
    try:
        with zipfile.ZipFile(path) as archive:
            check_text(path, size := sum(member.file_size for member in archive.infolist()))
            check_packed(path, size)
            yield archive
    except (EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile) as error:
        raise damaged(path) from error
    except RuntimeError as error:  # A password, or a compression that Python lacks.
        raise DclError(f"{path} cannot be unpacked ({error}). Unpack it yourself.") from error


def is_archive(path: Path) -> bool:
    """A workbook is a zip file too."""
    if not (path.is_file() and start(path).startswith(ZIP)):
        return False
    with checked_zip(path) as archive:
        return not any(name.startswith(("xl/", "content.xml")) for name in archive.namelist())


@contextmanager
def members(paths: Sequence[Path]) -> Iterator[dict[Path, dict[str, Path]]]:
    """The files of each path that is an archive, by their names. Messages name them within it."""
    if not (archives := [*filter(is_archive, dict.fromkeys(paths))]):
        yield {}
        return
    with tempfile.TemporaryDirectory(prefix="dcltool-") as home:
        folders = {path: Path(home, str(n), path.name) for n, path in enumerate(archives)}
        try:
            yield {path: _extracted(path, folder) for path, folder in folders.items()}
        except DclError as error:
            for path, folder in folders.items():
                error.args = (str(error).replace(str(folder), str(path)),)
            raise


def _extracted(path: Path, folder: Path) -> dict[str, Path]:
    with checked_zip(path) as archive:
        # macOS adds a hidden twin of every file.
        files = [m for m in archive.infolist() if m.file_size and Path(m.filename).name[:1] != "."]
        if len(files) > MAX_MEMBERS:
            raise DclError(f"{path} holds {len(files):,} files. The limit is {MAX_MEMBERS:,}.")
        found = {member.filename: Path(archive.extract(member, folder)) for member in files}
    # The files may be compressed themselves.
    check_unpacked(path, found.values())
    return dict(sorted(found.items()))
