"""Which samples an evaluation scores, how it splits them, and what it refits."""

import logging
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from anndata import AnnData

from dcltool.api.job import Job
from dcltool.engine.absence import MAX_ABSENT, UNCALLED, Reliance, check_known_batches, gap_shares
from dcltool.engine.cohort import Cohort, check_batches, check_classes, check_confounding
from dcltool.engine.covariates import check_covariates
from dcltool.engine.external import External, attach, in_test_cohort
from dcltool.engine.model import Model
from dcltool.engine.positive import positive_class
from dcltool.engine.record import is_label_free
from dcltool.engine.roles import bin_names
from dcltool.engine.samples import Samples
from dcltool.engine.splits import Scheme, most_folds
from dcltool.engine.validation import Procedure
from dcltool.engine.workers import run_one
from dcltool.errors import DclError, counted, listing
from dcltool.evaluators.phases import EarlyLate
from dcltool.plugin import Param

logger = logging.getLogger("dcltool")

_CV = Param("cv", "choice", "kfold", "", choices=("kfold", "loso", "batch"))
_FOLDS = Param("folds", "int", 5, "", low=2)
_REPEATS = Param("repeats", "int", 3, "", low=1, high=1000)
# In a smaller test cohort, age or sex often divides the classes by chance.
_TELLING_SUBJECTS = 10


@dataclass(frozen=True)
class Splitting:
    """The options as given."""

    cv: str | None
    folds: int
    repeats: int

    def scheme(self, job: Job, samples: Samples, default: str) -> Scheme:
        name, seed = _CV.parse(self.cv or default), job.record.seed
        folds, repeats = _FOLDS.parse(self.folds), _REPEATS.parse(self.repeats)
        if name == "batch" and (samples.batch is None or len(set(samples.batch)) < 2):
            raise DclError(
                "--cv batch needs a column with two or more batches. Name it with --batch."
            )
        if name != "kfold":
            return Scheme(name, seed)
        if (most := most_folds(samples.labels, samples.subjects)) < folds:
            job.notes.add(
                f"Using {most} folds, not {folds}: the smallest class has {most} subjects."
            )
        return Scheme(name, seed, min(folds, most), repeats)


@dataclass(frozen=True)
class Design:
    """`procedure` runs on `samples`, and predicts those of `scored`."""

    protocol: str
    procedure: Procedure
    samples: Samples
    scored: Cohort
    external: External | None = None
    carried: list[str] | None = None


def phases_of(scored: Cohort, classes: list[str]) -> EarlyLate | None:
    """The evaluator of early against late, if there is a cut."""
    if (cut := scored.roles.cut) is None:
        return None
    late = bin_names([edge for edge in scored.roles.bins if edge >= cut])
    if len({name in late for name in scored.classes}) < 2:
        raise DclError(f"All scored samples lie on one side of --cut {cut:g}. Use --cut none.")
    return EarlyLate(cut, np.isin(classes, late))


def cross_validation(job: Job, splitting: Splitting, panel: np.ndarray | None) -> Design:
    cohort = job.cohort
    scheme = splitting.scheme(job, cohort.samples, "kfold")
    procedure = Procedure(job.model(panel), scheme, cohort.classes, job.positive)
    return Design("cross-validation", procedure, cohort.samples, cohort)


def frozen_model(
    job: Job,
    splitting: Splitting,
    panel: np.ndarray | None,
    source: AnnData,
    test: AnnData,
    max_absent: float,
) -> Design:
    if splitting.cv is not None:
        raise DclError(
            "--test scores one frozen model, so --cv has no part. Leave it out, or add --retrain "
            "to carry only the features over and cross-validate in the test cohort."
        )
    cohort, recipe = job.cohort, job.record.recipe
    external = attach(source, cohort, test, recipe, job.notes, recipe.correction is not None)
    if (batch := external.cohort.samples.batch) is not None:
        # Batches seen in training get their training offset, whatever classes they hold here.
        new = not np.isin(batch, np.asarray(cohort.samples.batch)).any()
        with in_test_cohort():
            check_confounding(external.cohort, new, job.notes)
            if external.cohort.samples.subjects.max() + 1 >= _TELLING_SUBJECTS:
                check_covariates(external.cohort.samples, recipe.covariates, cohort.roles.label)
    model, most = job.model(panel), MAX_ABSENT.parse(max_absent)
    external = run_one(_as_predict_would, job, model, external, most, notes=job.notes)
    scheme = Scheme("test", job.record.seed, n_train=len(cohort.names))
    procedure = Procedure(model, scheme, cohort.classes, job.positive, external.absent)
    return Design("frozen-model", procedure, external.joined, external.cohort, external)


def _as_predict_would(job: Job, model: Model, external: External, most: float) -> External:
    """The test cohort without the samples that `predict` would not call, whatever their labels."""
    first, rows = len(job.cohort.names), np.arange(len(external.joined.X))
    training, new = external.joined.take(rows[:first]), external.joined.take(rows[first:])
    known = np.zeros(len(new.X), bool)
    if new.batch is not None:
        known = np.isin(new.batch, np.asarray(training.batch))
    if not (known.any() or np.isnan(new.X).any()):
        return external
    fitted, _ = model.fit(training, job.record.seed)
    if new.batch is not None:
        check_known_batches(fitted, new, known, new.batch)
    deviation = fitted.selected(**training.inputs).std(axis=0)
    reliance = Reliance(fitted, job.cohort.features, gap_shares(training), deviation)
    uncalled = reliance.uncalled(new.X, external.absent, most, "The test cohort", job.notes)
    if not uncalled.any():
        return external
    said = f"{counted(int(uncalled.sum()), 'sample')} {UNCALLED}"
    if len(set(new.labels[~uncalled])) < 2:
        raise DclError(
            f"The test cohort has {said}, and the others are not of two classes. Fit a model on "
            "the features that both cohorts measure well: list those for --features."
        )
    job.notes.add(
        f"In the test cohort: Left out {said}: {listing(external.cohort.names[uncalled])}."
    )
    return external.without(uncalled, UNCALLED)


def carried_features(
    job: Job, splitting: Splitting, panel: np.ndarray | None, source: AnnData, test: AnnData
) -> Design:
    """Sharma et al.'s protocol: select in one study, and cross-validate the rest in the other."""
    training, recipe, device = job.cohort, job.record.recipe, job.device
    if recipe.selector is None:
        raise DclError("--retrain carries a selection over. Name a selector with --selector.")
    batched = recipe.correction is not None or splitting.cv == "batch"
    external = attach(source, training, test, recipe, job.notes, batched, frozen=False)
    cohort = external.cohort
    with in_test_cohort():
        check_classes(cohort)
        check_batches(cohort, recipe.correction is not None, job.notes)
        check_covariates(cohort.samples, recipe.covariates, cohort.roles.label)
        phases_of(cohort, cohort.classes)
    scheme = splitting.scheme(job, cohort.samples, "loso")
    scheme.split(cohort.samples)  # Refuses an impossible split before the selection runs.

    if unmeasured := int(external.empty.sum()):
        job.notes.add(
            f"The test cohort has no values for {counted(unmeasured, 'feature')}, which the "
            "selector therefore did not consider."
        )
    shared = replace(training.samples, X=np.where(external.empty, np.nan, training.samples.X))
    selecting = recipe.without("reducer", "classifier")
    model = Model.build(selecting, shared, label_free=job.label_free, panel=panel, device=device)
    fitted, _ = run_one(model.fit, shared, job.record.seed, notes=job.notes)
    carried = training.features[fitted.used]
    logger.info("Carrying %s over to the test cohort.", counted(len(carried), "feature"))

    if fitted.chosen:
        chosen = ", ".join(f"{name}={value}" for name, value in fitted.chosen.items())
        job.notes.add(f"In the first study, tuning with the classifier logistic chose {chosen}.")
    if ("log1p" in source.uns) != (logged := "log1p" in test.uns):
        recipe = recipe.with_steps(recipe.preprocess.updated({"log": "none" if logged else "auto"}))

    pair_support = None
    if (sets := getattr(fitted.selector, "pair_support_", None)) is not None:
        kept = training.features[fitted.preprocessor.kept_]
        by_pair = dict(zip(map(frozenset, combinations(training.classes, 2)), sets, strict=True))
        pairs = map(frozenset, combinations(cohort.classes, 2))
        pair_support = np.array([cohort.features.isin(kept[by_pair[pair]]) for pair in pairs])
    model = Model.build(
        recipe.without("selector"),
        cohort.samples,
        label_free=is_label_free(test),
        panel=cohort.features.isin(carried),
        pair_support=pair_support,
        device=device,
    )
    positive = positive_class(cohort.classes, training.roles.positive)
    procedure = Procedure(model, scheme, cohort.classes, positive)
    return Design("carried-features", procedure, cohort.samples, cohort, external, carried.tolist())
