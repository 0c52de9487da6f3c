"""The scores in a finished folder, with what it takes to pair them with others."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dcltool.api.summary import FORMAT
from dcltool.engine.splits import Scheme
from dcltool.errors import DclError
from dcltool.evaluators.rates import BSR
from dcltool.files.results import damaged, read_metrics, read_scores
from dcltool.plugin.held_out import HeldOut

_SIZES = ("samples", "subjects", "data_sha256")
_PREDICTIONS = {"sample": object, "repeat": int, "fold": int, "label": object, "predicted": object}
_FROZEN = {"protocol": "frozen-model", "scheme": "test", "folds": 1, "repeats": 1}


@dataclass(frozen=True)
class Finished:
    """One recipe on one cohort. `row` and `setting` are entries of collection.json.

    Those with equal `key` predicted the same samples in the same folds. `held_out` has no
    subjects if metrics.json is from before it numbered them.
    """

    row: dict[str, Any]
    setting: dict[str, Any]
    key: tuple[Any, ...]
    held_out: HeldOut
    versions: dict[str, str]


def read_finished(folder: Path, dataset: str | None) -> list[Finished]:
    """The folder's result and, from `discover --test`, that in the second cohort."""
    summary = read_metrics(folder, FORMAT)
    try:
        found = [_finished(summary, folder / "predictions.tsv", dataset)]
        if external := summary.get("external"):
            validation = _FROZEN | {"median_features": len(summary["discovery"]["panel"])}
            outside = summary | external | {"validation": validation}
            found.append(_finished(outside, folder / "test_predictions.tsv", dataset))
    except DclError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise damaged(folder / "metrics.json", "lacks entries that dcltool writes") from error
    return found


def _finished(summary: dict[str, Any], predictions: Path, dataset: str | None) -> Finished:
    validation, metrics = summary["validation"], summary["metrics"]
    training, test = summary["input"], summary["test"]
    held_out, samples = _held_out(summary, predictions)
    row = {
        "dataset": dataset or _file_name(training),
        "name": _recipe_name(summary),
        "recipe": summary["recipe"],
        "features": validation["median_features"]
        if "median_features" in validation
        else max(validation["features_used"]),
        **{name: _score(metrics[name]) for name in ("bsr", "auc")},
        "p_value": metrics["bsr"]["p_value"],
        "verdict": {k: summary["verdict"][k] for k in ("signal", "doubts", "headline", "evidence")},
        "failed_checks": [
            {"name": check["name"], "text": check["text"]}
            for check in summary["checks"]
            if check["status"] == "warning"
        ],
        "notes": list(summary["notes"]),
        "input": _cohort(training),
        "seed": summary["seed"],
        "folder": str(predictions.parent),
    }
    setting = {
        "label": summary["roles"]["label"],
        "chance": float(metrics["bsr"]["chance"]),
        "validation": {key: validation[key] for key in _FROZEN},
        "test": test and _cohort(test) | {"name": _file_name(test)},
    }
    labels = [held_out.classes[c] for c in held_out.y]
    key = (
        dataset or training["data_sha256"],
        test and test["data_sha256"],
        (test or training)["subjects"],
        *setting["validation"].values(),
        setting["label"],
        (tuple(samples), tuple(labels), held_out.folds.tobytes()),
    )
    return Finished(row, setting, key, held_out, dict(summary["versions"]))


def _held_out(summary: dict[str, Any], path: Path) -> tuple[HeldOut, list[str]]:
    """What the evaluators were given, and the samples' names."""
    validation, cohort = summary["validation"], summary["test"] or summary["input"]
    scheme = Scheme(validation["scheme"], summary["seed"], repeats=validation["repeats"])
    if scheme.name not in ("kfold", "loso", "batch", "test"):
        raise ValueError(f"Unknown scheme {scheme.name!r}.")
    classes, size = pd.Index(summary["classes"]), cohort["samples"]
    scored: dict[str, type] = {f"score_{name}": float for name in classes}
    table = read_scores(path, _PREDICTIONS | scored, scheme.repeats * size)
    y, predicted = (classes.get_indexer(table[c]).reshape(-1, size) for c in ("label", "predicted"))
    folds, basis = table["fold"].to_numpy().reshape(-1, size), summary["metrics"]["auc"]["basis"]
    ranking = table
    if basis == "matched":
        ranking = read_scores(path.with_name("auc_scores.tsv"), {"sample": object} | scored, size)
    subjects = cohort.get("subject_numbers", [])
    held_out = HeldOut(
        classes=summary["classes"],
        positive=None if summary["positive"] is None else classes.get_loc(summary["positive"]),
        y=y[0],
        subjects=np.array(subjects, dtype=int).reshape(size if subjects else 0),
        folds=folds,
        predicted=predicted,
        scores=table[list(scored)].to_numpy().reshape(-1, size, len(classes)),
        ranking_scores=ranking[list(scored)].to_numpy().reshape(-1, size, len(classes)),
        blocks=folds[0] if basis == "within-batch" else np.zeros(size, dtype=int),
        ranking_basis=basis,
        seed=scheme.seed,
        dependence=scheme.dependence,
    )
    if not np.isclose(BSR().statistics(held_out)["bsr"], summary["metrics"]["bsr"]["value"]):
        raise damaged(path, "does not give the score in metrics.json")
    return held_out, table["sample"].tolist()[:size]


def _score(metric: dict[str, Any]) -> dict[str, Any]:
    low, high = map(float, metric["ci"])
    return {"value": float(metric["value"]), "ci": [low, high]}


def _cohort(cohort: dict[str, Any]) -> dict[str, Any]:
    on_disk = {key: cohort[key] for key in ("file", "sha256") if key in cohort}
    return {key: cohort[key] for key in _SIZES} | on_disk


def _file_name(cohort: dict[str, Any]) -> str:
    """A result from the Python API has no file."""
    return cohort.get("file") or f"data {cohort['data_sha256'][:8]}"


def _recipe_name(summary: dict[str, Any]) -> str:
    steps = [method["name"] for method in summary["methods"] if method["slot"] != "preprocess"]
    return summary.get("name") or ("discover" if "discovery" in summary else " → ".join(steps))
