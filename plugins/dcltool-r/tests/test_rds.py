import gzip
import os
import subprocess
import sys

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import dcltool
from dcltool.plugin.registry import registry

VALUES = np.array([*range(1, 12), np.nan]).reshape(4, 3)
NAMES = ["007", "1A2", "A-1", "A.1", "IL-6 (pg/mL)", "P1;P2", "ACA+", "NA", "BCR/ABL", "β-é"]


def read(path, notes=None, **params):
    return registry().build("reader", "rds", params).read(path, notes)


def listed(column):
    return [None if pd.isna(value) else value for value in column]


@pytest.mark.parametrize(
    "name",
    [
        "eset",
        "version2",
        "bzip2",
        "xz",
        "plain",
        "se",
        "subclass",
        "grouped",
        "sparseC",
        "sparseR",
        "sparseT",
    ],
)
def test_containers_are_read(saved, name, tmp_path):
    dcltool.write(dcltool.import_data(saved / f"{name}.rds"), tmp_path / "out.h5ad")
    adata = dcltool.read(tmp_path / "out.h5ad")
    assert_array_equal(adata.X, VALUES)
    assert adata.obs_names.tolist() == ["a", "NA", "c", "d"]
    assert adata.var_names.tolist() == ["007", "A-1", "A.1"]
    assert listed(adata.var["symbol"]) == ["ALB", None, "HP"]
    obs = adata.obs
    assert listed(obs["group"]) == ["b", "a", None, "a"] and obs["group"].cat.categories[0] == "b"
    assert listed(obs["n"]) == [1, None, 3, 4] and obs["n"].dtype == "Int64"
    assert listed(obs["falling"]) == [4, 3, 2, 1]
    assert listed(obs["day"]) == ["2020-02-28", "2020-02-29", "2020-03-01", None]
    assert listed(obs["code"]) == ["1", "2.5", "1e+05", None] and set(obs["place"]) == {"Zürich"}


def test_assays_lists_and_what_is_dropped(saved):
    adata = read(saved / "se.rds", notes := [], assay="double")
    assert_array_equal(adata.X, 2 * VALUES)
    assert_array_equal(adata.layers["counts"], VALUES)
    assert listed(adata.obs["run"]) == ["r1", "r1", "r1", "r2"]
    assert listed(adata.obs["drugs"]) == ["a;b", None, "c", "d"]
    assert listed(adata.obs["doses"]) == ["1;2", None, "x", "4"]
    assert adata.uns == {"lab": "ours"}
    assert [note.split("'")[1] for note in notes] == ["ranges", "f", "design", "bytes", "sum"]
    read(saved / "se.rds", notes)
    assert any("Took the assay 'counts' of 'counts', 'double'" in note for note in notes)
    with pytest.raises(dcltool.DclError, match="Did you mean 'counts'"):
        read(saved / "se.rds", assay="count")


def test_awkward_extras_give_a_file_that_opens(saved, tmp_path):
    dcltool.write(dcltool.import_data(saved / "extras.rds"), tmp_path / "out.h5ad")
    adata = dcltool.read(tmp_path / "out.h5ad")
    assert_array_equal(adata.layers["H_L"], adata.X)
    assert listed(adata.uns["qc"]["note"]) == ["a", None]
    assert listed(adata.uns["qc"]["first"]) == ["2020-02-28", None]
    for name, phrase in (("twice", "share a name"), ("factors", "class factor")):
        with pytest.raises(dcltool.DclError, match=phrase):
            read(saved / f"{name}.rds")


def test_missing_names_are_numbers(saved):
    adata = read(saved / "nameless.rds", notes := [])
    assert adata.var_names.tolist() == ["1", "2", "3"] and len(notes) == 2
    assert_array_equal(adata.X, VALUES)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("frame", "class data.frame"),
        ("workspace", "saveRDS"),
        ("ascii", "saveRDS"),
        ("huge", "90,000 samples × 900,000 features"),
        ("promise", "'exprs' is R code"),
        ("binding", "'exprs' is R code"),
    ],
)
def test_other_content_is_refused_and_never_run(saved, monkeypatch, name, message):
    monkeypatch.chdir(saved)
    with pytest.raises(dcltool.DclError, match=message):
        dcltool.import_data(f"{name}.rds")
    assert not (saved / "ran").exists()


def test_a_class_from_an_absent_package_is_read_without_r(saved, tmp_path):
    data = gzip.decompress((saved / "subclass.rds").read_bytes())
    assert b".GlobalEnv" in data
    (tmp_path / "in.dat").write_bytes(data.replace(b".GlobalEnv", b"notPresent"))
    script = "import sys, dcltool; print(dcltool.read(sys.argv[1]).shape)"
    command = [sys.executable, "-c", script, tmp_path / "in.dat"]
    assert subprocess.check_output(command, env={"PATH": ""}, text=True) == "(4, 3)\n"


@pytest.mark.parametrize("name", ["se", "plain", "xz"])
def test_damage_gets_a_message(saved, tmp_path, name):
    data, path = (saved / f"{name}.rds").read_bytes(), tmp_path / "cut.rds"
    for size in np.linspace(len(data) // 2, len(data) - 1, 20, dtype=int):
        path.write_bytes(data[:size])
        with pytest.raises(dcltool.DclError, match="truncated or damaged"):
            read(path)


def test_other_compressed_files_are_not_claimed(tmp_path):
    for data in (gzip.compress(b"X\n1\t2\n"), b"\x1f\x8b broken", b"BZh9 broken", b"A\n2\n3\n"):
        (path := tmp_path / "in.dat").write_bytes(data)
        for name in ("rds", "cel"):
            assert not registry().build("reader", name, {}).accepts(path)


def awkward():
    table = pd.DataFrame(dict.fromkeys(NAMES, range(10)), index=NAMES)
    table["text"] = NAMES
    table["level"] = pd.Categorical([None, *NAMES[1:]], NAMES)
    table["count"] = pd.array([None, *range(1, 10)], dtype="Int64")
    table["flag"] = pd.array([None, *[True, False, True] * 3], dtype="boolean")
    table["grade"] = pd.Categorical(["low", "high"] * 5, ["low", "high"], ordered=True)
    table["weight"] = [np.nan, *np.arange(9) / 7]
    X = np.arange(100.0).reshape(10, 10)
    X[0, 0] = np.nan
    layers = {"sparse": sparse.csr_matrix(np.eye(10))}
    return anndata.AnnData(X, table, table.copy(), {"log1p": {"base": None}}, layers=layers)


@pytest.fixture(scope="module")
def exported(rscript, tmp_path_factory):
    """A folder of exports that R has checked and edited, and the result that one came from."""
    folder = tmp_path_factory.mktemp("export")
    dcltool.write(awkward(), folder / "awkward.h5ad")
    command = [sys.executable, "-m", "dcltool", "export", "awkward.h5ad", "-o", "awkward.rds"]
    env = {**os.environ, "LANG": "C", "LC_ALL": "C"}
    assert subprocess.check_output(command, cwd=folder, env=env) == b"Wrote awkward.rds.\n"

    result = dcltool.example("simulated", subjects=24, features=60, effect=2)
    result.uns["dcltool"] = {"assay": "label-free-ms"}
    dcltool.preprocess(result, label="label")
    dcltool.select(result, "limma", n_features=10)
    dcltool.reduce(result, "pca")
    dcltool.write(result, folder / "result.rds", format="rds")
    rscript("edit_export.R", folder)
    return folder, result


def test_awkward_names_and_gaps_survive(exported, cli):
    cli("import", exported[0] / "awkward-back.rds", "-o back.h5ad")
    back, expected = dcltool.read("back.h5ad"), awkward()
    pd.testing.assert_frame_equal(back.obs, expected.obs, check_exact=True)
    pd.testing.assert_frame_equal(back.var, expected.var, check_exact=True)
    assert_array_equal(back.X, expected.X)
    assert_array_equal(back.layers["sparse"], np.eye(10))
    assert "log1p" in back.uns


def test_results_and_the_recipe_survive(exported, cli):
    folder, result = exported
    cli("import", folder / "result.rds", "-o back.h5ad")
    back = dcltool.read("back.h5ad")
    np.testing.assert_equal(
        {key: back.uns["dcltool"][key] for key in result.uns["dcltool"]}, result.uns["dcltool"]
    )
    assert back.uns["dcltool"]["panels"].shape == (1,)
    assert_array_equal(back.obsm["X_pca"], result.obsm["X_pca"])
    pd.testing.assert_frame_equal(dcltool.feature_table(back), dcltool.feature_table(result))
    ours, theirs = (dcltool.evaluate(each, repeats=1).predictions for each in (back, result))
    assert ours.equals(theirs)


@pytest.mark.parametrize(
    ("name", "assay", "message"),
    [
        ("subset", "auto", "lost 50 of the 60"),
        ("rebuilt", "auto", "lost 50 of the 60"),
        ("result", "preprocessed", "fitted on all samples"),
    ],
)
def test_a_trip_through_r_hides_no_leak(exported, name, assay, message):
    adata = dcltool.import_data(exported[0] / f"{name}.rds", assay=assay)
    with pytest.raises(dcltool.DclError, match=message):
        dcltool.evaluate(adata, label="label")
