"""What preprocess, select and reduce leave in a file."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scanpy
from cohorts import table
from numpy.testing import assert_array_equal

import dcltool


def filled(adata):
    return {slot: step["method"] for slot, step in dcltool.get_recipe(adata).items() if step}


def test_x_and_the_files_own_columns_never_change(cohort):
    before = cohort.copy()
    dcltool.preprocess(cohort, normalize="quantile", label="label")
    dcltool.select(cohort, "anova")
    dcltool.reduce(cohort, "pca")
    dcltool.evaluate(cohort, repeats=1)
    assert_array_equal(cohort.X, before.X)
    pd.testing.assert_frame_equal(cohort.obs.drop(columns="dcltool_origin"), before.obs)


def test_copy_and_failure_leave_the_original_alone(cohort):
    assert "selected" in dcltool.select(cohort, "anova", label="label", copy=True).var
    with pytest.raises(dcltool.DclError):
        dcltool.select(cohort, "anova", label="label", positive="nobody")
    assert "selected" not in cohort.var and filled(cohort) == {"preprocess": "preprocess"}


def test_a_view_gets_its_own_recipe(cohort):
    view = cohort[:40]
    dcltool.select(view, "anova", label="label")
    assert "selector" in filled(view) and "selector" not in filled(cohort)


def test_a_step_clears_later_slots_and_other_results_stay(cohort, caplog):
    dcltool.select(cohort, "anova", label="label", n_features=5)
    dcltool.reduce(cohort, "pca")
    dcltool.select(cohort, "svm-rfe", n_features=7)
    assert "Cleared the reducer pca" in caplog.text
    assert filled(cohort) == {"preprocess": "preprocess", "selector": "svm-rfe"}
    assert cohort.var[["selected", "selected_anova"]].sum().tolist() == [7, 5]
    assert sorted(cohort.var["rank"]) == list(range(1, 61)) and "X_pca" in cohort.obsm
    dcltool.preprocess(cohort)
    assert "selected" not in cohort.var
    assert dcltool.feature_table(cohort, "anova")["selected"].sum() == 5


def test_the_reducer_sees_the_selected_features_only(cohort):
    dcltool.preprocess(cohort, label="label")
    dcltool.select(cohort, "anova", n_features=6)
    dcltool.reduce(cohort, "pca")
    expected = dcltool.PCA().fit_transform(cohort.layers["preprocessed"][:, cohort.var["selected"]])
    np.testing.assert_allclose(cohort.obsm["X_pca"], expected, atol=1e-9)


def test_selection_finds_the_planted_markers_in_any_column_order(cohort):
    cohort = cohort[:, np.random.default_rng(0).permutation(60)].copy()
    dcltool.select(cohort, "anova", label="label", n_features=10)
    assert (cohort.var["selected"] & cohort.var["true_marker"]).sum() >= 9


def test_scanpy_draws_the_embedding(cohort):
    dcltool.reduce(cohort, "dcldl", label="label", n_models=2)
    axes = scanpy.pl.embedding(cohort, "dcldl", color="label", show=False)
    assert len(axes.collections[0].get_offsets()) == cohort.n_obs


@pytest.mark.parametrize(
    ("selector", "reducer", "panels"), [(None, "pca", 1), ("anova", "pca", 2), (None, "dcldl", 2)]
)
def test_a_plot_that_saw_labels_shows_held_out_samples(cohort, selector, reducer, panels):
    if selector:
        dcltool.select(cohort, selector, label="label")
    dcltool.reduce(cohort, reducer, label="label")
    figure = dcltool.plot_embedding(cohort)
    marked = sum(len(c.get_offsets()) for c in figure.axes[-1].collections if c.zorder == 3)
    assert len(figure.axes) == panels and marked == (12 if panels == 2 else 0)
    legend = [text.get_text() for text in figure.legends[0].texts]
    assert ("held-out sample" in legend) == (panels == 2)


def test_the_files_own_rank_and_score_survive(cohort):
    cohort.var["rank"], cohort.var["score"] = "mine", 7
    for method in ("anova", "svm-rfe"):
        dcltool.select(cohort, method, label="label")
    ranked = dcltool.feature_table(cohort)
    assert set(ranked["rank_original"]) == {"mine"} and set(ranked["score_original"]) == {7}


def test_roles_and_seed_are_remembered_in_the_file(cli, cohort):
    cohort.obs["days"] = np.where(cohort.obs["label"] == "case", 8, 16)
    cohort.obs = cohort.obs.rename(columns={"subject": "who"})
    cohort.write_h5ad("in.dat")
    cli(
        "select in.dat --method anova --label days --bins 0,8,16 --subject who --batch batch",
        "--positive (0,8] --only batch=C0-B1,C0-B2 --seed 4 -o a.dat",
    )
    cli("evaluate a.dat --repeats 1 -o out")
    found = json.loads(Path("out/metrics.json").read_text())
    assert found["classes"] == ["(0,8]", "(8,16]"] and found["positive"] == "(0,8]"
    assert (found["seed"], found["input"]["samples"], found["input"]["subjects"]) == (4, 32, 16)
    assert dcltool.read("a.dat").n_obs == 48
    assert dcltool.evaluate(dcltool.read("a.dat"), only="none").summary["input"]["samples"] == 48


def test_evaluate_overrides_one_slot_and_routes_parameters(cohort):
    dcltool.select(cohort, "svm-rfe", label="label", n_features=7)
    dcltool.reduce(cohort, "pca")
    params = {"svm-rfe.C": "0.5", "classifier.C": 2, "n-components": 3, "preprocess.log": 10}
    result = dcltool.evaluate(
        cohort, selector="SVM_RFE", classifier="svm", params=params, repeats=1
    )
    assert " → ".join(method["name"] for method in result.summary["methods"]) == (
        "preprocess (log=10) → svm-rfe (n_features=7, C=0.5) → pca (n_components=3) → svm (C=2.0)"
    )
    assert dcltool.evaluate(cohort, reducer="none", repeats=1).summary["recipe"]["reducer"] is None


@pytest.mark.parametrize(
    "name",
    [
        "subject",
        "Patient ID",
        "PATIENT_NO",
        "donor.id",
        "individual",
        "AnimalID",
        "USUBJID",
        "patient id:ch1",
        "patient_code",
        "participant",
    ],
)
def test_a_repeating_subject_column_is_found_by_its_name(cohort, name, caplog):
    cohort.obs = cohort.obs.rename(columns={"subject": name})
    assert dcltool.evaluate(cohort, label="label", repeats=1).summary["input"]["subjects"] == 24
    assert f"Taking the column {name!r} as the subject" in caplog.text


def test_other_columns_are_not_taken_for_the_subject(cohort):
    cohort.obs = cohort.obs.rename(columns={"subject": "patient_age"}).assign(donor=range(48))
    assert dcltool.evaluate(cohort, label="label", repeats=1).summary["roles"]["subject"] is None


def test_overriding_the_subject_with_a_finer_column_is_reported(cohort):
    cohort.obs["tube"] = range(48)
    notes = dcltool.evaluate(cohort, label="label", subject="tube", repeats=1).summary["notes"]
    assert any("use --subject subject" in note for note in notes)


def test_stray_spaces_split_no_subject_or_class(cohort):
    expected = dcltool.evaluate(cohort, label="label", repeats=1).predictions
    for name in ("label", "subject"):
        cohort.obs[name] = [v + " " * (i % 2) for i, v in enumerate(cohort.obs[name])]
    assert dcltool.evaluate(cohort, label="label", repeats=1).predictions.equals(expected)


def test_samples_without_a_label_or_values_are_left_out_and_counted():
    X = np.random.default_rng(0).normal(size=(15, 4))
    X[0] = np.nan
    adata = table(X, label=[0, *[0, 1] * 6, np.nan, np.nan])
    result = dcltool.evaluate(adata, label="label")
    assert result.summary["classes"] == ["0", "1"]
    assert result.summary["input"]["left_out"] == {"with no label": 2, "with no measured value": 1}
    dcltool.reduce(adata, "dcldl", label="label", n_models=1)
    assert np.isnan(adata.obsm["X_dcldl"]).any(axis=1).tolist() == [True] + [False] * 14


def test_a_format_1_record_opens(cohort):
    cohort.uns["dcltool"] = {
        "format": 1,
        "seed": 3,
        "recipe": '{"preprocess": {"method": "preprocess", "params": {"max_missing": 0.4, '
        '"log": "2", "normalize": "none", "impute": "min", "scale": "zscore"}}, '
        '"correction": null, "selector": {"method": "anova", "params": {"n_features": 9}}, '
        '"reducer": null, "classifier": null}',
        "roles": '{"label": "label", "subject": "subject", "batch": null, "positive": "control", '
        '"only": {"visit": ["1"]}, "bins": []}',
    }
    found = dcltool.evaluate(cohort, repeats=1).summary
    assert found["recipe"]["preprocess"]["params"]["impute"] == "min"
    assert found["validation"]["features_used"] == [9, 9]
    assert (found["seed"], found["positive"], found["input"]["samples"]) == (3, "control", 24)


def test_single_precision_labels_fall_in_the_bins_as_typed():
    adata = table(np.eye(16), dose=np.float32([0.05, 0.1, 0.2, 0.3] * 4))
    found = dcltool.evaluate(adata, label="dose", bins="0,0.1,0.3", repeats=1).summary["input"]
    assert [size["samples"] for size in found["per_class"].values()] == [8, 8]


def test_text_with_gaps_is_written_and_its_gaps_are_no_class(tmp_path):
    adata = table(np.eye(10), label=["a", "b"] * 4 + [np.nan, "nan"])
    before = adata.obs.copy()
    dcltool.write(adata, tmp_path / "a.h5ad")
    pd.testing.assert_frame_equal(adata.obs, before)
    found = dcltool.evaluate(dcltool.read(tmp_path / "a.h5ad"), label="label", repeats=1).summary
    assert found["input"]["left_out"] == {"with no label": 2}


def test_values_that_scanpy_logged_are_not_logged_again():
    adata = table(np.random.default_rng(0).lognormal(-3, 2, (20, 30)), label=["a", "b"] * 10)
    scanpy.pp.log1p(adata)
    found = dcltool.evaluate(adata, label="label", repeats=1).summary
    assert found["validation"]["log"] == {"no logarithm": 5}
