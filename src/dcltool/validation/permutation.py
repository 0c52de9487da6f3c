"""The permutation test: the whole procedure, splitting included, on shuffled labels."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from dcltool.engine.metric import Metric
from dcltool.engine.model import Model
from dcltool.engine.notes import Notes
from dcltool.engine.samples import Samples
from dcltool.engine.splits import Fold, NoSplit, Splitter
from dcltool.errors import DclError
from dcltool.plugin.held_out import HeldOut
from dcltool.validation.folds import FoldResult, pool, run_fold
from dcltool.validation.ledger import Ledger
from dcltool.validation.protocols import Validation
from dcltool.validation.stopping import MOST, stop_at, stopped_p_value

# The most shuffles that run together, and the most row numbers in all their folds.
_TOGETHER, _MOST_ROWS = 32, 10_000_000


def _shuffle(splitter: Splitter, samples: Samples, index: int) -> tuple[Samples, list[Fold]]:
    rng = np.random.default_rng(np.random.SeedSequence(splitter.seed, spawn_key=[index]))
    # The true labels could be split, so they are compared with shuffles that can be.
    for _ in range(1000):
        shuffled = samples.target.shuffled(samples.subjects, samples.cohort, rng)
        with suppress(NoSplit):
            return (null := replace(samples, outcome=shuffled)), splitter.split(null)
    raise DclError("Shuffled labels almost never fit these folds. Use --cv kfold.")


def _null_statistics(
    model: Model,
    splitter: Splitter,
    samples: Samples,
    evaluators: list[Any],
    blind: list[str],
    indices: list[int],
) -> list[dict[str, float]]:
    """Each shuffle is split afresh. Where two give the same fold, they share its `blind` steps."""
    shuffles = [_shuffle(splitter, samples, index) for index in indices]
    alike, results = defaultdict(list), [dict[int, FoldResult]() for _ in shuffles]
    for (null, folds), own in zip(shuffles, results, strict=True):
        for place, fold in enumerate(folds):
            alike[fold.repeat, fold.number, fold.train.tobytes()].append((null, fold, own, place))
    for members in alike.values():
        memo: dict[str, Any] | None = {} if blind and len(members) > 1 else None
        for null, fold, own, place in members:
            own[place] = replace(run_fold(model, null, fold, memo), used=np.empty(0))
            memo = memo and {slot: memo[slot] for slot in blind if slot in memo}
    pooled = (
        pool(null, splitter, [own[place] for place in sorted(own)])
        for (null, _), own in zip(shuffles, results, strict=True)
    )
    return [{k: v for each in evaluators for k, v in each.statistics(h).items()} for h in pooled]


def null_distribution(
    validation: Validation, evaluators: list[Any], permutations: int, ledger: Ledger
) -> list[dict[str, float]]:
    """The evaluators' statistics under each shuffle that is the ledger's to do."""
    model, splitter, samples = validation.models[0], validation.splitter, validation.samples
    model = model.changed(outlook=None)
    # The folds of kfold are stratified by the labels, so no two shuffles have one in common.
    blind = [] if splitter.name == "kfold" else model.blind_slots(samples.X)
    task = partial(_null_statistics, model, splitter, samples, evaluators, blind)
    rows = len(validation.folds) * len(samples.X) if blind else _MOST_ROWS
    together = min(_TOGETHER, _MOST_ROWS // rows)
    # What methods say of shuffled labels is no caution about the real ones.
    return ledger.run("permutation", task, range(permutations), Notes(quiet=True), together)


@dataclass(frozen=True)
class _Only:
    metric: Metric

    def statistics(self, held_out: HeldOut) -> dict[str, float]:
        return {self.metric.name: self.metric.value(held_out)}


def until_settled(validation: Validation, observed: float | None, ledger: Ledger) -> dict[str, Any]:
    """The primary metric's entries `null` and `p_value`, from the test that stops early.

    A shard does not know the `observed` score, so it does its share of all that may be needed.
    """
    metric, model = validation.samples.target.primary, validation.models[0]
    model = model if metric.ranks else model.uncalibrated()
    task = partial(
        _null_statistics, model, validation.splitter, validation.samples, [_Only(metric)], []
    )

    def losses(nulls: list[dict[str, float]]) -> list[bool]:
        assert observed is not None
        return [as_well(observed, each[metric.name], metric.direction) for each in nulls]

    stop = None if observed is None else lambda nulls: stop_at(losses(nulls))
    nulls = ledger.run("permutation", task, range(MOST), Notes(quiet=True), stop=stop)
    if observed is None:
        return {}
    return {"p_value": stopped_p_value(losses(nulls)), "null": [n[metric.name] for n in nulls]}


def as_well(observed: float, shuffled: float, direction: int) -> bool:
    return direction * (shuffled - observed) >= -1e-12


def p_value(observed: float, null: list[float], direction: int = 1) -> float:
    """The share of shuffles that score as well, counting the true labels as one of them.

    >>> p_value(0.9, [0.4, 0.5, 0.9])
    0.5
    """
    return (1 + sum(as_well(observed, value, direction) for value in null)) / (1 + len(null))
