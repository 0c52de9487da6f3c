"""Reads each of the files that `import` is given."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from anndata import AnnData

from dcltool.data.bridging import bridge_files, bridge_plates
from dcltool.data.gene_dates import without_dates
from dcltool.data.matrix import check_matrix
from dcltool.data.merge import named_once
from dcltool.errors import DclError, typed
from dcltool.io.formats import built_reader, one_format, reader_of, reads_many, reads_text
from dcltool.io.modalities import is_mudata
from dcltool.io.readers import OLINK
from dcltool.plugin import Method
from dcltool.plugin.calls import call


def _apart(options: Mapping[str, Any]) -> bool:
    return bool(options["modality"]) or options["cohort"] not in (None, "none")


def formats_of(paths: list[Path], options: dict[str, Any], given: dict[str, Any]) -> list[Method]:
    """Each file's format. Only cohorts and modalities may differ in it, unless read together."""
    if paths and _apart(options):
        methods = [reader_of(path, options["format"], given) for path in paths]
        if not any(map(reads_many, methods)):
            return methods
    return [one_format(paths, options["format"], given)] * len(paths)


def read_parts(
    paths: list[Path],
    methods: list[Method],
    given: dict[str, Any],
    known: dict[str, Collection[str]],
    options: Mapping[str, Any],
    notes: list[str],
) -> list[AnnData]:
    """An AnnData for each file, or one for all if their format is read that way.

    A reader may take what is `known`: the cells `listed` in a sheet, and the `outcome`'s columns.
    """
    declared, parts = {param.name for method in methods for param in method.params}, []
    found: dict[tuple[str, str], bool] = {}
    average, shared = options["duplicates"] == "mean", {"found": found} if len(paths) > 1 else {}
    for path, method in zip(paths, methods, strict=True):
        foreign, others = declared - {param.name for param in method.params}, dict[str, str]()
        reader = built_reader(method, {k: v for k, v in given.items() if k not in foreign})
        if together := hasattr(reader, "read_many"):
            part = call(reader.read_many, paths, notes=notes)
        else:
            part = call(reader.read, path, notes=notes, other_names=others, **known, **shared)
        if is_mudata(part):
            parts.append(part)
            continue
        if reads_text(method):
            part = without_dates(part, path, options["gene_dates"], notes)
        if method == OLINK and not average:
            bridge_plates(part)
        fixes = {what: f"--id-column {typed(name)}" for what, name in others.items()}
        parts.append(part := named_once(part, path, average, notes, fixes))
        if 0 in part.shape:
            where, what = f" of {path}" * (len(paths) > 1), "feature" if part.n_obs else "sample"
            raise DclError(f"No {what}{where} is left. {' '.join(notes)}")
        check_matrix(part)
        if together:
            break
    for option, item in (each for each, somewhere in found.items() if not somewhere):
        raise DclError(f"--{option} names {item!r}, which is in none of the tables.")
    plates = [part for part, method in zip(parts, methods, strict=False) if method == OLINK]
    for group in [[part] for part in plates] if _apart(options) else [plates]:
        bridge_files(group, notes)
    return parts
