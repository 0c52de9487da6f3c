"""Runs a validation: its folds, its evaluators and its permutations."""

import hashlib
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from dcltool.engine.metric import Estimate
from dcltool.engine.model import Model
from dcltool.engine.samples import Samples
from dcltool.engine.splits import Fold
from dcltool.engine.target import Target
from dcltool.engine.workers import run_one, worker_count
from dcltool.errors import DclError, counted, duration, logger
from dcltool.plugin.held_out import HeldOut
from dcltool.plugin.registry import versions
from dcltool.validation.classes.phases import early_late
from dcltool.validation.classes.utility import clinical_use
from dcltool.validation.folds import Extra, FoldResult, gathered, pool, run_fold
from dcltool.validation.ledger import Sharing
from dcltool.validation.measuring import measure
from dcltool.validation.permutation import null_distribution, p_value, until_settled
from dcltool.validation.protocols import Validation
from dcltool.validation.shards import Shard


@dataclass(frozen=True)
class Score:
    """One recipe's held-out predictions for one cohort, and its entries of `metrics`.

    `evaluate` and `discover` report one, `compare` ranks several, and `collect` reads them back,
    without their `folds`. `features` is the median number that a fold's model used.
    """

    name: str
    target: Target
    held_out: HeldOut
    metrics: dict[str, Any]
    features: int
    folds: Sequence[FoldResult] = ()

    @property
    def row(self) -> dict[str, Any]:
        """What a comparison shows of it."""
        found = {metric.name: self.metrics[metric.name] for metric in self.target.metrics}
        main = {k: {"value": float(v["value"]), "ci": [*v["ci"]]} for k, v in found.items()}
        return {"name": self.name, "features": self.features, **main}

    def answers(self, extra: str) -> np.ndarray:
        """What an `Extra` of that name said in all folds."""
        return gathered(self.folds, [each.extras[extra] for each in self.folds])

    def lead(self, other: "Score") -> dict[str, Estimate]:
        return {m.name: m.lead(self.held_out, other.held_out) for m in self.target.metrics}


def best_first(scores: Sequence[Score]) -> list[int]:
    metric = scores[0].target.primary
    merits = [metric.merit(each.metrics[metric.name]["value"]) for each in scores]
    return sorted(range(len(scores)), key=lambda i: -merits[i])


def score(
    validation: Validation, sharing: Sharing, permutations: int | None = 0
) -> list[Score] | Shard:
    """Each recipe's score, or this process's shard of the work.

    The first gets the `permutations`. None is as many as it takes to settle the answer.
    """
    analysis, samples, folds = validation.analysis, validation.samples, validation.folds
    ledger, notes = sharing.ledger(partial(_identity, validation, permutations)), analysis.notes
    built = _build(validation)
    tested = [each for each in built.values() if hasattr(each, "statistics")]
    shuffle = partial(null_distribution, validation, tested, permutations or 0, ledger)
    if not ledger.merging:
        recipes = analysis.recipe if len(validation.models) == 1 else "; ".join(analysis.recipes)
        logger.info("Refitting in %s: %s", counted(len(folds), "fold"), recipes)
    timed, started = (
        not (ledger.done or validation.extras.keys() - {"calibrated"}),
        time.perf_counter(),
    )
    task = partial(_run_together, validation.models, samples, validation.extras)
    done = ledger.run("fold", task, folds, notes)
    work = (time.perf_counter() - started) * worker_count(ledger.jobs, len(folds))
    if ledger.share:
        until_settled(validation, None, ledger) if permutations is None else shuffle()
        return ledger.shard()

    scores, target = [], samples.target.take(np.arange(validation.first_scored, len(samples.X)))
    for name, said in zip(analysis.recipes, zip(*done, strict=True), strict=True):
        results = [FoldResult(fold, **each) for fold, each in zip(folds, said, strict=True)]
        held_out = pool(samples, validation.splitter, results, analysis.searches(name))
        size = int(np.median([len(each.used) for each in results if each.fold.repeat]))
        scores.append(Score(name, target, held_out, {}, size, results))
        answers = {extra: scores[-1].answers(extra) for extra in validation.extras}
        found = run_one(measure, validation, target, held_out, built, answers, notes=notes)
        scores[-1].metrics.update(found)
    if permutations and timed:
        seconds = work * permutations / worker_count(ledger.jobs, permutations)
        logger.info("%s will take %s.", counted(permutations, "permutation"), duration(seconds))
    _add_p_values(scores[0], tested, shuffle())
    if permutations is None:
        primary = scores[0].metrics[target.primary.name]
        primary |= until_settled(validation, primary["value"], ledger) | {"sequential": True}
    return scores


def _run_together(
    models: list[Model], samples: Samples, extras: Mapping[str, Extra], folds: list[Fold]
) -> list[list[dict[str, Any]]]:
    """Steps that a model shares with the one before it are fitted once."""
    (fold,), memo = folds, dict[str, Any]() if len(models) > 1 else None
    results = (run_fold(model, samples, fold, memo, extras) for model in models)
    return [[{k: v for k, v in vars(each).items() if k != "fold"} for each in results]]


def _identity(validation: Validation, permutations: int | None) -> dict[str, Any]:
    """All that the result of a fold or a permutation depends on."""
    cohort, recipes = validation.analysis.cohort, validation.analysis.recipes.values()
    # A method may run a user's script, which no version number covers.
    settings = (step.build().get_params() for recipe in recipes for step in recipe.steps)
    files = (value for each in settings for value in each.values() if isinstance(value, Path))
    scripts = [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]
    samples, models = validation.samples, validation.models
    return {
        "software": {k: v for k, v in versions().items() if k != "python"},
        "input": [[c.checksum, c.label_free] for c in (cohort, validation.scored)],
        "recipe": [
            [[recipe.to_dict() for recipe in recipes], scripts],
            [[model.lineage, model.preprocessor.panel, model.pair_support] for model in models],
        ],
        "validation": [
            [validation.protocol, samples.target.stored(), samples.absent, cohort.roles.cut],
            *([validation.analysis.include] if validation.analysis.include else []),
            [*map(vars, (validation.splitter, *validation.analysis.evaluators)), permutations],
            {name: vars(extra) for name, extra in validation.extras.items()},
        ],
    }


def _build(validation: Validation) -> dict[str, Any]:
    """Every installed evaluator runs, so one that cannot be loaded must not stop the rest."""
    evaluators = {}
    for step in validation.analysis.evaluators:
        try:
            evaluators[step.method] = step.build()
        except DclError as error:
            validation.analysis.notes.add(f"Skipped an evaluator. {error}")
    return evaluators and evaluators | early_late(validation) | clinical_use(validation)


def _add_p_values(found: Score, evaluators: list[Any], nulls: list[dict[str, float]]) -> None:
    directions = {metric.name: metric.direction for metric in found.target.metrics}
    for evaluator in evaluators:
        for name, observed in evaluator.statistics(found.held_out).items():
            entry, null = found.metrics[name], [values[name] for values in nulls]
            entry["p_value"] = p_value(observed, null, directions.get(name, 1)) if null else None
            entry |= {"null": null} if null else {}
