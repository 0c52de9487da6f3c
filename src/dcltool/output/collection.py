"""Collected results as text and a page, from the content of collection.json."""

from pathlib import Path
from textwrap import fill
from typing import Any

from dcltool.errors import counted
from dcltool.output.comparison import CAUTION, finding, score_figure, score_rows
from dcltool.output.report import write_page
from dcltool.output.style import house_style
from dcltool.output.wording import aligned, scheme_text

_UNPAIRED = (
    "These results do not record whose samples they scored, so there are no paired differences. "
    "Run one of them again."
)


def _protocol(group: dict[str, Any]) -> str:
    validation, size = group["validation"], group["test"] or group["recipes"][0]["input"]
    how = "One frozen model, scored" if validation["scheme"] == "test" else scheme_text(validation)
    if validation["protocol"] == "carried-features":
        how = f"Only the features were carried over. {how}"
    return (
        f"{how} on {counted(size['samples'], 'sample')} of {counted(size['subjects'], 'subject')}. "
        f"Guessing gives a BSR of {group['chance']:.2f}."
    )


def _finding(group: dict[str, Any]) -> str:
    best, *others = group["recipes"]
    if not others:
        return f"{best['verdict']['headline']}."
    return finding(group) if "behind_best" in others[0] else _UNPAIRED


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


def collection_text(summary: dict[str, Any]) -> str:
    parts = []
    for section in map(_section, summary["groups"]):
        verdicts = aligned([(r["name"], r["verdict"]["headline"]) for r in section["recipes"]], 2)
        parts += [
            fill("{title}. {protocol} {finding}".format(**section), 100),
            *(fill(f"Warning: {text}", 100) for text in section["warnings"]),
            "\n".join(aligned(section["rows"])),
            "\n".join(verdicts) if len(verdicts) > 1 else "",
        ]
    return "\n\n".join(filter(None, [*parts, fill(_caution(summary), 100)]))


def write_collection(summary: dict[str, Any], folder: Path) -> None:
    groups = summary["groups"]
    with house_style():
        figures = {
            f"comparison_{number}": score_figure(group)
            for number, group in enumerate(groups, start=1)
            if len(group["recipes"]) > 1
        }
    rows = [row for group in groups for row in group["recipes"]]
    cohorts = [("Input", row["input"]) for row in rows] + [("Test", g["test"]) for g in groups]
    write_page(
        "collection",
        figures,
        folder,
        {"versions": {name: " or ".join(each) for name, each in summary["versions"].items()}},
        sections=[_section(group) for group in groups],
        protocol=f"{counted(len(rows), 'result')} in {counted(len(groups), 'group')}. The results "
        "in a group are on the same samples and folds.",
        caution=_caution(summary),
        cohorts=list({repr(cohort): cohort for cohort in cohorts}.values()),
        seed=" or ".join(dict.fromkeys(str(row["seed"]) for row in rows)),
    )
