"""Outputs that appear whole, and together, or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from dcltool.errors import DclError

PathLike = str | os.PathLike[str]


def nearest_folder(path: Path) -> Path:
    return next(folder for folder in (path, *path.parents) if folder.is_dir())


def _scratch(folder: Path, target: PathLike) -> tempfile.TemporaryDirectory[str]:
    """A hidden folder on the target's file system, from which a rename is atomic."""
    try:
        return tempfile.TemporaryDirectory(prefix=".dcltool-", dir=folder)
    except OSError as error:
        raise DclError(
            f"Cannot write {target}: {error.strerror}. Check that the folder {folder} exists and "
            "can be written to."
        ) from error


@contextmanager
def staged_files(*targets: PathLike | None) -> Iterator[list[Path | None]]:
    """Yield a stand-in for each target given, and move them into place if the block succeeds."""
    finals = [None if target is None else Path(target).resolve() for target in targets]
    with ExitStack() as stack:
        stand_ins: list[Path | None] = []
        for target, final in zip(targets, finals, strict=True):
            if target is None or final is None:
                stand_ins.append(None)
                continue
            if finals.count(final) > 1:
                raise DclError(f"Two outputs are both named {target}. Give each its own file.")
            if final.exists() and not final.is_file():
                raise DclError(f"Cannot write {target}: it is not a regular file. Name a file.")
            scratch = stack.enter_context(_scratch(final.parent, target))
            stand_ins.append(Path(scratch, Path(target).name))
        yield stand_ins
        for stand_in, final in zip(stand_ins, finals, strict=True):
            if stand_in and final:
                if final.exists():
                    shutil.copymode(final, stand_in)
                stand_in.replace(final)


@contextmanager
def staged_folder(target: PathLike, outdated: Sequence[str] = ()) -> Iterator[Path]:
    """The same for a folder. Its other files stay, apart from those named as `outdated`."""
    final = Path(target).resolve()
    if blocking := [
        path for path in (final, *final.parents) if path.exists() and not path.is_dir()
    ]:
        raise DclError(f"Cannot write into {target}: {blocking[0]} is a file. Name a folder.")
    with _scratch(nearest_folder(final), target) as scratch:
        stand_in = Path(scratch, "results")
        stand_in.mkdir()
        yield stand_in
        if not final.exists():
            final.parent.mkdir(parents=True, exist_ok=True)
            stand_in.rename(final)
            return
        written = {file.name for file in stand_in.iterdir()}
        if blocked := [name for name in written if (final / name).is_dir()]:
            raise DclError(f"Cannot write {final / blocked[0]}: it is a folder. Move it away.")
        for name in written:
            (stand_in / name).replace(final / name)
        for name in set(outdated) - written:
            (final / name).unlink(missing_ok=True)
