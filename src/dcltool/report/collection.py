"""The result of `collect`."""

import math
from dataclasses import dataclass
from pathlib import Path
from textwrap import fill
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from dcltool.engine.targets import target_of
from dcltool.errors import DclError, counted
from dcltool.io.atomic import PathLike
from dcltool.report.comparison import CAUTION, flat, score_rows, scored_on
from dcltool.report.result import Result
from dcltool.report.score_figures import comparison_figure
from dcltool.report.wording import aligned, scheme_text
from dcltool.validation.verdict import comparison_verdict

_UNPAIRED = (
    "These results do not record whose samples they scored, so there are no paired differences. "
    "Run one of them again."
)


def _protocol(group: dict[str, Any]) -> str:
    validation, size = group["validation"], group["test"] or group["recipes"][0]["input"]
    how = "One frozen model, scored" if validation["scheme"] == "test" else scheme_text(validation)
    if validation["protocol"] == "carried-features":
        how = f"Only the features were carried over. {how}"
    return scored_on(how, size, group)


def _finding(group: dict[str, Any]) -> str:
    best, *others = group["recipes"]
    if not others:
        return f"{best['verdict']['headline']}."
    return comparison_verdict(group) if "behind_best" in others[0] else _UNPAIRED


def _once(rows: list[dict[str, Any]], texts: list[list[str]]) -> list[str]:
    """Each of the rows' texts once, with the recipes that it concerns unless that is all."""
    about: dict[str, list[str]] = {}
    for row, own in zip(rows, texts, strict=True):
        for text in own:
            about.setdefault(text, []).append(row["name"])
    return [t if len(n) >= len(rows) else f"{'; '.join(n)}: {t}" for t, n in about.items()]


def _section(group: dict[str, Any]) -> dict[str, Any]:
    rows = group["recipes"]
    tested = f", tested on {group['test']['name']}" if group["test"] else ""
    return {
        "title": f"“{group['label']}” in {group['dataset']}{tested}",
        "protocol": _protocol(group),
        "finding": _finding(group),
        "rows": score_rows(group),
        "recipes": rows,
        "warnings": _once(rows, [[check["text"] for check in r["failed_checks"]] for r in rows]),
        "notes": _once(rows, [row["notes"] for row in rows]),
    }


def _caution(summary: dict[str, Any]) -> str:
    return CAUTION if any(len(group["recipes"]) > 1 for group in summary["groups"]) else ""


@dataclass(frozen=True, repr=False)
class Collection(Result):
    """`summary` is the content of collection.json. A group's recipes share samples and folds."""

    name = "collection"

    @property
    def table(self) -> pd.DataFrame:
        rows = []
        for number, group in enumerate(self.summary["groups"], start=1):
            first, *others = (metric.name for metric in target_of(group).metrics)
            names = first, *others, "behind_best", *(f"{name}_behind_best" for name in others)
            blank = flat({name: {"value": math.nan, "ci": [math.nan] * 2} for name in names})
            rows += [
                {
                    "group": number,
                    "dataset": row["dataset"],
                    "test": group["test"] and group["test"]["name"],
                    "label": group["label"],
                    "validation": group["validation"]["scheme"],
                    "recipe": row["name"],
                    "features": row["features"],
                    **blank | flat(row),
                    "chance": group["chance"],
                    "p_value": row["p_value"],
                    "verdict": row["verdict"]["headline"],
                    "failed_checks": ", ".join(check["name"] for check in row["failed_checks"]),
                    "folder": row["folder"],
                }
                for row in group["recipes"]
            ]
        return pd.DataFrame(rows)

    def tables(self) -> dict[str, pd.DataFrame | None]:
        return {"comparison": self.table}

    def figures(self) -> dict[str, Figure]:
        groups = enumerate(self.summary["groups"], start=1)
        return {f"comparison_{n}": comparison_figure(g) for n, g in groups if len(g["recipes"]) > 1}

    def write(self, folder: PathLike) -> None:
        for name in ("metrics.json", "comparison.json"):
            if Path(folder, name).exists():
                raise DclError(
                    f"{folder} holds the results of another command ({name}), and this would "
                    "replace them. Name another folder."
                )
        super().write(folder)

    @staticmethod
    def _text(summary: dict[str, Any]) -> str:
        parts = []
        for section in map(_section, summary["groups"]):
            verdicts = [(row["name"], row["verdict"]["headline"]) for row in section["recipes"]]
            parts += [
                fill("{title}. {protocol} {finding}".format(**section), 100),
                *(fill(f"Warning: {text}", 100) for text in section["warnings"]),
                "\n".join(aligned(section["rows"])),
                "\n".join(aligned(verdicts, 2)) if len(verdicts) > 1 else "",
            ]
        return "\n\n".join(filter(None, [*parts, fill(_caution(summary), 100)]))

    @staticmethod
    def _page(summary: dict[str, Any]) -> dict[str, Any]:
        groups = summary["groups"]
        rows = [row for group in groups for row in group["recipes"]]
        cohorts = [("Input", row["input"]) for row in rows] + [("Test", g["test"]) for g in groups]
        return {
            "versions": {name: " or ".join(each) for name, each in summary["versions"].items()},
            "sections": [_section(group) for group in groups],
            "protocol": f"{counted(len(rows), 'result')} in {counted(len(groups), 'group')}. The "
            "results in a group are on the same samples and folds.",
            "caution": _caution(summary),
            "cohorts": list({repr(cohort): cohort for cohort in cohorts}.values()),
            "seed": " or ".join(dict.fromkeys(str(row["seed"]) for row in rows)),
        }
