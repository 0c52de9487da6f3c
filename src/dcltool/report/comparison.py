"""The result of `compare`, and what `collect` shows in the same way."""

from dataclasses import dataclass
from textwrap import fill
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from dcltool.engine.targets import target_of
from dcltool.io.folder import REPORT, TABLES, figure_files
from dcltool.report.phrases import scale_of, with_interval
from dcltool.report.result import Result
from dcltool.report.score_figures import comparison_figure
from dcltool.report.wording import aligned, people, scheme_text, warning_lines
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
        return [REPORT, "comparison.json", *TABLES["comparison.json"], *figure_files("comparison")]

    @property
    def table(self) -> pd.DataFrame:
        rows = ({"recipe": r["name"]} | flat(r, "features") for r in self.summary["recipes"])
        return pd.DataFrame(rows)

    @property
    def differences(self) -> pd.DataFrame:
        """For each pair, how much better the first scored than the second."""
        return pd.DataFrame(flat(row, "first", "second") for row in self.summary["differences"])

    def tables(self) -> dict[str, pd.DataFrame | None]:
        made = {"comparison": self.table, "differences": self.differences}
        return made | {"predictions": self.predictions}

    def figures(self) -> dict[str, Figure]:
        return {"comparison": comparison_figure(self.summary)}

    @staticmethod
    def _page(summary: dict[str, Any]) -> dict[str, Any]:
        how, same = scheme_text(summary["validation"]), ", with the same folds for every recipe"
        protocol = scored_on(how, summary["input"], summary, same)
        rows, finding = score_rows(summary), comparison_verdict(summary)
        return {"finding": finding, "protocol": protocol, "caution": CAUTION, "rows": rows}

    @staticmethod
    def _text(summary: dict[str, Any]) -> str:
        page = Comparison._page(summary)
        before = (fill(text, 100) for text in (page["finding"], *warning_lines(summary)))
        after = (fill(text, 100) for text in (page["protocol"], CAUTION))
        return "\n\n".join([*before, "\n".join(aligned(page["rows"])), *after])


def flat(row: dict[str, Any], *plain: str) -> dict[str, Any]:
    """A row's `plain` entries, then each of its scores with the ends of its interval."""
    columns = {name: row[name] for name in plain}
    for name, score in row.items():
        if isinstance(score, dict) and "ci" in score:
            low, high = score["ci"]
            columns |= {name: score["value"], f"{name}_low": low, f"{name}_high": high}
    return columns


def scored_on(how: str, size: dict[str, Any], summary: dict[str, Any], more: str = "") -> str:
    metric = target_of(summary).primary.called
    return f"{how} on {people(size)}{more}. Guessing gives {metric} of {summary['chance']:.2f}."


def score_rows(summary: dict[str, Any]) -> list[tuple[str, ...]]:
    first, *others = (metric.name for metric in target_of(summary).metrics)
    title, *titles = (metric.short for metric in target_of(summary).metrics)
    header = f"{title} (95% interval)", "Behind the best by", *titles
    rows = [("Recipe", "Features", *header)]
    for row in summary["recipes"]:
        cells = (
            with_interval(row[k], scale_of(k, row[k])) if k in row else ""
            for k in (first, "behind_best", *others)
        )
        rows.append((row["name"], f"{row['features']:,}", *cells))
    return rows
