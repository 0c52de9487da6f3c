"""What the readers of small text files share."""

import csv
from pathlib import Path

from dcltool.errors import DclError
from dcltool.io.tables import unguarded

SEPARATORS = "\t,;|"


def read_lines(path: Path) -> list[str]:
    try:
        return path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise DclError(
            f"{path} is not UTF-8 text. Save it again with the encoding UTF-8."
        ) from error


def cells(line: str, separator: str) -> list[str]:
    try:
        row = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error as error:
        raise DclError(
            f"The line {line[:40]!r}… cannot be read as a table row: {error}."
        ) from error
    return [unguarded(cell.strip()) for cell in row]
