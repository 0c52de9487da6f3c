"""The differential table against a plain Rscript."""

import numpy as np
import pandas as pd
import pytest
from designs import differences, visits
from numpy.testing import assert_allclose

import dcltool

COLUMNS = {"effect": "logFC", "ci_low": "CI.L", "ci_high": "CI.R", "p_value": "P.Value"}
COLUMNS["fdr"] = "adj.P.Val"


@pytest.fixture
def reference(rscript, tmp_path):
    def run(adata, *names, X=None):
        np.asarray(adata.X if X is None else X, dtype=float).tofile(tmp_path / "x.bin")
        adata.obs.to_csv(tmp_path / "samples.csv")
        rscript("differential_reference.R", tmp_path, *names)
        return [pd.read_csv(tmp_path / f"{name}.csv") for name in names]

    return run


def with_control(adata, name):
    adata.obs["label"] = adata.obs["label"].astype(str).replace(name, "control")
    return adata


def agree(found, expected, suffix=""):
    ours, theirs = found[[name + suffix for name in COLUMNS]], expected[[*COLUMNS.values()]]
    print(f"largest relative difference: {(ours / theirs.to_numpy() - 1).abs().max(axis=None):.1e}")
    assert_allclose(ours, theirs, rtol=1e-6)


def test_arrays_match_top_table_whatever_the_scaling(real, reference):
    adata = with_control(dcltool.read(real("leukemia")), "NEG")
    plain, trend = reference(adata, "plain", "trend")
    agree(differences(adata, "limma"), plain)
    agree(differences(adata, "limma", trend=True, robust=True), trend)


def test_gaps_are_left_out_and_batches_are_in_the_model(real_file, reference):
    adata = dcltool.read(real_file("cohorts/alzheimer_csf.h5ad"))[:, :400].copy()
    adata.obs = adata.obs.rename(columns={"cohort": "batch"})
    plain, batch = reference(adata, "plain", "batch", X=np.log2(adata.X.astype(float)))
    assert np.isnan(adata.X).any()
    dcltool.preprocess(adata, label="label", max_missing=1)
    agree(differences(adata, "limma"), plain)
    agree(differences(adata, "limma", batch="batch", adjust_batch=True), batch)


def test_counts_get_the_trend(real_file, reference):
    adata = with_control(dcltool.read(real_file("cohorts/sex_rnaseq_counts.h5ad")), "female")
    adata = adata[adata.obs["cohort"] == adata.obs["cohort"].iloc[0]].copy()
    dcltool.preprocess(adata, label="label", scale="none")
    kept = ~np.isnan(X := adata.layers["preprocessed"]).all(axis=0)
    agree(differences(adata, "limma")[kept], *reference(adata, "log_cpm", X=X[:, kept]))


def test_three_classes_with_corrected_batches_and_a_covariate(reference):
    adata, rng = with_control(visits(0, {"a": 12, "b": 14, "c": 10}), "c"), np.random.default_rng(0)
    adata.obs["batch"], adata.obs["age"] = rng.choice([*"xyz"], 36), rng.integers(20, 80, 36)
    adata.X[:, :-1][rng.random((36, 29)) < 0.1] = np.nan
    names = "third", "overall", "exact", "covariates", "lm"
    third, overall, exact, moderated, plain = reference(adata, *names)
    agree(found := differences(adata, "limma"), third, "_b")
    # With gaps, topTable's F is an approximation.
    whole = ~np.isnan(adata.X).any(axis=0)
    assert_allclose(found["p_value"][whole], overall["P.Value"][whole], rtol=1e-6)
    assert_allclose(found["p_value"], exact["P.Value"], rtol=1e-6)
    dcltool.preprocess(adata, correct="limma", batch="batch", covariates="age")
    agree(differences(adata, "limma"), moderated, "_a")
    agree(found := differences(adata, "anova"), plain, "_a")
    assert_allclose(found["p_value"], plain["overall"], rtol=1e-6)


@pytest.mark.parametrize(
    ("design", "name"),
    [
        ({"aaa": 7, "bbb": 8}, "average"),
        ({"aaaa": 7, "b": 5, "bb": 3}, "weighted"),
        ({"aab": 9}, "paired"),
        ({"aabb": 8, "aa": 3, "bb": 4}, "partly_paired"),
        ({"aabb": 2, "aa": 6, "bb": 6}, "average"),
    ],
    ids=str,
)
def test_repeated_subjects(reference, design, name):
    adata = with_control(visits(0, design), "a")
    adata.X[::4, ::3] = np.nan
    dcltool.preprocess(adata, label="label", subject="subject")
    default, correlated, plain = reference(adata, name, "correlated", "plain")
    agree(differences(adata, "limma"), default)
    agree(differences(adata, "limma", visits="correlated"), correlated)
    agree(differences(adata, "limma", visits="independent"), plain)
    assert "overstates the evidence" in dcltool.describe_selection(adata)
