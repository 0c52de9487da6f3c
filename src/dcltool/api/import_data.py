"""`import`: users' own files as an AnnData."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dcltool.data import archives, cohort_column, imported
from dcltool.data.classes.labels import check_known
from dcltool.data.file_parts import formats_of, read_parts
from dcltool.data.gap_codes import check_values, literals
from dcltool.data.joining import cohort_of, join_modalities, join_parts
from dcltool.data.matrix import measured
from dcltool.data.omics import flat, store_back
from dcltool.data.outcomes import checked_outcome
from dcltool.data.record import Record
from dcltool.data.roles import COLUMN_ROLES, texts
from dcltool.data.sample_columns import derive
from dcltool.data.sample_sheet import Sheets
from dcltool.errors import DclError, listing
from dcltool.io.atomic import PathLike
from dcltool.io.formats import reads_text
from dcltool.io.grid import Encoding
from dcltool.io.modalities import is_mudata
from dcltool.io.readers import ENCODING, TEXT
from dcltool.io.uns import is_from_text, remember
from dcltool.options.commands import IMPORT


@IMPORT.checks
def import_data(*files: PathLike, **options: Any) -> Any:
    """Read one or more files. Other keywords are the reader's parameters.

    Without `cohort`, they must be of one format. With `modality`, the result is a MuData.
    `describe_import` says how the files were understood.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (path := Path(folder, "x.csv")).write_text("Protein;A1;B1\\nALB;1,5;2\\nHP;3;NA")
    ...     adata = import_data(path, pattern="(?P<label>[AB])")
    >>> adata.X.tolist(), adata.obs["label"].tolist()
    ([[1.5, 3.0], [2.0, nan]], ['A', 'B'])
    """
    given = {key.replace("-", "_"): value for key, value in options["params"].items()}
    with archives.opened([*map(Path, files)], _several(options["member"]), given) as paths:
        return _imported(paths, given, options)


def _imported(paths: list[Path], given: dict[str, Any], options: dict[str, Any]) -> Any:
    text = {param.name: param.parse(given.get(param.name, param.default)) for param in TEXT}
    notes, missing = list[str](), _listed(text["missing"])
    genes = None if options["gene_map"] is None else Path(options["gene_map"])
    sheets = _sheets(paths, options, text)
    for path in (path for path in (*sheets.paths, genes) if path and not path.is_file()):
        raise DclError(f"There is no file {path}. Check the path.")
    of_map, by_symbol = Encoding(options["map_encoding"], "--map-encoding"), options["by_symbol"]
    roles = {role: options[role] for role in COLUMN_ROLES}
    methods = formats_of(paths, options, given)
    outcome = [
        str(roles[k]).partition("=")[0] for k in ("label", "outcome", "time", "event") if roles[k]
    ]
    known: dict[str, Any] = {"listed": sheets.cells(but=paths), "outcome": outcome}
    parts = read_parts(paths, methods, given, known, options, notes)
    typed = bool(sheets.paths) or any(map(reads_text, methods)) or any(map(is_from_text, parts))
    for part, method in zip(parts, methods, strict=False):
        for each in part.mod.values() if is_mudata(part) else [part]:
            if "missing" not in method.resolve({}):
                imported.mark_gaps(each, missing)
            imported.take_outcome(each, outcome, notes)
        if options["literal"]:
            real = {*literals(part), *_listed(options["literal"])}
            remember(part, literal=np.array(sorted(real), dtype=object))
    if genes and by_symbol:
        imported.add_symbols_to_each(parts, genes, of_map, notes)
    if (omics := join_modalities(parts, paths, options, notes)) is None:
        adata, sources = join_parts(parts, paths[: len(parts)], roles, by_symbol, notes)
    else:
        adata, sources = flat(omics), []
    check_values(adata)
    if (empty := adata.obs_names[~measured(adata)]).size:
        notes.append(f"No value at all, so left out of every analysis: {listing(empty)}.")
    counts = all(method.name.endswith("counts") for method in methods)
    for each in [adata] if omics is None else omics.mod.values():
        imported.treat_zeros(each, options["label_free"], counts, notes)

    for each in _several(options["pattern"]):
        adata.obs = derive(adata.obs, each, notes)
    adata.obs = sheets.joined(adata.obs, notes)
    if genes and not by_symbol:
        imported.add_symbols(adata, genes, of_map, notes)
    named = Record.read(adata).roles.updated(roles)
    adata.obs = imported.without_codes(adata.obs, missing, named.outcome_columns)
    if (cohort := cohort_of(adata, roles)) and len(parts) == len(paths) and sources:
        cohort_column.fill_cohorts(adata, sources, cohort, notes)
    imported.remember_roles(adata, notes, roles)
    if sources:
        cohort_column.mark_label_free(adata, sources, cohort)
    if cohort and sources:
        cohort_column.check_shared(adata, sources, cohort, by_symbol, notes)
        cohort_column.check_columns(adata, sources, Record.read(adata).roles, notes)
    formats = " and ".join(dict.fromkeys(method.name for method in methods))
    imported.remember_import(adata, formats, paths, notes, typed)
    if (label := options["label"]) and not pd.api.types.is_numeric_dtype(adata.obs[label]):
        check_known(adata, list(dict.fromkeys(texts(adata.obs, label))), label, [])
    if named.predicted and not named.label:
        checked_outcome(adata, named)
    return adata if omics is None else store_back(adata, omics, whole_obs=True)


def _sheets(paths: list[Path], options: dict[str, Any], text: dict[str, Any]) -> Sheets:
    files = [*map(Path, _several(options["samples"]))]
    table, key, match = (str(options[k] or "") for k in ("samples_table", "sample_column", "match"))
    if not files and (table or key or match):
        raise DclError("--samples-table, --sample-column and --match need a sheet. Add --samples.")
    encoding = Encoding(options["samples_encoding"], "--samples-encoding")
    if {*files} & {*paths} and encoding.name == ENCODING.default:
        encoding = Encoding(text["encoding"])
    return Sheets(files, table, key, match, text["missing"], text["decimal"], encoding)


def _several(value: Any) -> list[Any]:
    return [value] if isinstance(value, str | os.PathLike) else [*(value or ())]


def _listed(cells: Any) -> list[str]:
    listed = map(str, cells) if isinstance(cells, list | tuple) else str(cells).split(",")
    return [cell.strip() for cell in listed if cell.strip()]
