"""Which cohorts and modalities of a file are read counts, and what a recipe makes of them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dcltool.data.cohort import Cohort
from dcltool.engine.notes import Notes
from dcltool.engine.recipe import Recipe
from dcltool.errors import and_list
from dcltool.io.modalities import modality_names, modality_settings
from dcltool.io.uns import label_free_cohorts
from dcltool.preprocessing.count_signs import count_evidence
from dcltool.preprocessing.counts import totals


@dataclass(frozen=True)
class Part:
    """The samples in `rows`, of one `cohort`, in the `columns` of one `modality`. A name is empty
    where the file has only one. `evidence` is that of `count_evidence`, and `depth` has totals."""

    modality: str
    cohort: str
    rows: np.ndarray
    columns: np.ndarray
    evidence: str
    depth: np.ndarray

    @property
    def name(self) -> str:
        return " in ".join(filter(None, (self.modality, self.cohort)))

    def is_corrected(self, normalize: str) -> bool:
        return normalize == "tmm" or (normalize == "auto" and self.evidence == "clear")


def parts_of(cohort: Cohort) -> Iterator[Part]:
    """For notes and checks only. Each fold decides for itself, on its training samples."""
    samples, source, names = cohort.samples, cohort.source, cohort.cohort_names or [""]
    modalities = modality_names(source) or [""]
    settings = modality_settings(source) or [{"label_free": cohort.label_free}]
    codes = np.zeros(len(cohort.columns), int) if cohort.modality is None else cohort.modality
    for code, modality in enumerate(modalities):
        for site, name in enumerate(names):
            rows, columns = np.flatnonzero(samples.cohort == site), codes == code
            whole = len(rows) == len(samples.X) and columns.all()
            X = samples.X if whole else samples.X[np.ix_(rows, columns)]
            if not (has := ~np.isnan(X).all(axis=1)).any():
                continue
            X, free = X if has.all() else X[has], name in label_free_cohorts(source)
            evidence = "none" if free or settings[code]["label_free"] else count_evidence(X)
            yield Part(modality, name * (len(names) > 1), rows[has], columns, evidence, totals(X))


def at_one_depth(
    cohort: Cohort, recipe: Recipe, training: np.ndarray, new: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The cohort's values and new ones, with the counts that the recipe corrects as shares of the
    genes that both have. Another depth is then no other scale."""
    normalize = recipe.preprocess.params["normalize"]
    counts = {p.modality: p.columns for p in parts_of(cohort) if p.is_corrected(normalize)}
    for columns in counts.values():
        shared = columns & ~np.isnan(training).all(axis=0) & ~np.isnan(new).all(axis=0)
        training, new = (
            X / np.where(columns, totals(X[:, shared]).clip(1e-9)[:, None], 1)
            for X in (training, new)
        )
    return training, new


def whose(parts: list[Part]) -> str:
    """Words that follow "the values" or "the depth", if the file has other parts."""
    return f" of {and_list([part.name for part in parts])}" * bool(parts[0].name)


def announce_counts(cohort: Cohort, recipes: list[Recipe], notes: Notes) -> None:
    parts, steps = [*parts_of(cohort)], [recipe.preprocess for recipe in recipes]
    for normalize in (s.params["normalize"] for s in steps if "normalize" not in s.candidates):
        for evidence, said in _DECISIONS.get(normalize, {}).items():
            if found := [part for part in parts if part.evidence == evidence]:
                depths = np.concatenate([part.depth[part.depth > 0] for part in found] + [[np.nan]])
                ratio = np.fmax.reduce(depths) / np.fmin.reduce(depths)
                notes.add(f"The values{whose(found)} {said.format(f'{ratio:,.1f}-fold')}")


# For each `normalize` and evidence: what is said, with a place for how far the depths differ.
_DECISIONS = {
    "auto": {
        "clear": "look like read counts, whose depth differs {} between samples. They are "
        "corrected for that by TMM, and rare genes are left out. If they are not counts, run "
        "preprocess with --normalize none.",
        "some": "may be read counts, though not clearly enough to treat them so, and their totals "
        "differ {}. If they are counts, run preprocess with --normalize tmm.",
    },
    "none": {
        "clear": "look like read counts, whose depth differs {} between samples, and this recipe "
        "does not correct for that. To do so, run preprocess with --normalize tmm."
    },
    "tmm": {"none": "do not look like read counts, but --normalize tmm treats them as such."},
}
