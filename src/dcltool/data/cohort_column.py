"""The column that names each imported sample's cohort, and what the cohorts have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.data import matrix
from dcltool.data.known_names import symbol_advice
from dcltool.data.record import Record
from dcltool.data.roles import Roles, check_spelling, texts
from dcltool.errors import DclError, counted, listing
from dcltool.io.genes import symbol_cells
from dcltool.io.uns import LABEL_FREE, forget, is_label_free, label_free_cohorts, remember


@dataclass(frozen=True)
class Source:
    """One file's `samples`, those that are `label_free`, and the `genes` of its features."""

    path: Path
    name: str
    samples: pd.Index
    label_free: pd.Index
    genes: pd.Series

    @classmethod
    def of(cls, part: AnnData, path: Path, name: str) -> Self:
        free = np.full(part.n_obs, is_label_free(part))
        if (listed := label_free_cohorts(part)) and (own := Record.read(part).roles.cohort):
            free |= np.isin(texts(part.obs, own), listed)
        return cls(path, name, part.obs_names, part.obs_names[free], symbol_cells(part.var))


def file_names(paths: Sequence[Path]) -> list[str]:
    """Without the extension, and with only as much more as tells the files apart.

    >>> file_names([Path("x/a.tsv.gz"), Path("x/b.h5ad")]), file_names([Path("x/a"), Path("y/a")])
    (['a', 'b'], ['x/a', 'y/a'])
    """
    bare = [(p.with_suffix("") if p.suffix.lower() == ".gz" else p).with_suffix("") for p in paths]
    for depth in range(1, max(len(path.parts) for path in bare) + 1):
        names = [Path(*path.parts[-depth:]).as_posix() for path in bare]
        if len(set(map(str.casefold, names))) == len(names):
            return names
    return [*map(str, paths)]


def fill_cohorts(adata: AnnData, sources: Sequence[Source], name: str, notes: list[str]) -> None:
    """A file for which the column says nothing is one cohort, under the file's name."""
    given = texts(adata.obs, name) if name in adata.obs else np.full(adata.n_obs, "", dtype=object)
    values, unnamed = given.copy(), []
    for source in sources:
        if (given[rows := adata.obs_names.get_indexer(source.samples)] == "").all():
            if (taken := rows[values[rows] != ""]).size:
                raise DclError(
                    f"{source.path} and an earlier file both have the samples "
                    f"{listing(adata.obs_names[taken], 3)} and share no feature, so they are not "
                    "two cohorts. If they are panels of the same samples, leave out --cohort, or "
                    f"give the column {name!r} in a sheet with --samples. If they only share a "
                    f"name, rename them in one file.{_advice(sources)}"
                )
            values[rows] = source.name
            unnamed.append(source)
    if unnamed:
        adata.obs[name] = pd.Categorical([value or None for value in values])
        notes.append(
            f"The column {name!r} was not given for {listing(s.path.name for s in unnamed)}, so it "
            f"holds the file's name there: {listing(s.name for s in unnamed)}."
        )
    if (blank := adata.obs_names[values == ""]).size:
        notes.append(f"The cohort column {name!r} is empty for {listing(blank)}.")
    check_spelling(values, name)


def mark_label_free(adata: AnnData, sources: Sequence[Source], name: str | None) -> None:
    """Mark the whole file, or else list the cohorts that are label-free."""
    free = adata.obs_names.isin([sample for source in sources for sample in source.label_free])
    forget(adata, "label_free_cohorts")
    if free.all() or is_label_free(adata):
        remember(adata, assay=LABEL_FREE)
    elif free.any():
        if name is None:
            raise DclError(
                "Only some of the samples are label-free mass spectrometry. Import them apart, or "
                "keep them as different cohorts with --cohort."
            )
        cohorts = texts(adata.obs, name)
        if mixed := sorted({*cohorts[free]} & {*cohorts[~free]} - {""}):
            raise DclError(
                f"Only some samples of the cohort {listing(mixed)} are label-free mass "
                f"spectrometry. Give each platform its own value of {name!r} or, if all are "
                "label-free, add --label-free."
            )
        remember(adata, label_free_cohorts=np.array(sorted({*cohorts[free]} - {""}), dtype=object))


def check_shared(
    adata: AnnData, sources: Sequence[Source], name: str, by_symbol: bool, notes: list[str]
) -> None:
    """Say how many features every cohort has values for, and refuse if there is none."""
    cohorts = np.where(matrix.measured(adata), texts(adata.obs, name), "")
    if len(names := sorted({*cohorts} - {""})) < 2:
        return
    blocks = (matrix.dense(adata, np.flatnonzero(cohorts == each)) for each in names)
    measured = np.array([~np.isnan(block).all(axis=0) for block in blocks])
    shared = int(measured.all(axis=0).sum())
    advice = "" if by_symbol else _advice(sources, shared)
    if not shared:
        pairs = list(zip(names, measured, strict=True))[:4]
        has = "; ".join(f"{each!r} has {listing(adata.var_names[own], 2)}" for each, own in pairs)
        then = "" if by_symbol else " and add --by-symbol"
        fix = f" Give them the same identifiers, or their genes with --map{then}."
        raise DclError(f"No feature is measured in every cohort: {has}.{advice or fix}")
    total = counted(adata.n_vars, "feature")
    notes.append(f"The {len(names):,} cohorts share {shared:,} of {total}.{advice}")


def _advice(sources: Sequence[Source], shared: int = 0) -> str:
    return symbol_advice([source.genes for source in sources], shared) if sources[1:] else ""


def check_columns(
    adata: AnnData, sources: Sequence[Source], roles: Roles, notes: list[str]
) -> None:
    """Check that the files' values of each role go together."""
    rows = [adata.obs_names.get_indexer(source.samples) for source in sources]
    for role in ("label", "outcome", "time", "event", "subject", "batch"):
        if not (name := getattr(roles, role)) or name not in adata.obs:
            continue
        values = texts(adata.obs, name)
        seen: dict[str, tuple[str, Source]] = {}
        repeated: dict[str, None] = {}
        for source, own in zip(sources, rows, strict=True):
            if (values[own] == "").all():
                notes.append(
                    f"The {role} column {name!r} is empty for all of {source.path.name}. A sheet "
                    "given to --samples can fill it."
                )
            for value in filter(None, dict.fromkeys(values[own])):
                twin, other = seen.setdefault(value.casefold(), (value, source))
                if other is source:
                    continue
                if twin != value:
                    raise DclError(
                        f"The column {name!r} holds {twin!r} in {other.path} and {value!r} in "
                        f"{source.path}, which differ only in letter case. Spell them alike in the "
                        "files, or give the column in a sheet with --samples."
                    )
                repeated[value] = None
        if repeated and role in ("subject", "batch") and sum(map(len, rows)) == adata.n_obs:
            notes.append(
                f"Several files have the {role} {listing(repeated)}. Each name counts as one "
                f"{role}. If they only share a name, rename them in one file."
            )
