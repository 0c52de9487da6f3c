"""What every table is read into: rows of text cells."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

GLUE = "\x1f"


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

    @property
    def indent(self) -> int:
        """The number of empty cells with which it starts."""
        return len(self.packed) - len(self.packed.lstrip(GLUE))

    def padded(self, width: int) -> list[str]:
        return (self.cells + [""] * width)[:width]

    def holding(self, cells: Iterable[str]) -> "Row":
        return self._replace(packed=GLUE.join(cells))


class Sheet(NamedTuple):
    """A workbook's sheet has a `name`, and a text file a `separator`."""

    name: str
    separator: str
    rows: list[Row]


def filled_rows(records: Iterable[tuple[int, Iterable[str]]]) -> Iterator[Row]:
    """Of each line's number and cells."""
    blank = False
    for line, cells in records:
        packed = GLUE.join(map(str.strip, cells))
        if packed.strip(GLUE):
            yield Row(line, packed, blank)
        blank = not packed.strip(GLUE)
