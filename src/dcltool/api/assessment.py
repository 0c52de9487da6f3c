"""Runs a design: its folds, evaluators, probes, checks and permutations."""

import hashlib
import json
import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from anndata import AnnData

from dcltool.api.design import Design, phases_of
from dcltool.api.given_panel import GivenPanel
from dcltool.api.job import Job
from dcltool.api.result import Evaluation
from dcltool.api.summary import prediction_tables, summarize, versions
from dcltool.engine import checks
from dcltool.engine.batch_columns import batch_columns
from dcltool.engine.clinical import AtSpecificity, Baseline
from dcltool.engine.cohort import Cohort
from dcltool.engine.covariates import extract
from dcltool.engine.external import in_test_cohort
from dcltool.engine.gap_codes import UNKNOWN, literals
from dcltool.engine.ledger import Sharing
from dcltool.engine.notes import Notes
from dcltool.engine.permutation import null_distribution, p_value
from dcltool.engine.recipe import Recipe, Step
from dcltool.engine.shards import Shard
from dcltool.engine.validation import Outcome, run_folds
from dcltool.engine.workers import run_one, worker_count
from dcltool.errors import DclError, counted, listing
from dcltool.output.verdict import verdict
from dcltool.output.wording import duration
from dcltool.plugin import Param
from dcltool.plugin.held_out import HeldOut

logger = logging.getLogger("dcltool")

PERMUTATIONS = Param("permutations", "int", 0, "", low=0, high=100_000)
_COVARIATES = Param("covariates", "columns", (), "")


@dataclass(frozen=True)
class Assessment:
    result: Evaluation
    outcomes: list[Outcome]


def clinical_probes(
    job: Job,
    design: Design,
    files: Sequence[tuple[AnnData, Cohort]],
    specificity: float | None,
    covariates: Sequence[str] | str | None,
) -> dict[str, Any]:
    """`files` are those that the design's samples come from, in order."""
    probes: dict[str, Any] = {}
    if specificity is not None:
        probes["specificity"] = AtSpecificity(job.check_specificity(specificity))
    if names := _COVARIATES.parse(covariates or ()):
        parts = []
        for adata, cohort in files:
            if cohort.roles.label in names:
                raise DclError(
                    f"{cohort.roles.label!r} is the label. Leave it out of --covariates."
                )
            with in_test_cohort(design.external is not None and cohort is design.scored):
                roles = replace(cohort.roles, batch=None)
                obs = adata.obs.iloc[cohort.rows]
                parts.append(np.asarray(extract(obs, names, roles, literals(adata), UNKNOWN)))
                _check_complete(cohort, (parts[-1] != "").all(axis=1), names)
        probes["covariates"] = Baseline(names, np.vstack(parts))
    return probes


def _check_complete(cohort: Cohort, complete: np.ndarray, names: Sequence[str]) -> None:
    for c, name in enumerate(cohort.classes):
        own, subjects = cohort.samples.labels == c, cohort.samples.subjects
        if (count := len(set(subjects[own & complete]))) < min(3, len(set(subjects[own]))):
            raise DclError(
                f"The class {name!r} has {counted(count, 'subject')} with a value for all of "
                f"{listing(names)}, and a comparison needs three. Leave the column with the most "
                "gaps out of --covariates."
            )


def checks_of(adata: AnnData, job: Job, cohort: Cohort) -> list[checks.Check]:
    batches = batch_columns(adata.obs.iloc[cohort.rows], cohort.roles)
    return run_one(checks.run_checks, cohort, batches, job.record.seed, notes=Notes(quiet=True))


def identity_of(
    job: Job,
    design: Design,
    recipes: Sequence[Recipe],
    judges: Sequence[Step] = (),
    probes: Mapping[str, Any] | None = None,
    permutations: int = 0,
) -> dict[str, Any]:
    """All that the result of a fold or a permutation depends on."""
    procedure, cohorts = design.procedure, [job.cohort]
    cohorts += [design.external.cohort] if design.external else []
    model, preprocessor = procedure.model, procedure.model.preprocessor
    # A method may run a user's script, which no version number covers.
    settings = (step.build().get_params() for recipe in recipes for step in recipe.steps)
    files = (value for each in settings for value in each.values() if isinstance(value, Path))
    scripts = [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]
    return {
        "software": {k: v for k, v in versions().items() if k != "python"},
        "input": [[each.checksum() for each in cohorts], preprocessor.label_free],
        "recipe": [
            [[recipe.to_dict() for recipe in recipes], scripts],
            [model.lineage, preprocessor.panel, model.pair_support],
        ],
        "validation": [
            [design.protocol, vars(procedure.scheme), procedure.positive, procedure.absent],
            [[vars(step) for step in judges], design.scored.roles.cut, permutations],
            {name: vars(probe) for name, probe in (probes or {}).items()},
        ],
    }


def assess(
    job: Job,
    design: Design,
    judges: list[Step],
    checked: tuple[AnnData, Cohort] | None,
    *,
    probes: Mapping[str, Any],
    permutations: int = 0,
    jobs: int = 1,
    panel: GivenPanel | None = None,
    sharing: Sharing | None = None,
) -> Assessment | Shard:
    """`checked` is the file to search for confounding, if any."""
    notes, samples, procedure = job.notes, design.samples, design.procedure
    folds = len(procedure.scheme.split(samples))
    ledger = (sharing or Sharing()).ledger(
        lambda: identity_of(job, design, [job.record.recipe], judges, probes, permutations)
    )
    found = checks_of(checked[0], job, checked[1]) if checked and not ledger.share else []
    evaluators = _build(judges, notes)
    if (phases := phases_of(design.scored, procedure.classes)) is not None:
        evaluators["early-late"] = phases
    tested = [each for each in evaluators.values() if hasattr(each, "statistics")]
    shuffle = partial(null_distribution, procedure, samples, tested, permutations, ledger, jobs)

    if not ledger.merging:
        logger.info("Refitting in %s: %s", counted(folds, "fold"), job.record.recipe)
    timed, started = not (ledger.done or probes), time.perf_counter()
    done = run_folds([replace(procedure, probes=dict(probes))], samples, ledger, jobs, notes)
    work = (time.perf_counter() - started) * worker_count(jobs, folds)
    if ledger.share:
        shuffle()
        return ledger.shard()
    (outcomes,) = done
    _comment(job, outcomes)
    held_out = procedure.pool(samples, outcomes)
    if procedure.scheme.name == "batch" and held_out.ranking_basis == "pooled":
        notes.add(
            "A class shares no batch with another, so AUC compares scores from different folds' "
            "models, which can bias it."
        )
    metrics = run_one(_measure, evaluators, held_out, notes=notes)
    for name, probe in probes.items():
        answers = procedure.gathered(outcomes, [outcome.probed[name] for outcome in outcomes])
        metrics |= run_one(probe.metrics, held_out, answers, notes=notes)

    if permutations and timed:
        seconds = work * permutations / worker_count(jobs, permutations)
        logger.info("%s will take %s.", counted(permutations, "permutation"), duration(seconds))
    nulls = shuffle()
    for name, observed in (item for each in tested for item in each.statistics(held_out).items()):
        null = [values[name] for values in nulls]
        metrics[name]["p_value"] = p_value(observed, null) if null else None
        if null:
            metrics[name]["null"] = null

    summary = summarize(job, design, outcomes, metrics, permutations, panel) | {"checks": found}
    summary["verdict"] = verdict(summary)
    result = Evaluation(summary, *prediction_tables(held_out, design.scored, phases))
    return Assessment(result, outcomes)


def _comment(job: Job, outcomes: list[Outcome]) -> None:
    if empty := sum(not outcome.used.size for outcome in outcomes):
        job.notes.add(
            f"The selector chose no feature in {empty} of {counted(len(outcomes), 'fold')}. Those "
            "predict the first class for everyone, which scores chance."
        )


def _build(judges: list[Step], notes: Notes) -> dict[str, Any]:
    """Every installed evaluator runs, so one that cannot be loaded must not stop the rest."""
    evaluators = {}
    for step in judges:
        try:
            evaluators[step.method] = step.build()
        except DclError as error:
            notes.add(f"Skipped an evaluator. {error}")
    return evaluators


def _measure(evaluators: dict[str, Any], held_out: HeldOut) -> dict[str, Any]:
    metrics: dict[str, Any] = {}
    for name, evaluator in evaluators.items():
        found = json.loads(json.dumps(evaluator.evaluate(held_out), allow_nan=False))
        if taken := found.keys() & metrics.keys():
            raise DclError(f"The evaluator {name!r} redefines {listing(taken)}. Uninstall it.")
        metrics |= found
    return metrics
