"""Which samples a validation scores, how it splits them, and what it refits."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from dcltool.data.analysis import Analysis
from dcltool.data.batches import check_batches, check_confounding
from dcltool.data.classes.selection import carried_pairs
from dcltool.data.cohort import Cohort, check_enough
from dcltool.data.counts import at_one_depth
from dcltool.data.covariates import check_covariates
from dcltool.data.known_names import advised
from dcltool.data.other_cohort import in_test_cohort, joined, lined_up, on_other_scale
from dcltool.engine.model import Model
from dcltool.engine.reliance import UNCALLED, Reliance, check_known_batches, gap_shares
from dcltool.engine.samples import Samples
from dcltool.engine.splits import Fold, NoSplit, Splitter, most_folds
from dcltool.engine.workers import run_one
from dcltool.errors import DclError, counted, listing, logger
from dcltool.validation.folds import Extra

# In a smaller test cohort, age or sex often follows the outcome by chance.
_TELLING_SUBJECTS = 10
# More batches than this are plates or patients, and get no results of their own.
_MOST_BATCHES = 50


@dataclass
class Validation:
    """A model for each recipe, to be fitted in each fold of `samples`, those of the `cohorts`.

    `protocol` is `cross-validation`, `frozen-model` or `carried-features`. `carried` are the
    features that were selected for the test cohort.
    """

    analysis: Analysis
    protocol: str
    models: list[Model]
    splitter: Splitter
    samples: Samples
    cohorts: list[Cohort]
    other_scale: bool = False
    carried: list[str] | None = None
    extras: dict[str, Extra] = field(default_factory=dict)

    @cached_property
    def folds(self) -> list[Fold]:
        return self.splitter.split(self.samples)

    @property
    def scored(self) -> Cohort:
        """Its samples are the last of `samples`."""
        return self.cohorts[-1]

    @property
    def first_scored(self) -> int:
        return len(self.samples.X) - len(self.scored.names)

    @cached_property
    def groups(self) -> tuple[np.ndarray, list[str]] | None:
        """Where whole cohorts or batches are held out: each sample's code, and their names."""
        if self.splitter.name == "batch":
            names, codes = np.unique(np.asarray(self.samples.batch), return_inverse=True)
            return (codes, names.tolist()) if len(names) <= _MOST_BATCHES else None
        if self.splitter.name not in ("cohort", "test"):
            return None
        own = [*self.cohorts[0].cohort_names] or ["training cohort"]
        theirs = [*self.scored.cohort_names] or ["test cohort"]
        return self.samples.cohort, own + [n + " (test)" * (n in own) for n in theirs if self.test]

    @property
    def test(self) -> Cohort | None:
        return None if self.scored is self.analysis.cohort else self.scored


def scheme_of(validation: Validation) -> dict[str, Any]:
    """As metrics.json has it."""
    splitter, folds = validation.splitter, max(f.number for f in validation.folds if f.repeat)
    return {"scheme": splitter.name, "folds": folds, "repeats": splitter.repeats}


def _splitter(analysis: Analysis, samples: Samples, default: str) -> Splitter:
    name, folds = analysis.options["cv"] or default, analysis.options["folds"]
    if name == "batch" and (samples.batch is None or len(set(samples.batch)) < 2):
        raise DclError("--cv batch needs a column with two or more batches. Name it with --batch.")
    if name != "kfold":
        return Splitter(name, analysis.seed)
    if (most := most_folds(samples.strata, samples.subjects)) < folds:
        smallest = f"the smallest {samples.target.stratum} has {most} subjects"
        analysis.notes.add(f"Using {most} folds, not {folds}: {smallest}.")
    return Splitter(name, analysis.seed, min(folds, most), analysis.options["repeats"])


def cross_validation(analysis: Analysis) -> Validation:
    cohort, splitter = analysis.cohort, _splitter(analysis, analysis.cohort.samples, "kfold")
    models = [*map(analysis.model, analysis.recipes.values())]
    return Validation(analysis, "cross-validation", models, splitter, cohort.samples, [cohort])


def headline(analysis: Analysis) -> Validation:
    """Each cohort held out in turn where there are several, and else plain cross-validation."""
    within, names = cross_validation(analysis), analysis.cohort.cohort_names
    if len(names) < 2:
        return within
    across = replace(within, splitter=Splitter("cohort", analysis.seed), extras={})
    try:
        assert across.folds
    except NoSplit as error:
        lack = (
            "cannot compare all classes"
            if analysis.cohort.roles.label
            else "are too few to learn from"
        )
        analysis.notes.add(
            f"The cohorts are not held out in turn, since without the subjects of "
            f"{names[error.args[0]]} the others {lack}. The scores are those within the cohorts."
        )
        return within
    return across


def frozen_model(analysis: Analysis, test: Cohort) -> Validation:
    cohort, recipe, notes = analysis.cohort, analysis.recipe, analysis.notes
    samples = joined(cohort, test, recipe.normalizes, notes)
    aside = samples.cohort >= (first := max(1, len(cohort.cohort_names)))
    training, new = (samples.take(np.flatnonzero(mask)) for mask in (~aside, aside))
    other_scale = on_other_scale(*at_one_depth(cohort, recipe, training.X, new.X), notes)
    # Batches seen in training get their training offset, whatever patients they hold here.
    known = np.zeros(len(new.X), bool)
    if new.batch is not None:
        known = np.isin(new.batch, np.asarray(training.batch))
        with in_test_cohort():
            check_confounding(test, not known.any(), notes)
            if test.samples.subjects.max() + 1 >= _TELLING_SUBJECTS:
                check_covariates(test.samples, recipe.covariates)
    model = analysis.model()

    def find_uncalled() -> np.ndarray:
        """Mask of the new samples that `predict` would not call, whatever their outcome."""
        fitted, _ = model.changed(outlook=None).fit(training, analysis.seed)
        if new.batch is not None:
            check_known_batches(fitted, new, known, new.batch)
        deviation = fitted.selected(**training.inputs).std(axis=0)
        reliance = Reliance(fitted, cohort.features, gap_shares(training), deviation)
        uncalled, most = np.zeros(len(new.X), bool), analysis.options["max_absent"]
        for rows in (np.flatnonzero(new.cohort == code) for code in np.unique(new.cohort)):
            with advised(test.source):
                uncalled[rows] = reliance.uncalled(new.take(rows), most, "The test cohort", notes)
        return uncalled

    doubtful = known.any() or np.isnan(new.X).any()
    if doubtful and (uncalled := run_one(find_uncalled, notes=notes)).any():
        said = f"{counted(int(uncalled.sum()), 'sample')} {UNCALLED}"
        if uncalled.all() or not new.target.take(np.flatnonzero(~uncalled)).scorable:
            raise DclError(
                f"The test cohort has {said}, and the others are all of one {new.target.stratum}. "
                "Fit a model on the features that both cohorts measure well: list those for "
                "--features."
            )
        notes.add(f"In the test cohort: Left out {said}: {listing(test.names[uncalled])}.")
        dropped = np.flatnonzero(aside)[uncalled]
        samples = samples.take(np.delete(np.arange(len(samples.X)), dropped))
        test = test.without(uncalled, UNCALLED)
    splitter, cohorts = Splitter("test", analysis.seed, cohort=first), [cohort, test]
    return Validation(analysis, "frozen-model", [model], splitter, samples, cohorts, other_scale)


def carried_features(analysis: Analysis, test: Cohort) -> Validation:
    """Sharma et al.'s protocol: select in one study, and cross-validate the rest in the other."""
    training, recipe, notes = analysis.cohort, analysis.recipe, analysis.notes
    if recipe.selector is None:
        raise DclError("--retrain carries a selection over. Name a selector with --selector.")
    empty = np.isnan(lined_up(training, test)[0]).all(axis=0)
    with in_test_cohort():
        check_enough(test)
        check_batches(test, recipe.correction is not None, notes)
        check_covariates(test.samples, recipe.covariates)
    splitter = _splitter(analysis, test.samples, "loso")
    found = Validation(analysis, "carried-features", [], splitter, test.samples, [test])
    assert found.folds  # An impossible split is refused before the selection runs.

    if empty.any():
        notes.add(
            f"The test cohort has no values for {counted(int(empty.sum()), 'feature')}, which the "
            "selector therefore did not consider."
        )
    shared = replace(training.samples, X=np.where(empty, np.nan, training.samples.X))
    selecting = replace(analysis, cohort=replace(training, samples=shared))
    model = selecting.model(recipe.without("reducer", "classifier"))
    fitted, _ = run_one(model.fit, shared, analysis.seed, notes=notes)
    carried = training.features[fitted.used]
    logger.info("Carrying %s over to the test cohort.", counted(len(carried), "feature"))
    if chosen := ", ".join(f"{name}={value}" for name, value in fitted.chosen.items()):
        judge = shared.target.model
        notes.add(f"In the first study, tuning with the classifier {judge} chose {chosen}.")
    if ("log1p" in training.source.uns) != (logged := "log1p" in test.source.uns):
        recipe = recipe.with_steps(recipe.preprocess.updated({"log": "none" if logged else "auto"}))

    pairs, there = carried_pairs(fitted, training, test), replace(analysis, cohort=test)
    panel = test.features.isin(carried)
    found.models = [there.model(recipe.without("selector"), panel=panel, pair_support=pairs)]
    found.carried = carried.tolist()
    return found
