"""The kinds of outcome."""

from collections.abc import Mapping
from typing import Any

from dcltool.engine.classes.target import Classes
from dcltool.engine.continuous.target import Continuous
from dcltool.engine.survival.target import Survival
from dcltool.engine.target import Target
from dcltool.errors import DclError

_KINDS: tuple[type[Target], ...] = Classes, Continuous, Survival
TARGETS = {each.kind: each for each in _KINDS}


def target_of(entries: Mapping[str, Any]) -> type[Target]:
    """The kind that a stored result or model is of. One that names none is of classes."""
    if (kind := entries.get("target", Classes.kind)) not in TARGETS:
        raise DclError(f"This dcltool knows no outcome of the kind {kind!r}. Upgrade it.")
    return TARGETS[kind]
