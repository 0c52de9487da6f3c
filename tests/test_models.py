"""`fit`, `predict`, and the model file."""

import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from cohorts import methods, quick
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import dcltool
from dcltool.plugin.registry import registry

SIZES = {"subjects": 24, "features": 60, "effect": 2}
PORTABLE = [each for each in methods("reducer", "classifier") if registry().get(*each).portable]


@pytest.fixture
def new():
    return dcltool.example("simulated", seed=1, **SIZES)


@pytest.fixture
def model(cohort):
    return dcltool.fit(cohort, label="label", selector="anova", n_features=8)


def reloaded(model, folder):
    model.write(folder / "model.dcl")
    return dcltool.load_model(folder / "model.dcl")


def agrees_with_evaluate(cohort, new, folder, **recipe):
    saved = reloaded(dcltool.fit(cohort, label="label", allow_patient_data=True, **recipe), folder)
    found = dcltool.predict(saved, new)
    expected = dcltool.evaluate(cohort, label="label", test=new, **recipe).predictions
    assert list(found["predicted"]) == list(expected["predicted"])
    assert_allclose(found.filter(like="score_"), expected.filter(like="score_"), atol=1e-9)
    return saved, found


@pytest.mark.parametrize(("kind", "name"), PORTABLE)
def test_a_saved_model_is_the_one_that_evaluate_tests(cohort, new, tmp_path, kind, name):
    recipe = {"selector": "anova", "n_features": 8, kind: name, "params": quick(kind, name)}
    saved, found = agrees_with_evaluate(cohort, new, tmp_path, **recipe)
    alone = dcltool.predict(saved, new[[5], saved.panel[::-1]])
    assert_frame_equal(alone, found.iloc[[5]].reset_index(drop=True), check_exact=True)


@pytest.mark.parametrize(
    "recipe",
    [
        {"selector": "kruskal", "tune": {"n_features": [2, 8], "C": [0.01, 1]}},
        {"selector": "ifr-ssvm", "classifier": "svm", "params": {"repeats": 1}},
        {"selector": "anova", "params": {"normalize": "quantile"}},
        {"features": ["PROT01", "PROT02", "PROT03"]},
    ],
)
def test_other_recipes(cohort, new, tmp_path, recipe):
    agrees_with_evaluate(cohort, new, tmp_path, **recipe)


def test_a_new_process_predicts_identically(model, new, tmp_path):
    model.write(tmp_path / "model.dat")
    extra = anndata.concat([new, new[:, :5].copy()], axis=1, index_unique="+")
    extra.var_names = [*new.var_names, *"abcde"]
    shuffled = extra[:, np.random.default_rng(0).permutation(65)]
    for name, adata in (("all", shuffled), ("one", shuffled[[7]])):
        dcltool.write(adata, tmp_path / name)
        command = ["-m", "dcltool", "predict", "model.dat", name, "-o", f"{name}.tsv"]
        subprocess.run([sys.executable, *command], cwd=tmp_path, check=True, capture_output=True)
    found = pd.read_table(tmp_path / "all.tsv", float_precision="round_trip")
    assert_frame_equal(found, dcltool.predict(model, new), check_exact=True, check_dtype=False)
    assert (tmp_path / "one.tsv").read_text().split("\n")[1] == (
        tmp_path / "all.tsv"
    ).read_text().split("\n")[8]


def test_the_file_names_no_sample_or_subject(cohort, new, tmp_path):
    cohort.obs["label"] = np.where(cohort.obs["visit"] == 1, "before", "after")
    new.obs["label"] = np.where(new.obs["visit"] == 1, "before", "after")
    only = {"subject": list(cohort.obs["subject"].unique()[1:])}
    dcltool.preprocess(cohort, label="label", correct="center", batch="subject", only=only)
    saved = reloaded(dcltool.fit(cohort, allow_patient_data=True), tmp_path)
    with zipfile.ZipFile(tmp_path / "model.dcl") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert b"PROT01" in content
    assert not any("C0-P".encode(code) in content for code in ("ascii", "utf-32-le"))
    # A known subject still gets its training offset, and a new one needs two samples.
    assert_frame_equal(dcltool.predict(saved, cohort[2:3]), dcltool.predict(saved, cohort[2:])[:1])
    with pytest.raises(dcltool.DclError, match="new batch 'C1-P01' has one sample"):
        dcltool.predict(saved, new[:1])


def test_a_corrected_model(cohort, new, tmp_path):
    dcltool.preprocess(cohort, label="label", correct="center", batch="batch")
    saved, _ = agrees_with_evaluate(cohort, new, tmp_path, selector="anova")
    del new.obs["batch"]
    with pytest.raises(dcltool.DclError, match="column 'batch'"):
        dcltool.predict(saved, new)


def test_a_recipe_that_needs_a_pickle_is_refused_before_training(cohort, monkeypatch):
    monkeypatch.setattr("dcltool.engine.model.Model.fit", None)
    with pytest.raises(dcltool.DclError, match="knn cannot be saved"):
        dcltool.fit(cohort, label="label", classifier="knn")


def test_absent_features(model, new, caplog):
    assert len(dcltool.predict(model, new[:, model.panel[2:]])) == 48
    assert "lacks 2 of the model's 8 features" in caplog.text
    with pytest.raises(dcltool.DclError, match=r"lacks 4 of the model's 8.*max_absent"):
        dcltool.predict(model, new[:, model.panel[4:]])
    assert len(dcltool.predict(model, new[:, model.panel[4:]], max_absent=0.7)) == 48
    new.X[:, new.var_names.get_indexer(model.panel[:4])] = np.nan
    with pytest.raises(dcltool.DclError, match="lacks 4 of the model's 8"):
        dcltool.predict(model, new)


def test_a_recipe_that_normalises_says_that_it_needs_all_features(cli, cohort, new):
    cohort.write_h5ad("in.h5ad")
    said = cli("fit in.h5ad --label label --selector anova -p normalize=median -o m").stdout
    assert "needs all 60 features" in said
    with pytest.raises(dcltool.DclError, match="normalises each sample across all 60"):
        dcltool.predict("m", new[:, dcltool.load_model("m").panel])


def test_samples_outside_the_training_range_are_flagged(model, new):
    new.X[0] *= 1000
    new.X[1, new.var_names.get_loc(model.panel[0])] = 1e15
    new.X[2] = np.nan
    new.X[3, new.var_names.get_indexer(model.panel[1:])] = np.nan
    found = dcltool.predict(model, new)
    assert found["outside_range"][:4].all() and found["outside_range"][4:].mean() < 0.1
    assert found["predicted"].isna().tolist() == [i == 2 for i in range(48)]


def test_predictions_are_scored_only_on_other_samples(model, cohort, new):
    said = dcltool.describe_predictions(model, new, found := dcltool.predict(model, new))
    right = (found["predicted"] == new.obs["label"].to_numpy()).mean()
    assert f"balanced accuracy (BSR) is {right:.2f}" in said
    assert "not scored" in dcltool.describe_predictions(
        model, cohort, dcltool.predict(model, cohort)
    )


def test_a_saved_threshold(cohort):
    fresh = dcltool.example("simulated", seed=1, **{**SIZES, "subjects": 400}, batch_sd=0)
    trained = dcltool.example("simulated", **{**SIZES, "subjects": 200, "effect": 0.7}, batch_sd=0)
    found = dcltool.predict(dcltool.fit(trained, label="label", specificity=0.95), fresh)
    passed = found["passes_case"][(fresh.obs["label"] == "control").to_numpy()]
    assert 0.005 < passed.mean() < 0.1


class Marker:
    def __reduce__(self):
        return Path.touch, (Path("ran"),)


def rewritten(member, change):
    """The model in `m`, with one array replaced."""
    with np.load("m") as members:
        arrays = dict(members)
    arrays[member] = change(arrays.get(member))
    np.savez(file := io.BytesIO(), **arrays)
    return file.getvalue()


def header(**entries):
    def change(old):
        return np.frombuffer(json.dumps(json.loads(old.tobytes()) | entries).encode(), np.uint8)

    return lambda: rewritten("dcltool-model", change)


@pytest.mark.parametrize(
    ("content", "phrase"),
    [
        (lambda: Path("m").read_bytes()[:-200], "truncated or damaged"),
        (lambda: Path("new.h5ad").read_bytes(), "no model file"),
        (lambda: rewritten("center", lambda _: np.array([Marker()])), "no model file"),
        (lambda: rewritten("classifier.__class__", lambda _: np.array(1)), "damaged"),
        (header(format=2), "later dcltool"),
        (header(fitted_recipe={"classifier": {"method": "os:system"}}), "Unknown classifier"),
    ],
)
def test_a_bad_model_file_runs_nothing(cli, model, new, content, phrase):
    model.write("m")
    new.write_h5ad("new.h5ad")
    Path("bad").write_bytes(content())
    assert phrase in cli("predict bad new.h5ad -o out", ok=False).stderr
    assert not Path("ran").exists() and not Path("out").exists()


def test_predictions_are_described_by_their_columns_name(cohort):
    model, new = (
        dcltool.fit(cohort, label="label"),
        dcltool.example("simulated", seed=1, features=60),
    )
    said = dcltool.describe_predictions(model, new, table := dcltool.predict(model, new))
    table.insert(1, "site", None)
    assert dcltool.describe_predictions(model, new, table) == said
    assert dcltool.describe_predictions(model, new, table[["sample", "predicted"]]) == said
