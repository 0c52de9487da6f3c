"""A step that holds an estimator, and not a registered method's name."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

from sklearn.base import clone

from dcltool.engine.own import adapters
from dcltool.engine.own.refusals import targets_of, unfitted_copy
from dcltool.engine.own.text import full_text, origin, short_text
from dcltool.engine.recipe import Step
from dcltool.errors import DclError
from dcltool.plugin.declaration import ORDERED, Method, Slot, Variant


@dataclass(frozen=True)
class OwnStep(Step):
    """`method` is the class's name. `params` and `origin` are text, by which steps are told apart.

    The `estimator` is unfitted. Nothing is ever rebuilt from the text.
    """

    origin: str = ""
    estimator: Any = field(default=None, repr=False, compare=False)

    @classmethod
    def holding(cls, kind: Slot, estimator: Any) -> Self:
        copy = unfitted_copy(kind, estimator)
        params = {name: full_text(value) for name, value in copy.get_params(deep=False).items()}
        return cls(kind, type(copy).__name__, params, {}, origin(type(copy)), copy)

    @property
    def declaration(self) -> Method:
        name, _, version = self.origin.partition(" ")
        release = "" if version.startswith("#") else f", version {version}"
        summary = f"An estimator of the class {name}{release}."
        adapter = f"{adapters.__name__}:{self.kind.capitalize()}"
        method = Method("estimator", summary, adapter, phrase=f"the estimator {name}{release}")
        if self.kind != "classifier":
            return replace(method, targets=("classes", *ORDERED))
        kinds, scorer = targets_of(self.estimator), f"{adapters.__name__}:Regressor"
        variants = (Variant(tuple(k for k in kinds if k in ORDERED), scorer, method.phrase),)
        return replace(method, targets=("classes",) * ("classes" in kinds), variants=variants)

    @property
    def settable(self) -> Collection[str]:
        return self.estimator.get_params()

    def show(self, name: str, value: Any) -> str:
        return short_text(value.item() if getattr(value, "ndim", None) == 0 else value)

    def updated(self, params: Mapping[str, Any], tune: Mapping[str, Any] | None = None) -> Self:
        candidates = {name: c for name, c in self.candidates.items() if name not in params}
        for name, given in (tune or {}).items():
            listed = isinstance(given, Iterable) and not isinstance(given, str)
            candidates[name] = list(given) if listed else []
            if len(candidates[name]) < 2 or name in params:
                raise DclError(
                    f"Tuning {name} needs a list of two or more values, and no fixed one."
                )
        changed = self.holding(self.kind, clone(self.estimator).set_params(**params))
        return replace(changed, candidates=candidates)

    def build(self, target: str = "") -> Any:
        return self.declaration.for_target(target).load()(partial(clone, self.estimator))

    def to_dict(self) -> dict[str, Any]:
        candidates = {name: [*map(full_text, each)] for name, each in self.candidates.items()}
        texts = {"method": self.method, "class": self.origin, "params": {**self.params}}
        return texts | {"candidates": candidates}

    def __str__(self) -> str:
        tuned = ", ".join(
            f"{name}={' or '.join(self.show(name, value) for value in values)}"
            for name, values in self.candidates.items()
        )
        return short_text(self.estimator) + (f" ({tuned})" if tuned else "")


def any_step(kind: Slot, given: Any, params: Mapping[str, Any]) -> Step:
    """As `Step.of`, for a method's name or an estimator."""
    if isinstance(given, str):
        return Step.of(kind, given, params)
    return OwnStep.holding(kind, given).updated(params)
