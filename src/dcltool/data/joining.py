"""Joins files: whether they may be, and what the result remembers of what they remembered."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from anndata import AnnData

from dcltool.data.cohort_column import Source, file_names
from dcltool.data.gap_codes import check_values, literals
from dcltool.data.merge import merged, number_apart
from dcltool.data.omics import check_modality_names
from dcltool.data.provenance import check_unfitted
from dcltool.data.record import Record
from dcltool.data.roles import COLUMN_ROLES, Roles
from dcltool.errors import DclError, counted
from dcltool.io.h5mu import new_mudata
from dcltool.io.modalities import is_mudata
from dcltool.io.uns import KEY, LABEL_FREE, is_label_free, remember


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


def join_modalities(
    parts: list[Any], paths: list[Path], options: Mapping[str, Any], notes: list[str]
) -> Any:
    """A MuData, if the files are one or are named as modalities. Files of one name are joined."""
    given = options["modality"] or ()
    names = [name.strip() for each in np.ravel(given).tolist() for name in each.split(",")]
    if not (names or any(map(is_mudata, parts))):
        return None
    if options["label_free"]:
        raise DclError(
            "--label-free would apply to every modality. Import that file alone with it first, and "
            "give the result here in its place."
        )
    if any(map(is_mudata, parts)):
        if names or len(parts) > 1:
            raise DclError("A MuData file has its modalities already. Import it on its own.")
        return parts[0]
    if len(names) != len(parts):
        raise DclError(
            f"--modality has {counted(len(names), 'name')} for {counted(len(parts), 'file')}. Give "
            "one for each file, in their order."
        )
    check_modality_names([*dict.fromkeys(names)])
    modalities, roles = {}, dict.fromkeys(COLUMN_ROLES) | {"cohort": "none"}
    for name in dict.fromkeys(names):
        own, where = (
            [x for x, n in zip(xs, names, strict=True) if n == name] for xs in (parts, paths)
        )
        modalities[name] = join_parts(own, where, roles, options["by_symbol"], notes)[0]
    return new_mudata(modalities)


def cohort_of(adata: AnnData, given: dict[str, Any]) -> str | None:
    """The cohort column: the one given, or else the one remembered."""
    return Record.read(adata).roles.updated({"cohort": given["cohort"]}).cohort


def _common_roles(
    parts: Sequence[AnnData], paths: Sequence[Path], given: Mapping[str, Any], notes: list[str]
) -> Roles:
    """The roles of the joined file. A part that remembers another column for a role gets a copy of
    it under the joined file's name."""
    own, settled = [Record.read(part).roles for part in parts], dict[str, Any]()
    named = Roles().updated({role: given[role] for role in ("label", "outcome", "time", "event")})
    aim = next((roles for roles in (named, *own) if roles.predicted), named)
    if aim.predicted and not aim.label:
        settled = {k: getattr(aim, k) for k in ("outcome", "time", "event", "event_values")}
    for role in (
        ("subject", "batch", "cohort") if settled else ("label", "subject", "batch", "cohort")
    ):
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
