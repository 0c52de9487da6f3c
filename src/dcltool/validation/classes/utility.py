"""What a test of two classes is worth where it would be used: predictive values and net benefit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, logit

from dcltool.engine.classes.metrics import mean_rate
from dcltool.engine.classes.target import Classes
from dcltool.plugin.held_out import HeldOut
from dcltool.validation.protocols import Validation


def clinical_use(validation: Validation) -> dict[str, "Utility"]:
    """The evaluator, by its name, if there are two classes."""
    target = validation.samples.target
    if not isinstance(target, Classes) or target.positive is None:
        return {}
    return {"clinical use": Utility(validation.analysis.options.get("prevalence"))}


def predictive_values(held_out: HeldOut, called: np.ndarray, prevalence: float) -> dict[str, Any]:
    """`called` is repeats × samples, and true for a positive result. A value is left out where
    nobody had that result.

    Each rate is drawn as for its own interval, with an imagined subject who is wrong for the lower
    end and right for the upper. So no false alarm in ten controls promises little in screening.
    """
    case = held_out.y == held_out.positive
    right, sides = called == case, (case, ~case)
    rates = [mean_rate(right.mean(axis=0), [s], held_out.weights[None]).item() for s in sides]
    draws = [_drawn_rates(held_out, right, side) for side in sides]
    found = {}
    for name, share, turn in (("ppv", prevalence, 1), ("npv", 1 - prevalence, -1)):
        (own, other), (own_draws, other_draws) = rates[::turn], draws[::turn]
        if own or other < 1:
            low, high = _bayes(own_draws, other_draws, share)
            ends = [float(np.quantile(low, 0.025)), float(np.quantile(high, 0.975))]
            found[name] = {"value": float(_bayes(own, other, share)), "ci": ends}
    return found


def _drawn_rates(held_out: HeldOut, right: np.ndarray, side: np.ndarray) -> np.ndarray:
    return np.array(held_out.draws(lambda r, w: mean_rate(right[r], [side], w), len(right), [side]))


def _bayes(own: Any, other: Any, share: float) -> Any:
    """How often a result is right, from the rates at which its own class and the other are."""
    return share * own / np.maximum(share * own + (1 - share) * (1 - other), 1e-300)


@dataclass(frozen=True)
class Utility:
    """Without a `prevalence`, it is the share of cases among the scored samples."""

    prevalence: float | None

    def evaluate(self, held_out: HeldOut) -> dict[str, Any]:
        case = held_out.y == held_out.positive
        prevalence = self.prevalence or float(case.mean())
        found: dict[str, Any] = {"prevalence": prevalence, "stated": self.prevalence is not None}
        found |= predictive_values(held_out, held_out.predicted == held_out.positive, prevalence)
        if held_out.has_probabilities:
            found["decision_curve"] = _decision_curve(held_out, prevalence)
        return {"clinical_use": found}


def _decision_curve(held_out: HeldOut, prevalence: float) -> dict[str, list[float]]:
    """The net benefit of acting on everyone whose risk reaches each threshold, and on all.

    The thresholds run from near zero to the risk of odds ten times those of the prevalence.
    """
    case, scores = held_out.y == held_out.positive, held_out.scores[..., held_out.positive]
    thresholds = np.linspace(0, expit(logit(prevalence) + np.log(10)), 51)[1:]
    # The scores are probabilities for equally common classes.
    limits = expit(logit(thresholds) - logit(prevalence))
    reached = np.array([(scores >= limit).mean(axis=0) for limit in limits])
    found, false = (np.average(reached[:, s], 1, held_out.weights[s]) for s in (case, ~case))
    harm = (1 - prevalence) * thresholds / (1 - thresholds)
    curves = thresholds, prevalence * found - harm * false, prevalence - harm
    return dict(zip(("threshold", "model", "all"), (c.tolist() for c in curves), strict=True))
