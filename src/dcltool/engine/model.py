"""A recipe as estimators. `fit` is the only place where anything is learned."""

from dataclasses import dataclass, field, replace
from itertools import accumulate, takewhile
from typing import Any

import numpy as np

from dcltool.engine.recipe import Recipe, Step
from dcltool.engine.samples import Samples
from dcltool.engine.tuning import best_variant
from dcltool.errors import DclError, listing
from dcltool.plugin.calls import call, configured
from dcltool.plugin.registry import registry


@dataclass
class Model:
    """Unfitted as built, so that it can be sent to workers that know none of the plugins.

    Held-out samples reach `embed` and `predict` only, and those take no labels. A tuned
    recipe holds one of its `variants` for each combination of candidates. `target` is the class
    of the `Target`, which says how to ask the `classifier` for a prediction.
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

    @classmethod
    def build(
        cls, recipe: Recipe, samples: Samples, pair_support: Any = None, **settings: Any
    ) -> "Model":
        """Make the estimators, and refuse now what would stop them in the middle of a run.

        `label_free` and `panel` are for the preprocessor, and other `settings` for every step.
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
        built = {str(step.kind): configured(step.build(), **settings) for step in recipe.steps}
        if settings["device"] == "cuda" and any("device" in e.get_params() for e in built.values()):
            from dcltool.engine.device import pick_device

            pick_device("cuda")
        preprocessor = built.pop("preprocess")
        preprocessor.set_params(correction=built.pop("correction", None), **own)
        preprocessor.check(samples.X)
        blind = frozenset(step.kind for step in recipe.steps if not step.declaration.supervised)
        before = accumulate(map(repr, recipe.steps))
        lineage = {str(step.kind): text for step, text in zip(recipe.steps, before, strict=True)}
        lineage["preprocessor"] = lineage.get("correction", lineage["preprocess"])
        model = cls(preprocessor, **built, target=type(samples.target) if samples.outcome else None)
        return replace(model, unsupervised=blind, pair_support=pair_support, lineage=lineage)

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
        context: dict[str, Any] = {"groups": train.subjects, "batch": train.batch}

        def fit(slot: str, X: np.ndarray, method: str = "fit", **more: Any) -> Any:
            if slot not in kept or kept[slot][0] != self.lineage.get(slot, ""):
                estimator = configured(getattr(self, slot), random_state=seed)
                y = train.strata if slot == "preprocessor" else train.outcome and train.outcome.y
                y = None if slot in self.unsupervised else y
                result = call(getattr(estimator, method), X, y, **context, **more)
                kept[slot] = self.lineage.get(slot), estimator, result
            setattr(fitted, slot, kept[slot][1])
            return kept[slot][2]

        X = fit(
            "preprocessor", train.X, "fit_transform", covariates=train.covariates, overwrite=spare
        )
        if memo is not None:  # A method that wrote to it would pass its labels on to the next fit.
            X = X.copy()
        if self.pair_support is not None and self.reducer is None:
            context["pair_support"] = self.pair_support[:, fitted.preprocessor.kept_]
        if self.selector is not None:
            support = fit("selector", X, spread=fitted.preprocessor.spread_).get_support()
            X = X[:, support]
            if not support.any():
                return replace(fitted, reducer=None, classifier=train.target.guess()), X
            if self.reducer is None:
                context["fitted_selector"] = fitted.selector
                if hasattr(fitted.selector, "pair_support_"):
                    context["pair_support"] = fitted.selector.pair_support_[:, support]
        if self.reducer is not None:
            X = np.asarray(call(fit("reducer", X).transform, X, batch=train.batch), dtype=float)
            # An embedding's units are arbitrary, from 0.01 for LLE to 100 for t-SNE, and would
            # set the classifier's penalty. One factor for all axes keeps its geometry.
            fitted.center, fitted.spread = X.mean(axis=0), float(np.sqrt(X.var(0).mean())) or 1.0
        if self.classifier is not None:
            fit("classifier", fitted._standardized(X))
        return fitted, X

    def blind_slots(self, X: np.ndarray) -> list[str]:
        """The first slots, as far as their fit to rows of `X` cannot depend on the labels."""
        if self.variants or self.preprocessor.reads_labels(X):
            return []
        later = (slot for slot in ("selector", "reducer") if getattr(self, slot) is not None)
        return ["preprocessor", *takewhile(self.unsupervised.__contains__, later)]

    def _standardized(self, X: np.ndarray) -> np.ndarray:
        return X if self.reducer is None else (X - self.center) / self.spread

    @property
    def used(self) -> np.ndarray:
        """Mask of the input features that pass both the filter and the selector."""
        used = self.preprocessor.kept_.copy()
        if self.selector is not None:
            used[used.copy()] = self.selector.get_support()
        return used

    def selected(self, X: np.ndarray, batch: np.ndarray | None = None, **more: Any) -> np.ndarray:
        """The prepared values of the features that are `used`."""
        X = self.preprocessor.transform(X, batch, **more)
        return X if self.selector is None else X[:, self.selector.get_support()]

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
        """The scores for values that are prepared and selected already."""
        X = self._standardized(self._reduced(selected, None))
        return self.target.scores(self.classifier, X, None)

    def predict(self, X: np.ndarray, batch: Any = None, **more: Any) -> tuple[np.ndarray, ...]:
        """Each sample's prediction, and its scores."""
        X = self._standardized(self.embed(X, batch, **more))
        if not np.isfinite(scores := self.target.scores(self.classifier, X, batch)).all():
            raise DclError(f"{type(self.classifier).__name__} gave scores that are not numbers.")
        return self.target.predict(self.classifier, X, batch), scores


def _check_fits(step: Step, samples: Samples) -> None:
    if len(samples.X) > (limit := step.declaration.max_samples or len(samples.X)):
        raise DclError(
            f"{step.method} takes at most {limit:,} samples, and there are "
            f"{len(samples.X):,}. Use another {step.kind}."
        )
    learns = step.kind not in ("preprocess", "correction") and samples.outcome is not None
    if learns and not step.declaration.takes(kind := samples.target.kind):
        others = [method.name for method in registry().methods(step.kind) if method.takes(kind)]
        raise DclError(
            f"The {step.kind} {step.method} is for {' or '.join(step.declaration.targets)} only. "
            + (f"Use one of {listing(others, 20)}." if others else "Leave it out.")
        )
