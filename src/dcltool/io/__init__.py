"""Readers, writers and the stored formats."""

from dataclasses import replace

from dcltool.plugin import Method, Param, hookimpl

LAYER = Param("layer", "text", "", "Of an .h5ad file, the layer to take in place of X, or raw.")
_H5AD = Method("h5ad", "AnnData's HDF5 file.", "dcltool.io.h5ad:H5ad")
_H5MU = Method("h5mu", "MuData's HDF5 file, with several omics.", "dcltool.io.h5mu:H5mu")


@hookimpl
def dcltool_readers() -> list[Method]:
    return [_H5MU, replace(_H5AD, params=(LAYER,))]


@hookimpl
def dcltool_writers() -> list[Method]:
    return [_H5MU, _H5AD]
