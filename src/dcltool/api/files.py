"""Reading and writing through the reader and writer plugins."""

import json
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from anndata import AnnData

from dcltool.engine.record import remember
from dcltool.errors import DclError, listing
from dcltool.files.atomic import PathLike, staged_files
from dcltool.plugin import Method
from dcltool.plugin.calls import call
from dcltool.plugin.registry import R_PLUGIN, registry
from dcltool.readers import TABLE, TEXT

logger = logging.getLogger("dcltool")


def reader_of(path: Path, format: str | None, params: Mapping[str, Any]) -> Method:
    """The reader named, or the first that recognises the file's content. Its name plays no part."""
    if path.is_dir():
        raise DclError(f"{path} is a folder. Name the files in it, as in {path}/*.CEL.")
    if not path.is_file():
        raise DclError(f"There is no file {path}. Check the path.")
    if not path.stat().st_size:
        raise DclError(f"{path} is empty. Copy, download or write it again.")
    if format is not None:
        return registry().get("reader", format)
    # The plain table comes last, since most formats are tables too.
    methods = sorted(registry().methods("reader"), key=lambda method: method == TABLE)
    for method in methods:
        given = [param for param in method.params if param in TEXT and param.name in params]
        own = {param.name: param.parse(params[param.name]) for param in given}
        try:
            reader = registry().build("reader", method.name, own)
        except Exception as error:
            logger.warning("Skipped the reader %r: %s", method.name, error)
            continue
        if reader.accepts(path):
            return method
    names = [method.name for method in methods]
    raise DclError(
        f"{path} is in none of the formats that can be read: {listing(names, 20)}. A table needs "
        "two or more columns, and UTF-8 text or import's --encoding."
        + ("" if "rds" in names else f" CEL and .rds files need {R_PLUGIN}")
    )


def read(path: PathLike) -> AnnData:
    """Read a file of any known format. `import_data` does so with options and a sample sheet."""
    path, notes = Path(path), list[str]()
    method = reader_of(path, None, {})
    try:
        adata = call(registry().build("reader", method.name, {}).read, path, notes=notes)
    except DclError as error:
        if not method.params:
            raise
        raise DclError(f"{error} Make an .h5ad file of it with `dcltool import` first.") from error
    for note in notes:
        logger.warning("%s", note)
    if reads_text(method):
        remember_import(adata, method, [path], notes, text=True)
    return adata


def reads_text(method: Method) -> bool:
    return any(param in TEXT for param in method.params)


def remember_import(
    adata: AnnData, method: Method, paths: list[Path], notes: list[str], text: bool
) -> None:
    account = {"format": method.name, "files": [path.name for path in paths], "notes": notes}
    remember(adata, imported=json.dumps(account | {"text": text}))


def write(adata: AnnData, path: PathLike, format: str = "h5ad") -> None:
    """Write `adata` atomically, with the writer of that name."""
    writer = registry().build("writer", format, {})
    with staged_files(path) as (stand_in,):
        writer.write(adata, stand_in)
