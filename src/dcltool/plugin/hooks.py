"""The pluggy hooks: `dcltool_selectors` and so on. Each returns the declarations of one kind."""

from types import SimpleNamespace

import pluggy

from dcltool.plugin.declaration import KINDS

hookimpl = pluggy.HookimplMarker("dcltool")
_hookspec = pluggy.HookspecMarker("dcltool")
SPECIFICATIONS = SimpleNamespace(**{f"dcltool_{kind}s": _hookspec(lambda: []) for kind in KINDS})
