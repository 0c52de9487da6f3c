"""What a plugin needs to declare a method. Importing this loads no numerical library."""

from dcltool.plugin.declaration import N_FEATURES, Method, Param, Variant
from dcltool.plugin.hooks import hookimpl

__all__ = ["N_FEATURES", "Method", "Param", "Variant", "hookimpl"]
