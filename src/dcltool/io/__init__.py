"""Readers, writers and the stored formats."""

from dcltool.plugin import Method, hookimpl

_H5AD = Method("h5ad", "AnnData's HDF5 file.", "dcltool.io.h5ad:H5ad")


@hookimpl
def dcltool_readers() -> list[Method]:
    return [_H5AD]


@hookimpl
def dcltool_writers() -> list[Method]:
    return [_H5AD]
