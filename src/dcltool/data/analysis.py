"""What every command settles before it fits anything."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from anndata import AnnData

from dcltool.data import provenance
from dcltool.data.batches import check_batches
from dcltool.data.cohort import Cohort, check_enough, gather
from dcltool.data.counts import announce_counts
from dcltool.data.covariates import check_covariates, check_included
from dcltool.data.given_panel import GivenPanel, given_panel
from dcltool.data.matrix import check_matrix
from dcltool.data.omics import check_modalities
from dcltool.data.other_cohort import gather_test
from dcltool.data.record import Record
from dcltool.data.several_cohorts import check_cohorts, set_aside
from dcltool.data.subjects import check_names
from dcltool.engine.model import Model
from dcltool.engine.notes import Notes
from dcltool.engine.recipe import Recipe, Step
from dcltool.errors import DclError, listing
from dcltool.io.modalities import modality_names, modality_settings
from dcltool.io.uns import label_free_cohorts
from dcltool.preprocessing.clinical import ClinicalTerms
from dcltool.preprocessing.cohorts import CohortPreprocessor
from dcltool.preprocessing.omics import OmicsPreprocessor


@dataclass(frozen=True)
class Analysis:
    """A cohort and the `recipes` to run on it, by name, with all else that a command was given."""

    cohort: Cohort
    recipes: dict[str, Recipe]
    options: Mapping[str, Any]
    seed: int
    notes: Notes
    test: Cohort | None
    panel: GivenPanel | None
    evaluators: Sequence[Step]

    @property
    def recipe(self) -> Recipe:
        """The first, which is the only one except in a comparison."""
        return next(iter(self.recipes.values()))

    @property
    def include(self) -> Sequence[str]:
        """The clinical columns that are part of every model."""
        return self.options.get("include") or ()

    def searches(self, name: str) -> bool:
        """Whether that recipe's model has only what the target's own search finds evidence for."""
        step, search = self.recipes[name].selector, self.cohort.samples.target.search["selector"]
        return bool(step and step.method == search and not (step.candidates or self.include))

    def model(self, recipe: Recipe | None = None, **more: Any) -> Model:
        settings = {"label_free": self.cohort.label_free, "device": self.options["device"]}
        settings |= {"panel": self.panel.mask if self.panel else None, "threads": 1, **more}
        settings["clinical"] = ClinicalTerms(self.include) if self.include else None
        if names := self.cohort.cohort_names:
            settings["cohorts"], listed = CohortPreprocessor, label_free_cohorts(self.cohort.source)
            settings["label_free"] = settings["label_free"] or tuple(
                code for code, name in enumerate(names) if name in listed
            )
        if self.cohort.modality is not None:
            own = modality_settings(self.cohort.source)
            settings["omics"] = partial(
                OmicsPreprocessor,
                codes=self.cohort.modality,
                own=own,
                names=(*modality_names(self.cohort.source),),
            )
        return Model.build(recipe or self.recipe, self.cohort.samples, **settings)


def record_of(adata: AnnData, options: Mapping[str, Any]) -> Record:
    """What the file remembers, with the roles and the seed that a command was given."""
    check_matrix(adata)
    record = Record.read(adata)
    seed = record.seed if options.get("seed") is None else options["seed"]
    return Record(record.recipe, record.roles.updated(options), seed)


def prepare(
    adata: AnnData,
    record: Record,
    recipes: Mapping[str, Recipe],
    options: Mapping[str, Any],
    evaluators: Sequence[Step] = (),
    scored: bool = True,
    quiet: bool = False,
) -> Analysis:
    """Check the data against the roles and the recipes, which must share their correction.

    `scored` says that the file's own samples will be held out and scored.
    """
    roles, notes, (recipe, *_) = record.roles, Notes(quiet=quiet), recipes.values()
    include = options.get("include") or ()
    labelled = recipe.supervised or recipe.classifier is not None
    if labelled and roles.predicted is None:
        choices = f"one of {listing(adata.obs.columns, 20)}" if adata.obs.shape[1] else "one in obs"
        raise DclError(
            f"This needs each sample's class. Name its column with --label: {choices}. For a "
            "number, use --outcome, and for survival, --time and --event."
        )
    training, file = adata, options.get("test")
    if aside := options.get("test_cohort"):
        if file is not None:
            raise DclError("--test and --test-cohort each name the test cohort. Use one of them.")
        training, file = set_aside(adata, roles, [aside] if isinstance(aside, str) else aside)
    try:
        cohort = gather(training, roles, notes, covariates=recipe.covariates, include=include)
        if labelled:
            check_enough(cohort)
            check_names(cohort.obs, cohort.samples, cohort.roles)
        check_batches(cohort, recipe.correction is not None, notes)
        check_cohorts(cohort, recipe, notes)
    except DclError as error:
        kept = ("only", "bins", "batch", "cohort")
        unseen = [name for name in kept if getattr(roles, name) and not options.get(name)]
        hints = (f" The file remembers --{name}; `--{name} none` forgets it." for name in unseen)
        raise DclError(f"{error}{''.join(hints)}") from error
    check_modalities(cohort, notes)
    announce_counts(cohort, [*recipes.values()], notes)
    check_covariates(cohort.samples, recipe.covariates)
    check_included(cohort.samples, include)
    if recipe.correction is not None:
        removed = listing([roles.batch, *recipe.covariates], 20)
        notes.add(
            f"Corrected for {removed} by {recipe.correction.method}. A held-out sample in a "
            "new batch is corrected with the other samples of that batch, though not their labels. "
            f"That assumes that every batch has the same mix of {roles.target.strata_noun}. Where "
            "a new one may not, as in screening, fit without --correct and adapt the model with "
            "`dcltool calibrate`."
        )
    settled = dict(recipes)
    for name, each in recipes.items():
        if "log1p" in adata.uns and each.preprocess.params["log"] == "auto":
            notes.add("scanpy has logged this file already, so --log is none.")
            settled[name] = replace(each, preprocess=each.preprocess.updated({"log": "none"}))
    try:
        provenance.check_intact(adata, roles.predicted)
    except DclError as error:
        if scored or file is not None:
            raise
        notes.add(f"`evaluate` will refuse the result. {error}")
    batched = recipe.correction is not None or (not scored and options.get("cv") == "batch")
    columns = {"covariates": recipe.covariates, "include": include}
    by_symbol, test = options.get("by_symbol"), None
    if file is not None:
        test = gather_test(cohort, file, batched, columns, notes, bool(by_symbol))
    whose = [cohort] * scored + ([test] if test else [])
    panel = given_panel(options.get("features"), cohort, whose, notes, by_symbol)
    return Analysis(cohort, settled, options, record.seed, notes, test, panel, evaluators)
