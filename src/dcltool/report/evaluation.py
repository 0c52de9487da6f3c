"""The results of `evaluate` and `discover`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from dcltool.engine.targets import TARGETS, target_of
from dcltool.io.folder import REPORT, figure_files
from dcltool.io.results import predicted_column
from dcltool.io.saved_model import SavedModel
from dcltool.report import wording
from dcltool.report.cohorts import cohort_view, marker_table
from dcltool.report.formula_text import formula_view
from dcltool.report.methods_text import methods_paragraphs
from dcltool.report.modalities import modality_views
from dcltool.report.result import Result, target_part
from dcltool.validation.panel import Panel
from dcltool.validation.verdict import stability_verdict

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from dcltool.report.views import Map


@dataclass(frozen=True, repr=False)
class Evaluation(Result):
    """`summary` is the content of metrics.json, and `predictions` that of predictions.tsv."""

    predictions: pd.DataFrame
    auc_scores: pd.DataFrame | None
    calibrated_predictions: pd.DataFrame | None

    name = "metrics"
    _text = staticmethod(wording.plain_summary)

    @staticmethod
    def files() -> list[str]:
        """Those that `write` may write, whatever the options and the kind of outcome."""
        drawn = (name for kind in TARGETS for name in target_part(kind, "figures").ALWAYS)
        return [REPORT, "metrics.json", "predictions.tsv", *figure_files(*drawn)]

    @property
    def metrics(self) -> dict[str, Any]:
        return self.summary["metrics"]

    @property
    def markers(self) -> pd.DataFrame | None:
        """The table of markers.tsv, if a panel was scored in whole cohorts."""
        return marker_table(self.summary)

    def tables(self) -> dict[str, pd.DataFrame | None]:
        names = "predictions", "auc_scores", "calibrated_predictions", "markers"
        return {name: getattr(self, name) for name in names}

    def figures(self) -> dict[str, "Figure"]:
        from dcltool.report.score_figures import evaluation_figures

        return evaluation_figures(self.summary, self.tables())

    @staticmethod
    def _page(summary: dict[str, Any]) -> dict[str, Any]:
        kind, panel = (
            (target := target_of(summary)).kind,
            summary.get("discovery", {}).get("panel", ()),
        )
        return {
            "target": kind,
            "predicted": predicted_column(summary),
            "wording": (own := target_part(kind, "wording")),
            "directions": [own.direction(summary, row) for row in panel],
            "effects": [*map(wording.effect, panel)],
            "modalities": modality_views(summary),
            "stratum": target.stratum,
            "primary": target.primary.name,
            "primary_title": target.primary.title,
            "protocol": wording.protocol(summary),
            "cohorts": cohort_view(summary),
            "where": wording.where(summary),
            "rows": wording.metric_rows(summary),
            "tuning": wording.tuning_lines(summary),
            "clinical": own.clinical_lines(summary),
            "stability": stability_verdict(summary),
            "ladder": wording.ladder_rows(summary),
            "ladder_verdict": wording.ladder_verdict(summary),
            "formula": formula_view(summary),
            "paragraphs": methods_paragraphs(summary),
        }


@dataclass(frozen=True, repr=False)
class Discovery(Evaluation):
    """An evaluation of the whole search, with the `panel` and `model` that all samples give."""

    model: SavedModel
    test_predictions: pd.DataFrame | None
    chosen: Panel
    embedding: "Map"

    @staticmethod
    def files() -> list[str]:
        drawn = figure_files("distributions", "heatmap", "panel_size", "embedding")
        return [*Evaluation.files(), "panel.tsv", "formula.tsv", "model.dcl", *drawn]

    @property
    def panel(self) -> pd.DataFrame:
        return self.chosen.table

    @property
    def formula(self) -> pd.DataFrame | None:
        return self.model.formula

    def tables(self) -> dict[str, pd.DataFrame | None]:
        own = {"panel": _rounded(self.panel, self.chosen.measures), "formula": self.formula}
        return super().tables() | own | {"test_predictions": self.test_predictions}

    def figures(self) -> dict[str, "Figure"]:
        from dcltool.report.panel_figures import panel_figures

        return super().figures() | panel_figures(self.summary, self.chosen, self.embedding)

    def _write_files(self, folder: Path) -> None:
        super()._write_files(folder)
        self.model.write(folder / "model.dcl")


def _rounded(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """To three significant digits, for people to read."""
    return table.assign(**{name: table[name].map(lambda v: float(f"{v:.3g}")) for name in columns})
