"""The one description of a method, from which help, validation and reference docs come."""

import math
import pkgutil
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol, get_args

from dcltool.errors import DclError, unknown

Kind = Literal["reducer", "selector", "classifier", "evaluator", "correction", "reader", "writer"]
Slot = Kind | Literal["preprocess"]
_Inner = Literal["selector", "reducer", "classifier"]
ParamType = Literal["int", "float", "bool", "choice", "text", "layers", "columns", _Inner]
KINDS: tuple[Kind, ...] = get_args(Kind)
SLOTS: tuple[Kind, ...] = get_args(_Inner)
# The targets that put patients in an order.
ORDERED = ("continuous", "survival")
TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_IN_FULL = {"n": "number of", "max": "maximum", "min": "minimum", "id": "ID", "fdr": "FDR"}


class Estimator(Protocol):
    """A scikit-learn estimator, which `evaluate` and `compare` take in place of a method's name."""

    def fit(self, *args: Any, **keywords: Any) -> Any: ...

    def get_params(self, deep: bool = True) -> dict[str, Any]: ...


@dataclass(frozen=True)
class Param:
    """A typed parameter. `low` and `high` are inclusive; `positive` excludes zero.

    A parameter whose type is a kind of method holds that method's name, and the estimator
    receives it as an unfitted estimator. `columns` holds names of columns of `obs`. `label` is
    what a form calls it, if its name will not do.

    >>> Param("hidden", "layers", (32,), "Units per layer.").parse("64-16")
    (64, 16)
    """

    name: str
    type: ParamType
    default: Any
    help: str
    low: float | None = None
    high: float | None = None
    positive: bool = False
    choices: tuple[str, ...] = ()
    advanced: bool = False
    label: str = ""

    def __post_init__(self) -> None:
        if self.type not in get_args(ParamType):
            raise unknown("parameter type", self.type, get_args(ParamType))
        self.parse(self.default)

    @property
    def title(self) -> str:
        words = " ".join(_IN_FULL.get(word, word) for word in self.name.split("_"))
        return self.label or words[:1].upper() + words[1:]

    @property
    def expects(self) -> str:
        """The allowed values, in words."""
        if self.type == "choice":
            return " | ".join(self.choices)
        if self.type not in ("int", "float"):
            words = {"bool": "true | false", "layers": "layer sizes, such as 64-16", "text": "text"}
            words["columns"] = "column names, such as age,sex"
            return words.get(self.type, f"the name of a {self.type}")
        bounds = ["above 0"] if self.positive else []
        bounds += [f"at least {self.low:.10g}"] if self.low is not None else []
        bounds += [f"at most {self.high:.10g}"] if self.high is not None else []
        return ", ".join(["a whole number" if self.type == "int" else "a number", *bounds])

    def parse(self, value: object) -> Any:
        """Turn a typed-in or Python value into the checked value that an estimator gets."""
        try:
            return self._convert(value)
        except (ValueError, KeyError):
            raise DclError(f"{self.name} cannot be {value!r}. It takes {self.expects}.") from None

    def show(self, value: Any) -> str:
        """Write a value the way it is typed."""
        if self.type == "layers":
            return "-".join(map(str, value)) or "none"
        if self.type == "columns":
            return ",".join(value) or "none"
        return str(value).lower() if self.type == "bool" else str(value)

    def _convert(self, value: object) -> Any:
        text = str(value).strip()
        if self.type == "bool":
            return TRUTH[text.lower()]
        if self.type == "choice":
            return {choice.lower(): choice for choice in self.choices}[text.lower()]
        if self.type == "layers":
            if isinstance(value, Sequence) and not isinstance(value, str):
                text = "-".join(map(str, value)) or "none"
            parts = [] if text.lower() == "none" else re.split(r"[-,x]", text.strip("()[],"))
            sizes = tuple(int(part) for part in parts)
            if len(sizes) > 20 or not all(1 <= size <= 10_000 for size in sizes):
                raise ValueError(text)
            return sizes
        if self.type == "columns":
            if isinstance(value, Iterable) and not isinstance(value, str):
                return tuple(dict.fromkeys(map(str, value)))
            parts = [] if text.lower() == "none" else text.split(",")
            return tuple(dict.fromkeys(filter(None, map(str.strip, parts))))
        if self.type not in ("int", "float"):
            return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        number = float(text)
        if (
            not math.isfinite(number)
            or (self.type == "int" and not number.is_integer())
            or (self.positive and number <= 0)
            or (self.low is not None and number < self.low)
            or (self.high is not None and number > self.high)
        ):
            raise ValueError(text)
        return int(number) if self.type == "int" else number


def choice(name: str, choices: str, help: str, **more: Any) -> Param:
    """A parameter that takes one of these words, and by default the first."""
    return Param(name, "choice", choices.split()[0], help, choices=(*choices.split(),), **more)


@dataclass(frozen=True)
class Variant:
    """A method's `estimator` and `phrase` for further `targets`, with the same parameters."""

    targets: tuple[str, ...]
    estimator: str
    phrase: str = ""


@dataclass(frozen=True)
class Method:
    """A method, declared without importing it.

    `estimator` is `"module:Class"`. A method that is not `supervised` is never shown labels.
    A `portable` one keeps all that it learns in plain arrays. `install` tells users how to get
    what the estimator imports. One that `keeps_samples` is saved only if the user allows that.
    `targets` are the kinds of outcome that it can learn from. `phrase` is what a paper's methods
    section calls it, such as "a random forest". Its `variants` take further targets. A `sparse`
    classifier leaves most features out by itself.
    """

    name: str
    summary: str
    estimator: str
    params: tuple[Param, ...] = ()
    citation: str = ""
    supervised: bool = True
    portable: bool = False
    max_samples: int | None = None
    install: str = ""
    keeps_samples: bool = False
    targets: tuple[str, ...] = ("classes",)
    phrase: str = ""
    variants: tuple[Variant, ...] = ()
    sparse: bool = False

    def __post_init__(self) -> None:
        # Names become HDF5 keys and the prefix in `-p method.name=value`.
        if not re.fullmatch(r"[a-z][a-z0-9-]*", self.name) or self.name == "none":
            raise DclError(f"{self.name!r} is no method name: use a-z, 0-9 and hyphens.")

    @property
    def all_targets(self) -> tuple[str, ...]:
        return (*self.targets, *(kind for each in self.variants for kind in each.targets))

    def takes(self, target: str) -> bool:
        return target in self.all_targets or not self.supervised

    def for_target(self, target: str) -> "Method":
        """Itself, or its variant for that kind of outcome."""
        found = (replace(self, **vars(each)) for each in self.variants if target in each.targets)
        return next(found, self)

    def load(self) -> Any:
        """Import the estimator's class."""
        try:
            return pkgutil.resolve_name(self.estimator)
        except (ImportError, AttributeError) as error:
            fix = self.install or "Reinstall the package that provides it."
            raise DclError(f"The method {self.name!r} cannot be loaded: {error}. {fix}") from error

    def resolve(self, given: Mapping[str, object]) -> dict[str, Any]:
        """Check the given parameters, and fill in the others' defaults."""
        return resolve(self.name, self.params, given)


def resolve(owner: str, params: Sequence[Param], given: Mapping[str, object]) -> dict[str, Any]:
    names = [param.name for param in params]
    for name in given:
        if name not in names:
            raise unknown(f"{owner} parameter", name, names)
    return {param.name: param.parse(given.get(param.name, param.default)) for param in params}


N_FEATURES = Param("n_features", "int", 20, "Size of the panel.", low=1)
