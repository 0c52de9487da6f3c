"""A delimited text file, a workbook or a Parquet file as rows of text. Its name plays no part."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from dcltool.errors import DclError
from dcltool.io.packing import DAMAGE, chunks, damaged, head, unpacked
from dcltool.io.parquet import is_parquet, parquet_head, read_parquet
from dcltool.io.rows import GLUE, Row, Sheet, filled_rows
from dcltool.io.workbook import is_workbook, read_workbook
from dcltool.limits import MAX_LINE_LENGTH, check_packed, check_table, check_text

_HEAD_ROWS, _HEAD_CHARACTERS = 200, 4_000_000
_UTF16_STARTS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_WITH_QUOTE = re.compile(r'(?<![^\t])"([^\t"]*"[^\t]*)"(?![^\t\n])')
# MaxQuant lists thousands of identifiers in one cell.
csv.field_size_limit(MAX_LINE_LENGTH)


class Encoding(NamedTuple):
    """A text file's encoding, and the option of import that names it, if one does."""

    name: str
    option: str = "--encoding"


def read_sheets(path: Path, encoding: str | Encoding = "utf-8", long: bool = False) -> list[Sheet]:
    """A `long` table has a row for each value, so the limits on a matrix do not hold for it."""
    if is_workbook(path):
        return read_workbook(path)
    if is_parquet(path):
        return [read_parquet(path)]
    encoding = Encoding(encoding) if isinstance(encoding, str) else encoding
    top = head_lines(path, encoding)
    check_size(path, 0 if long else _width(top))
    if encoding.name != "utf-8":
        _check_not_utf8(path, encoding)
    with _opened(path, encoding, "strict") as file:
        return [_delimited(path, _lines(path, file), top)]


def peek(path: Path, encoding: str = "utf-8") -> list[Row]:
    """The first rows of each sheet, by which a format is recognised. None for a binary file."""
    return [row for sheet in peek_sheets(path, encoding) for row in sheet.rows]


def peek_sheets(path: Path, encoding: str = "utf-8") -> list[Sheet]:
    status = path.stat()
    return _peek(path, encoding, path.resolve(), status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=1)
def _peek(path: Path, encoding: str, *_version: object) -> list[Sheet]:
    if is_workbook(path):
        return read_workbook(path, _HEAD_ROWS)
    if is_parquet(path):
        return [Sheet("", "", parquet_head(path))]
    top = head_lines(path, Encoding(encoding))
    if any("\0" in line for line in top):
        return []
    reader = _split(top, separator := _separator(top))
    rows = list(filled_rows((reader.line_num, cells) for cells in reader))
    check_table(path, 0, max((row.packed.count(GLUE) for row in rows), default=0))
    return [Sheet("", separator, rows)]


def check_size(path: Path, width: int = 0) -> None:
    """Refuse too much text before any is held. With the rows' `width`, also too large a matrix."""
    check_text(path, path.stat().st_size)
    size = lines = rows = 0
    for chunk in chunks(path):
        size, lines = size + len(chunk), lines + max(chunk.count(b"\n"), chunk.count(b"\r"))
        if width:
            rows += max(len(chunk.translate(None, b'\t;,|" \0').split()) - 1, 0)
        check_text(path, size, lines)
        check_packed(path, size)
        check_table(path, rows, width)


def _width(top: list[str]) -> int:
    return max(map(len, _split(top, _separator(top))), default=0)


def _check_not_utf8(path: Path, encoding: Encoding) -> None:
    """Most encodings read any bytes, so they would garble a UTF-8 file without an error."""
    try:
        with _opened(path, Encoding("utf-8"), "strict") as file:
            accented = sum(not line.isascii() for line in _lines(path, file))
    except DclError:
        return
    if accented:
        raise DclError(
            f"{path} is UTF-8 text, which {encoding.option} {encoding.name} would garble. Leave "
            "that option out, and save any file that needed it as CSV UTF-8."
        )


def _misread(path: Path, encoding: Encoding) -> DclError:
    said = f"{path} is not {encoding.name.upper()} text. Save it as CSV UTF-8"
    if not encoding.option:
        return DclError(f"{said}.")
    advice = f"{said}, or tell dcltool import its encoding"
    if head(path).startswith(_UTF16_STARTS):
        return DclError(f"{advice}: add {encoding.option} utf-16.")
    if encoding.name != "utf-8":
        return DclError(f"{advice} with {encoding.option}. `dcltool plugins table` lists them.")
    return DclError(
        f"{advice}. For a CSV file from Excel on Windows in Western Europe or the Americas, add "
        f"{encoding.option} cp1252."
    )


@contextmanager
def _opened(path: Path, encoding: Encoding, errors: str) -> Iterator[TextIO]:
    codec = "utf-8-sig" if encoding.name == "utf-8" else encoding.name
    try:
        with io.TextIOWrapper(unpacked(path), encoding=codec, errors=errors) as file:
            yield file
    except UnicodeError as error:
        raise _misread(path, encoding) from error
    except DAMAGE as error:
        raise damaged(path) from error
    except csv.Error as error:
        raise DclError(f"{path} cannot be read as a table: {error}.") from error


def head_lines(path: Path, encoding: Encoding) -> list[str]:
    if encoding.name != "utf-16" and head(path).startswith(_UTF16_STARTS):
        raise _misread(path, encoding)
    with _opened(path, encoding, "replace") as file:
        return file.read(_HEAD_CHARACTERS).split("\n", _HEAD_ROWS)[:_HEAD_ROWS]


def _lines(path: Path, file: TextIO) -> Iterator[str]:
    for number, line in enumerate(iter(partial(file.readline, MAX_LINE_LENGTH), ""), start=1):
        if len(line) == MAX_LINE_LENGTH:
            raise DclError(f"{path}, line {number} has over {MAX_LINE_LENGTH:,} characters.")
        yield line


def _split(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(top: list[str]) -> str:
    """The one under which most rows are as wide as the row before.

    >>> _separator(["id;a;b", "P1;1,5;2,5"]), _separator(["id,a", "P1;P2,1.5", "P3;P4,2"])
    (';', ',')
    """
    lines = [line for line in top if line.strip()]

    def fit(separator: str) -> tuple[int, bool, int]:
        widths = [len(cells) for cells in _split(lines, separator)]
        # No cell holds a tab, so under tabs even ragged rows count.
        tabs = separator == "\t" and max(widths, default=0) > 1
        steady = sum(a > 1 < b and (a == b or tabs) for a, b in pairwise(widths))
        return steady, tabs, sum(width > 1 for width in widths)

    best = max("\t;,|", key=fit)
    # R's write.table separates by spaces. A bar may then be part of each name, as in sp|P1|X.
    to_beat = fit(best)[0] - 1 if best == "|" else 2 * fit(best)[0]
    return " " if fit(" ")[0] > max(to_beat, 0) else best


def quotes_text(top: list[str], separator: str) -> bool:
    """R quotes all text, so that a bare NA is a gap and a quoted one is a name."""
    return any(re.fullmatch(f'"[^"]*"({re.escape(separator)}"[^"]*")+', line) for line in top)


def _delimited(path: Path, lines: Iterable[str], top: list[str]) -> Sheet:
    separator = _separator(top)
    bar = re.escape(separator)
    if separator == "\t":
        lines = (_WITH_QUOTE.sub(_doubled, line) if '"' in line else line for line in lines)
    if quotes_text(top, separator):
        bare = re.compile(f'("[^"]*")|(?<![^{bar}])NA(?![^{bar}\n])')
        gap = '""' if separator == " " else ""
        lines = (bare.sub(lambda found: found[1] or gap, x) if "NA" in x else x for x in lines)
    reader = _split(lines, separator)

    def records() -> Iterator[tuple[int, list[str]]]:
        line, width = 1, 2
        for cells in reader:
            if reader.line_num > line and any(
                "\n" in cell and cell.count(separator) >= width for cell in cells
            ):
                raise DclError(f'{path}, line {line}: a quote (") is never closed. Remove it.')
            yield line, cells
            line, width = reader.line_num + 1, max(width, len(cells) - 1)

    return Sheet("", separator, list(filled_rows(records())))


def _doubled(cell: re.Match[str]) -> str:
    """GEO and R leave a quote single within a quoted cell, as in a height of 5'3"."""
    single = '"' in cell[1].replace('""', "")
    return '"{}"'.format(cell[1].replace('"', '""')) if single else cell[0]
