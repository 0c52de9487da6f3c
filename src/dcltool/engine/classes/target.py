"""An outcome that is one of a few classes, such as a diagnosis."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from dcltool.engine.classes.features import (
    class_evidence,
    codes_of_classes,
    copies_of_classes,
    effect_sizes,
)
from dcltool.engine.classes.metrics import AUC, BSR
from dcltool.engine.evidence import Evidence, fences
from dcltool.engine.metric import Estimate
from dcltool.engine.samples import membership, per_subject
from dcltool.engine.target import Target
from dcltool.errors import DclError, listing
from dcltool.limits import MAX_CLASSES
from dcltool.plugin.calls import call, class_scores
from dcltool.plugin.held_out import HeldOut
from dcltool.plugin.registry import registry


@dataclass(frozen=True)
class _Guess:
    """Gives every class the same score, and so always predicts the first. That scores chance."""

    count: int

    def linear_form(self) -> tuple[np.ndarray, np.ndarray]:
        rows = self.count if self.count > 2 else 1
        return np.zeros((rows, 0)), np.zeros(rows)

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return np.full((len(X), self.count), 1 / self.count)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return np.zeros(len(X), dtype=int)


@dataclass(frozen=True)
class Classes(Target):
    """`y` holds positions in `names`, and -1 for none. `bins` are the edges that cut them from a
    number. Of two, `positive` is the one to detect, which may be `guessed`."""

    names: list[str]
    bins: list[float] = field(default_factory=list)
    positive: int | None = None
    guessed: bool = False

    kind, noun, stratum, strata_noun = "classes", "class", "class", "classes"
    primary, metrics, model, fixed_strata = BSR, (BSR, AUC), "logistic", True
    described, checked_by = "classes", BSR
    search: ClassVar = {"selector": "forward", "reducer": "none", "classifier": "lda"}
    common_recipes = (
        *("classifier=logistic", "classifier=rf"),
        *("selector=anova", "selector=svm-rfe", "reducer=dcldl"),
    )
    phrases: ClassVar = {
        "check": "{value:.0%} correct, where guessing gives {chance:.0%}",
        "held_out": "classified {value:.0%} of held-out samples correctly, counting each class "
        "equally (95% interval {ci[0]:.0%} to {ci[1]:.0%}). Guessing gives {chance:.0%}",
        "external": "classified {value:.0%} correctly ({ci[0]:.0%} to {ci[1]:.0%}; guessing gives "
        "{chance:.0%})",
    }

    @property
    def strata(self) -> np.ndarray:
        return self.y

    @property
    def strata_names(self) -> list[str]:
        return self.names

    @property
    def known(self) -> np.ndarray:
        return self.y >= 0

    @property
    def detected(self) -> list[int]:
        """The positive class or, of more than two, each in turn."""
        return [*range(len(self.names))] if self.positive is None else [self.positive]

    def shortage(self, subjects: np.ndarray) -> str:
        label, names = self.label, self.names
        cut = " If it is a measurement, name it with --outcome, or cut it into classes with --bins."
        cut *= not self.bins
        if len(names) < 2:
            return (
                f"The label {label!r} has only one class, {names[0]!r}, among the samples used. At "
                "least two are needed: check --label and --only."
            )
        if len(names) > MAX_CLASSES:
            return (
                f"The label {label!r} has {len(names):,} classes, and the limit is "
                f"{MAX_CLASSES}.{cut}"
            )
        lonely = np.array(names, dtype=object)[membership(self.y, subjects).sum(axis=0) < 2]
        cut *= lonely.size > 2
        return bool(lonely.size) * (
            f"Only one subject has {'each of the classes' if lonely.size > 1 else 'the class'} "
            f"{listing(lonely)} of {label!r}. A class needs two, one to train on and one to test "
            f"on. Merge it into another class, or leave it out with --only.{cut}"
        )

    scores = staticmethod(class_scores)

    @classmethod
    def predict(cls, estimator: Any, X: np.ndarray, batch: np.ndarray | None) -> np.ndarray:
        return np.asarray(call(estimator.predict, X, batch=batch)).astype(int)

    @staticmethod
    def decided(scores: np.ndarray) -> np.ndarray:
        return scores.argmax(axis=-1)

    def guess(self) -> _Guess:
        return _Guess(len(self.names))

    def ridge(self, X: np.ndarray, new: np.ndarray) -> np.ndarray:
        from sklearn.linear_model import ridge_regression  # Slow to load, and `import` needs none.

        # RidgeClassifier does the same, but takes longer than the recipe's own folds.
        y, count = self.y, len(self.names)
        weights = len(y) / np.bincount(y)[y] / count
        mean = np.average(X, 0, weights)
        slopes = ridge_regression(X - mean, np.eye(count)[y], 1.0, sample_weight=weights)
        return ((new - mean) @ slopes.T).argmax(axis=1)

    def copies(
        self, X: np.ndarray, prepared: np.ndarray, kept: np.ndarray, subjects: np.ndarray
    ) -> np.ndarray:
        found = codes_of_classes(X, self.y, self.bins)
        found[kept] |= copies_of_classes(prepared, self.y, subjects)
        return found

    def association(self, batches: np.ndarray, subjects: np.ndarray) -> tuple[float, float]:
        """Cramér's V."""
        from scipy.stats import contingency  # Slow to load.

        units = np.unique(np.column_stack([subjects, batches, self.y]), axis=0)
        if min((counts := contingency.crosstab(*units[:, 1:].T).count).shape) < 2:
            return 0.0, 1.0
        return contingency.association(counts), contingency.chi2_contingency(counts).pvalue

    def plain_scores(self, X: np.ndarray, new: np.ndarray, cohort: np.ndarray) -> np.ndarray:
        if not X.shape[1]:
            return self.guess().predict_proba(new)
        return registry().build("classifier", self.model, {}).fit(X, self.y).predict_proba(new)

    def evidence(
        self, X: np.ndarray, subjects: np.ndarray, given: Any, spread: Any, **where: Any
    ) -> Evidence:
        return class_evidence(X, self.y, subjects, given, spread, **where)

    def marker_effects(self, X: np.ndarray, subjects: np.ndarray) -> np.ndarray:
        parts = np.nan_to_num(X), ~np.isnan(X)
        (sums, y, _), (shares, *_) = (per_subject(v, self.y, subjects) for v in parts)
        effects = np.full((len(self.names), X.shape[1]), np.nan)
        if np.ptp(y):
            effects[np.unique(y)] = effect_sizes(sums / np.where(shares, shares, np.nan), y)[1]
        return effects

    def effects(
        self, X: np.ndarray, idle: np.ndarray, subjects: np.ndarray, cohort: np.ndarray
    ) -> dict[str, Any]:
        plain, robust = (self._effects(v, idle, subjects) for v in (X, np.clip(X, *fences(X))))
        # The evidence is that of clipped values, and an outlier can hide or reverse what it shows.
        hidden = np.abs(plain["effect_size"]) < np.abs(robust["effect_size"]) / 2
        hidden |= (plain["class"] == robust["class"]) & (plain["direction"] != robust["direction"])
        return {key: np.where(hidden, robust[key], plain[key]) for key in plain}

    def _effects(self, X: np.ndarray, idle: np.ndarray, subjects: np.ndarray) -> dict[str, Any]:
        filled, y, _ = per_subject(X, self.y, subjects)
        sums, counts = (per_subject(values, self.y, subjects)[0] for values in (X * ~idle, ~idle))
        measured = np.array(effect_sizes(sums / np.where(counts, counts, np.nan), y))
        # A feature that only one class has can be described by its filled values alone.
        unknown, each = np.isnan(measured).all(axis=(0, 1)), np.arange(X.shape[1])
        gaps, effects = np.where(unknown, effect_sizes(filled, y), measured)
        if self.positive is None:
            marked = np.nanargmax(np.abs(effects), axis=0)
        else:
            marked = np.full_like(each, self.positive)
        return {
            "class": self._named(marked),
            "direction": np.where(effects[marked, each] > 0, "up", "down"),
            "effect_size": effects[marked, each],
            "difference": gaps[marked, each],
        }

    def _named(self, codes: np.ndarray) -> np.ndarray:
        return np.array(self.names, dtype=object)[codes]

    def observed(self) -> dict[str, Any]:
        return {"label": self._named(self.y)}

    def columns(self, predicted: np.ndarray | None, scores: np.ndarray) -> dict[str, Any]:
        called = {} if predicted is None else {"predicted": self._named(predicted)}
        return called | {f"score_{name}": scores[:, c] for c, name in enumerate(self.names)}

    def weights(self, form: np.ndarray) -> dict[str, np.ndarray]:
        if len(self.names) == 2:
            return {"weight": form[0] if self.positive else 0 - form[0]}
        return {f"weight_{name}": row for name, row in zip(self.names, form, strict=True)}

    def from_columns(self, table: pd.DataFrame) -> tuple[Self, np.ndarray, np.ndarray]:
        names = pd.Index(self.names)
        y, predicted = (names.get_indexer(table.get(key, [])) for key in ("label", "predicted"))
        scores = table.reindex(columns="score_" + names).to_numpy(float)
        return replace(self, y=y), predicted, scores

    def subset(self, rows: np.ndarray) -> Self:
        present, y = np.unique(self.y[rows], return_inverse=True)
        return replace(self, y=y, names=[self.names[c] for c in present])

    def aligned(self, other: Self) -> Self:
        codes = pd.Index(self.names).get_indexer(other.names)
        return replace(self, y=np.append(codes, -1)[other.y])

    def check_test(self, other: Self) -> list[str]:
        if new := [name for name in other.names if name not in self.names]:
            raise DclError(
                f"The class {listing(new)} is not among the training classes, "
                f"{listing(self.names)}. Rename it, or leave it out with --only."
            )
        if len(other.names) < 2:
            raise DclError(
                f"There is only one class, {other.names[0]!r}. A score needs two. `dcltool "
                "predict` says how many of one class a model gets right."
            )
        lacking = listing(name for name in self.names if name not in other.names)
        said = f"The test cohort has no {lacking}; scores cover its other classes."
        return [said] if lacking else []

    def cautions(self, metrics: Mapping[str, Any]) -> list[str]:
        if (matched := metrics["bsr"].get("matched", 0)) <= metrics["bsr"]["value"] + 0.05:
            return []
        return [
            "Leaving out one subject tilts a model against that subject's class, which lowers "
            f"this BSR. Models that leave out one of every class reach {matched:.2f}. In a "
            "cohort this small, prefer --cv kfold."
        ]

    def claim(self, score: Estimate) -> Estimate:
        single = self.names[self.y[0]] if not np.ptp(self.y) else None
        return score.get("per_class", {}).get(single, score)

    def describe(self, subjects: np.ndarray) -> dict[str, Any]:
        people = membership(self.y, subjects).sum(axis=0).tolist()
        sizes = zip(self.names, np.bincount(self.y).tolist(), people, strict=True)
        return {"per_class": {name: {"samples": n, "subjects": s} for name, n, s in sizes}}

    def stored(self) -> dict[str, Any]:
        positive = None if self.positive is None else self.names[self.positive]
        entries = {"classes": self.names, "positive": positive, "positive_guessed": self.guessed}
        return super().stored() | entries

    @classmethod
    def restored(cls, label: str, entries: Mapping[str, Any]) -> Self:
        names, named = entries["classes"], entries["positive"]
        if not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
            raise ValueError("its classes are not distinct names")
        positive = None if named is None else names.index(named)
        bins = [float(edge) for edge in entries.get("bins", ())]
        return cls(np.empty(0, dtype=int), label, names.copy(), bins, positive)

    def check_model(
        self, estimator: Any, predicted: np.ndarray, scores: np.ndarray, claim: Estimate | None
    ) -> None:
        codes, rates = [*range(len(self.names))], (claim or {}).get("per_class", {}).values()
        whole = scores.shape == (len(predicted), len(codes)) and {*predicted} <= {*codes}
        if not whole or list(getattr(estimator, "classes_", codes)) != codes:
            raise ValueError("its classes do not fit the rest")
        if not all(isinstance(rate["value"], float) for rate in rates):
            raise ValueError("its claims are no numbers")

    def shuffled(self, subjects: np.ndarray, cohort: np.ndarray, rng: np.random.Generator) -> Self:
        """In each cohort, swap outcomes between the subjects that have one, and within each
        subject that has several."""
        order = np.arange(len(self.y))
        for rows in (np.flatnonzero(cohort == each) for each in np.unique(cohort)):
            _, first, codes = np.unique(subjects[rows], return_index=True, return_inverse=True)
            varies = np.bincount(codes, self.y[rows] != self.y[rows[first[codes]]]) > 0
            first[~varies] = rng.permutation(first[~varies])
            order[rows] = rows[first[codes]]
            for subject in np.flatnonzero(varies):
                order[rows[codes == subject]] = rng.permutation(rows[codes == subject])
        return self.take(order)

    def held_out(
        self, subjects: np.ndarray, seed: int, predicted: np.ndarray, **parts: Any
    ) -> HeldOut:
        parts |= {"classes": self.names, "positive": self.positive}
        return super().held_out(subjects, seed, predicted, **parts)
