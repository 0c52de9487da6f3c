"""Replays a recipe inside a training fold, and pools what it says of the held-out samples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from dcltool.engine.model import Model
from dcltool.engine.samples import Samples
from dcltool.engine.splits import Fold, Splitter, comparable
from dcltool.engine.target import Target
from dcltool.engine.tuning import inner_scores
from dcltool.plugin.held_out import HeldOut


@dataclass(frozen=True)
class FoldResult:
    """What one fold's model said of its held-out samples, and how it was made."""

    fold: Fold
    predicted: np.ndarray
    scores: np.ndarray
    used: np.ndarray
    log: str
    chosen: dict[str, str]
    extras: dict[str, np.ndarray]


@dataclass(frozen=True)
class FoldFit:
    """A fold's model. `new` is the samples in `new_rows`, without their outcome, and `scores` is
    what `fitted` says of them."""

    fold: Fold
    model: Model
    fitted: Model
    train: Samples
    new: dict[str, Any]
    new_rows: np.ndarray
    scores: np.ndarray

    @cached_property
    def inner(self) -> tuple[np.ndarray, np.ndarray]:
        if self.fitted.outlook is not None:
            return self.fitted.outlook.inner
        return inner_scores(self.model, self.train, self.fold.seed)


class Extra(Protocol):
    """A further measure, which asks more of each fold's model than its prediction."""

    def __call__(self, fit: FoldFit) -> np.ndarray:
        """A row for each new sample."""

    def metrics(self, target: Target, held_out: HeldOut, answers: np.ndarray) -> dict[str, Any]:
        """Entries of metrics.json, from those rows as `gathered` has them."""


def run_fold(
    model: Model,
    samples: Samples,
    fold: Fold,
    memo: dict[str, Any] | None = None,
    extras: Mapping[str, Extra] | None = None,
) -> FoldResult:
    """Models that run the same fold in turn may share a `memo`: see `Model.fit`."""
    train = samples.take(fold.train)
    fitted, _ = model.fit(train, fold.seed, memo, spare=not extras)
    held = fold.test if fold.held is None else fold.held
    new, scored = samples.take(held).inputs, np.isin(held, fold.test)
    predicted, scores = fitted.predict(**new)
    fit = FoldFit(fold, model, fitted, train, new, held, scores)
    answers = {name: extra(fit)[scored] for name, extra in (extras or {}).items()}
    used, log = np.flatnonzero(fitted.used)[fitted.weighted], fitted.preprocessor.describe_log()
    return FoldResult(fold, predicted[scored], scores[scored], used, log, fitted.chosen, answers)


def _scored_rows(results: Sequence[FoldResult]) -> np.ndarray:
    return np.unique(np.concatenate([each.fold.test for each in results]))


def gathered(results: Sequence[FoldResult], parts: list[np.ndarray]) -> np.ndarray:
    """Each fold's rows in their place among repeats × scored samples, from repeat 0 on."""
    rows, repeats = _scored_rows(results), max(each.fold.repeat for each in results) + 1
    whole = np.zeros((repeats, len(rows), *parts[0].shape[1:]), dtype=parts[0].dtype)
    for each, part in zip(results, parts, strict=True):
        whole[each.fold.repeat, np.searchsorted(rows, each.fold.test)] = part
    return whole


def pool(
    samples: Samples, splitter: Splitter, results: Sequence[FoldResult], searched: bool = False
) -> HeldOut:
    """`searched` says that the model is the panel of the target's own search, and nothing else."""
    rows = _scored_rows(results)
    target = samples.target.take(rows)
    predicted = gathered(results, [each.predicted for each in results])
    scores = gathered(results, [each.scores for each in results])
    folds = gathered(results, [np.array([each.fold.number]) for each in results])
    parts: dict[str, Any] = {"folds": folds[1:], "scores": scores[1:], "ranking_scores": scores[1:]}
    parts["cohorts"] = cohorts = samples.cohort[rows]
    blocks = folds[1] + cohorts * (folds[1].max() + 1)
    if folds[0].any():
        parts |= {"ranking_scores": scores[:1], "ranking_basis": "matched"}
    elif splitter.name == "batch" and target.fixed_strata and comparable(target.strata, blocks):
        parts |= {"blocks": blocks, "ranking_basis": "within-batch"}
    parts["dependence"] = splitter.dependence
    if splitter.name == "kfold":
        sizes = tuple(len(each.used) for each in results if searched)
        parts |= {"shortfall": 1 / splitter.folds, "sizes": sizes}
    return target.held_out(samples.subjects[rows], splitter.seed, predicted[1:], **parts)
