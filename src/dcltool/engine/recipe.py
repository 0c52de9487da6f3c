"""A recipe: which method fills each slot, and with which parameters."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from itertools import product
from math import prod
from typing import Any, Self

from dcltool.errors import DclError, listing, unknown
from dcltool.limits import MAX_CANDIDATES
from dcltool.plugin.declaration import Method, Slot
from dcltool.plugin.registry import registry


@dataclass(frozen=True)
class Step:
    """A method by name, with a value for every parameter, so new defaults change no old file.

    A parameter with `candidates` is tuned in each training fold, and its value goes unused.
    """

    kind: Slot
    method: str
    params: dict[str, Any] = field(default_factory=dict)
    candidates: dict[str, list[Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, kind: Slot, name: str, params: Mapping[str, Any]) -> Self:
        if not isinstance(name, str):
            raise _no_name(kind, name)
        method = cls(kind, name).declaration
        return cls(kind, method.name, method.resolve(params))

    @property
    def declaration(self) -> Method:
        return registry().get(self.kind, self.method)

    @property
    def settable(self) -> Collection[str]:
        """The names of the parameters that `updated` takes."""
        return self.params

    def show(self, name: str, value: Any) -> str:
        return next(p for p in self.declaration.params if p.name == name).show(value)

    def updated(self, params: Mapping[str, Any], tune: Mapping[str, Any] | None = None) -> Self:
        """Giving a parameter a value ends its tuning."""
        method = self.declaration
        candidates = {name: c for name, c in self.candidates.items() if name not in params}
        for name, given in (tune or {}).items():
            if any(param.name == name and param.type == "columns" for param in method.params):
                raise DclError(f"{name} names columns, and cannot be tuned. Give it with -p.")
            listed = given.split(",") if isinstance(given, str) else given
            listed = listed if isinstance(listed, Iterable) else [listed]
            candidates[name] = [*dict.fromkeys(method.resolve({name: v})[name] for v in listed)]
            if len(candidates[name]) < 2 or name in params:
                raise DclError(
                    f"Tuning {name} needs two or more values, such as {name}=A,B, and no fixed one."
                )
        return replace(self, params=method.resolve(self.params | {**params}), candidates=candidates)

    def build(self, target: str = "") -> Any:
        return registry().build(self.kind, self.method, self.params, target)

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if key != "kind"}

    def __str__(self) -> str:
        """The name, with those parameters that differ from their defaults."""
        changed = []
        for p in self.declaration.params:
            value = p.parse(self.params.get(p.name, p.default))
            if p.name in self.candidates:
                changed.append(f"{p.name}={' or '.join(map(p.show, self.candidates[p.name]))}")
            elif value != p.default or (p.name == "n_features" and value):
                changed.append(f"{p.name}={p.show(value)}")
        return f"{self.method} ({', '.join(changed)})" if changed else self.method


def _no_name(kind: Slot, given: object) -> DclError:
    name = (given if isinstance(given, type) else type(given)).__name__
    names = listing((method.name for method in registry().methods(kind) if method.portable), 20)
    return DclError(
        f"The {kind} {name} is a Python object, and only evaluate and compare take those: a model "
        f"file or an .h5ad file holds no pickle or code. Name one of {names}, declare yours in a "
        "plugin, or fit it yourself in a scikit-learn Pipeline after dcltool.Preprocessor()."
    )


@dataclass(frozen=True)
class Recipe:
    """The slots, in the order in which they run. A correction is part of preprocessing."""

    preprocess: Step = field(default_factory=lambda: Step.of("preprocess", "preprocess", {}))
    correction: Step | None = None
    selector: Step | None = None
    reducer: Step | None = None
    classifier: Step | None = None

    @property
    def steps(self) -> list[Step]:
        return [step for step in vars(self).values() if step is not None]

    @property
    def supervised(self) -> bool:
        """Whether labels decide more than the missing-value filter."""
        later = (self.selector, self.reducer, self.classifier)
        tuned = any(step.candidates for step in self.steps)
        return tuned or any(step.declaration.supervised for step in later if step)

    @property
    def normalizes(self) -> bool:
        """Whether a sample is normalised over all features. For counts, see `Model.libraries`."""
        return self.preprocess.params["normalize"] in ("median", "quantile")

    @property
    def covariates(self) -> tuple[str, ...]:
        """The columns whose effect the correction removes, beside that of the batch."""
        if self.correction is None:
            return ()
        return self.correction.declaration.resolve(self.correction.params).get("covariates", ())

    def variants(self) -> list[tuple[dict[str, str], Self]]:
        """A recipe for each combination of candidates, and its values. Later steps vary fastest."""
        tuned = [(step, name) for step in self.steps for name in step.candidates]
        if (count := prod(len(step.candidates[name]) for step, name in tuned)) > MAX_CANDIDATES:
            raise DclError(f"--tune gives {count:,} combinations. The limit is {MAX_CANDIDATES:,}.")
        variants = []
        for values in product(*(step.candidates[name] for step, name in tuned)):
            recipe, chosen = self, {}
            for (step, name), value in zip(tuned, values, strict=True):
                recipe = recipe.with_steps(getattr(recipe, step.kind).updated({name: value}))
                chosen[f"{step.kind}.{name}"] = step.show(name, value)
            variants.append((chosen, recipe))
        return variants

    def with_steps(self, *steps: Step) -> Self:
        return replace(self, **{str(step.kind): step for step in steps})

    def after(self, kind: str) -> list[Step]:
        """The steps in the slots that come after this one."""
        slots = list(vars(self))
        return [step for step in self.steps if slots.index(step.kind) > slots.index(kind)]

    def without(self, *kinds: str) -> Self:
        cleared: dict[str, Any] = dict.fromkeys(kinds)
        return replace(self, **cleared)

    def to_dict(self) -> dict[str, Any]:
        return {slot: step and step.to_dict() for slot, step in vars(self).items()}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """Methods are looked up only when used, so a missing plugin's step can be replaced."""
        slots: dict[Any, Any] = {slot: entry for slot, entry in stored.items() if entry}
        return cls(**{slot: Step(slot, **entry) for slot, entry in slots.items()})

    def __str__(self) -> str:
        return " → ".join(map(str, self.steps))


def assign(
    steps: list[Step], params: Mapping[str, Any], tune: Mapping[str, Any] | None = None
) -> list[Step]:
    """Give values and candidates to the steps that they are meant for."""
    routed = zip(steps, _route(steps, params), _route(steps, tune or {}), strict=True)
    return [step.updated(values, candidates) for step, values, candidates in routed]


def _route(steps: list[Step], params: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Sort `name`, `method.name` and `slot.name` entries by step."""
    given: list[dict[str, Any]] = [{} for _ in steps]
    for key, value in params.items():
        owner, _, name = key.rpartition(".")
        name = name.replace("-", "_")
        named = [i for i, step in enumerate(steps) if owner in ("", step.method, step.kind)]
        if not named:
            raise unknown("method in this recipe", owner, dict.fromkeys(s.method for s in steps))
        takers = [i for i in named if name in steps[i].settable]
        if not takers:
            raise unknown("parameter", name, {p: None for i in named for p in steps[i].settable})
        if not owner and len(takers) > 1:
            choices = listing(f"{steps[i].kind}.{name}" for i in takers)
            raise DclError(f"Several steps have a parameter {name!r}. Write one of {choices}.")
        for i in takers:
            given[i][name] = value
    return given
