"""The summaries and tables of a folder of results."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from dcltool.errors import DclError, counted
from dcltool.io.tables import unguarded

# Of metrics.json, comparison.json and collection.json.
FORMAT = 1


def write_json(summary: dict[str, Any], path: Path) -> None:
    text = json.dumps(summary, indent=2, ensure_ascii=False, allow_nan=False)
    path.write_text(text + "\n", encoding="utf-8")


def predicted_column(summary: dict[str, Any]) -> str:
    """That of the classes, the number or the times."""
    roles = summary["roles"]
    return roles["label"] or roles["outcome"] or roles["time"]


def damaged(path: Path, cause: str) -> DclError:
    return DclError(f"{path} {cause}. Run evaluate or discover again to restore the folder.")


def read_metrics(folder: Path) -> dict[str, Any]:
    path = folder / "metrics.json"
    if not folder.exists():
        raise DclError(f"{folder} does not exist. Name a folder that evaluate or discover wrote.")
    if not folder.is_dir():
        raise DclError(f"{folder} is a file. Name the folder that evaluate or discover wrote.")
    if not path.is_file():
        inner = min(folder.glob("*/metrics.json"), default=None)
        fix = f"Name each folder of results, such as {inner.parent}." if inner else "Leave it out."
        raise DclError(f"{folder} has no metrics.json, so is not from evaluate or discover. {fix}")
    try:
        summary = json.loads(path.read_text(encoding="utf-8-sig"))
        newer = summary["format"] > FORMAT
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(path, "is cut short, or is not dcltool's") from error
    if newer:
        raise DclError(f"{path} was written by a newer dcltool. Upgrade to read it.")
    return summary


def read_scores(path: Path, rows: int) -> pd.DataFrame:
    """A table with a row for each sample, as text, in order of repeat and sample name."""
    if not path.is_file():
        raise damaged(path, "is missing")
    try:
        table = pd.read_csv(path, sep="\t", dtype=object, na_filter=False).map(unguarded)
        numbered = {key: int for key in ("repeat", "fold") if key in table}
        table = table.astype(numbered).sort_values(["repeat", "sample"] if numbered else "sample")
    except (ValueError, KeyError, AttributeError) as error:
        raise damaged(path, "is cut short, or has been edited") from error
    if len(table) != rows:
        raise damaged(path, f"has {counted(len(table), 'row')}, not {rows:,}")
    return table
