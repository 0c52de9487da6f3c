"""`import`: users' own files as an AnnData, with an account of how they were understood."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from dcltool.api.files import reader_of, reads_text, remember_import
from dcltool.engine.gap_codes import check_labels, check_values, literals
from dcltool.engine.matrix import check_matrix, measured
from dcltool.engine.record import LABEL_FREE, Record, is_from_text, is_label_free, remember, stored
from dcltool.engine.roles import column, readable_columns, texts
from dcltool.engine.subjects import subject_columns
from dcltool.errors import DclError, counted, listing, short, unknown
from dcltool.files.atomic import PathLike
from dcltool.files.genes import gene_cells
from dcltool.files.grid import Encoding, read_sheets
from dcltool.plugin import Method, Param
from dcltool.plugin.calls import call
from dcltool.plugin.registry import registry
from dcltool.readers import ENCODING, TEXT, sample_sheet
from dcltool.readers.merge import merged, named_once
from dcltool.readers.numbers import is_number

_DUPLICATES = Param("duplicates", "choice", "refuse", "", choices=("refuse", "mean"))


def import_data(
    *files: PathLike,
    format: str | None = None,
    samples: PathLike | None = None,
    samples_table: str | int = "",
    samples_encoding: str = ENCODING.default,
    sample_column: str = "",
    match: str = "",
    pattern: str | Sequence[str] = (),
    gene_map: PathLike | None = None,
    map_encoding: str = ENCODING.default,
    literal: str = "",
    duplicates: str = "refuse",
    label_free: bool = False,
    label: str | None = None,
    subject: str | None = None,
    batch: str | None = None,
    params: Mapping[str, Any] | None = None,
    **reader_params: Any,
) -> AnnData:
    """Read one or more files of one format. Other keywords are the reader's parameters.

    `describe_import` says how they were understood.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (path := Path(folder, "x.csv")).write_text("Protein;A1;B1\\nALB;1,5;2\\nHP;3;NA")
    ...     adata = import_data(path, pattern="(?P<label>[AB])")
    >>> adata.X.tolist(), adata.obs["label"].tolist()
    ([[1.5, 3.0], [2.0, nan]], ['A', 'B'])
    """
    given = {k.replace("-", "_"): v for k, v in {**reader_params, **(params or {})}.items()}
    text = {param.name: param.parse(given.get(param.name, param.default)) for param in TEXT}
    of_sheet = Encoding(ENCODING.parse(samples_encoding), "--samples-encoding")
    of_map = Encoding(ENCODING.parse(map_encoding), "--map-encoding")
    average = _DUPLICATES.parse(duplicates) == "mean"
    paths, notes = [Path(os.fspath(file)) for file in files], list[str]()
    sheet, genes = (None if path is None else Path(path) for path in (samples, gene_map))
    if sheet is None and (samples_table or sample_column or match):
        raise DclError("--samples-table, --sample-column and --match need a sheet. Add --samples.")
    for path in (path for path in (sheet, genes) if path and not path.is_file()):
        raise DclError(f"There is no file {path}. Check the path.")
    if sheet in paths and samples_encoding == ENCODING.default:
        of_sheet = Encoding(text["encoding"])
    method = _one_format(paths, format, given)
    reader = _reader(method, given)

    if hasattr(reader, "read_many"):
        adata = named_once(call(reader.read_many, paths, notes=notes), paths[0], average, notes)
    else:
        listed = _cells(sheet, of_sheet) if sheet and sheet not in paths else set()
        parts = (call(reader.read, path, notes=notes, listed=listed) for path in paths)
        once = [named_once(p, path, average, notes) for p, path in zip(parts, paths, strict=True)]
        adata = merged(once, paths, notes)
    if 0 in adata.shape:
        raise DclError(f"No {'feature' if adata.n_obs else 'sample'} is left. {' '.join(notes)}")
    check_matrix(adata)
    if "missing" not in method.resolve({}):
        _mark_gaps(adata, _listed(text["missing"]))
    if literal:
        real = {*literals(adata), *_listed(literal)}
        remember(adata, literal=np.array(sorted(real), dtype=object))
    check_values(adata)
    if (empty := adata.obs_names[~measured(adata)]).size:
        notes.append(f"No value at all, so left out of every analysis: {listing(empty)}.")
    _treat_zeros(adata, label_free, notes)

    for each in [pattern] if isinstance(pattern, str) else pattern:
        adata.obs = sample_sheet.derive(adata.obs, each, notes)
    if sheet:
        keys: dict[str, Any] = {"table": str(samples_table), "key": sample_column, "match": match}
        keys |= text | {"encoding": of_sheet}
        adata.obs = sample_sheet.join(adata.obs, sheet, notes, **keys)
    if genes:
        _add_symbols(adata, genes, of_map, notes)
    adata.obs = _without_codes(adata.obs, _listed(text["missing"]))
    _remember_roles(adata, notes, label=label, subject=subject, batch=batch)
    typed = reads_text(method) or sheet is not None or is_from_text(adata)
    remember_import(adata, method, paths, notes, typed)
    if label is not None and not pd.api.types.is_numeric_dtype(adata.obs[label]):
        check_labels(adata, list(dict.fromkeys(texts(adata.obs, label))), label, [])
    return adata


def _listed(cells: str) -> list[str]:
    return [cell.strip() for cell in cells.split(",") if cell.strip()]


def _one_format(paths: list[Path], format: str | None, given: Mapping[str, Any]) -> Method:
    if not paths:
        raise DclError("Name at least one file to import.")
    methods = [reader_of(path, format, given) for path in paths]
    for path, method in zip(paths, methods, strict=True):
        if method != methods[0]:
            raise DclError(
                f"{paths[0]} has the format {methods[0].name}, and {path} the format "
                f"{method.name}. Import one format at a time. A sample sheet goes to --samples."
            )
    return methods[0]


def _reader(method: Method, given: Mapping[str, Any]) -> Any:
    declared = [param.name for param in method.params]
    for name in sorted(given.keys() - {*declared, *(param.name for param in TEXT)}):
        hint = " --format table reads any file as a plain table." if method.name != "table" else ""
        raise DclError(f"{unknown(f'option of the format {method.name}:', name, declared)}{hint}")
    return registry().build("reader", method.name, {k: given[k] for k in declared if k in given})


def _cells(sheet: Path, encoding: Encoding) -> set[str]:
    return {c for each in read_sheets(sheet, encoding) for row in each.rows for c in row.cells}


def _mark_gaps(adata: AnnData, missing: list[str]) -> None:
    """--missing, for a format whose reader does not take it."""
    if (numbers := pd.to_numeric(pd.Series(missing, dtype=object), errors="coerce").dropna()).size:
        X = adata.X.toarray() if sparse.issparse(adata.X) else adata.X
        X = X if X.dtype.kind == "f" else X.astype(float)
        adata.X = np.where(np.isin(X, numbers.to_numpy(X.dtype)), np.nan, X)


def _without_codes(obs: pd.DataFrame, missing: list[str]) -> pd.DataFrame:
    """A word or a negative number is a gap in the samples' columns too. 0 may be a class there."""
    gaps = {cell.casefold() for cell in missing if cell.startswith("-") or not is_number(cell)}
    for name in readable_columns(obs) if gaps else ():
        if (coded := np.array([cell.casefold() in gaps for cell in texts(obs, name)])).any():
            obs[name] = obs[name].mask(coded)
            if obs[name].dtype == "category":
                obs[name] = obs[name].cat.remove_unused_categories()
    return obs


def _treat_zeros(adata: AnnData, label_free: bool, notes: list[str]) -> None:
    if label_free:
        X = (adata.X.toarray() if sparse.issparse(adata.X) else adata.X).astype(float)
        notes.append(f"Read {counted(int((X == 0).sum()), 'zero')} as missing.")
        adata.X = np.where(X == 0, np.nan, X)
        remember(adata, assay=LABEL_FREE)
    elif not sparse.issparse(adata.X) and not is_label_free(adata):
        share = np.mean(adata.X == 0)
        if share > 0.01 and not (adata.X < 0).any():
            notes.append(
                f"{share:.0%} of the values are zero, and were read as values. If this is "
                "label-free mass spectrometry, where zero means not detected, add --label-free."
            )


def _add_symbols(adata: AnnData, path: Path, encoding: Encoding, notes: list[str]) -> None:
    found = gene_cells(path, adata.var_names, encoding)
    symbols = [" /// ".join(found.get(name, ())) or None for name in adata.var_names]
    adata.var["symbol"] = pd.Categorical(symbols)
    known = sum(symbol is not None for symbol in symbols)
    notes.append(f"{path.name} gives a gene for {known:,} of {counted(adata.n_vars, 'feature')}.")


def _remember_roles(adata: AnnData, notes: list[str], **roles: str | None) -> None:
    record = Record.read(adata)
    if any(name is not None for name in roles.values()):
        record = replace(record, roles=record.roles.updated(**roles))
        for name in filter(None, (getattr(record.roles, role) for role in roles)):
            column(adata.obs, name)
        record.write(adata)
    for name in adata.obs.select_dtypes("category"):
        if name != record.roles.label and (count := int((adata.obs[name] == "NA").sum())):
            notes.append(
                f"The column {name!r} holds 'NA' for {counted(count, 'sample')}, kept as a name. "
                "If it means unknown, add --missing NA."
            )
    repeating = [n for n in subject_columns(adata.obs, record.roles) if _repeats(adata.obs[n])]
    if record.roles.subject is None and not repeating:
        notes.append(
            "No column is named as the subject. If anyone gave several samples, name the column "
            "that says whose they are with --subject, or add one with --samples or --pattern."
        )


def _repeats(values: pd.Series) -> bool:
    return bool(values.dropna().duplicated().any())


def describe_import(adata: AnnData) -> str:
    """The sizes, columns and decisions of an imported AnnData, as the command prints them."""
    if "imported" not in stored(adata):
        raise DclError("This AnnData did not come from import_data.")
    account = json.loads(stored(adata)["imported"])
    missing = np.isnan(adata.X.data if sparse.issparse(adata.X) else adata.X).sum()
    lines = [
        f"Read {listing(account['files'], 3)} as {account['format']}: "
        f"{counted(adata.n_obs, 'sample')} × {counted(adata.n_vars, 'feature')}, "
        f"{missing / adata.n_obs / adata.n_vars:.1%} missing."
        + (" Label-free: a gap counts as a low value." if is_label_free(adata) else ""),
        f"Samples: {_ends(adata.obs_names)}",
        f"Features: {_ends(adata.var_names)}",
        f"Feature columns: {listing(adata.var, 20) or 'none'}",
        "Sample columns:" + ("" if adata.obs.shape[1] else " none"),
        *(f"  {name}: {_content(values)}" for name, values in adata.obs.items()),
        *account["notes"],
    ]
    return "\n".join(lines)


def _ends(names: pd.Index) -> str:
    quoted = [repr(short(n)) for n in (names if len(names) <= 8 else [*names[:4], *names[-4:]])]
    return ", ".join(quoted if len(names) <= 8 else [*quoted[:4], "…", *quoted[4:]])


def _content(values: pd.Series) -> str:
    counts = values.value_counts(sort=False).pipe(lambda counts: counts[counts > 0])
    gaps = f"; {values.isna().sum():,} empty" if values.hasnans else ""
    if len(counts) <= 6:
        return ", ".join(f"{short(value)} ({n:,})" for value, n in counts.items()) + gaps
    if pd.api.types.is_numeric_dtype(values):
        return f"numbers from {values.min():g} to {values.max():g}{gaps}"
    return f"{len(counts):,} different values, such as {short(counts.index[0])!r}{gaps}"
