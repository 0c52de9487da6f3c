"""A recipe as estimators. `fit` is the only place where anything is learned."""

import inspect
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import accumulate, takewhile
from typing import Any

import numpy as np

from dcltool.engine.cohorts import levelled
from dcltool.engine.recipe import Recipe, Step
from dcltool.engine.samples import Samples
from dcltool.engine.targets import TARGETS
from dcltool.engine.tuning import best_variant, inner_models, inner_trials
from dcltool.errors import DclError, listing
from dcltool.plugin.calls import call, configured
from dcltool.plugin.registry import registry


@dataclass(frozen=True)
class Chosen:
    """All that a selector leaves behind, so that any selector's panel can be saved."""

    support: np.ndarray

    def get_support(self) -> np.ndarray:
        return self.support


@dataclass
class Model:
    """Unfitted as built, so that it can be sent to workers that know none of the plugins.

    Held-out samples reach `embed` and `predict` only, and those take no labels. A tuned
    recipe holds one of its `variants` for each combination of candidates. `target` is the class
    of the `Target`, which says how to ask the `classifier` for a prediction. `clinical` turns the
    samples' clinical columns into terms, which the classifier gets after all other columns.
    `by_cohort` says that the preprocessor puts each cohort on one scale, and that the later steps
    are told the cohorts. The `outlook` says what a score means, where the target has one.
    """

    preprocessor: Any
    selector: Any = None
    reducer: Any = None
    classifier: Any = None
    target: Any = None
    unsupervised: frozenset[str] = frozenset()
    pair_support: np.ndarray | None = None
    lineage: dict[str, str] = field(default_factory=dict)
    variants: tuple["Model", ...] = ()
    chosen: dict[str, str] = field(default_factory=dict)
    center: np.ndarray | float = 0.0
    spread: float = 1.0
    clinical: Any = None
    calibrates: bool = True
    by_cohort: bool = False
    outlook: Any = None

    @classmethod
    def build(
        cls, recipe: Recipe, samples: Samples, pair_support: Any = None, **settings: Any
    ) -> "Model":
        """Make the estimators, and refuse now what would stop them in the middle of a run.

        `label_free` and `panel` are for the preprocessor, `clinical` is this model's own, and other
        `settings` are for every step. `cohorts` is a class of preprocessor that takes those, and
        `omics` makes one for several modalities of any other.
        """
        if any(step.candidates for step in recipe.steps):
            variants = [
                replace(cls.build(variant, samples, pair_support, **settings), chosen=chosen)
                for chosen, variant in recipe.variants()
            ]
            return replace(variants[0], variants=tuple(variants))
        for step in recipe.steps:
            _check_fits(step, samples)
        own = {key: settings.pop(key) for key in ("label_free", "panel")}
        clinical, cohorts = settings.pop("clinical", None), settings.pop("cohorts", None)
        omics, kind = settings.pop("omics", None), samples.outcome.kind if samples.outcome else ""
        built = {str(step.kind): configured(step.build(kind), **settings) for step in recipe.steps}
        if settings["device"] == "cuda" and any("device" in e.get_params() for e in built.values()):
            from dcltool.engine.device import pick_device

            pick_device("cuda")
        preprocessor = built.pop("preprocess")
        preprocessor.set_params(correction=built.pop("correction", None), **own)
        preprocessor = cohorts(**preprocessor.get_params(deep=False)) if cohorts else preprocessor
        sparse = bool(
            recipe.selector or (recipe.classifier and recipe.classifier.declaration.sparse)
        )
        preprocessor = omics(preprocessor, sparse=sparse) if omics else preprocessor
        preprocessor.check(samples.X)
        blind = frozenset(step.kind for step in recipe.steps if not step.declaration.supervised)
        before = accumulate(repr(step) + "sparse" * bool(omics and sparse) for step in recipe.steps)
        lineage = {str(step.kind): text for step, text in zip(recipe.steps, before, strict=True)}
        lineage["preprocessor"] = lineage.get("correction", lineage["preprocess"])
        model = cls(preprocessor, **built, target=type(samples.target) if samples.outcome else None)
        model = replace(model, unsupervised=blind, pair_support=pair_support, lineage=lineage)
        outlook = samples.target.outlook() if recipe.classifier else None
        return replace(model, clinical=clinical, by_cohort=bool(cohorts), outlook=outlook)

    def changed(self, **parts: Any) -> "Model":
        """With these parts in each of its variants too."""
        return replace(self, **parts, variants=tuple(v.changed(**parts) for v in self.variants))

    def uncalibrated(self) -> "Model":
        """It makes the same predictions in a fraction of the time, with other scores."""
        return self.changed(calibrates=False, outlook=None)

    def fit(
        self, train: Samples, seed: int, memo: dict[str, Any] | None = None, spare: bool = False
    ) -> tuple["Model", np.ndarray]:
        """Return a fitted copy, and the training samples as they enter the classifier's slot.

        Models that are fitted in turn to the same `train` and `seed` may share a `memo`. A step
        is then fitted again only if it, or one before it, differs from the last model's. `spare`
        says that `train.X` is not needed again, so that the prepared values can take its place.
        """
        if self.variants:
            return best_variant(list(self.variants), train, seed).fit(train, seed, spare=spare)
        fitted, kept = replace(self), {} if memo is None else memo
        more = {"covariates": train.covariates, "overwrite": spare}
        X = fitted._fit_slot("preprocessor", train, seed, kept, "fit_transform", **more)
        if memo is not None:  # A method that wrote to it would pass its labels on to the next fit.
            X = X.copy()
        if self.clinical is not None:
            fitted.clinical = configured(self.clinical).fit(train.clinical)
        return fitted.fit_prepared(replace(train, X=X), seed, kept)

    def _fit_slot(
        self, slot: str, train: Samples, seed: int, kept: dict, method: str = "fit", **more: Any
    ) -> Any:
        """Put a fitted copy of the slot's estimator in its place. Returns what `method` does."""
        trials = more.pop("trials", ())
        if slot not in kept or kept[slot][0] != self.lineage.get(slot, ""):
            estimator = configured(getattr(self, slot), random_state=seed)
            y = train.strata if slot == "preprocessor" else train.outcome and train.outcome.y
            y = None if slot in self.unsupervised else y
            more |= {"groups": train.subjects, "batch": train.batch}
            more |= {"cohort": train.cohort} if self.by_cohort else {}
            result = call(getattr(estimator, method), train.X, y, **more)
            if slot == "classifier" and self.calibrates and hasattr(estimator, "calibrate"):
                estimator.calibrate(trials, y, train.subjects)
            kept[slot] = self.lineage.get(slot), estimator, result
        setattr(self, slot, kept[slot][1])
        return kept[slot][2]

    def fit_prepared(self, train: Samples, seed: int, kept: dict) -> tuple["Model", np.ndarray]:
        """As `fit`, for a model whose preprocessor is fitted, and samples that it has prepared."""
        fitted, X = self._fit_steps(train, seed, kept)
        if self.outlook is not None:
            trials = (
                (inner.own_scores(train.take(fitting)), inner.own_scores(train.take(rows)), rows)
                for inner, fitting, rows in inner_models(self, train, seed)
            )
            fitted.outlook = copy(self.outlook).fit(train, fitted.own_scores(train), trials)
        return fitted, X

    def own_scores(self, prepared: Samples) -> np.ndarray:
        """The first score of samples that are prepared already, without the outlook."""
        X = self.classifier_input(prepared.X, prepared.batch, prepared.clinical)
        return self.target.scores(self.classifier, X, prepared.batch)[:, 0]

    def _fit_steps(self, train: Samples, seed: int, kept: dict) -> tuple["Model", np.ndarray]:
        fitted, X, context = replace(self), train.X, dict[str, Any]()
        given = self.training_terms(train)
        if self.by_cohort:
            context["drift"] = self.preprocessor.drift

        def fit(slot: str, X: np.ndarray, **more: Any) -> Any:
            return fitted._fit_slot(slot, replace(train, X=X), seed, kept, **context, **more)

        if self.pair_support is not None and self.reducer is None:
            context["pair_support"] = self.pair_support[:, self.preprocessor.kept_]
        if self.selector is not None and not isinstance(self.selector, Chosen):
            heeds = not given.size or "given" in inspect.signature(self.selector.fit).parameters
            shown = X if heeds else _unexplained(X, given)
            told = {"spread": self.preprocessor.spread_, "modality": self.preprocessor.modality}
            fit("selector", shown, given=given, **told)
        if self.selector is not None:
            support = fitted.selector.get_support()
            X = X[:, support]
            context |= {"drift": context["drift"][support]} if self.by_cohort else {}
            if not support.any():
                fitted.reducer = None
                if not given.size:
                    return replace(fitted, classifier=train.target.guess()), X
            if fitted.reducer is None:
                context["fitted_selector"] = fitted.selector
                if hasattr(fitted.selector, "pair_support_"):
                    context["pair_support"] = fitted.selector.pair_support_[:, support]
        if fitted.reducer is not None:
            X = np.asarray(call(fit("reducer", X).transform, X, batch=train.batch), dtype=float)
            context.pop("drift", None)
            # An embedding's units are arbitrary, from 0.01 for LLE to 100 for t-SNE, and would
            # set the classifier's penalty. One factor for all axes keeps its geometry.
            fitted.center, fitted.spread = X.mean(axis=0), float(np.sqrt(X.var(0).mean())) or 1.0
        if self.classifier is not None:
            if "pair_support" in context:
                widths = [(0, 0), (0, given.shape[1])]
                context["pair_support"] = np.pad(context["pair_support"], widths, constant_values=1)
            trials = inner_trials(self, train, seed)
            fit("classifier", fitted._joined(X, given), n_given=given.shape[1], trials=trials)
        return fitted, X

    def blind_slots(self, X: np.ndarray) -> list[str]:
        """The first slots, as far as their fit to rows of `X` cannot depend on the labels."""
        if self.variants or self.preprocessor.reads_labels(X):
            return []
        later = (slot for slot in ("selector", "reducer") if getattr(self, slot) is not None)
        return ["preprocessor", *takewhile(self.unsupervised.__contains__, later)]

    def terms(self, X: np.ndarray, clinical: np.ndarray | None) -> np.ndarray:
        """The clinical terms of the samples in `X`, which may be none."""
        return X[:, :0] if self.clinical is None else self.clinical.transform(clinical)

    def training_terms(self, train: Samples) -> np.ndarray:
        """Those to learn from. That one cohort is older and has more cases says nothing of age."""
        terms = self.terms(train.X, train.clinical)
        return levelled(terms, train.cohort, train.strata) if self.by_cohort else terms

    def _joined(self, X: np.ndarray, terms: np.ndarray) -> np.ndarray:
        X = X if self.reducer is None else (X - self.center) / self.spread
        return np.hstack([X, terms]) if terms.size else X

    @property
    def used(self) -> np.ndarray:
        """Mask of the input features that pass both the filter and the selector."""
        used = self.preprocessor.kept_.copy()
        if self.selector is not None:
            used[used.copy()] = self.selector.get_support()
        return used

    @property
    def libraries(self) -> dict[int, np.ndarray]:
        """The preprocessor's `libraries`, of the modalities in which a feature is `used`."""
        own, used = self.preprocessor, self.used
        return {c: genes for c, genes in own.libraries.items() if used[own.columns_of(c)].any()}

    @property
    def ignored(self) -> np.ndarray:
        """Mask of the `used` features that the laboratory it was calibrated to did not measure."""
        return self._panel(self.preprocessor.ignored[None])[0]

    @property
    def weighted(self) -> np.ndarray:
        """Mask of the `used` features, without those that can change no score."""
        count, linear = int(self.used.sum()), getattr(self.classifier, "linear_form", None)
        form = linear() if linear and self.reducer is None else None
        return ~self.ignored if form is None else ~self.ignored & form[0][:, :count].any(axis=0)

    @property
    def empty(self) -> bool:
        """Whether it has neither a feature nor a clinical term, and so only guesses."""
        return not (self.used.any() or (self.clinical and len(self.clinical.terms)))

    def prepared(self, X: np.ndarray, batch: Any = None, **more: Any) -> np.ndarray:
        """The values of the features that preprocessing keeps."""
        return call(self.preprocessor.transform, X, batch, **more)

    def _panel(self, X: np.ndarray) -> np.ndarray:
        return X if self.selector is None else X[:, self.selector.get_support()]

    def selected(self, X: np.ndarray, batch: np.ndarray | None = None, **more: Any) -> np.ndarray:
        """The prepared values of the features that are `used`."""
        return self._panel(self.prepared(X, batch, **more))

    def embed(self, X: np.ndarray, batch: np.ndarray | None = None, **more: Any) -> np.ndarray:
        return self._reduced(self.selected(X, batch, **more), batch)

    def _reduced(self, X: np.ndarray, batch: np.ndarray | None) -> np.ndarray:
        if self.reducer is None:
            return X
        return np.asarray(call(self.reducer.transform, X, batch=batch), dtype=float)

    @property
    def medians(self) -> np.ndarray:
        """What `selected` gives for features that were not measured."""
        return self.preprocessor.medians[self.used[self.preprocessor.kept_]]

    def scores_of(self, selected: np.ndarray) -> np.ndarray:
        """The scores for values that are prepared and selected already, of average patients."""
        terms = np.zeros((len(selected), len(self.clinical.terms) if self.clinical else 0))
        X = self._joined(self._reduced(selected, None), terms)
        return self.target.scores(self.classifier, X, None)

    def classifier_input(self, prepared: np.ndarray, batch: Any, clinical: Any) -> np.ndarray:
        X = self._reduced(self._panel(prepared), batch)
        return self._joined(X, self.terms(X, clinical))

    def predict(self, X: np.ndarray, batch: Any = None, **more: Any) -> tuple[np.ndarray, ...]:
        """Each sample's prediction, and its scores."""
        X = self.classifier_input(self.prepared(X, batch, **more), batch, more.get("clinical"))
        if not np.isfinite(scores := self.target.scores(self.classifier, X, batch)).all():
            raise DclError(f"{type(self.classifier).__name__} gave scores that are not numbers.")
        if self.outlook is not None:
            return self.target.decided(scores := self.outlook.extended(scores[:, 0])), scores
        return self.target.predict(self.classifier, X, batch), scores


def _unexplained(X: np.ndarray, given: np.ndarray) -> np.ndarray:
    """What least squares on the centred columns `given` leaves of `X`, at the spread of `X`."""
    rest = X - given @ np.linalg.lstsq(given, X)[0]
    return rest * (X.std(axis=0) / np.maximum(rest.std(axis=0), 1e-6 * X.std(axis=0) + 1e-300))


def _check_fits(step: Step, samples: Samples) -> None:
    if len(samples.X) > (limit := step.declaration.max_samples or len(samples.X)):
        raise DclError(
            f"{step.method} takes at most {limit:,} samples, and there are "
            f"{len(samples.X):,}. Use another {step.kind}."
        )
    learns = step.kind not in ("preprocess", "correction") and samples.outcome is not None
    if learns and not step.declaration.takes(kind := samples.target.kind):
        others = [method.name for method in registry().methods(step.kind) if method.takes(kind)]
        kinds = " or ".join(TARGETS[each].described for each in step.declaration.all_targets)
        raise DclError(
            f"The {step.kind} {step.method} is for {kinds} only. For {samples.target.described}, "
            + (f"use one of {listing(others, 20)}." if others else "leave it out.")
        )
