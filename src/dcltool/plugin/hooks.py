"""The pluggy hooks. Each returns the declarations of one kind of method."""

import pluggy

from dcltool.plugin.declaration import Method

hookspec = pluggy.HookspecMarker("dcltool")
hookimpl = pluggy.HookimplMarker("dcltool")


@hookspec
def dcltool_reducers() -> list[Method]:
    """Methods that map samples to a few dimensions."""
    raise NotImplementedError


@hookspec
def dcltool_selectors() -> list[Method]:
    """Methods that rank features and choose a panel."""
    raise NotImplementedError


@hookspec
def dcltool_classifiers() -> list[Method]:
    """Methods that predict a sample's class."""
    raise NotImplementedError


@hookspec
def dcltool_evaluators() -> list[Method]:
    """Methods that turn held-out predictions into metrics."""
    raise NotImplementedError


@hookspec
def dcltool_corrections() -> list[Method]:
    """Methods that remove batch or subject effects."""
    raise NotImplementedError


@hookspec
def dcltool_readers() -> list[Method]:
    """File formats that can be read into an AnnData."""
    raise NotImplementedError


@hookspec
def dcltool_writers() -> list[Method]:
    """File formats that an AnnData can be written to."""
    raise NotImplementedError
