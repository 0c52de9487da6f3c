"""Reads the list of features given to `--features`."""

import re
from collections.abc import Collection
from pathlib import Path

from dcltool.errors import DclError
from dcltool.io.text import SEPARATORS, cells, read_lines
from dcltool.plugin.declaration import TRUTH

SOURCE = "dcltool_source"
_MARK = re.compile(r"dcl1\.[\w-]{7}=(?:\.[\w=-]*)*")


def read_panel(path: Path, known: Collection[str]) -> list[str]:
    """One name per line, or a table with a column `feature` and perhaps a column `selected`."""
    lines = read_lines(path)
    return _from_table(lines, path, known) or _from_list(lines, known)


def read_marks(path: Path) -> set[str]:
    """The marks of the panel's source, wherever in the file they stand."""
    return {mark for line in read_lines(path) for mark in _MARK.findall(line)}


def _from_table(lines: list[str], path: Path, known: Collection[str]) -> list[str] | None:
    for start, line in enumerate(lines):
        for separator in SEPARATORS:
            header = [cell.casefold() for cell in cells(line, separator)]
            if "feature" not in header:
                continue
            names = []
            for number, text in enumerate(lines[start + 1 :], start=start + 2):
                row = dict(zip(header, cells(text, separator), strict=False))
                if not row.get("feature") or row["feature"].casefold() == "feature":
                    continue
                flag = row.get("selected", "") if "selected" in header else "true"
                if flag.casefold() not in TRUTH:
                    raise DclError(
                        f"{path}, line {number}: selected is {flag!r} for {row['feature']!r}. It "
                        "must be true or false."
                    )
                if TRUTH[flag.casefold()]:
                    both = f"{row.get('modality')}:{row['feature']}"
                    names.append(both if both in known else row["feature"])
            if not names:
                raise DclError(f"{path} selects no feature. List at least one.")
            return names
    return None


def _from_list(lines: list[str], known: Collection[str]) -> list[str]:
    names: list[str] = []
    for line in filter(lambda line: line.strip(SEPARATORS + ' "'), lines):
        # A name may hold a separator, as P1;P2 does, so the whole line is tried first.
        readings = [[line], *([cell for cell in cells(line, s) if cell] for s in SEPARATORS)]
        names += next((r for r in readings if all(name in known for name in r)), [line.strip()])
    return names
