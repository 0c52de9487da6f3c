"""Which of a zip archive's files hold the measurements."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from dcltool.errors import DclError, listing, typed
from dcltool.io.formats import reader_of, reads_many
from dcltool.io.grid import peek
from dcltool.io.packing import members
from dcltool.io.parquet import is_parquet
from dcltool.io.readers import ENCODING, TABLE
from dcltool.io.readers.numbers import is_number
from dcltool.plugin import Method


@contextmanager
def opened(
    paths: Sequence[Path], wanted: Sequence[str] = (), given: Mapping[str, Any] | None = None
) -> Iterator[list[Path]]:
    """The paths, with each archive replaced by its files that are `wanted`, or else that suit."""
    with members(paths) as inside:
        if wanted and not inside:
            raise DclError("--member chooses among the files of a zip archive, and there is none.")
        chosen = {path: _chosen(path, files, wanted, given or {}) for path, files in inside.items()}
        yield [file for path in paths for file in chosen.get(path, [path])]


def _chosen(
    archive: Path, files: dict[str, Path], wanted: Sequence[str], given: Mapping[str, Any]
) -> list[Path]:
    def matches(name: str, each: str) -> bool:
        return any(own == each or fnmatchcase(own, each) for own in (name, Path(name).name))

    if named := [file for name, file in files.items() if any(matches(name, w) for w in wanted)]:
        return named
    formats = {name: _format(file, given) for name, file in files.items()}
    readable = [name for name, method in formats.items() if method]
    known = [name for name in readable if formats[name] != TABLE] or readable
    if not known:
        raise DclError(
            f"{archive} holds no table of measurements. It has {listing(files) or 'no file'}."
        )
    first = formats[known[0]]
    together = first and reads_many(first)
    if not wanted and (len(known) == 1 or (together and all(formats[n] == first for n in known))):
        return [files[name] for name in known]
    problem = f"has no file {listing(wanted)}" if wanted else "holds several tables"
    choices = " or ".join(f"--member {typed(name)}" for name in known[:20])
    raise DclError(f"{archive} {problem}. Use {choices}. Give several to merge them.")


def _format(file: Path, given: Mapping[str, Any]) -> Method | None:
    """None for a read-me, a checksum or a report."""
    with suppress(DclError):
        if (method := reader_of(file, None, given)) != TABLE:
            return method
        rows = peek(file, given.get("encoding", ENCODING.default))
        if is_parquet(file) or any(sum(map(is_number, row.cells[:200])) > 1 for row in rows):
            return method
    return None
