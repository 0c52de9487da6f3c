"""The entries of `metrics`, from held-out predictions: of all together, and of each cohort."""

import json
import warnings
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from dcltool.engine.target import Target
from dcltool.errors import DclError, listing
from dcltool.plugin.held_out import HeldOut
from dcltool.validation.classes.recalibration import one_class
from dcltool.validation.protocols import Validation

Answers = Mapping[str, np.ndarray]


def measure(
    validation: Validation,
    target: Target,
    held_out: HeldOut,
    evaluators: Mapping[str, Any],
    answers: Answers,
) -> dict[str, Any]:
    """`answers` are those of the validation's extras."""
    metrics: dict[str, Any] = {}
    for name, evaluator in evaluators.items():
        if taken := (entries := _entries(evaluator, held_out)).keys() & metrics.keys():
            raise DclError(f"The evaluator {name!r} redefines {listing(taken)}. Uninstall it.")
        metrics |= entries
    metrics = _completed(metrics, validation, target, held_out, answers)
    if not (validation.groups and evaluators):
        return metrics

    codes, names = validation.groups
    codes, each = codes[validation.first_scored :], dict[str, Any]()
    for code in np.unique(codes):
        rows = np.flatnonzero(codes == code)
        # One model scored all of these, and none of them had a part in it.
        own, part = replace(held_out.take(rows), dependence=1.0), target.take(rows)
        entry = {"samples": len(rows), "subjects": int(own.subjects.max()) + 1}
        entry |= target.subset(rows).describe(own.subjects)
        mine = {name: values[:, rows] for name, values in answers.items()}
        if len(rows) == len(codes):
            entry |= deepcopy(metrics)
        elif part.scorable:
            entry |= _completed(_in_one(evaluators, own), validation, part, own, mine)
        elif target.fixed_strata:
            entry |= one_class(own, mine.get("calibrated"))
        each[names[code]] = entry
    return metrics | {"by_cohort": each}


def _entries(evaluator: Any, held_out: HeldOut) -> dict[str, Any]:
    return json.loads(json.dumps(evaluator.evaluate(held_out), allow_nan=False))


def _in_one(evaluators: Mapping[str, Any], held_out: HeldOut) -> dict[str, Any]:
    """One cohort may have too few samples or classes for a measure that the whole allows."""
    metrics: dict[str, Any] = {}
    for name, evaluator in evaluators.items():
        try:
            with np.errstate(all="ignore"):
                metrics |= _entries(evaluator, held_out)
        except (ValueError, ArithmeticError, LookupError):
            said = f"Some cohorts or batches have too little for the evaluator {name!r}."
            warnings.warn(said, stacklevel=2)
    return metrics


def _completed(
    metrics: dict[str, Any], validation: Validation, target: Target, held: HeldOut, answers: Answers
) -> dict[str, Any]:
    metrics |= {m.name: m.estimate(held) for m in target.metrics if m.name not in metrics}
    for name, extra in validation.extras.items():
        metrics |= extra.metrics(target, held, answers[name])
    return metrics
