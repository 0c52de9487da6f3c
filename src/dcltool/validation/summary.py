"""The content of metrics.json, comparison.json and predictions.tsv."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from dcltool.data.cohort import Cohort
from dcltool.data.counts import parts_of
from dcltool.data.known_names import renaming
from dcltool.data.omics import measured_modalities
from dcltool.errors import counted, logger
from dcltool.io.results import FORMAT
from dcltool.plugin.registry import versions
from dcltool.preprocessing.counts import UNIT
from dcltool.validation.checks import Check, run_checks
from dcltool.validation.classes.phases import early_late
from dcltool.validation.protocols import Validation, scheme_of
from dcltool.validation.scoring import Score, best_first
from dcltool.validation.verdict import verdict


def _describe(cohort: Cohort) -> dict[str, Any]:
    samples = cohort.samples
    return {
        "data_sha256": cohort.checksum,
        "samples": len(samples.X),
        "subjects": int(samples.subjects.max()) + 1,
        "features": len(cohort.features),
        "missing_share": float(np.isnan(samples.X).mean()),
        **samples.target.describe(samples.subjects),
        "left_out": cohort.left_out,
        "subject_numbers": samples.subjects.tolist(),
        **({"cohorts": [*cohort.cohort_names]} if cohort.cohort_names else {}),
        **_modalities(cohort),
    }


def _modalities(cohort: Cohort) -> dict[str, Any]:
    if cohort.modality is None:
        return {}
    each = enumerate(measured_modalities(cohort).items())
    sizes = {
        name: {"features": int((cohort.modality == c).sum()), "samples": int(has.sum())}
        for c, (name, has) in each
    }
    return {"modalities": sizes}


def _counts(cohort: Cohort, normalize: str) -> dict[str, Any]:
    """If TMM is used: its `parts` name the modalities or cohorts, unless it is used on all."""
    parts = [*parts_of(cohort)]
    names = [part.name for part in parts if part.is_corrected(normalize)]
    return {"counts": {"parts": names * (len(names) < len(parts))}} if names else {}


def _finished(validation: Validation, summary: dict[str, Any]) -> dict[str, Any]:
    """With the entries that both summaries have."""
    analysis = validation.analysis
    summary["validation"] |= scheme_of(validation)
    summary |= {"include": analysis.include} if analysis.include else {}
    summary["input"] = _describe(analysis.cohort) | {"label_free": analysis.cohort.label_free}
    more = {"notes": analysis.notes.texts, "seed": analysis.seed, "versions": versions()}
    return json.loads(json.dumps({"format": FORMAT, **summary, **more}))


def summarize(
    validation: Validation, found: Score, checks: list[Check], **more: Any
) -> dict[str, Any]:
    analysis, test = validation.analysis, validation.test
    cohort, recipe, panel = analysis.cohort, analysis.recipe, analysis.panel
    given = panel and {"blind": panel.blind, "features": [*cohort.features[panel.mask]]}
    given = given and panel and given | panel.matches.to_dict()
    matches = renaming(test.source).matches.to_dict() if test else {}
    scored = [each for each in found.folds if each.fold.repeat]
    logs, sizes = Counter(each.log for each in scored), [len(each.used) for each in scored]
    _comment(validation, found, logs)
    summary = {
        "name": found.name,
        "recipe": recipe.to_dict(),
        "metrics": found.metrics,
        **found.target.stored(),
        "roles": asdict(cohort.roles) | {"subject": cohort.roles.subject or None},
        "validation": {
            "protocol": validation.protocol,
            "permutations": len(found.metrics[found.target.primary.name].get("null", ())),
            "features_used": [min(sizes), max(sizes)],
            "median_features": found.features,
            "log": logs,
            "tuned": {k: Counter(each.chosen[k] for each in scored) for k in scored[0].chosen},
            "carried_features": validation.carried,
        },
        "panel": given and {"chosen_elsewhere": True, **given},
        "methods": [
            {
                "slot": step.kind,
                "name": str(step),
                "summary": step.declaration.summary,
                "phrase": step.declaration.for_target(found.target.kind).phrase,
                "citation": step.declaration.citation,
            }
            for step in recipe.steps
        ],
        "test": test and _describe(test) | {"other_scale": validation.other_scale} | matches,
        "checks": checks,
        **more,
    }
    summary = _finished(validation, summary)
    summary["input"] |= _counts(cohort, recipe.preprocess.params["normalize"])
    return summary | {"verdict": verdict(summary)}


def _comment(validation: Validation, found: Score, logs: Counter[str]) -> None:
    notes, target = validation.analysis.notes, found.target
    if empty := sum(not each.used.size for each in found.folds):
        then = f"predict the same {target.noun} for everyone, which scores chance"
        notes.add(
            f"The selector chose no feature in {empty} of {counted(len(found.folds), 'fold')}. "
            f"Those {'use the clinical columns alone' if validation.analysis.include else then}."
        )
    pooled = validation.splitter.name == "batch" and found.held_out.ranking_basis == "pooled"
    for metric in (each for each in target.metrics if each.ranks and pooled):
        notes.add(
            f"A {target.stratum} shares no batch with another, so {metric.name.upper()} compares "
            "scores from different folds' models, which can bias it."
        )
    decided = ", ".join(f"{log} in {count} of {logs.total()} folds" for log, count in logs.items())
    logger.info("Preprocessing took %s.", decided)
    if len({log.count(UNIT) for log in logs}) > 1 and not validation.analysis.cohort.cohort_names:
        notes.add(
            f"The folds took {decided}. Settle it with preprocess --normalize tmm or --normalize "
            "none."
        )
    elif len(logs) > 1 and "no logarithm" in logs and not validation.analysis.cohort.cohort_names:
        notes.add(f"--log auto took {decided}. Settle it with preprocess --log 2 or --log none.")
    notes.add(*target.cautions(found.metrics))


def summarize_comparison(validation: Validation, scores: Sequence[Score]) -> dict[str, Any]:
    analysis, target = validation.analysis, scores[0].target
    ranked = [scores[i] for i in best_first(scores)]
    rows = [each.row | {"recipe": analysis.recipes[each.name].to_dict()} for each in ranked]
    pairs = [{"first": a.name, "second": b.name} | a.lead(b) for a, b in combinations(ranked, 2)]
    for row, pair in zip(rows[1:], pairs, strict=False):
        row["behind_best"] = pair[target.primary.name]
    summary = {
        "recipes": rows,
        "differences": pairs,
        "target": target.kind,
        "chance": target.primary.chance(scores[0].held_out),
        "label": target.label,
        "validation": {},
        "checks": run_checks(analysis.cohort, analysis.seed),
    }
    return _finished(validation, summary)


def prediction_tables(
    validation: Validation, found: Score
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The predictions in the file's order, and the scores that were ranked, if those are others."""
    cohort, target, held_out = validation.scored, found.target, found.held_out

    names = np.array(cohort.cohort_names, dtype=object)
    where = {"cohort": names[cohort.samples.cohort]} if names.size else {}

    def table(predicted: np.ndarray | None, scores: np.ndarray, **first: Any) -> pd.DataFrame:
        columns = first | target.observed() | target.columns(predicted, scores) | where
        return pd.DataFrame({"sample": cohort.names, **columns}).iloc[np.argsort(cohort.rows)]

    repeats = enumerate(zip(held_out.predicted, held_out.scores, held_out.folds, strict=True), 1)
    tables = [table(*said, repeat=repeat, fold=folds) for repeat, (*said, folds) in repeats]
    predictions = pd.concat(tables, ignore_index=True)
    for phases in early_late(validation).values() if "early_late" in found.metrics else ():
        predictions = phases.added_to(predictions)
    if held_out.ranking_basis != "matched":
        return predictions, None
    return predictions, table(None, held_out.ranking_scores[0]).reset_index(drop=True)


def calibrated_table(*scored: tuple[Validation, Score]) -> pd.DataFrame | None:
    """The predictions after calibration, of the samples in cohorts that were large enough."""
    tables = []
    for validation, found in scored:
        if not (validation.groups and "calibrated" in validation.extras):
            continue
        (codes, names), said = validation.groups, found.answers("calibrated")[1]
        columns = found.target.columns(np.nan_to_num(said[:, 0]).astype(int), said[:, 1:])
        where = np.array(names, dtype=object)[codes[validation.first_scored :]]
        first = {"sample": validation.scored.names, "cohort": where} | found.target.observed()
        order = np.argsort(validation.scored.rows)
        if (done := order[~np.isnan(said[order, 0])]).size:
            tables.append(pd.DataFrame(first | columns).iloc[done])
    return pd.concat(tables, ignore_index=True) if tables else None
