"""What `evaluate`, `discover`, `compare`, `collect` and `qc` return."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from dcltool.io.atomic import PathLike
from dcltool.io.folder import staged_folder
from dcltool.io.results import write_json
from dcltool.io.tables import write_table
from dcltool.options.spelling import spelt, spelt_within

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def target_part(kind: str, name: str) -> ModuleType:
    """The `wording`, `prose` or `figures` of a kind of outcome. Only the last needs matplotlib."""
    return import_module(f"dcltool.report.{kind}.{name}")


@dataclass(frozen=True, repr=False)
class Result(ABC):
    """`summary` is the content of the file `<name>.json`. Its template has that name too."""

    summary: dict[str, Any]

    name: ClassVar[str]

    @abstractmethod
    def tables(self) -> dict[str, pd.DataFrame | None]: ...

    @abstractmethod
    def figures(self) -> dict[str, "Figure"]: ...

    @staticmethod
    @abstractmethod
    def _text(summary: dict[str, Any]) -> str: ...

    @staticmethod
    @abstractmethod
    def _page(summary: dict[str, Any]) -> dict[str, Any]:
        """What the template needs beside the summary."""

    def __repr__(self) -> str:
        return spelt(self._text(spelt_within(self.summary)))

    def write(self, folder: PathLike) -> None:
        """Write the summary, the tables, the figures and the report, all or none."""
        with staged_folder(folder) as stand_in:
            self._write_files(stand_in)

    def _write_files(self, folder: Path) -> None:
        from dcltool.report.page import write_page

        write_json(self.summary, folder / f"{self.name}.json")
        for name, table in self.tables().items():
            if table is not None:
                write_table(table, folder / f"{name}.tsv")
        shown = spelt_within(self.summary)
        write_page(self.name, self.figures(), folder, shown | self._page(shown))
