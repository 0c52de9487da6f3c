"""Tab-separated output, in which users' text stays text when a spreadsheet opens it."""

import re
from pathlib import Path

import pandas as pd

# Names such as "-", "-1" or "+ve" are left as typed: without a call or a link they run nothing.
_FORMULA = re.compile(r"\s*(=|@|[+-].*(\w\(|[|!]))", re.DOTALL)
_TSV = {"sep": "\t", "index": False, "lineterminator": "\n"}


def guarded(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    >>> guarded("=1+1"), guarded("ACA+")
    ("'=1+1", 'ACA+')
    """
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def _safe(table: pd.DataFrame) -> pd.DataFrame:
    safe = table.rename(columns=guarded)
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        safe[name] = safe[name].astype(object).map(guarded)
    return safe


def table_text(table: pd.DataFrame) -> str:
    return str(_safe(table).to_csv(**_TSV))


def write_table(table: pd.DataFrame, path: Path) -> None:
    _safe(table).to_csv(path, compression=None, **_TSV)
