"""An estimator and its parameters as plain text."""

import hashlib
import re
import sys
from collections.abc import Mapping
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np


def is_estimator(value: object) -> bool:
    return not isinstance(value, type) and hasattr(value, "get_params")


def short_text(value: object) -> str:
    """For people: scikit-learn's own text, on one line and without addresses.

    >>> short_text([np.mean, object()])
    '[mean, object]'
    """
    text = " ".join(repr(value).split())
    text = re.sub(r"<(?:function )?(?:[\w<>]+\.)*([\w<>]+)(?: object)? at 0x\w+>", r"\1", text)
    return re.sub(r" at 0x\w+", "", text)


def origin(named: Any) -> str:
    """The public name of a class or function, with its package's version.

    One that a script or a notebook defines has no version, and gets a digest of its code.
    """
    return _origin(named, ())


def full_text(value: Any, within: tuple[int, ...] = ()) -> str:
    """The same in every process, and different for values that differ.

    >>> full_text({"C": [0.1, np.int64(1)], "kernels": {"rbf", "linear"}})
    "{'C': [0.1, 1], 'kernels': {'linear', 'rbf'}}"
    """
    if id(value) in within:
        return "..."
    within = (*within, id(value))

    def text(part: object) -> str:
        return full_text(part, within)

    if isinstance(value, np.ndarray | np.generic):
        whole = text(value.tolist())
        return whole if value.size <= 100 else f"array of {value.size} values #{_digest(whole)}"
    if value is None or value is ... or type(value) in (bool, int, float, complex, str, bytes):
        return repr(value)
    if isinstance(value, list | tuple):
        return ("[{}]" if isinstance(value, list) else "({})").format(", ".join(map(text, value)))
    if isinstance(value, set | frozenset):
        return f"{{{', '.join(sorted(map(text, value)))}}}"
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{text(k)}: {text(v)}' for k, v in value.items())}}}"
    if isinstance(value, type | FunctionType):
        return _origin(value, within)
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, CodeType):
        return text((value.co_code, value.co_consts, value.co_names))
    if is_estimator(value):
        params = (f"{name}={text(each)}" for name, each in value.get_params(deep=False).items())
        return f"{text(type(value))}({', '.join(params)})"
    if hasattr(value, "dist") and hasattr(value, "rvs"):
        # A distribution of SciPy's holds NumPy's global generator, whose state is no parameter.
        return f"{value.dist.name}({text(value.args)}, {text(value.kwds)})"
    # Anything else, such as a splitter, is known by what a copy of it would be made from.
    try:
        parts = value.__reduce_ex__(4)
    except TypeError:
        return short_text(value)
    if isinstance(parts, str):
        return parts
    made = [type(value), *parts[1:3], *(list(items or ()) for items in parts[3:5])]
    return f"{short_text(value)} #{_digest(text(made))}"


def _origin(named: Any, within: tuple[int, ...]) -> str:
    package, *modules = (named.__module__ or "builtins").split(".")
    name = ".".join([package, *(m for m in modules if not m.startswith("_")), named.__qualname__])
    version = getattr(sys.modules.get(package), "__version__", None)
    if package in sys.stdlib_module_names and "<" not in name:
        return name
    if version and "<" not in name:
        return f"{name} {version}"
    if isinstance(named, type):
        members = {k: getattr(v, "fget", getattr(v, "__func__", v)) for k, v in vars(named).items()}
        plain = FunctionType | int | float | str | tuple
        own = {k: v for k, v in sorted(members.items()) if isinstance(v, plain)}
        code: Any = named.__bases__, {k: v for k, v in own.items() if callable(v) or k[0] != "_"}
    else:
        enclosed = [cell.cell_contents for cell in named.__closure__ or ()]
        code = named.__code__, named.__defaults__, named.__kwdefaults__, enclosed
    return f"{name} #{_digest(full_text(code, (*within, id(named))))}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
