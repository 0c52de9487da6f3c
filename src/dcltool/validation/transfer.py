"""What goes with a score on cohorts that the model has not seen: the score within cohorts to
compare it with, and the reasons for the difference."""

from typing import Any

import numpy as np

from dcltool.engine.notes import Notes
from dcltool.engine.workers import run_one
from dcltool.validation import protocols
from dcltool.validation.baseline import add_baseline
from dcltool.validation.checks import Check
from dcltool.validation.classes.clinical import add_clinical
from dcltool.validation.classes.findings import finding
from dcltool.validation.folds import Extra
from dcltool.validation.ledger import Sharing
from dcltool.validation.markers import describe_markers, usual_features
from dcltool.validation.modalities import add_modalities
from dcltool.validation.ordered import findings as ordered
from dcltool.validation.protocols import Validation
from dcltool.validation.recalibration import add_recalibration
from dcltool.validation.scoring import Score, score
from dcltool.validation.summary import summarize


def with_measures(validation: Validation) -> Validation:
    """With all that its options and its way of splitting ask of each fold's model."""
    return add_modalities(add_recalibration(add_baseline(add_clinical(validation))))


def within_cohorts(validation: Validation, found: Score, **extras: Extra) -> Score:
    """The score with each cohort on both sides of the split. Unless that is the score `found`, its
    metrics are added to those."""
    if validation.splitter.name != "cohort":
        return found
    inside = protocols.cross_validation(validation.analysis)
    inside.extras |= extras
    scores = score(inside, Sharing(validation.analysis.options["jobs"]))
    assert isinstance(scores, list)
    scheme = protocols.scheme_of(inside)
    found.metrics["within_cohorts"] = scores[0].metrics | {"validation": scheme}
    return scores[0]


def explain(
    validation: Validation, found: Score, within: Score, panel: np.ndarray | None = None
) -> dict[str, Any]:
    """Give each held-out cohort its `finding`. Returns the entry `markers`, if there is a panel."""
    if not validation.groups:
        return {}
    (codes, names), analysis = validation.groups, validation.analysis
    for result in (each for each in found.folds if not (each.used.size or analysis.include)):
        for code in np.unique(codes[result.fold.test]):
            found.metrics["by_cohort"][names[code]]["empty"] = True
    if panel is None and (analysis.recipe.selector or analysis.panel):
        panel = usual_features(found)
    more = {}
    if panel is not None and validation.protocol != "carried-features":
        markers = run_one(describe_markers, validation, found, panel, notes=Notes(quiet=True))
        more = {"markers": markers} if len(panel) else {}
    for metrics in found.metrics["by_cohort"].values():
        both = metrics, None if within is found else within.metrics
        metrics["finding"] = (
            finding(*both)
            if found.target.fixed_strata
            else ordered.finding(*both, found.target.checked_by)
        )
    return more


def add_external(
    more: dict[str, Any],
    found: Score,
    within: Score,
    frozen: Validation,
    outside: Score,
    panel: np.ndarray,
    checks: list[Check],
) -> None:
    """Put the final model's score in a test cohort among the further entries of a summary, and list
    that cohort beside any that were held out in turn."""
    markers, theirs = explain(frozen, outside, within, panel), summarize(frozen, outside, checks)
    more["external"] = {key: theirs[key] for key in ("test", "metrics", "verdict")}
    tested = {name: own | {"test": True} for name, own in outside.metrics["by_cohort"].items()}
    found.metrics["by_cohort"] = found.metrics.get("by_cohort", {}) | tested
    if markers:
        known, new = more.setdefault("markers", markers["markers"]), markers["markers"]["cohorts"]
        known["cohorts"] |= {name: new[name] for name in tested}
