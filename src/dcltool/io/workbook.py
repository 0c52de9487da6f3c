"""The sheets of an xlsx, xls or ods file."""

import re
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import IO
from xml.etree.ElementTree import ParseError, iterparse

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from dcltool.errors import DclError
from dcltool.io.packing import ZIP, checked_zip, is_archive, start
from dcltool.io.rows import Sheet, filled_rows
from dcltool.limits import check_sheet

# A cell that has content, unlike one that has only a format.
_CELL = re.compile(rb"""[<:]c\s[^>]*?\br=["']([A-Z]+)(\d+)[^>]*(?<!/)>""")
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def is_workbook(path: Path) -> bool:
    return start(path).startswith((ZIP, b"\xd0\xcf\x11\xe0"))


def read_workbook(path: Path, limit: int | None = None) -> list[Sheet]:
    """The visible sheets, each down to the row `limit`."""
    if is_archive(path):
        raise DclError(f"{path} is a zip archive. Unpack it, and name the file that you need.")
    try:
        if start(path).startswith(ZIP):
            _check_extents(path, (status := path.stat()).st_mtime_ns, status.st_size)
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        sheets = []
        for about in book.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
                rows = list(filled_rows(enumerate(islice(_cells(sheet), limit), start=1)))
                sheets.append(Sheet(about.name, "", rows))
    except (CalamineError, ParseError) as error:
        raise DclError(
            f"{path} is a truncated, damaged or protected workbook ({error}). Save it again, or "
            "as CSV."
        ) from error
    return sheets


@lru_cache(maxsize=1)
def _check_extents(path: Path, *_version: int) -> None:
    """The library allocates every cell up to a sheet's last one, however few are filled."""
    with checked_zip(path) as archive:
        for name in archive.namelist():
            if re.fullmatch(r"xl/.*sheet.*\.xml", name):
                check_sheet(path, *_xlsx_extent(archive.open(name)))
        if "content.xml" in archive.namelist():
            _check_ods(path, archive)


def _xlsx_extent(xml: IO[bytes]) -> tuple[int, int, int]:
    """The last row and column with content, and the number of cells that have any."""
    rows, columns, filled, rest = 0, {b""}, 0, b""
    while chunk := xml.read(1 << 22):
        whole, _, rest = (rest + chunk).rpartition(b">")
        if found := _CELL.findall(whole + b">"):
            letters, numbers = zip(*found, strict=True)
            rows, filled = max(rows, *map(int, {*numbers})), filled + len(found)
            columns |= {*letters}
    last = max(columns, key=lambda letters: (len(letters), letters))
    return rows, sum((code - 64) * 26**i for i, code in enumerate(reversed(last))), filled


def _check_ods(path: Path, archive: zipfile.ZipFile) -> None:
    row = rows = columns = filled = 0
    for _, element in iterparse(archive.open("content.xml")):
        if element.tag == f"{_ODS}table-row":
            row, column = row + int(element.get(f"{_ODS}number-rows-repeated", 1)), 0
            for cell in element:
                column += int(cell.get(f"{_ODS}number-columns-repeated", 1))
                if len(cell) or any(name.endswith("value-type") for name in cell.attrib):
                    rows, columns, filled = row, max(columns, column), filled + 1
            element.clear()
        elif element.tag == f"{_ODS}table":
            check_sheet(path, rows, columns, filled)
            row = rows = columns = filled = 0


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
