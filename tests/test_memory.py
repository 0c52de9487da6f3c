"""Peak memory, as NumPy reports it, and that working in blocks or in place changes nothing."""

import tracemalloc

import numpy as np
import pytest
from cohorts import table
from numpy.testing import assert_allclose, assert_array_equal

import dcltool
from dcltool import blocks


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "command, method, params",
    [
        (dcltool.select, "ifr-ssvm", {"repeats": 1, "max_rounds": 1}),
        (dcltool.reduce, "dcldl", {"n_models": 1, "epochs": 1}),
        (dcltool.reduce, "ce", {"hidden": 4, "iterations": 1}),
    ],
)
def test_a_step_needs_under_three_matrices_beside_the_input(command, method, params, monkeypatch):
    monkeypatch.setattr(blocks, "_CELLS", 50_000)
    rng = np.random.default_rng(0)
    X = np.where(rng.random((120, 20_000)) < 0.1, np.nan, rng.lognormal(10, 1, (120, 20_000)))
    X[:, 0] = 1  # A feature to drop.
    small, large = (table(part, label=np.arange(120) % 3) for part in (X[:, :50].copy(), X))
    command(small, method, label="label", **params)  # Imports and compiles.
    tracemalloc.start()
    try:
        command(large, method, label="label", **params)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert X.nbytes < peak < 3 * X.nbytes


@pytest.mark.parametrize("scale", ["zscore", "minmax", "minmax-feature"])
def test_the_size_of_a_block_changes_no_result(cohort, monkeypatch, scale):
    X, y = np.hstack([cohort.X, np.ones((cohort.n_obs, 1)), cohort.X[::-1]]), cohort.obs["label"]

    def results():
        steps = dcltool.Preprocessor(scale=scale)
        Z = steps.fit_transform(X[::2], y[::2])
        new = steps.transform(X[1::2])
        models = dcltool.Logistic(), dcltool.DCLDL(n_models=1, epochs=3)
        scores = [model.fit(Z, y[::2]).predict_proba(new) for model in models]
        svm, anova = dcltool.LinearSVM().fit(Z, y[::2]), dcltool.ANOVA().fit(Z, y[::2])
        return Z, new, *scores, svm.coef_, anova.scores_

    whole = results()
    monkeypatch.setattr(blocks, "_CELLS", 300)
    for ours, expected in zip(results(), whole, strict=True):
        assert_allclose(ours, expected, atol=1e-5)


def test_working_in_place_never_touches_the_callers_matrix():
    X = np.random.default_rng(0).lognormal(10, 1, (30, 20))
    adata, before = table(X, label=np.arange(30) % 2), X.copy()
    dcltool.Preprocessor().fit(X).transform(X)
    dcltool.select(adata, "anova", label="label")
    dcltool.reduce(adata, "pca")
    dcltool.plot_embedding(adata)
    dcltool.evaluate(adata, repeats=1)
    assert_array_equal(adata.X, before)
