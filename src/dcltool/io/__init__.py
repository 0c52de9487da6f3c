"""Readers, writers and the stored formats."""

from dcltool.plugin import Method, hookimpl

_H5AD = Method("h5ad", "AnnData's HDF5 file.", "dcltool.io.h5ad:H5ad")
_H5MU = Method("h5mu", "MuData's HDF5 file, with several omics.", "dcltool.io.h5mu:H5mu")


@hookimpl
def dcltool_readers() -> list[Method]:
    return [_H5MU, _H5AD]


@hookimpl
def dcltool_writers() -> list[Method]:
    return [_H5MU, _H5AD]
