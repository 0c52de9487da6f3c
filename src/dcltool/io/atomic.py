"""Outputs that appear whole, and together, or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from dcltool.errors import DclError

PathLike = str | os.PathLike[str]

# What a file of this ending holds, and how it starts. Text may start with anything else.
_KINDS = {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".adat", ".gmt"), ("a table", b"")),
    **dict.fromkeys((".gz", ".rds"), ("packed data", b"\x1f\x8b")),
    ".h5ad": ("a cohort", b"\x89HDF"),
    ".xlsx": ("a workbook", b"PK\x03\x04"),
    ".dcl": ("a model", b"PK\x03\x04"),
    ".png": ("a picture", b"\x89PNG"),
    ".pdf": ("a picture", b"%PDF"),
}


def nearest_folder(path: Path) -> Path:
    return next(folder for folder in (path, *path.parents) if folder.is_dir())


def scratch(folder: Path, target: PathLike) -> tempfile.TemporaryDirectory[str]:
    """A hidden folder on the target's file system, from which a rename is atomic."""
    try:
        return tempfile.TemporaryDirectory(prefix=".dcltool-", dir=folder)
    except OSError as error:
        raise DclError(
            f"Cannot write {target}: {error.strerror}. Check that the folder {folder} exists and "
            "can be written to."
        ) from error


def is_among(path: Path, others: Iterable[Path]) -> bool:
    """Whether one of the others is this file, under whatever name, link or letter case."""
    return path.exists() and any(o.exists() and path.samefile(o) for o in others)


def put_in_place(stand_in: Path, final: Path) -> None:
    """A file that is replaced passes on its mode, access list and group."""
    if final.exists():
        shutil.copystat(final, stand_in)
        os.utime(stand_in)
        if (group := final.stat().st_gid) != stand_in.stat().st_gid:
            try:
                os.chown(stand_in, -1, group)
            except PermissionError:
                stand_in.chmod(final.stat().st_mode & ~0o070)
    stand_in.replace(final)


def _magic(path: Path) -> bytes:
    with path.open("rb") as file:
        start = file.read(4)
    return max((magic for _, magic in _KINDS.values() if start.startswith(magic)), key=len)


def _check_kind(stand_in: Path, final: Path) -> None:
    """`import -o *.csv` must not turn the first table into an .h5ad file."""
    if final.suffix.lower() in _KINDS and final.exists() and final.stat().st_size:
        what, magic = _KINDS[final.suffix.lower()]
        if _magic(final) == magic != _magic(stand_in):
            raise DclError(
                f"{stand_in.name} holds {what}, and this would put another kind of file in its "
                "place. Give the output another name."
            )


@contextmanager
def staged_files(*targets: PathLike) -> Iterator[list[Path]]:
    """Yield a stand-in for each target, and move them into place if the block succeeds."""
    finals, stand_ins = [Path(target).resolve() for target in targets], []
    with ExitStack() as stack:
        for target, final in zip(targets, finals, strict=True):
            if finals.count(final) > 1:
                raise DclError(f"Two outputs are both named {target}. Give each its own file.")
            if final.exists() and not final.is_file():
                raise DclError(f"Cannot write {target}: it is not a regular file. Name a file.")
            home = stack.enter_context(scratch(final.parent, target))
            stand_ins.append(Path(home, Path(target).name))
        yield stand_ins
        for step in (_check_kind, put_in_place):
            for move in zip(stand_ins, finals, strict=True):
                step(*move)
