"""What the measurements add to a model of clinical columns alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.preprocessing import StandardScaler

from dcltool.data.cohort import Cohort
from dcltool.data.covariates import check_apart, check_included, extract
from dcltool.data.gap_codes import UNKNOWN, literals
from dcltool.data.other_cohort import in_test_cohort
from dcltool.data.roles import readable_columns
from dcltool.engine.classes.metrics import roc_curve
from dcltool.engine.cohorts import levelled
from dcltool.engine.samples import Samples
from dcltool.engine.splits import comparable
from dcltool.engine.target import Target
from dcltool.errors import DclError, counted, listing
from dcltool.io.vocabulary import words
from dcltool.plugin.held_out import HeldOut, evidence
from dcltool.preprocessing.covariates import encode, learn_encoding
from dcltool.validation.folds import FoldFit
from dcltool.validation.protocols import Validation

_USUAL = re.compile(r"\b(age|sex|gender|stage|grade)\b")
# An age at the end of the follow-up is not known at its start.
_LATER = re.compile(r"death|died|last|follow|event|exit|end\b|relapse|recurr|censor")


def add_baseline(validation: Validation) -> Validation:
    """For the columns of `covariates`, or else of `include`, or else those usual for survival."""
    analysis, names = validation.analysis, validation.analysis.options["covariates"]
    if names is None and not analysis.include and validation.scored.roles.time:
        names = _usual_columns(validation)
    if names := names or analysis.include:
        check_apart(names, validation.scored.roles, "--covariates")
        parts = []
        for cohort in validation.cohorts:
            with in_test_cohort(cohort is validation.test):
                parts.append(_covariates(cohort, names))
        included = {*names} <= {*analysis.include}
        validation.extras["covariates"] = Baseline(names, np.vstack(parts), included)
    return validation


def _usual_columns(validation: Validation) -> list[str]:
    """Omics often predict survival no better than these do, so a verdict needs them."""
    notes, found = validation.analysis.notes, list[str]()
    for name in readable_columns(validation.cohorts[0].obs):
        if not _USUAL.search(said := words(str(name))) or _LATER.search(said):
            continue
        try:
            for cohort in validation.cohorts:
                if ((values := _covariates(cohort, [*found, name])) == "").any(axis=1).mean() > 0.3:
                    raise DclError("Too many samples lack a value.")
                check_included(replace(cohort.samples, clinical=values[:, -1:]), [name])
            found.append(name)
        except DclError as error:
            cause = str(error).partition(". ")[0].rstrip(".")
            notes.add(f"The measurements are not compared with the column {name!r}. {cause}.")
    if found:
        notes.add(
            f"The verdict asks what the measurements add to the columns {listing(found, 20)}. Name "
            "others with --covariates, or put them into the model with --include."
        )
    return found


def _covariates(cohort: Cohort, names: Sequence[str]) -> np.ndarray:
    samples, roles = cohort.samples, replace(cohort.roles, batch=None)
    values = np.asarray(extract(cohort.obs, names, roles, literals(cohort.source), UNKNOWN))
    complete = (values != "").all(axis=1)
    for c, name in enumerate(samples.target.strata_names):
        own = samples.strata == c
        count = len(set(samples.subjects[own & complete]))
        if count < min(3, len(set(samples.subjects[own]))):
            raise DclError(
                f"The {samples.target.stratum} {name!r} has {counted(count, 'subject')} with a "
                f"value for all of {listing(names)}, and a comparison needs three. Leave the "
                "column with the most gaps out of --covariates."
            )
    return values


@dataclass(frozen=True)
class Baseline:
    """Logistic, linear or Cox models of the covariates, alone and with the recipe's score.

    That score is from inner folds in training. The recipe's own fit would crowd the covariates out.
    Only samples with every covariate take part: a filled gap would weaken the covariates, and the
    recipe would seem to add what they already know. If the recipe has `included` them, it is itself
    the model of both.
    """

    names: Sequence[str]
    covariates: np.ndarray
    included: bool = False

    def __call__(self, fit: FoldFit) -> np.ndarray:
        """Samples × (alone, together) × scores, with NaN for a sample that lacks a covariate."""
        known, new = self.covariates[fit.fold.train], self.covariates[fit.new_rows]
        complete, lacking = (known != "").all(axis=1), (new == "").any(axis=1)
        encoding = learn_encoding(known[complete], self.names)
        known, new = encode(known, encoding), encode(new, encoding)
        target = fit.train.target
        together = fit.scores if target.fixed_strata else fit.scores[:, :1]
        if fit.fitted.by_cohort and complete.any():
            columns = known, fit.train.cohort, target.strata
            known[complete] = levelled(*(each[complete] for each in columns))
        if not self.included:
            rows, inner = fit.inner
            own = evidence(np.vstack([inner[:, : together.shape[1]], together]))
            both = np.hstack([known[rows], own[: len(rows)]]), np.hstack([new, own[len(rows) :]])
            together = _scores(*both, fit.train.take(rows), complete[rows])
        scores = np.stack([_scores(known, new, fit.train, complete), together], axis=1)
        return np.where(lacking[:, None, None], np.nan, scores)

    def metrics(self, target: Target, held_out: HeldOut, scores: np.ndarray) -> dict[str, Any]:
        rows = np.flatnonzero(~np.isnan(scores[-1, :, 0, 0]))
        if not (rows.size and target.take(rows).scorable):
            return {}
        compared = held_out.take(rows)
        if held_out.classes:
            if len({*compared.y[compared.weights > 0]}) < len(compared.present):
                return {}
            if not comparable(compared.y, compared.blocks):
                compared = replace(compared, blocks=np.zeros_like(compared.blocks))
        both = (scores[:, rows, i] for i in (0, 1))
        alone, together = (compared.with_answers(target.decided(own), own) for own in both)
        curves = (
            {alone.classes[c]: roc_curve(alone, c) for c in alone.targets} if alone.classes else {}
        )
        alone = replace(alone, sizes=())
        return {
            "covariates": {
                "columns": list(self.names),
                "samples": len(rows),
                "subjects": int(compared.subjects.max()) + 1,
                "left_out": len(held_out.y) - len(rows),
                "alone": {each.name: each.estimate(alone) for each in target.metrics},
                "together": {each.name: each.estimate(together) for each in target.metrics},
                "added": {each.name: each.lead(together, alone) for each in target.metrics},
                **({"roc_alone": curves} if curves else {}),
            }
        }


def _scores(known: np.ndarray, new: np.ndarray, train: Samples, usable: np.ndarray) -> np.ndarray:
    if set(train.strata[usable]) != set(train.strata):
        raise DclError(
            f"A training fold has a {train.target.stratum} in which no sample has every covariate. "
            "Leave the column with the most gaps out of --covariates."
        )
    if known.shape[1]:
        known, new = map(StandardScaler().fit(known[usable]).transform, (known, new))
    target = train.target.take(np.flatnonzero(usable))
    return target.plain_scores(known[usable], new, train.cohort[usable])
