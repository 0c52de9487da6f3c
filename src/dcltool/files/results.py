"""Reads back the folder that `evaluate` or `discover` wrote."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from dcltool.errors import DclError, counted
from dcltool.files.tables import unguarded


def damaged(path: Path, cause: str) -> DclError:
    return DclError(f"{path} {cause}. Run evaluate or discover again to restore the folder.")


def read_metrics(folder: Path, newest: int) -> dict[str, Any]:
    """The content of metrics.json, unless its format is beyond `newest`."""
    path = folder / "metrics.json"
    if not folder.exists():
        raise DclError(f"{folder} does not exist. Name a folder that evaluate or discover wrote.")
    if not folder.is_dir():
        raise DclError(f"{folder} is a file. Name the folder that evaluate or discover wrote.")
    if not path.is_file():
        inner = min(folder.glob("*/metrics.json"), default=None)
        raise DclError(
            f"{folder} has no metrics.json, so it is not from evaluate or discover. "
            + (
                f"Name each folder of results, such as {inner.parent}."
                if inner
                else "Leave it out."
            )
        )
    try:
        summary = json.loads(path.read_text(encoding="utf-8-sig"))
        newer = summary["format"] > newest
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(path, "is cut short, or is not dcltool's") from error
    if newer:
        raise DclError(f"{path} was written by a newer dcltool. Upgrade to read it.")
    return summary


def read_scores(path: Path, columns: dict[str, type], rows: int) -> pd.DataFrame:
    """These columns of a table with a row for each sample, in order of repeat and sample name."""
    if not path.is_file():
        raise damaged(path, "is missing")
    try:
        table = pd.read_csv(path, sep="\t", usecols=list(columns), dtype=object, na_filter=False)
        table = table[list(columns)].map(unguarded).astype(columns)
    except (ValueError, AttributeError) as error:
        raise damaged(path, "is cut short, or has been edited") from error
    if len(table) != rows:
        raise damaged(path, f"has {counted(len(table), 'row')}, not {rows:,}")
    return table.sort_values([key for key in ("repeat", "sample") if key in columns])
