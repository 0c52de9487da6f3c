"""Finds the reader for a file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dcltool.errors import DclError, listing, logger, unknown
from dcltool.io.readers import TABLE, TEXT
from dcltool.plugin import Method
from dcltool.plugin.registry import R_PLUGIN, registry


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
        "two or more columns of text, and an archive must be a zip file."
        + ("" if "rds" in names else f" CEL and .rds files need {R_PLUGIN}")
    )


def reads_text(method: Method) -> bool:
    return any(param in TEXT for param in method.params)


def reads_many(method: Method) -> bool:
    """Whether the format's files are read together, as CEL files are."""
    return hasattr(built_reader(method, {}), "read_many")


def one_format(paths: list[Path], format: str | None, given: Mapping[str, Any]) -> Method:
    if not paths:
        raise DclError("Name at least one file to import.")
    methods = [reader_of(path, format, given) for path in paths]
    for path, method in zip(paths, methods, strict=True):
        if method != methods[0]:
            raise DclError(
                f"{paths[0]} has the format {methods[0].name}, and {path} the format "
                f"{method.name}. Import one format at a time. A sample sheet goes to --samples."
            )
    return methods[0]


def built_reader(method: Method, given: Mapping[str, Any]) -> Any:
    declared = [param.name for param in method.params]
    for name in sorted(given.keys() - {*declared, *(param.name for param in TEXT)}):
        hint = " To read it as a plain table, add --format table." if method.name != "table" else ""
        raise DclError(f"{unknown(f'option of the format {method.name}:', name, declared)}{hint}")
    return registry().build("reader", method.name, {k: given[k] for k in declared if k in given})
