"""The principal components of the prepared values, and how much of them a column explains."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from dcltool.data.analysis import Analysis
from dcltool.data.cohort import Cohort
from dcltool.data.shown_columns import in_groups, is_grouping
from dcltool.engine.notes import Notes
from dcltool.engine.recipe import Recipe
from dcltool.plugin.registry import registry


@dataclass(frozen=True)
class Components:
    """`points` is samples × components, and `variance` has each one's share of the whole."""

    points: np.ndarray
    variance: np.ndarray


def prepared(cohort: Cohort, seed: int) -> tuple[Any, np.ndarray]:
    """The default preprocessor, fitted to these samples, and what it makes of them."""
    recipe = Recipe()
    if "log1p" in cohort.source.uns:
        recipe = replace(recipe, preprocess=recipe.preprocess.updated({"log": "none"}))
    notes = Notes(quiet=True)
    analysis = Analysis(cohort, {"": recipe}, {"device": "cpu"}, seed, notes, None, None, ())
    model, X = analysis.model().fit(cohort.samples, seed)
    return model.preprocessor, X


def as_one_cohort(cohort: Cohort) -> Cohort:
    samples = replace(cohort.samples, cohort=0 * cohort.samples.cohort, absent=None)
    return replace(cohort, samples=samples, cohort_names=())


def components(X: np.ndarray, count: int) -> Components:
    pca = registry().build("reducer", "pca", {"n_components": count}).fit(X)
    return Components(pca.transform(X), pca.explained_variance_ratio_)


def explained(X: np.ndarray, column: pd.Series) -> tuple[np.ndarray, float]:
    """The share of the variance that a column explains, less what chance would: of each of `X`'s
    columns, and of all together. That is the adjusted R² of its groups, or of a line."""
    known = column.notna().to_numpy()
    values, count = X if known.all() else X[known], int(known.sum())
    if is_grouping(column):
        codes = pd.factorize(in_groups(column)[known])[0]
        sizes = np.bincount(codes)
        basis = sparse.csr_array((sizes[codes] ** -0.5, (codes, range(count))), (len(sizes), count))
    else:
        line = column[known].to_numpy() - column.mean()
        basis = np.array([np.ones(count) / count**0.5, line / (np.linalg.norm(line) or 1)])
    if column.nunique() < 2 or basis.shape[0] >= count:
        return np.zeros(X.shape[1]), 0.0
    level, squares = values.sum(axis=0) ** 2 / count, np.einsum("ij,ij->j", values, values)
    total = (squares - level).clip(1e-12)
    left = (total - np.square(basis @ values).sum(axis=0) + level) * (count - 1)
    left /= count - basis.shape[0]
    return (1 - left / total).clip(0, 1), float(np.clip(1 - left.sum() / total.sum(), 0, 1))
