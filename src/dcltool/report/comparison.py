"""The result of `compare`, and what `collect` shows in the same way."""

from dataclasses import dataclass
from textwrap import fill
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from dcltool.engine.targets import target_of
from dcltool.errors import counted
from dcltool.io.folder import REPORT, figure_files
from dcltool.report.result import Result
from dcltool.report.score_figures import comparison_figure
from dcltool.report.wording import aligned, scheme_text, warning_lines, with_interval
from dcltool.validation.verdict import comparison_verdict

CAUTION = (
    "The best score here is optimistic, since it was picked on the same patients that it was "
    "measured on. The command discover chooses inside the training folds, so its score covers the "
    "choosing."
)


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    """`summary` is the content of comparison.json. Recipes are listed from the best down."""

    predictions: pd.DataFrame

    name = "comparison"

    @staticmethod
    def files() -> list[str]:
        tables = ("comparison.tsv", "differences.tsv", "predictions.tsv")
        return [REPORT, "comparison.json", *tables, *figure_files("comparison")]

    @property
    def table(self) -> pd.DataFrame:
        rows = self.summary["recipes"]
        return pd.DataFrame(
            {"recipe": r["name"], "features": r["features"], **flat(r)} for r in rows
        )

    @property
    def differences(self) -> pd.DataFrame:
        """For each pair, how much better the first scored than the second."""
        rows = self.summary["differences"]
        return pd.DataFrame({"first": r["first"], "second": r["second"], **flat(r)} for r in rows)

    def tables(self) -> dict[str, pd.DataFrame | None]:
        return {
            "comparison": self.table,
            "differences": self.differences,
            "predictions": self.predictions,
        }

    def figures(self) -> dict[str, Figure]:
        return {"comparison": comparison_figure(self.summary)}

    @staticmethod
    def _page(summary: dict[str, Any]) -> dict[str, Any]:
        how = scheme_text(summary["validation"])
        protocol = scored_on(
            how, summary["input"], summary, ", with the same folds for every recipe"
        )
        rows, finding = score_rows(summary), comparison_verdict(summary)
        return {"finding": finding, "protocol": protocol, "caution": CAUTION, "rows": rows}

    @staticmethod
    def _text(summary: dict[str, Any]) -> str:
        page = Comparison._page(summary)
        before = (fill(text, 100) for text in (page["finding"], *warning_lines(summary)))
        after = (fill(text, 100) for text in (page["protocol"], CAUTION))
        return "\n\n".join([*before, "\n".join(aligned(page["rows"])), *after])


def flat(row: dict[str, Any]) -> dict[str, float]:
    """Each of a row's scores with the ends of its interval, as columns."""
    scores = {name: v for name, v in row.items() if isinstance(v, dict) and "ci" in v}
    return {
        name + end: number
        for name, score in scores.items()
        for end, number in zip(("", "_low", "_high"), (score["value"], *score["ci"]), strict=True)
    }


def scored_on(how: str, size: dict[str, Any], summary: dict[str, Any], more: str = "") -> str:
    metric = target_of(summary).primary.name.upper()
    return (
        f"{how} on {counted(size['samples'], 'sample')} of {counted(size['subjects'], 'subject')}"
        f"{more}. Guessing gives a {metric} of {summary['chance']:.2f}."
    )


def score_rows(summary: dict[str, Any]) -> list[tuple[str, ...]]:
    first, *others = (metric.name for metric in target_of(summary).metrics)
    keys = first, "behind_best", *others
    rows = [
        (
            row["name"],
            f"{row['features']:,}",
            *(with_interval(row[k]) if k in row else "" for k in keys),
        )
        for row in summary["recipes"]
    ]
    header = f"{first.upper()} (95% interval)", "Behind the best by", *map(str.upper, others)
    return [("Recipe", "Features", *header), *rows]
