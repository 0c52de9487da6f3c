"""`evaluate`: how well a recipe diagnoses subjects that it has not seen."""

import json
import logging
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from anndata import AnnData

from dcltool.api import design as designs
from dcltool.api.job import Job, Options, prepare, record_of
from dcltool.api.result import Evaluation
from dcltool.api.summary import prediction_tables, summarize
from dcltool.engine import provenance
from dcltool.engine.external import External
from dcltool.engine.notes import Notes
from dcltool.engine.permutation import null_statistics, p_value
from dcltool.engine.recipe import Recipe, Step, assign
from dcltool.engine.validation import Outcome
from dcltool.engine.workers import run_all, run_one
from dcltool.errors import DclError, counted, listing, nearest, unknown
from dcltool.files.atomic import PathLike
from dcltool.files.panel import read_panel
from dcltool.plugin import Param
from dcltool.plugin.declaration import Kind
from dcltool.plugin.held_out import HeldOut
from dcltool.plugin.registry import registry

logger = logging.getLogger("dcltool")

_PERMUTATIONS = Param("permutations", "int", 0, "", low=0, high=100_000)
_JOBS = Param("jobs", "int", 1, "", low=-1, high=1024)


def evaluate(
    adata: AnnData,
    *,
    selector: str | None = None,
    reducer: str | None = None,
    classifier: str | None = None,
    n_features: int | None = None,
    params: Mapping[str, Any] | None = None,
    tune: Mapping[str, Any] | None = None,
    cv: str | None = None,
    folds: int = 5,
    repeats: int = 3,
    test: AnnData | None = None,
    retrain: bool = False,
    features: Iterable[str] | PathLike | None = None,
    permutations: int = 0,
    jobs: int = 1,
    **options: Unpack[Options],
) -> Evaluation:
    """Replay the file's recipe from `X` inside each training fold. `adata` is not changed.

    `selector`, `reducer` and `classifier` replace a slot, and `"none"` empties it. `params` holds
    what `-p` does, and `tune` a list of candidates for each parameter to tune. `features` is a
    panel chosen elsewhere: names, or the path of a list. `retrain` carries only the selected
    features over to `test`, and cross-validates there.

    >>> import dcltool
    >>> result = dcltool.evaluate(dcltool.example("iris"), label="label", reducer="pca")
    >>> low, high = result.metrics["bsr"]["ci"]
    >>> 0.8 < low < result.metrics["bsr"]["value"] < high < 1
    True
    """
    for key in options.keys() - Options.__annotations__.keys():
        raise unknown("option", key, [*Options.__annotations__, "params"])
    permutations, jobs = _PERMUTATIONS.parse(permutations), _JOBS.parse(jobs) or -1
    recipe = record_of(adata).recipe
    if features is not None and selector is None and recipe.selector is not None:
        logger.info("The panel takes the place of the selector %s.", recipe.selector.method)
        selector = "none"
    recipe = _with_methods(recipe, selector=selector, reducer=reducer, classifier=classifier)
    given = dict(params or {})
    if n_features is not None:
        if recipe.selector is None:
            raise DclError("--n-features needs a selector. Name one with --selector.")
        given["selector.n_features"] = n_features
    judges = [Step.of("evaluator", m.name, {}) for m in registry().methods("evaluator")]
    steps = assign([*(step.updated({}) for step in recipe.steps), *judges], given, tune)
    if any(step.kind == "evaluator" and step.candidates for step in steps):
        raise DclError("An evaluator's parameter cannot be tuned. Give it a value with -p.")
    recipe, judges = recipe.with_steps(*steps[: -len(judges)]), steps[-len(judges) :]

    job = prepare(adata, recipe, options)
    cohort, notes = job.cohort, job.notes
    provenance.check_intact(adata, cohort.roles.label)
    panel = None if features is None else _panel(adata if test is None else test, job, features)
    splitting = designs.Splitting(cv, folds, repeats)
    if test is not None:
        across = designs.carried_features if retrain else designs.frozen_model
        design = across(job, splitting, panel, adata, test)
    elif retrain:
        raise DclError("--retrain needs a second study. Name it with --test.")
    else:
        design = designs.cross_validation(job, splitting, panel)
    procedure, samples, scheme = design.procedure, design.samples, design.procedure.scheme
    all_folds = scheme.split(samples)
    evaluators = _build(judges, notes)
    if (phases := designs.phases_of(design.scored, procedure.classes)) is not None:
        evaluators["early-late"] = phases

    logger.info("Refitting in %s: %s", counted(len(all_folds), "fold"), recipe)
    outcomes = run_all(procedure.run_fold, [(samples, f) for f in all_folds], jobs, "Folds", notes)
    if design.external and scheme.name == "test":
        _check_coverage(job, design.external, outcomes[0])
    held_out = procedure.pool(samples, outcomes)
    if scheme.name == "batch" and held_out.ranking_basis == "pooled":
        notes.add(
            "A class shares no batch with another, so AUC compares scores from different folds' "
            "models, which can bias it."
        )
    metrics = run_one(_measure, evaluators, held_out, notes=notes)
    tested = [each for each in evaluators.values() if hasattr(each, "statistics")]
    tasks = [(procedure, samples, tested, index) for index in range(permutations)]
    # What methods say of shuffled labels is no caution about the real ones.
    unheard = Notes(quiet=True)
    nulls = run_all(null_statistics, tasks, jobs, "Permutations", unheard) if tasks else []
    for name, observed in (item for each in tested for item in each.statistics(held_out).items()):
        null = [values[name] for values in nulls]
        metrics[name]["p_value"] = p_value(observed, null) if null else None
        if null:
            metrics[name]["null"] = null

    summary = summarize(job, design, outcomes, metrics, permutations, panel)
    return Evaluation(summary, *prediction_tables(held_out, design.scored, phases))


def _with_methods(recipe: Recipe, **methods: str | None) -> Recipe:
    """Naming the method that a slot already holds keeps its stored parameters."""
    methods["classifier"] = methods["classifier"] or "logistic"
    kind: Kind
    for kind in ("selector", "reducer", "classifier"):
        name, current = methods[kind], getattr(recipe, kind)
        if name == "none" and kind != "classifier":
            recipe = recipe.without(kind)
        elif name is not None:
            step = Step.of(kind, name, {})
            recipe = (
                recipe if current and current.method == step.method else recipe.with_steps(step)
            )
    return recipe


def _panel(scored: AnnData, job: Job, features: Iterable[str] | PathLike) -> np.ndarray:
    known = job.cohort.features
    if isinstance(features, str | os.PathLike):
        names = read_panel(Path(features), set(known))
    else:
        names = list(map(str, features))
    if not names:
        raise DclError("The panel names no feature. List one per line.")
    if strangers := [name for name in names if name not in known]:
        raise DclError(
            f"The panel names {counted(len(strangers), 'feature')} that the file does not have: "
            f"{listing(strangers)}.{nearest(strangers[0], known)} List one of the file's feature "
            "names per line, or head their column 'feature'."
        )
    provenance.check_foreign(scored, set(names))
    job.notes.add(
        f"The panel of {counted(len(set(names)), 'feature')} was chosen elsewhere, and that choice "
        "is not validated here. If the scored samples had a part in it, the score is too high."
    )
    return known.isin(names)


def _check_coverage(job: Job, external: External, outcome: Outcome) -> None:
    lacking = job.cohort.features[outcome.used[external.empty[outcome.used]]]
    share = f"{len(lacking):,} of the {counted(len(outcome.used), 'feature')} that the model uses"
    if len(lacking) > len(outcome.used) / 2:
        raise DclError(
            f"The test cohort lacks {share}: {listing(lacking)}. Pass the features that both "
            "cohorts measure to --features, with --selector to choose among them."
        )
    if len(lacking):
        job.notes.add(f"The test cohort lacks {share}. They are filled in from the training data.")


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
