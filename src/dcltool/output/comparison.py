"""A comparison of recipes as text, a figure and a page, from the content of comparison.json."""

from pathlib import Path
from textwrap import fill
from typing import Any

from matplotlib.figure import Figure

from dcltool.errors import counted
from dcltool.output.report import write_page
from dcltool.output.style import GREY, colors, house_style
from dcltool.output.verdict import failed_checks
from dcltool.output.wording import aligned, scheme_text, warning_lines, with_interval

CAUTION = (
    "The best score here is optimistic, since it was picked on the same patients that it was "
    "measured on. The command discover chooses inside the training folds, so its score covers the "
    "choosing."
)


def score_columns(row: dict[str, Any], **columns: Any) -> dict[str, Any]:
    """A line of a table: `columns`, then each of the row's scores with the ends of its interval."""
    for name in ("bsr", "auc", "behind_best", "auc_behind_best"):
        if name in row:
            low, high = row[name]["ci"]
            columns |= {name: row[name]["value"], f"{name}_low": low, f"{name}_high": high}
    return columns


def finding(summary: dict[str, Any]) -> str:
    best, *others = summary["recipes"]
    if best["bsr"]["ci"][0] <= summary["chance"]:
        return "Even the best recipe is not distinguishable from chance."
    return _ranking(best, others) + " The scores may be good for the wrong reason." * bool(
        failed_checks(summary.get("checks", []))
    )


def _ranking(best: dict[str, Any], others: list[dict[str, Any]]) -> str:
    beaten = sum(row["behind_best"]["ci"][0] > 0 for row in others)
    if not beaten:
        return f"No recipe is clearly better than another. {best['name']} scored highest."
    among = counted(len(others), "other")
    return f"{best['name']} scored highest, and clearly above {beaten} of {among}."


def _protocol(summary: dict[str, Any]) -> str:
    size = summary["input"]
    return (
        f"{scheme_text(summary['validation'])} on {counted(size['samples'], 'sample')} of "
        f"{counted(size['subjects'], 'subject')}, with the same folds for every recipe. Guessing "
        f"gives a BSR of {summary['chance']:.2f}."
    )


def score_rows(summary: dict[str, Any]) -> list[tuple[str, ...]]:
    rows = [
        (
            row["name"],
            f"{row['features']:,}",
            with_interval(row["bsr"]),
            with_interval(row["behind_best"]) if "behind_best" in row else "",
            with_interval(row["auc"]),
        )
        for row in summary["recipes"]
    ]
    return [("Recipe", "Features", "BSR (95% interval)", "Behind the best by", "AUC"), *rows]


def comparison_text(summary: dict[str, Any]) -> str:
    paragraphs = [
        finding(summary),
        *warning_lines(summary),
        "\n".join(aligned(score_rows(summary))),
    ]
    wrapped = [fill(text, 100) for text in (*paragraphs[:-1], _protocol(summary), CAUTION)]
    return "\n\n".join([*wrapped[:-2], paragraphs[-1], *wrapped[-2:]])


def score_figure(summary: dict[str, Any]) -> Figure:
    rows, (color,) = summary["recipes"], colors(1)
    figure = Figure(figsize=(10, 1.3 + 0.5 * len(rows)))
    scores, gaps = figure.subplots(1, 2, sharey=True)
    for axes, key, line in ((scores, "bsr", summary["chance"]), (gaps, "behind_best", 0)):
        for i, row in enumerate(rows):
            if key in row:
                axes.plot(row[key]["ci"], [i, i], color=color, lw=2, clip_on=False)
                axes.plot(row[key]["value"], i, "o", color=color, ms=8, clip_on=False)
        axes.axvline(line, color=GREY, ls="--", lw=1)
    scores.set_yticks(range(len(rows)), [fill(row["name"], 42, max_lines=2) for row in rows])
    scores.set(xlim=(0, 1), ylim=(len(rows) - 0.5, -0.5), xlabel="Balanced success rate")
    gaps.set(xlabel="Behind the best by, on the same subjects")
    return figure


def write_comparison(summary: dict[str, Any], folder: Path) -> None:
    with house_style():
        figures = {"comparison": score_figure(summary)}
    texts = {"finding": finding(summary), "protocol": _protocol(summary), "caution": CAUTION}
    write_page("comparison", figures, folder, summary, rows=score_rows(summary), **texts)
