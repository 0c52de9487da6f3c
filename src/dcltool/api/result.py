"""What `evaluate` returns."""

import json
from dataclasses import dataclass
from typing import Any

import pandas as pd

from dcltool.files.atomic import PathLike, staged_folder
from dcltool.files.tables import write_table
from dcltool.output.wording import plain_summary

# Written by some runs only. Left from an earlier run, they would pass for part of this one.
OPTIONAL_FILES = ("auc_scores.tsv", "permutation.png", "permutation.pdf")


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

    def write(self, folder: PathLike) -> None:
        """Write the metrics, predictions, figures and report, all or none."""
        from dcltool.output.report import write_report  # Brings in matplotlib.

        text = json.dumps(self.summary, indent=2, ensure_ascii=False, allow_nan=False)
        with staged_folder(folder, OPTIONAL_FILES) as stand_in:
            (stand_in / "metrics.json").write_text(text + "\n", encoding="utf-8")
            write_table(self.predictions, stand_in / "predictions.tsv")
            if self.auc_scores is not None:
                write_table(self.auc_scores, stand_in / "auc_scores.tsv")
            write_report(self.summary, stand_in)
