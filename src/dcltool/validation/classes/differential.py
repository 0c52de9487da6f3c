"""The differential table: each feature's effect, p-value and FDR, by the selector's own test."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from dcltool.blocks import row_blocks
from dcltool.data.analysis import Analysis
from dcltool.data.classes.differential import Differential, column_name
from dcltool.data.classes.positive import only_control
from dcltool.data.matrix import dense
from dcltool.engine.classes.target import Classes
from dcltool.engine.model import Model
from dcltool.engine.workers import run_one
from dcltool.errors import DclError, and_list
from dcltool.io.modalities import modality_names
from dcltool.plugin.calls import call
from dcltool.plugin.differences import Differences
from dcltool.preprocessing.clinical import ClinicalTerms


def differential_table(analysis: Analysis, model: Model) -> Differential | None:
    """For a fitted `model` whose selector has a test. If that fails, the ranking stands."""
    target = analysis.cohort.samples.outcome
    if not (isinstance(target, Classes) and hasattr(model.selector, "differential")):
        return None
    try:
        return run_one(partial(_tested, analysis, model, target), notes=analysis.notes)
    except DclError as error:
        analysis.notes.add(f"The table has no effects or p-values. {error}")
        return None


def _tested(analysis: Analysis, model: Model, target: Classes) -> Differential:
    cohort, samples = analysis.cohort, analysis.cohort.samples
    (contrasts, classes, versus), (given, terms) = _contrasts(target), _terms(analysis)
    told = {"groups": samples.subjects, "batch": samples.batch, "given": given}
    units, tables, tests = [""] * max(len(modality_names(cohort.source)), 1), [], []
    for code, part, columns, X in _measured(analysis, model):
        counts = part.normalize_ == "tmm"
        if part.base_ and part.offset_ and not counts:
            analysis.notes.add(
                "A zero counts as a measured value in the effects and p-values. If it means that "
                "a feature was not detected, import the file again with --label-free."
            )
        found = call(model.selector.differential, X, target.y, contrasts, counts=counts, **told)
        table = _table(found, classes) | _subjects_seen(X, target, samples.subjects)
        tables.append(pd.DataFrame(table, index=columns))
        units[code] = _unit(part)
        tests.append(found.test)
    table = pd.concat(tables).reindex(range(cohort.source.n_vars))
    if table["p_value"].isna().all():
        raise DclError(
            f"No feature can be tested{' beside ' * bool(terms)}{and_list(terms)}: there are too "
            "few subjects with measured values."
        )
    test = " or ".join(dict.fromkeys(tests)) + ", allowing for " * bool(terms) + and_list(terms)
    return Differential(table, target.label, classes, versus, units, test)


def _contrasts(target: Classes) -> tuple[np.ndarray, list[str], str]:
    """Each class against the control, or without one against the mean of the other classes.

    Returns contrasts × classes, the class that each is of, and the control's name or "".
    """
    names, each = target.names, np.eye(len(target.names))
    control = only_control(names) if target.positive is None else 1 - target.positive
    if control is None:
        return each - (1 - each) / (len(names) - 1), names, ""
    others = [name for code, name in enumerate(names) if code != control]
    return np.delete(each - each[control], control, axis=0), others, names[control]


def _terms(analysis: Analysis) -> tuple[np.ndarray, list[str]]:
    """What preprocessing has taken out of the values, as columns of a linear model and by name.

    A test that did not know of them would take the corrected values for less noisy than they are.
    """
    samples, roles, recipe = analysis.cohort.samples, analysis.cohort.roles, analysis.recipe
    groupings = {roles.cohort: samples.cohort}
    if recipe.correction is not None:
        groupings[roles.batch] = np.asarray(samples.batch)
    terms = {name: each[:, None] == np.unique(each)[1:] for name, each in groupings.items()}
    columns, names = [*terms.values()], [repr(name) for name in terms if terms[name].size]
    if recipe.covariates and (known := samples.covariates) is not None:
        columns.append(ClinicalTerms(recipe.covariates).fit(known).transform(known))
        names += map(repr, recipe.covariates)
    return np.hstack(columns, dtype=float), names


def _measured(
    analysis: Analysis, model: Model
) -> Iterator[tuple[int, Any, np.ndarray, np.ndarray]]:
    """For each modality: its code, its preprocessor, its kept columns in the file, and their
    prepared values with the scaling undone, the gaps back in place and any logarithm to base 2."""
    cohort, preprocessor = analysis.cohort, model.preprocessor
    kept, samples = preprocessor.kept_, cohort.samples
    X = np.empty((len(cohort.rows), kept.sum()))
    for block in row_blocks(samples.X):  # The fit has used up the cohort's own values.
        raw = dense(cohort.source, cohort.rows[block], cohort.columns)
        prepared = model.prepared(**samples.take(np.arange(len(X))[block]).inputs | {"X": raw})
        unscaled = prepared * preprocessor.spread_ + preprocessor.center_
        X[block] = np.where(np.isnan(raw[:, kept]), np.nan, unscaled)
    for code, part in preprocessor.parts.items():
        own = preprocessor.columns_of(code)
        values = X if own.all() else X[:, own[kept]]
        values *= np.log2(part.base_ or 2)
        yield code, part, cohort.columns[own & kept], values


def _unit(part: Any) -> str:
    if part.base_:
        return "log2 fold change"
    if part.linear_:
        return "difference in unlogged values"
    return "difference in the file's values (a log2 fold change if those are log2)"


def _table(found: Differences, classes: list[str]) -> dict[str, np.ndarray]:
    columns = {}
    if len(classes) > 1:
        columns = {"p_value": found.overall, "fdr": _fdr(found.overall)}
    for name, effect, low, high, p in zip(
        classes, found.effect, found.low, found.high, found.p, strict=True
    ):
        own = {"effect": effect, "ci_low": low, "ci_high": high, "p_value": p, "fdr": _fdr(p)}
        columns |= {column_name(key, name, classes): values for key, values in own.items()}
    return columns


def _fdr(p: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's, over the features that have a p-value."""
    fdr, tested = np.full(len(p), np.nan), ~np.isnan(p)
    fdr[tested] = false_discovery_control(p[tested])
    return fdr


def _subjects_seen(X: np.ndarray, target: Classes, subjects: np.ndarray) -> dict[str, np.ndarray]:
    seen = pd.DataFrame(~np.isnan(X)).groupby([target.y, subjects]).any().groupby(level=0).sum()
    return {f"n_{name}": row for name, row in zip(target.names, seen.to_numpy(), strict=True)}
