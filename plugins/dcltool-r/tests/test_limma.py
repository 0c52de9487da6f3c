"""The selector and the corrections against a plain Rscript."""

import numpy as np
import pytest
from cohorts import table
from numpy.testing import assert_allclose

import dcltool

AS_GIVEN = {"log": "none", "scale": "none"}


@pytest.fixture
def reference(rscript, tmp_path):
    def run(adata, *names):
        np.asarray(adata.X, dtype=float).tofile(tmp_path / "x.bin")
        adata.obs.to_csv(tmp_path / "samples.csv")
        rscript("limma_reference.R", tmp_path, *names)
        return [np.fromfile(tmp_path / f"{n}.bin").reshape(-1, adata.n_vars) for n in names]

    return run


@pytest.fixture
def visits():
    """Two visits a subject, and no gaps."""
    adata = dcltool.example("simulated", subjects=24, features=60, missing=0)
    adata.X = np.log2(adata.X)
    return adata


def agree(ours, theirs):
    print(f"largest difference: {np.nanmax(np.abs(ours - theirs)):.1e}")
    assert_allclose(ours, theirs, rtol=0, atol=1e-6)


def check_selection(adata, expected, **params):
    dcltool.preprocess(adata, label="label", **AS_GIVEN)
    dcltool.select(adata, "limma", **params)
    agree(adata.var["score_limma"].to_numpy(), expected[0])
    p_values = expected[1][np.argsort(adata.var["rank"].to_numpy())]
    assert (np.diff(p_values) >= -1e-9 * p_values[1:]).all()


def test_two_classes_give_the_moderated_t(real, reference):
    adata = dcltool.read(real("leukemia"))
    plain, trend, robust = reference(adata, "plain", "trend", "robust")
    check_selection(adata, trend, trend=True)
    check_selection(adata, robust, robust=True)
    check_selection(adata, plain)
    agree(adata.varm["class_scores_limma"], np.column_stack([-plain[2], plain[2]]))


def test_bladder_matches_limma(real, reference):
    adata = dcltool.read(real("bladder"))
    plain, adjusted, corrected = reference(adata, "plain", "adjust_batch", "batch")
    check_selection(adata, plain, batch="batch")
    check_selection(adata, adjusted, adjust_batch=True)
    for method in ("center", "limma"):
        dcltool.preprocess(adata, correct=method, **AS_GIVEN)
        agree(adata.layers["preprocessed"], corrected)


def test_visits_are_averaged_or_modelled_or_taken_as_they_are(visits, reference):
    cohort = visits[1:].copy()
    expected = reference(cohort, "average", "correlated", "plain")
    check_selection(cohort, expected[0])
    check_selection(cohort, expected[1], visits="correlated")
    check_selection(cohort, expected[2], visits="independent")


def test_subjects_in_both_classes_are_paired(visits, reference):
    visits.obs["label"] = visits.obs["visit"]
    check_selection(visits, *reference(visits, "paired"))


def test_equal_features_are_ranked_by_name():
    X = np.random.default_rng(0).normal(size=(12, 6))[:, [0, 1, 2, 3, 4, 5, 1, 1]]
    adata = table(X, label=["a", "b"] * 6)[:, ::-1].copy()
    dcltool.select(adata, "limma", label="label")
    assert np.diff(adata.var["rank"][["f0001", "f0006", "f0007"]]).tolist() == [1, 1]


def test_a_trend_over_z_scores_is_left_out(cohort, caplog):
    plain = dcltool.select(cohort, "limma", label="label", copy=True)
    dcltool.select(cohort, "limma", label="label", trend=True)
    assert "trend needs scale='none'" in caplog.text
    assert cohort.var["score_limma"].equals(plain.var["score_limma"])


def test_batches_that_are_the_classes_cannot_be_adjusted_for(cohort):
    cohort.obs["site"] = cohort.obs["label"]
    with pytest.raises(dcltool.DclError, match="cannot tell class from batch"):
        dcltool.select(cohort, "limma", label="label", batch="site", adjust_batch=True)


@pytest.mark.parametrize("gaps", [0, 0.2])
def test_the_correction_is_remove_batch_effect(reference, gaps):
    rng = np.random.default_rng(0)
    batch, age = rng.permutation(np.arange(90) % 11 + 1), rng.integers(20, 80, 90)
    X = rng.normal(size=(90, 50)) + rng.normal(size=(12, 50))[batch] + age[:, None] / 20
    X[rng.random(X.shape) < gaps] = np.nan
    if gaps:
        for feature in range(11):
            X[batch == feature + 1, feature] = np.nan
    sex = rng.choice(["f", "m", "x"], 90)
    adata = table(X, label=["a", "b"] * 45, batch=batch, age=age, sex=sex)
    both = zip(["none", "age,sex"], reference(adata, "batch", "covariates"), strict=True)
    for covariates, expected in both:
        dcltool.preprocess(adata, correct="limma", batch="batch", covariates=covariates, **AS_GIVEN)
        agree(np.where(np.isnan(X), np.nan, adata.layers["preprocessed"]), expected)
