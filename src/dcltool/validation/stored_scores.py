"""The scores in finished folders, and the content of collection.json."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dcltool.engine.splits import Splitter
from dcltool.engine.targets import target_of
from dcltool.errors import DclError
from dcltool.io.results import FORMAT, damaged, predicted_column, read_metrics, read_scores
from dcltool.validation.scoring import Score, best_first

_FROZEN = {"protocol": "frozen-model", "scheme": "test", "folds": 1, "repeats": 1}

# A score, what its row in collection.json says beyond that, and the entries of its group.
_Member = tuple[Score, dict[str, Any], dict[str, Any]]


def summarize_folders(folders: Sequence[Path], datasets: Sequence[str | None]) -> dict[str, Any]:
    """Results that predicted the same samples in the same folds form a group."""
    alike: dict[tuple[Any, ...], list[_Member]] = {}
    used: set[tuple[str, str]] = set()
    for folder, dataset in zip(folders, datasets, strict=True):
        summary = read_metrics(folder)
        try:
            results = {"predictions.tsv": summary}
            if external := summary.get("external"):
                validation = _FROZEN | {"median_features": len(summary["discovery"]["panel"])}
                results["test_predictions.tsv"] = summary | external | {"validation": validation}
            for file, result in results.items():
                key, member = _member(result, folder / file, dataset)
                alike.setdefault(key, []).append(member)
            used |= summary["versions"].items()
        except DclError:
            raise
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise damaged(folder / "metrics.json", "lacks entries that dcltool writes") from error
    groups = [_group(members) for members in alike.values()]
    order = list(dict.fromkeys(group["dataset"] for group in groups))
    groups.sort(key=lambda group: (order.index(group["dataset"]), group["test"] is not None))
    versions = {name: sorted(n for each, n in used if each == name) for name, _ in sorted(used)}
    return {"format": FORMAT, "groups": groups, "versions": versions}


def _group(members: list[_Member]) -> dict[str, Any]:
    dataset = ", ".join(dict.fromkeys(about["dataset"] for _, about, _ in members))
    ranked = [members[i] for i in best_first([each for each, _, _ in members])]
    (best, _, setting), rows = ranked[0], [each.row | about for each, about, _ in ranked]
    uses = Counter(row["name"] for row in rows)
    for row in (row for row in rows if uses[row["name"]] > 1):
        row["name"] += f" ({row['folder']})"
    # The first versions of metrics.json do not number the subjects.
    if known := [each.held_out.subjects for each, _, _ in ranked if each.held_out.subjects.size]:
        best = replace(best, held_out=replace(best.held_out, subjects=known[0]))
        for row, (each, _, _) in zip(rows[1:], ranked[1:], strict=True):
            gaps = best.lead(each)
            row["behind_best"] = gaps.pop(best.target.primary.name)
            row |= {f"{name}_behind_best": gap for name, gap in gaps.items()}
    return {"dataset": dataset, **setting, "recipes": rows}


def _member(summary: dict[str, Any], path: Path, dataset: str | None) -> tuple[tuple, _Member]:
    training, test = summary["input"], summary["test"]
    found, table = _read_score(summary, path)
    primary = found.metrics[found.target.primary.name]
    about = {
        "dataset": dataset or _file_name(training),
        "recipe": summary["recipe"],
        "p_value": primary["p_value"],
        "verdict": {k: summary["verdict"][k] for k in ("signal", "doubts", "headline", "evidence")},
        "failed_checks": [
            {"name": check["name"], "text": check["text"]}
            for check in summary["checks"]
            if check["status"] == "warning"
        ],
        "notes": list(summary["notes"]),
        "input": _cohort(training),
        "seed": summary["seed"],
        "folder": str(path.parent),
    }
    setting: dict[str, Any] = {
        "target": found.target.kind,
        "label": found.target.label,
        "chance": float(primary["chance"]),
        "validation": {key: summary["validation"][key] for key in _FROZEN},
        "test": test and _cohort(test) | {"name": _file_name(test)},
    }
    key = (
        *(dataset or training["data_sha256"], test and test["data_sha256"]),
        *((test or training)["subjects"], *setting["validation"].values(), setting["label"]),
        *(tuple(table[name]) for name in ("sample", "fold", *found.target.observed())),
    )
    return key, (found, found.row | about, setting)


def _read_score(summary: dict[str, Any], path: Path) -> tuple[Score, pd.DataFrame]:
    """What the evaluators were given, and the table that it is from."""
    validation, cohort = summary["validation"], summary["test"] or summary["input"]
    splitter = Splitter(validation["scheme"], summary["seed"], repeats=validation["repeats"])
    if splitter.name not in ("kfold", "loso", "batch", "cohort", "test"):
        raise ValueError(f"Unknown scheme {splitter.name!r}.")
    target = target_of(summary).restored(predicted_column(summary), summary)
    metrics, size = summary["metrics"], cohort["samples"]
    basis = next((metrics[m.name]["basis"] for m in target.metrics if m.ranks), "pooled")
    subjects = np.array(cohort.get("subject_numbers", []), dtype=int)
    subjects = subjects.reshape(size) if subjects.size else subjects
    file, table = path, read_scores(path, splitter.repeats * size)
    try:
        target, predicted, scores = target.from_columns(table)
        ranking, folds = scores, table["fold"].to_numpy().reshape(-1, size)
        if basis == "matched":
            file = path.with_name("auc_scores.tsv")
            ranking = target.from_columns(read_scores(file, size))[2]
        scores, ranking = map(np.asarray_chkfinite, (scores, ranking))
    except (KeyError, ValueError) as error:
        raise error if isinstance(error, DclError) else damaged(file, "has been edited") from None
    target, shape = target.take(np.arange(size)), (-1, size, scores.shape[1])
    parts = {"scores": scores.reshape(shape), "ranking_scores": ranking.reshape(shape)}
    cohorts = pd.factorize(table["cohort"][:size])[0] if "cohort" in table else 0 * folds[0]
    blocks = folds[0] * (basis == "within-batch") + cohorts * (folds.max() + 1)
    parts |= {"folds": folds, "blocks": blocks, "cohorts": cohorts}
    held_out = target.held_out(subjects, splitter.seed, predicted.reshape(-1, size), **parts)
    held_out = replace(held_out, dependence=splitter.dependence)
    if not np.isclose(target.primary.value(held_out), metrics[target.primary.name]["value"]):
        raise damaged(path, "does not give the score in metrics.json")
    steps = [method["name"] for method in summary["methods"] if method["slot"] != "preprocess"]
    name = summary.get("name") or ("discover" if "discovery" in summary else " → ".join(steps))
    features = validation.get("median_features", validation.get("features_used", [0])[-1])
    return Score(name, target, held_out, metrics, features), table


def _cohort(cohort: dict[str, Any]) -> dict[str, Any]:
    on_disk = {key: cohort[key] for key in ("file", "sha256") if key in cohort}
    return {key: cohort[key] for key in ("samples", "subjects", "data_sha256")} | on_disk


def _file_name(cohort: dict[str, Any]) -> str:
    """A result from the Python API has no file."""
    return cohort.get("file") or f"data {cohort['data_sha256'][:8]}"
