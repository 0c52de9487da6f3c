"""The metrics of classes in a held-out cohort: once calibrated, or where it has one class only."""

from typing import Any

import numpy as np

from dcltool.engine.classes.metrics import AUC, rate, success_rates
from dcltool.plugin.held_out import HeldOut
from dcltool.plugin.registry import registry


def class_metrics(local: HeldOut) -> dict[str, Any]:
    found = {"bsr": success_rates(local), "auc": AUC.against_chance(local)}
    found |= registry().build("evaluator", "calibration", {}).evaluate(local)
    return found | _rates(local, found["bsr"]["per_class"])


def _rates(held_out: HeldOut, per_class: dict[str, Any]) -> dict[str, Any]:
    """Sensitivity and specificity, as far as there are samples for them."""
    if (case := held_out.positive) is None:
        return {}
    names = {"tpr": held_out.classes[case], "tnr": held_out.classes[1 - case]}
    return {key: per_class[name] for key, name in names.items() if name in per_class}


def one_class(held_out: HeldOut, said: np.ndarray | None) -> dict[str, Any]:
    """The metrics of a cohort of one class: the share that is `correct`."""

    def correct(predicted: np.ndarray) -> dict[str, Any]:
        share = rate(held_out, predicted == held_out.y, [np.ones(len(held_out.y), bool)])
        return {"correct": share} | _rates(held_out, {held_out.classes[held_out.y[0]]: share})

    if said is None or np.isnan(said[1:]).any():
        return correct(held_out.predicted)
    return correct(held_out.predicted) | {"calibrated": correct(said[1:, :, 0])}
