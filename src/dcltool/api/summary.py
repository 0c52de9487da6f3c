"""The content of metrics.json and predictions.tsv."""

import json
import logging
import platform
from collections import Counter
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from dcltool.api.design import Design
from dcltool.api.given_panel import GivenPanel
from dcltool.api.job import Job
from dcltool.engine.cohort import Cohort
from dcltool.engine.positive import is_guess
from dcltool.engine.samples import membership
from dcltool.engine.validation import Outcome
from dcltool.evaluators.phases import PHASES, EarlyLate
from dcltool.plugin.held_out import HeldOut
from dcltool.plugin.registry import registry

logger = logging.getLogger("dcltool")

FORMAT = 1
_LIBRARIES = (
    "anndata",
    "numba",
    "numpy",
    "scanpy",
    "scikit-learn",
    "scipy",
    "torch",
    "umap-learn",
)


def describe_cohort(cohort: Cohort) -> dict[str, Any]:
    y, subjects = cohort.samples.labels, cohort.samples.subjects
    sizes = zip(cohort.classes, np.bincount(y), membership(y, subjects).sum(axis=0), strict=True)
    return {
        "data_sha256": cohort.checksum(),
        "samples": len(y),
        "subjects": int(subjects.max()) + 1,
        "features": len(cohort.features),
        "missing_share": float(np.isnan(cohort.samples.X).mean()),
        "per_class": {name: {"samples": int(n), "subjects": int(s)} for name, n, s in sizes},
        "left_out": cohort.left_out,
        "subject_numbers": subjects.tolist(),
    }


def versions() -> dict[str, str]:
    return {
        **{entry.package: entry.version for entry in registry().entries.values()},
        "python": platform.python_version(),
        **{name: version(name) for name in _LIBRARIES},
    }


def summarize(
    job: Job,
    design: Design,
    outcomes: list[Outcome],
    metrics: dict[str, Any],
    permutations: int,
    panel: GivenPanel | None,
) -> dict[str, Any]:
    cohort, recipe = job.cohort, job.record.recipe
    procedure, scheme, external = design.procedure, design.procedure.scheme, design.external
    scored = [outcome for outcome in outcomes if outcome.fold.repeat]
    logs = Counter(outcome.log for outcome in scored)
    decided = ", ".join(f"{log} in {count} of {len(scored)} folds" for log, count in logs.items())
    logger.info("Preprocessing took %s.", decided)
    if len(logs) > 1 and "no logarithm" in logs:
        job.notes.add(
            f"--log auto took {decided}. Settle it with preprocess --log 2 or --log none."
        )
    bsr = metrics["bsr"]
    if bsr.get("matched", 0) > bsr["value"] + 0.05:
        job.notes.add(
            "Leaving out one subject tilts a model against that subject's class, which lowers "
            f"this BSR. Models that leave out one of every class reach {bsr['matched']:.2f}. In a "
            "cohort this small, prefer --cv kfold."
        )
    sizes = [len(outcome.used) for outcome in scored]
    summary = {
        "format": FORMAT,
        "recipe": recipe.to_dict(),
        "metrics": metrics,
        "classes": procedure.classes,
        "positive": None if procedure.positive is None else procedure.classes[procedure.positive],
        "positive_guessed": is_guess(procedure.classes, cohort.roles.positive),
        "roles": asdict(cohort.roles) | {"subject": cohort.roles.subject or None},
        "validation": {
            "protocol": design.protocol,
            "scheme": scheme.name,
            "folds": max(outcome.fold.number for outcome in scored),
            "repeats": scheme.repeats,
            "permutations": permutations,
            "features_used": [min(sizes), max(sizes)],
            "median_features": int(np.median(sizes)),
            "log": dict(logs),
            "tuned": {key: Counter(o.chosen[key] for o in scored) for key in scored[0].chosen},
            "carried_features": design.carried,
        },
        "panel": None
        if panel is None
        else {
            "chosen_elsewhere": True,
            "blind": panel.blind,
            "features": cohort.features[panel.mask].tolist(),
        },
        "methods": [
            {
                "slot": step.kind,
                "name": str(step),
                "summary": step.declaration.summary,
                "citation": step.declaration.citation,
            }
            for step in recipe.steps
        ],
        "input": describe_cohort(cohort) | {"label_free": job.label_free},
        "test": external
        and describe_cohort(external.cohort) | {"other_scale": external.other_scale},
        "notes": job.notes.texts,
        "seed": job.record.seed,
        "versions": versions(),
    }
    return json.loads(json.dumps(summary))


def prediction_tables(
    held_out: HeldOut, cohort: Cohort, phases: EarlyLate | None
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The predictions in the file's order, and the scores behind AUC where those are others."""
    order, classes = np.argsort(cohort.rows), np.array(held_out.classes, dtype=object)

    def table(scores: np.ndarray, **columns: Any) -> pd.DataFrame:
        named = {f"score_{name}": scores[:, c] for c, name in enumerate(classes)}
        return pd.DataFrame({"sample": cohort.names, **columns, **named}).iloc[order]

    label = classes[held_out.y]
    repeats = zip(held_out.scores, held_out.folds, held_out.predicted, strict=True)
    predictions = pd.concat(
        [
            table(scores, repeat=repeat, fold=folds, label=label, predicted=classes[predicted])
            for repeat, (scores, folds, predicted) in enumerate(repeats, start=1)
        ],
        ignore_index=True,
    )
    if phases is not None:
        phase = {name: PHASES[int(late)] for name, late in zip(classes, phases.late, strict=True)}
        predictions["phase"] = predictions["label"].map(phase)
        predictions["predicted_phase"] = predictions["predicted"].map(phase)
    if held_out.ranking_basis != "matched":
        return predictions, None
    return predictions, table(held_out.ranking_scores[0], label=label).reset_index(drop=True)
