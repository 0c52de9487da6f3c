"""A recipe: which method fills each slot, and with which parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from dcltool.errors import DclError, listing, unknown
from dcltool.plugin.declaration import Kind, Method
from dcltool.plugin.registry import registry
from dcltool.preprocessing import PREPROCESS


@dataclass(frozen=True)
class Step:
    """A method by name, with a value for every parameter, so new defaults change no old file."""

    kind: Kind | Literal["preprocess"]
    method: str
    params: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, kind: Kind | Literal["preprocess"], name: str, params: Mapping[str, Any]) -> Self:
        method = cls(kind, name).declaration
        return cls(kind, method.name, method.resolve(params))

    @property
    def declaration(self) -> Method:
        return PREPROCESS if self.kind == "preprocess" else registry().get(self.kind, self.method)

    def updated(self, params: Mapping[str, Any]) -> Self:
        return self.of(self.kind, self.method, {**self.params, **params})

    def build(self) -> Any:
        if self.kind == "preprocess":
            return PREPROCESS.load()(**PREPROCESS.resolve(self.params))
        return registry().build(self.kind, self.method, self.params)

    def __str__(self) -> str:
        """The name, with those parameters that differ from their defaults."""
        changed = [
            f"{p.name}={p.show(self.params[p.name])}"
            for p in self.declaration.params
            if p.name == "n_features" or p.parse(self.params.get(p.name, p.default)) != p.default
        ]
        return f"{self.method} ({', '.join(changed)})" if changed else self.method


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
        """Whether a step after preprocessing learns from the labels."""
        later = (self.selector, self.reducer, self.classifier)
        return any(step.declaration.supervised for step in later if step)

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
        return {
            slot: step and {"method": step.method, "params": step.params}
            for slot, step in vars(self).items()
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """Methods are looked up only when used, so a missing plugin's step can be replaced."""
        slots: list[Any] = [slot for slot in stored if stored[slot]]
        return cls(
            **{s: Step(s, str(stored[s]["method"]), dict(stored[s]["params"])) for s in slots}
        )

    def __str__(self) -> str:
        return " → ".join(map(str, self.steps))


def assign(steps: list[Step], params: Mapping[str, Any]) -> list[Step]:
    """Give each `name`, `method.name` or `slot.name` parameter to the step that it is meant for."""
    given: list[dict[str, Any]] = [{} for _ in steps]
    for key, value in params.items():
        owner, _, name = key.rpartition(".")
        name = name.replace("-", "_")
        named = [i for i, step in enumerate(steps) if owner in ("", step.method, step.kind)]
        if not named:
            raise unknown("method in this recipe", owner, dict.fromkeys(s.method for s in steps))
        takers = [i for i in named if name in steps[i].params]
        if not takers:
            raise unknown(
                "parameter", name, dict.fromkeys(p for i in named for p in steps[i].params)
            )
        if not owner and len(takers) > 1:
            choices = listing(f"{steps[i].kind}.{name}" for i in takers)
            raise DclError(f"Several steps have a parameter {name!r}. Write one of {choices}.")
        for i in takers:
            given[i][name] = value
    return [step.updated(values) for step, values in zip(steps, given, strict=True)]
