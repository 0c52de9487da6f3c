"""The sheets of an xlsx, xls or ods file."""

import re
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from functools import lru_cache
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import ParseError, iterparse

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from dcltool.errors import DclError
from dcltool.io.packing import ZIP, checked_zip, is_archive, start
from dcltool.io.rows import Sheet, filled_rows
from dcltool.limits import check_packed, check_sheet

# A cell that has content, unlike one that has only a format.
_CELL = re.compile(rb"""[<:]c\s[^>]*?\br=["']([A-Z]+)(\d+)[^>]*(?<!/)>""")
_ROW = re.compile(rb"""(?s)[<:]row\s[^>]*?\br=["'](\d+)(.*?)row>""")
_TEXT = re.compile(rb"(?s)<si>(.*?)</si>")
_SHARED = re.compile(rb"""\bt=["']s["'][^>]*><(?:\w+:)?v>(\d+)""")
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
    """The library allocates every cell up to a sheet's last one, however few are filled, and a
    copy of a shared text for each cell that has it."""
    with checked_zip(path) as archive:
        names, characters = archive.namelist(), 0
        shared = (n for n in names if n.lower() == "xl/sharedstrings.xml")
        lengths = [
            len(si)
            for n in shared
            for part in _parts(archive, n, b"</si>")
            for si in _TEXT.findall(part)
        ]
        for name in (name for name in names if re.fullmatch(r"xl/.*sheet.*\.xml", name)):
            rows = columns = filled = 0
            for part in _parts(archive, name, b"row>"):
                found = _xlsx_extent(part)
                rows, columns, filled = (
                    max(rows, found[0]),
                    max(columns, found[1]),
                    filled + found[2],
                )
                characters += sum(
                    lengths[i] for i in map(int, _SHARED.findall(part)) if i < len(lengths)
                )
            check_sheet(path, rows, columns, filled)
            check_packed(path, characters)
        if "content.xml" in names:
            _check_ods(path, archive)


def _parts(archive: zipfile.ZipFile, name: str, end: bytes) -> Iterator[bytes]:
    """A member's XML, in pieces that stop where an element does."""
    rest = b""
    with archive.open(name) as xml:
        while chunk := xml.read(1 << 22):
            whole, found, rest = (rest + chunk).rpartition(end)
            yield whole + found


def _xlsx_extent(xml: bytes) -> tuple[int, int, int]:
    """The last row and column with content, and the number of cells that have any."""
    if found := _CELL.findall(xml):
        letters, numbers = zip(*found, strict=True)
        last = max({*letters}, key=lambda each: (len(each), each))
        column = sum((code - 64) * 26**i for i, code in enumerate(reversed(last)))
        return max(map(int, {*numbers})), column, len(found)
    # Some programs number only the rows.
    rows = [
        (int(n), len(re.findall(rb"</(?:\w+:)?(?:v|is)>", row))) for n, row in _ROW.findall(xml)
    ]
    rows = [(number, cells) for number, cells in rows if cells] or [(0, 0)]
    return max(rows)[0], max(cells for _, cells in rows), sum(cells for _, cells in rows)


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
