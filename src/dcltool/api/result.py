"""What `evaluate` returns."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from dcltool.files.atomic import PathLike
from dcltool.files.folder import staged_folder
from dcltool.files.tables import write_table
from dcltool.output.wording import plain_summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Evaluation:
    """`summary` is the content of metrics.json, and `predictions` that of predictions.tsv."""

    summary: dict[str, Any]
    predictions: pd.DataFrame
    auc_scores: pd.DataFrame | None = None

    @property
    def metrics(self) -> dict[str, Any]:
        return self.summary["metrics"]

    def __repr__(self) -> str:
        return plain_summary(self.summary)

    def figures(self) -> dict[str, "Figure"]:
        from dcltool.output.figures import evaluation_figures  # Brings in matplotlib.

        return evaluation_figures(self.metrics)

    def write(self, folder: PathLike) -> None:
        """Write the metrics, predictions, figures and report, all or none."""
        with staged_folder(folder) as stand_in:
            self.write_files(stand_in)

    def write_files(self, folder: Path) -> None:
        from dcltool.output.report import write_report

        write_json(self.summary, folder / "metrics.json")
        write_table(self.predictions, folder / "predictions.tsv")
        if self.auc_scores is not None:
            write_table(self.auc_scores, folder / "auc_scores.tsv")
        write_report(self.summary, self.figures(), folder)


def write_json(summary: dict[str, Any], path: Path) -> None:
    text = json.dumps(summary, indent=2, ensure_ascii=False, allow_nan=False)
    path.write_text(text + "\n", encoding="utf-8")
