"""Joins files: whether they may be, and what the result remembers of what they remembered."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from anndata import AnnData

from dcltool.data.cohort_column import Source, file_names
from dcltool.data.gap_codes import check_values, literals
from dcltool.data.merge import merged, number_apart
from dcltool.data.provenance import check_unfitted
from dcltool.data.record import Record
from dcltool.data.roles import Roles
from dcltool.errors import DclError
from dcltool.io.uns import KEY, LABEL_FREE, is_label_free, remember

COLUMN_ROLES = ("label", "subject", "batch", "cohort")


def join_parts(
    parts: list[AnnData],
    paths: list[Path],
    given: dict[str, Any],
    by_symbol: bool,
    notes: list[str],
) -> tuple[AnnData, list[Source]]:
    """One file of the parts, and what came from each. `given` has the options that name roles."""
    names = file_names(paths)
    if len(parts) == 1:
        return parts[0], [Source.of(parts[0], paths[0], names[0])]
    for part, path in zip(parts, paths, strict=True):
        check_unfitted(part, path)
    if cohorts := any(cohort_of(part, given) for part in parts):
        number_apart(parts, names, notes)
        for part in parts:
            check_values(part)
    elif len({*map(is_label_free, parts)}) > 1:
        raise DclError(
            "Only some of the files are label-free mass spectrometry. Import them apart, or as "
            "different cohorts with --cohort."
        )
    roles, sources = (
        _common_roles(parts, paths, given, notes),
        [*map(Source.of, parts, paths, names)],
    )
    _remember_parts(adata := merged(parts, paths, notes, by_symbol, cohorts), parts, roles)
    return adata, sources


def cohort_of(adata: AnnData, given: dict[str, Any]) -> str | None:
    """The cohort column: the one given, or else the one remembered."""
    return Record.read(adata).roles.updated({"cohort": given["cohort"]}).cohort


def _common_roles(
    parts: Sequence[AnnData], paths: Sequence[Path], given: Mapping[str, Any], notes: list[str]
) -> Roles:
    """The roles of the joined file. A part that remembers another column for a role gets a copy of
    it under the joined file's name."""
    own, settled = [Record.read(part).roles for part in parts], dict[str, Any]()
    for role in COLUMN_ROLES:
        names = [getattr(roles, role) for roles in own]
        if given[role] == "none" and role != "label":
            continue
        if not (name := given[role] or next(filter(None, names), None)):
            settled[role] = "" if set(names) == {""} else None
            continue
        settled[role] = name
        for part, path, theirs in zip(parts, paths, names, strict=True):
            if name in part.obs:
                if theirs and theirs != name and given[role] is None:
                    raise DclError(
                        f"{paths[names.index(name)]} remembers {name!r} as its {role} column, and "
                        f"{path} remembers {theirs!r}. Name the one to use with --{role}."
                    )
            elif name not in names and role != "cohort":
                continue  # The new column may mean something else than the remembered one.
            elif theirs in part.obs:
                part.obs[name] = part.obs[theirs]
                notes.append(f"For {path.name}, {name!r} is a copy of its {role} {theirs!r}.")
            elif theirs == "":
                part.obs[name] = part.obs_names
                notes.append(f"In {path.name}, each sample is its own subject.")
    return Roles(**settled)


def _remember_parts(adata: AnnData, parts: Sequence[AnnData], roles: Roles) -> None:
    """`adata` starts with the first part's `uns`."""
    adata.uns = {key: value for key, value in adata.uns.items() if key != KEY}
    if not all("log1p" in part.uns for part in parts):
        adata.uns.pop("log1p", None)
    if all(map(is_label_free, parts)):
        remember(adata, assay=LABEL_FREE)
    if real := {cell for part in parts for cell in literals(part)}:
        remember(adata, literal=np.array(sorted(real), dtype=object))
    if roles != Roles():
        Record(roles=roles).write(adata)
