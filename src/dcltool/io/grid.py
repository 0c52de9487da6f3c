"""A delimited text file or a workbook as rows of text cells. Its name plays no part."""

import codecs
import csv
import gzip
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from functools import lru_cache, partial
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from dcltool.errors import DclError
from dcltool.limits import MAX_LINE_LENGTH, check_text

GLUE = "\x1f"
_HEAD_ROWS, _HEAD_CHARACTERS = 200, 4_000_000
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

_UTF16_STARTS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# MaxQuant lists thousands of identifiers in one cell.
csv.field_size_limit(MAX_LINE_LENGTH)


class Encoding(NamedTuple):
    """A text file's encoding, and the option of import that names it, if one does."""

    name: str
    option: str = "--encoding"


class Row(NamedTuple):
    """A row that is not blank. Its cells are packed in one string, at a sixth of their memory."""

    line: int
    packed: str
    after_blank: bool = False

    @property
    def cells(self) -> list[str]:
        return self.packed.split(GLUE)

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


class Sheet(NamedTuple):
    """A workbook's sheet has a `name`, and a text file a `separator`."""

    name: str
    separator: str
    rows: list[Row]


def read_sheets(path: Path, encoding: str | Encoding = "utf-8") -> list[Sheet]:
    if _start(path).startswith(_WORKBOOK_STARTS):
        return _workbook(path, None)
    check_text(path, path.stat().st_size)
    encoding = Encoding(encoding) if isinstance(encoding, str) else encoding
    if encoding.name != "utf-16" and _start(path).startswith(_UTF16_STARTS):
        raise _misread(path, encoding)
    if encoding.name != "utf-8":
        _check_not_utf8(path, encoding)
    with _opened(path, encoding, "strict") as file:
        head = _head_lines(file)
        file.seek(0)
        return [_delimited(path, _lines(path, file), head)]


def peek(path: Path, encoding: str = "utf-8") -> list[Row]:
    """The first rows of each sheet, by which a format is recognised. None for a binary file."""
    status = path.stat()
    return _peek(path.resolve(), encoding, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=1)
def _peek(path: Path, encoding: str, *_version: int) -> list[Row]:
    if _start(path).startswith(_WORKBOOK_STARTS):
        return [row for sheet in _workbook(path, _HEAD_ROWS) for row in sheet.rows]
    with _opened(path, Encoding(encoding), "replace") as file:
        head = _head_lines(file)
    if any("\0" in line for line in head):
        return []
    return list(_rows(enumerate(_split(head, _separator(head)), start=1)))


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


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
    if _start(path).startswith(_UTF16_STARTS):
        return DclError(f"{advice}: add {encoding.option} utf-16.")
    if encoding.name != "utf-8":
        return DclError(f"{advice} with {encoding.option}. `dcltool plugins table` lists them.")
    return DclError(
        f"{advice}. For a CSV file from Excel on Windows in Western Europe or the Americas, add "
        f"{encoding.option} cp1252."
    )


@contextmanager
def _opened(path: Path, encoding: Encoding, errors: str) -> Iterator[TextIO]:
    opener = gzip.open if _start(path).startswith(b"\x1f\x8b") else open
    codec = "utf-8-sig" if encoding.name == "utf-8" else encoding.name
    try:
        with opener(path, "rt", encoding=codec, errors=errors) as file:
            yield file
    except UnicodeError as error:
        raise _misread(path, encoding) from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise DclError(f"{path} is truncated or damaged. Copy or download it again.") from error
    except csv.Error as error:
        raise DclError(f"{path} cannot be read as a table: {error}.") from error


def _head_lines(file: TextIO) -> list[str]:
    return file.read(_HEAD_CHARACTERS).split("\n", _HEAD_ROWS)[:_HEAD_ROWS]


def _lines(path: Path, file: TextIO) -> Iterator[str]:
    total = 0
    for number, line in enumerate(iter(partial(file.readline, MAX_LINE_LENGTH), ""), start=1):
        if len(line) == MAX_LINE_LENGTH:
            raise DclError(f"{path}, line {number} has over {MAX_LINE_LENGTH:,} characters.")
        check_text(path, total := total + len(line), number)
        yield line


def _split(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(head: list[str]) -> str:
    """The one under which most rows are as wide as the row before.

    >>> _separator(["id;a;b", "P1;1,5;2,5"]), _separator(["id,a", "P1;P2,1.5", "P3;P4,2"])
    (';', ',')
    """
    lines = [line for line in head if line.strip()]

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


def _delimited(path: Path, lines: Iterable[str], head: list[str]) -> Sheet:
    separator = _separator(head)
    bar = re.escape(separator)
    # R quotes all text, so that a bare NA is a gap and a quoted one is a name.
    if any(re.fullmatch(f'"[^"]*"({bar}"[^"]*")+', line) for line in head):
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

    return Sheet("", separator, list(_rows(records())))


def _rows(records: Iterable[tuple[int, Iterable[str]]]) -> Iterator[Row]:
    blank = False
    for line, cells in records:
        packed = GLUE.join(map(str.strip, cells))
        if packed.strip(GLUE):
            yield Row(line, packed, blank)
        blank = not packed.strip(GLUE)


def _workbook(path: Path, limit: int | None) -> list[Sheet]:
    try:
        if _start(path).startswith(b"PK"):
            with zipfile.ZipFile(path) as archive:
                check_text(path, sum(member.file_size for member in archive.infolist()))
                if not any(name.startswith(("xl/", "content.xml")) for name in archive.namelist()):
                    return []
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        sheets = []
        for about in book.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
                rows = list(_rows(enumerate(islice(_cells(sheet), limit), start=1)))
                sheets.append(Sheet(about.name, "", rows))
    except (CalamineError, zipfile.BadZipFile) as error:
        raise DclError(
            f"{path} is a truncated, damaged or protected workbook ({error}). Save it again, or "
            "as CSV."
        ) from error
    return sheets


def _cells(sheet: CalamineSheet) -> Iterator[list[str]]:
    """A cell that is merged downwards, as a group's or a patient's often is, counts in each row."""
    if sheet.start is None:
        return
    spans: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        spans.setdefault(top, []).append((left - sheet.start[1], bottom))
    carried: dict[int, tuple[str, int]] = {}
    for number, row in enumerate(sheet.iter_rows()):
        cells = [*map(_text, row)]
        carried = {column: each for column, each in carried.items() if each[1] >= number}
        for column, (text, _) in carried.items():
            cells[column] = text
        starting = (span for span in spans.get(number, ()) if 0 <= span[0] < len(cells))
        carried |= {column: (cells[column], bottom) for column, bottom in starting}
        yield cells


def _text(cell: object) -> str:
    """A workbook's cell as it would be typed."""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell)
