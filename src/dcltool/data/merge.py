"""Makes one AnnData of several files, with every sample and every feature named once."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.data import matrix
from dcltool.data.known_names import symbol_advice
from dcltool.data.roles import as_text
from dcltool.data.subjects import are_row_numbers
from dcltool.errors import DclError, counted, listing
from dcltool.io.feature_names import Identities, Matches, identify
from dcltool.io.genes import feature_symbols, symbol_cells
from dcltool.io.readers.frames import assemble, dropped, free_name
from dcltool.io.vocabulary import PER_PANEL, key
from dcltool.limits import check_shape


def named_once(
    adata: AnnData, source: object, average: bool, notes: list[str], fixes: Mapping[str, str]
) -> AnnData:
    """Drop features with no name, and refuse or average the ones that share a name.

    `fixes` may have an option that names each sample, or each feature, by another column.
    """
    if (nameless := np.flatnonzero(adata.obs_names == "")).size:
        raise DclError(f"In {source}, sample number {nameless[0] + 1} has no name. Give it one.")
    if (nameless := np.flatnonzero(adata.var_names == "")).size:
        dropped([f"number {i + 1}" for i in nameless], "nameless feature", notes)
        keep = adata.var_names != ""
        adata = assemble(adata.X[:, keep], adata.obs, adata.var[keep], adata.uns)
    for what in ("sample", "feature"):
        names = adata.obs_names if what == "sample" else adata.var_names
        if not (repeated := names[names.duplicated()].unique()).size:
            continue
        if not average:
            raise DclError(
                f"{source} has duplicate {what} names: {listing(repeated)}. Give each its own "
                "or, if they measure the same thing, average them with --duplicates mean."
                + (f" To name them by another column, add {fixes[what]}." if what in fixes else "")
            )
        notes.append(f"Averaged the copies of {counted(len(repeated), what)}: {listing(repeated)}.")
        X, obs, var = matrix.dense(adata, np.arange(adata.n_obs)), adata.obs, adata.var
        if what == "sample":
            X, obs = _means(X, names), _agreed(obs, notes)
        else:
            X, var = _means(X.T, names).T, _agreed(var)
        adata = assemble(X, obs, var, adata.uns)
    return adata


def _means(X: np.ndarray, names: pd.Index) -> np.ndarray:
    return pd.DataFrame(X).groupby(names.to_numpy(), sort=False).mean().to_numpy()


def _agreed(frame: pd.DataFrame, notes: list[str] | None = None) -> pd.DataFrame:
    """One row per name. Its plates and QC flags are listed, and anything else on which its rows
    differ is left empty."""
    groups = frame.groupby(level=0, sort=False)
    agreed = groups.first().mask(differs := groups.nunique() > 1)
    for name in frame.columns[differs.any()]:
        if key(str(name)) in PER_PANEL:
            each = groups[name].apply(lambda cells: ";".join(map(as_text, cells.dropna())))
            listed = [";".join(sorted({*cells.split(";")})) or None for cells in each]
            agreed[name] = pd.Categorical(listed)
        elif notes is not None:
            lost = agreed.index[differs[name]]
            notes.append(
                f"The column {name!r} has several values for {counted(len(lost), 'sample')}, "
                f"and is left empty there: {listing(lost, 3)}."
            )
    return agreed


def number_apart(parts: Sequence[AnnData], names: Sequence[str], notes: list[str]) -> None:
    """Put the file's name before sample names that are row numbers, if another file has them."""
    counts = Counter(sample for part in parts for sample in part.obs_names)
    for part, name in zip(parts, names, strict=True):
        if are_row_numbers(part.obs_names) and any(counts[each] > 1 for each in part.obs_names):
            part.obs_names = [f"{name}-{number}" for number in part.obs_names]
            notes.append(f"Samples with only a row number are named like {part.obs_names[0]!r}.")


def merged(
    parts: Sequence[AnnData],
    paths: Sequence[Path],
    notes: list[str],
    by_symbol: bool = False,
    cohorts: bool = False,
) -> AnnData:
    """Files may add samples, as plates do, or features, as panels do, but repeat no value.

    `cohorts` says that a column will name each sample's cohort.
    """
    genes = [symbol_cells(part.var) for part in parts]
    symbols = [feature_symbols(each.index, each) for each in genes] if by_symbol else None
    same = identify([part.var_names for part in parts], symbols)
    features = [pd.Index(np.array(same.names, dtype=object)[codes]) for codes in same.codes]
    _check_apart(parts, paths, features)
    obs = _agreed(_stacked([part.obs for part in parts]), notes)
    var = _agreed(_stacked([p.var.set_axis(own) for p, own in zip(parts, features, strict=True)]))
    given = pd.concat([each.set_axis(own) for each, own in zip(genes, features, strict=True)])
    if (given := given.dropna()).size:
        var["symbol"] = given[~given.index.duplicated()].map(str).astype("category")
    check_shape(len(obs), len(var))
    X = np.full((len(obs), len(var)), np.nan)
    for part, own in zip(parts, features, strict=True):
        at = np.ix_(obs.index.get_indexer(part.obs_names), var.index.get_indexer(own))
        X[at] = matrix.dense(part, np.arange(part.n_obs))

    names = [path.name for path in paths]
    names = names if len(set(names)) == len(names) else [str(path) for path in paths]
    _account(var, same, dict(zip(names, (part.var_names for part in parts), strict=True)), notes)
    if sum(part.n_obs for part in parts) == len(obs):
        column = free_name("source_file", obs)
        obs[column] = pd.Categorical(np.repeat(names, [part.n_obs for part in parts]))
        said = f"The column {column!r} names each sample's file"
        if cohorts:
            notes.append(f"{said}.")
        else:
            shared = int((np.bincount(np.concatenate(same.codes)) == len(parts)).sum())
            notes.append(
                f"{said}, and may serve as --batch. If the files are different sites or studies, "
                f"import them with --cohort.{'' if by_symbol else symbol_advice(genes, shared)}"
            )
    if (lacking := X.size - sum(part.n_obs * part.n_vars for part in parts)) > 0:
        notes.append(
            f"{lacking / X.size:.0%} of the values are in none of the files, and are missing."
        )
    return assemble(X, obs, var, dict(parts[0].uns))


def _check_apart(parts: Sequence[AnnData], paths: Sequence[Path], features: list[pd.Index]) -> None:
    for a, b in combinations(range(len(parts)), 2):
        samples = parts[a].obs_names.intersection(parts[b].obs_names)
        if samples.size and features[a].intersection(features[b]).size:
            raise DclError(
                f"{paths[a]} and {paths[b]} both measure the samples {listing(samples, 3)}. If "
                "they are the same samples, remove them from one file. If they only share a name, "
                "rename them in one file."
            )


def _account(
    var: pd.DataFrame, same: Identities, files: dict[str, pd.Index], notes: list[str]
) -> None:
    """Put every match of different names, and every doubt, in a column of `var`."""
    names, spellings = same.names, defaultdict(list)
    for (file, own), codes in zip(files.items(), same.codes, strict=True):
        for name, code in zip(own, codes.tolist(), strict=True):
            if name != names[code]:
                spellings[names[code]].append((name, file))
    matches = Matches(
        {name: others[0][0] for name, others in spellings.items()},
        {names[code]: rule for code, rule in same.rules.items()},
        {names[c]: [names[other] for other in same.rivals[c]] for c in sorted(same.rivals)},
    )
    others = {
        name: ", ".join(f"{other} in {file}" for other, file in each)
        for name, each in spellings.items()
    }
    rivals = {name: " or ".join(each) for name, each in matches.ambiguous.items()}
    columns = {"matched_to": others, "matched_by": matches.rules, "could_match": rivals}
    add_account(var, columns, matches.notes(), notes)


def add_account(
    var: pd.DataFrame, columns: dict[str, dict[str, str]], said: list[str], notes: list[str]
) -> None:
    """Add those of the columns that have a cell for some feature, and a note that names them."""
    added = []
    for heading, cells in columns.items():
        if cells:
            added.append(free_name(heading, var))
            var[added[-1]] = pd.Categorical([*map(cells.get, var.index)])
    if added:
        notes.append(f"{' '.join(said)} All are listed in the feature columns: {listing(added)}.")


def _stacked(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """A column that is not numbers in every file becomes text, in which 1.0 is 1."""
    stacked = pd.concat(frames)
    for name in stacked.select_dtypes("object"):
        cells = [cell if isinstance(cell, str) else _text(cell) for cell in stacked[name]]
        stacked[name] = pd.Categorical(cells)
    return stacked


def _text(cell: object) -> str | None:
    return None if pd.isna(cell) is True else as_text(cell)
