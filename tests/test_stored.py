"""Files that an earlier dcltool wrote, which every later one must open.

Never write those in stored/ again. A new format or method adds a file.
"""

from pathlib import Path

import pandas as pd
import pytest
from cohorts import ROLES, methods
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import dcltool
from dcltool.plugin.registry import registry

STORED = Path(__file__).with_name("stored")
EXPECTED = pd.read_table(STORED / "predictions.tsv")
ORDERED = pd.read_table(STORED / "ordered-predictions.tsv")


@pytest.mark.parametrize("name", EXPECTED["model"].unique())
def test_a_stored_model_predicts_as_it_did(name):
    found = dcltool.predict(STORED / name, dcltool.read(STORED / "recipe.h5ad")[:4])
    expected = EXPECTED.query("model == @name")
    assert list(found["predicted"]) == list(expected["predicted"])
    assert_allclose(found.filter(like="score_"), expected.filter(like="score_"), atol=1e-5)


@pytest.mark.parametrize("name", ORDERED["model"].unique())
def test_a_stored_model_of_a_number_or_a_risk_predicts_as_it_did(name):
    file = "omics.h5mu" if "omics" in name else "recipe.h5ad"
    found = dcltool.predict(STORED / name, dcltool.read(STORED / file))[:4]
    expected = ORDERED.query("model == @name").drop(columns="model").dropna(axis=1)
    assert_frame_equal(found[expected.columns], expected.reset_index(drop=True), check_dtype=False)


def test_every_built_in_method_that_a_model_can_hold_has_a_stored_one():
    held = {
        (s.kind, s.method, model.target.kind)
        for model in map(dcltool.load_model, STORED.glob("*.dcl"))
        for s in model.recipe.steps
    }
    needed = {(*each, "classes") for each in methods("correction", "reducer", "classifier")}
    needed |= {(*each, kind) for kind in ROLES for each in methods("classifier", target=kind)}
    assert {each for each in needed if registry().entries[each[:2]].package == "dcltool"} <= held


def test_a_stored_recipe_is_replayed():
    adata = dcltool.read(STORED / "recipe.h5ad")
    summary = dcltool.evaluate(adata, repeats=1).summary
    assert [method["name"] for method in summary["methods"]] == [
        "preprocess (normalize=median)",
        "anova (n_features=3 or 6)",
        "pca",
        "logistic",
    ]
    assert summary["roles"]["subject"] == "subject" and summary["seed"] == 7
    assert summary["verdict"]["headline"] == "Above chance, but not confirmed"


@pytest.mark.parametrize("name", ["counts-tmm.dcl", "counts-logged.dcl"])
def test_a_stored_model_of_counts_predicts_as_it_did(name):
    """The second is from before counts were corrected for depth."""
    found = dcltool.predict(STORED / name, dcltool.read(STORED / "counts.h5ad"))
    expected = pd.read_table(STORED / "counts-predictions.tsv")[name]
    assert_allclose(found["score_case"], expected, atol=1e-7)


def test_a_stored_import_can_be_joined_with_a_new_one(tmp_path):
    (tmp_path / "new").write_text("sample,label,ALB,HP\nc,case,5.5,6.5\nd,control,7.5,8.5\n")
    adata = dcltool.import_data(STORED / "imported.h5ad", tmp_path / "new", cohort="site")
    assert adata.X[:, 0].tolist() == [1.5, 3.5, 5.5, 7.5]
    assert dcltool.get_recipe(adata)["preprocess"]["params"]["normalize"] == "auto"


def test_a_stored_recipe_that_left_counts_uncorrected_still_does():
    adata = dcltool.read(STORED / "counts.h5ad")
    result = dcltool.evaluate(adata, repeats=1)
    expected = pd.read_table(STORED / "counts-predictions.tsv")["evaluate"]
    assert_allclose(result.predictions["score_case"], expected, atol=1e-5)
    assert any("does not correct" in note for note in result.summary["notes"])
    dcltool.preprocess(adata)
    assert "TMM" in str(dcltool.evaluate(adata, repeats=1).summary["validation"]["log"])


def test_stored_results_are_collected_and_paired_with_new_ones(tmp_path):
    dcltool.evaluate(dcltool.read(STORED / "recipe.h5ad"), repeats=1).write(tmp_path)
    table = dcltool.collect([STORED / "evaluated", tmp_path]).table
    assert table["group"].tolist() == [1, 1] and table["behind_best"][1] == 0
    assert table["bsr"].tolist() == pytest.approx([1.0] * 2)


def test_a_stored_model_can_be_calibrated():
    local = dcltool.read(STORED / "recipe.h5ad")
    before = dcltool.predict(STORED / "cohorts.dcl", local)
    local.X = local.X * 100
    after = dcltool.predict(dcltool.calibrate(STORED / "cohorts.dcl", local, label="label"), local)
    assert list(after["predicted"]) == list(before["predicted"])
