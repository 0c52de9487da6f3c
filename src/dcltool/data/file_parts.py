"""Reads each of the files that `import` is given."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from anndata import AnnData

from dcltool.data.matrix import check_matrix
from dcltool.data.merge import named_once
from dcltool.errors import DclError
from dcltool.io.formats import built_reader, one_format, reader_of
from dcltool.io.modalities import is_mudata
from dcltool.plugin import Method
from dcltool.plugin.calls import call


def formats_of(paths: list[Path], options: dict[str, Any], given: dict[str, Any]) -> list[Method]:
    """Each file's format. Only cohorts and modalities may differ in it, unless read together."""
    if paths and (options["modality"] or options["cohort"] not in (None, "none")):
        methods = [reader_of(path, options["format"], given) for path in paths]
        if not any(hasattr(built_reader(method, {}), "read_many") for method in methods):
            return methods
    return [one_format(paths, options["format"], given)] * len(paths)


def read_parts(
    paths: list[Path],
    methods: list[Method],
    given: dict[str, Any],
    known: dict[str, Collection[str]],
    average: bool,
    notes: list[str],
) -> list[AnnData]:
    """An AnnData for each file, or one for all if their format is read that way.

    A reader may take what is `known`: the cells `listed` in a sheet, and the `outcome`'s columns.
    """
    declared, parts = {param.name for method in methods for param in method.params}, []
    for path, method in zip(paths, methods, strict=True):
        foreign = declared - {param.name for param in method.params}
        reader = built_reader(method, {k: v for k, v in given.items() if k not in foreign})
        if together := hasattr(reader, "read_many"):
            part = call(reader.read_many, paths, notes=notes)
        else:
            part = call(reader.read, path, notes=notes, **known)
        if is_mudata(part):
            parts.append(part)
            continue
        parts.append(part := named_once(part, path, average, notes))
        if 0 in part.shape:
            where, what = f" of {path}" * (len(paths) > 1), "feature" if part.n_obs else "sample"
            raise DclError(f"No {what}{where} is left. {' '.join(notes)}")
        check_matrix(part)
        if together:
            break
    return parts
