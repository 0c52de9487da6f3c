"""The figures that show a number."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from dcltool.errors import short
from dcltool.report.cohort_figures import cohort_figures
from dcltool.report.style import GREY, colors

ALWAYS = ("observed",)
_MOST_KEYS, _MOST_DOTS = 12, 2000


def _observed(table: pd.DataFrame, name: str, r2: float) -> Figure:
    """Of the first repeat, since a mean over several would look better than any one model."""
    table, figure = table[table["repeat"] == 1], Figure(figsize=(5.0, 4.8))
    axes, ends = figure.subplots(), table[["outcome", "predicted"]].stack().agg(["min", "max"])
    axes.plot(ends, ends, color=GREY, ls="--", lw=1)
    groups = list(table.groupby("cohort") if "cohort" in table else [("", table)])
    dots: dict[str, Any] = {"s": 20 if len(table) < 500 else 6, "alpha": 0.65, "lw": 0}
    for (cohort, own), color in zip(groups, colors(len(groups)), strict=True):
        dots |= {"label": short(cohort, 20), "rasterized": len(table) > _MOST_DOTS}
        axes.scatter(own["predicted"], own["outcome"], color=color, **dots)
    if 1 < len(groups) <= _MOST_KEYS:
        axes.legend(fontsize=9)
    axes.set(xlabel=f"Predicted {short(name)}", ylabel=f"Observed {short(name)}", aspect="equal")
    axes.set_title(f"R² = {r2:z.2f}")
    return figure


def figures(summary: dict[str, Any], tables: dict[str, Any]) -> dict[str, Figure]:
    name, drawn = summary["roles"]["outcome"], {}
    for start, own in (("", summary), ("test_", summary.get("external"))):
        if own:
            r2 = own["metrics"]["r2"]["per_repeat"][0]
            drawn[f"{start}observed"] = _observed(tables[f"{start}predictions"], name, r2)
    return drawn | cohort_figures(summary)
