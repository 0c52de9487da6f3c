"""The built-in plugins, a folder for each kind, and the mathematics that they share."""

from typing import Any

from dcltool.plugin import Method, Param


def built_in(name: str, estimator: str, summary: str, *params: Param, **more: Any) -> Method:
    """Each is portable, and its `estimator` is one of dcltool's own names."""
    return Method(name, summary, f"dcltool:{estimator}", params, portable=True, **more)
