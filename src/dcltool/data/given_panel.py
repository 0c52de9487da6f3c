"""The features given to `--features`, and whether the scored patients may have chosen them."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from dcltool.data import matrix, provenance
from dcltool.data.cohort import Cohort
from dcltool.data.known_names import match_features, symbol_advice
from dcltool.data.panel_source import shares_patients
from dcltool.engine.notes import Notes
from dcltool.errors import DclError, counted, listing, nearest
from dcltool.io.atomic import PathLike
from dcltool.io.feature_names import Matches, members
from dcltool.io.genes import gene_column, symbol_cells
from dcltool.io.modalities import modality_names
from dcltool.io.panel import SOURCE, read_marks, read_panel
from dcltool.io.text import SEPARATORS, cells, read_lines

Features = Iterable[str] | PathLike


@dataclass(frozen=True)
class GivenPanel:
    """`blind`: it is shown that no scored patient's label had a part in choosing it."""

    mask: np.ndarray
    blind: bool
    matches: Matches = field(default_factory=Matches)


def given_panel(
    features: Features | None,
    own: Cohort,
    scored: Sequence[Cohort],
    notes: Notes,
    by_symbol: bool | None = None,
) -> GivenPanel | None:
    """`scored` are the cohorts whose samples will be scored: the own, others, both or none.

    `by_symbol` is `None` for a command that has no such option, which is then not advised.
    """
    if features is None:
        return None
    panel, marks = _read(features, own.features)
    panel = _in_modalities(panel, own)
    matches = _matched(panel, own, by_symbol)
    notes.add(*(f"In the panel: {note}" for note in matches.notes()))
    names = [matches.found.get(name, name) for name in panel.index]
    mask, measured = own.features.isin(names), ~np.isnan(own.samples.X).all(axis=0)
    for cohort in scored:
        provenance.check_foreign(cohort.source, set(names))
        if any(shares_patients(mark, cohort) for mark in marks):
            whose = "this file" if cohort is own else "the test cohort"
            raise DclError(
                f"This panel was chosen on patients of {whose}, so a score or threshold from them "
                "would be too good. Leave out --features, so that the panel is chosen anew inside "
                "each fold, or use other patients. Patients are recognised by their names or "
                "values: if two studies happen to use the same names, change those of one."
            )
        if cohort is not own:
            file = cohort.source
            empty = np.isnan(matrix.dense(file, np.arange(file.n_obs))).all(axis=0)
            measured &= own.features.isin(file.var_names[~empty])
    # The features that all cohorts measure are no choice at all.
    blind = bool(mask[measured].all())
    if marks and not any(cohort is own for cohort in scored):
        blind = blind or all(shares_patients(mark, own) for mark in marks)
    if scored and not blind:
        notes.add(
            f"The panel of {counted(len(set(names)), 'feature')} was chosen elsewhere, and that "
            "choice is not validated here. If the scored samples had a part in it, the score is "
            "too high."
        )
    return GivenPanel(mask, blind, matches)


def _read(features: Features, known: pd.Index) -> tuple[pd.Series, set[str]]:
    """Any genes by the panel's names, and the marks of its table, if dcltool wrote that."""
    genes: dict[str, object] = {}
    if isinstance(features, str | os.PathLike):
        lines = read_lines(path := Path(features))
        names, marks = read_panel(path, {*known, *_groups_in(lines)}), read_marks(path)
        genes = _genes_in(lines)
    elif isinstance(features, pd.DataFrame) and "feature" in features:
        chosen = features[features["selected"]] if "selected" in features else features
        names = list(map(str, chosen["feature"]))
        both = [f"{m}:{n}" for m, n in zip(chosen.get("modality", ()), names, strict=False)]
        names = both if both and known.isin(both).any() else names
        genes = dict(zip(names, symbol_cells(chosen), strict=True))
        marks = {mark for mark in features.get(SOURCE, ()) if isinstance(mark, str) and mark}
    else:
        names, marks = list(map(str, features)), set()
    if not names:
        raise DclError("The panel names no feature. List one per line.")
    return pd.Series({name: genes.get(name) for name in names}, dtype=object), marks


def _in_modalities(panel: pd.Series, own: Cohort) -> pd.Series:
    """A name without a modality stands for the feature of that name in each one."""
    genes: dict[str, object] = {}
    for name, gene in panel.items():
        each = (f"{modality}:{name}" for modality in modality_names(own.source))
        genes |= dict.fromkeys([both for both in each if both in own.features] or [name], gene)
    return pd.Series(genes, dtype=object)


def _groups_in(lines: list[str]) -> list[str]:
    """On one of several lines, `P1;Q2` is a protein group, and not a list of two features."""
    rows = [row for line in lines if any(row := cells(line, ","))]
    return [row[0] for row in rows if ";" in row[0] and members(row[0])] if rows[1:] else []


def _genes_in(lines: list[str]) -> dict[str, object]:
    for separator in SEPARATORS:
        rows = (cells(line, separator) for line in lines)
        for header in ([cell.casefold() for cell in row] for row in rows):
            if "feature" in header and (gene := gene_column(header)) is not None:
                name = header.index("feature")
                return {row[name]: row[gene] for row in rows if len(row) > max(name, gene)}
    return {}


def _matched(panel: pd.Series, own: Cohort, by_symbol: bool | None) -> Matches:
    """Refuse a panel unless the file has all of it."""
    genes = symbol_cells(own.source.var).iloc[own.columns]
    matches = match_features(panel, genes, bool(by_symbol))
    if matches.ambiguous:
        name, others = next(iter(matches.ambiguous.items()))
        raise DclError(
            f"The panel names {counted(len(matches.ambiguous), 'feature')} for which more than one "
            f"pairing is possible: {listing(matches.ambiguous)}. In the file, {name!r} could be "
            f"{' or '.join(map(repr, others))}. List the file's own names instead."
        )
    if strangers := [n for n in panel.index if n not in own.features and n not in matches.found]:
        found = len(panel) - len(strangers)
        advice = symbol_advice([panel, genes], found) if by_symbol is False else ""
        raise DclError(
            f"The panel names {counted(len(strangers), 'feature')} that the file does not have: "
            f"{listing(strangers)}.{nearest(strangers[0], own.features)} List one of the file's "
            f"feature names per line, or head their column 'feature'.{advice}"
        )
    return matches
