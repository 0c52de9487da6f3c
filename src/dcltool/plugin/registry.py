"""Finds plugins, and looks methods up by kind and name."""

import platform
from dataclasses import asdict, dataclass
from functools import cache
from importlib import import_module, metadata
from importlib.metadata import entry_points
from typing import Any

import pluggy

from dcltool import __version__
from dcltool.errors import DclError, logger, unknown
from dcltool.plugin import hooks
from dcltool.plugin.declaration import KINDS, Kind, Method, Slot

_BUILT_IN = (
    *("methods.reducers", "methods.selectors", "methods.classifiers", "methods.evaluators"),
    *("methods.baselines", "methods.ordered", "methods.corrections", "io", "io.readers"),
)
R_PLUGIN = "the R plugin. Install R and, in dcltool's repository: pip install ./plugins/dcltool-r"
_FROM_R = {"selector limma", "correction limma", "reader cel", "reader rds", "writer rds"}


@dataclass(frozen=True)
class Entry:
    """A registered method, and the package that it came from."""

    kind: Kind
    method: Method
    package: str
    version: str


class Registry:
    def __init__(self) -> None:
        self._manager = pluggy.PluginManager("dcltool")
        self._manager.add_hookspecs(hooks.SPECIFICATIONS)  # type: ignore[arg-type]
        self.entries: dict[tuple[Kind, str], Entry] = {}
        self.failures: dict[str, str] = {}

    def register(self, plugin: object, package: str, version: str = "") -> None:
        """Add all of a plugin's methods or, if one of them is faulty, none."""
        self._manager.register(plugin)
        try:
            self._manager.check_pending()
            found: dict[tuple[Kind, str], Entry] = {}
            others = self._manager.get_plugins() - {plugin}
            for kind in KINDS:
                for declared in self._manager.subset_hook_caller(f"dcltool_{kind}s", others)():
                    for method in declared:
                        key = (kind, method.name)
                        if key in self.entries or key in found:
                            raise DclError(f"the {kind} {method.name!r} is already registered")
                        found[key] = Entry(kind, method, package, version)
        except Exception:
            self._manager.unregister(plugin)
            raise
        self.entries |= found

    def methods(self, kind: Slot) -> list[Method]:
        return [entry.method for entry in self.entries.values() if entry.kind == kind]

    def get(self, kind: Slot, name: str) -> Method:
        if kind == "preprocess":  # The one slot that no plugin can fill.
            return import_module("dcltool.preprocessing").PREPROCESS
        entry = self.entries.get((kind, str(name).strip().lower().replace("_", "-")))
        if entry is None and f"{kind} {name}" in _FROM_R:
            raise DclError(f"The {kind} {name!r} needs {R_PLUGIN}")
        if entry is None:
            raise unknown(kind, name, [method.name for method in self.methods(kind)])
        return entry.method

    def build(self, kind: Slot, name: str, params: dict[str, Any], target: str = "") -> Any:
        """Make an unfitted estimator, with any methods that it is composed of."""
        method = self.get(kind, name).for_target(target)
        values = method.resolve(params)
        for param in method.params:
            for inner in KINDS:
                if param.type == inner:
                    values[param.name] = self.build(inner, values[param.name], {}, target)
        return method.load()(**values)


@cache
def registry() -> Registry:
    """The built-in methods, and those of every package in the entry-point group `dcltool`."""
    found = Registry()
    for module in _BUILT_IN:
        found.register(import_module(f"dcltool.{module}"), "dcltool", __version__)
    for point in sorted(entry_points(group="dcltool"), key=lambda point: point.name):
        package, version = (point.dist.name, point.dist.version) if point.dist else (point.name, "")
        try:
            found.register(point.load(), package, version)
        except (Exception, SystemExit) as error:
            found.failures[package] = reason = f"{type(error).__name__}: {error}"
            logger.warning("Skipped the plugin %r of %s: %s", point.name, package, reason)
    return found


def plugins() -> dict[str, Any]:
    """Every method's declaration as plain data, and the plugins that failed to load.

    >>> [m["kind"] for m in plugins()["methods"] if m["name"] == "dcldl"]
    ['reducer', 'selector', 'classifier']
    """
    entries = sorted(registry().entries.values(), key=lambda entry: KINDS.index(entry.kind))
    return {
        "methods": [
            {"kind": e.kind, **asdict(e.method), "package": e.package, "version": e.version}
            for e in entries
        ],
        "failed": dict(registry().failures),
    }


def versions() -> dict[str, str]:
    """Of all that a result depends on."""
    libraries = "anndata numba numpy scanpy scikit-learn scipy torch umap-learn"
    return {
        **{entry.package: entry.version for entry in registry().entries.values()},
        "python": platform.python_version(),
        **{name: metadata.version(name) for name in libraries.split()},
    }
