"""A panel is never scored as new on the patients that chose it."""

import base64
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from cohorts import noise

import dcltool
from dcltool.data.subjects import plain_name
from dcltool.io.panel import SOURCE

CONDITIONAL = "Above chance, if the panel was chosen on other patients"


def study(seed):
    adata = noise(seed, visits=1, features=1000)
    adata.obs_names = f"study{seed}-" + adata.obs_names
    return adata


@pytest.fixture(scope="module")
def panel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("found")
    dcltool.discover(study(0), label="label", repeats=1, params={"fdr": 1}).write(folder)
    return folder / "panel.tsv"


def renamed(adata):
    adata.obs_names = [f"new{i}" for i in range(adata.n_obs)]
    del adata.obs["subject"]
    return adata


def later_visits(adata):
    other = study(1)
    other.obs["subject"] = adata.obs["subject"].str.upper().to_numpy()
    return other


def rescaled(adata):
    del adata.obs["subject"]
    adata.X = adata.X * 2 + 1
    return adata


@pytest.mark.parametrize(
    "made",
    [
        lambda adata: adata,
        lambda adata: adata[::-2].copy(),
        renamed,
        later_visits,
        rescaled,
        lambda adata: renamed(anndata.concat([study(1), adata[:1]])),
    ],
)
@pytest.mark.parametrize("command", [dcltool.evaluate, dcltool.discover])
def test_the_table_is_refused_on_any_file_with_its_patients(panel, made, command):
    with pytest.raises(dcltool.DclError, match="chosen on patients of this file"):
        command(made(study(0)), label="label", features=panel)


def test_the_table_is_known_after_a_spreadsheet_and_in_python(panel, tmp_path):
    part = pd.read_table(panel).iloc[6:1:-1]
    part.to_csv(tmp_path / "mine.csv", sep=";", index=False)
    for features in (tmp_path / "mine.csv", part):
        with pytest.raises(dcltool.DclError, match="chosen on patients"):
            dcltool.evaluate(study(0), label="label", features=features)


def test_the_table_names_nobody_and_is_taken_for_other_patients(panel):
    adata, table = study(0), pd.read_table(panel)
    (mark,) = table.pop(SOURCE).dropna().unique()
    # Base64 can spell a short name by chance, so the mark is searched as the bytes it stands for.
    version, *parts = mark.split(".")
    decoded = [base64.b64decode(part, "-_", validate=True) for part in parts]
    stored = b"\n".join([table.to_csv().encode(), version.encode(), *decoded])
    names = [*adata.obs_names, *adata.obs["subject"]]
    assert not [name for name in {*names, *map(plain_name, names)} if name.encode() in stored]
    assert dcltool.evaluate(study(1), label="label", features=panel).metrics["bsr"]["value"] < 0.7


def test_only_the_scored_cohort_must_be_new(panel):
    found = dcltool.evaluate(study(0), label="label", features=panel, test=study(1))
    assert found.summary["panel"]["blind"]
    with pytest.raises(dcltool.DclError, match="chosen on patients of the test cohort"):
        dcltool.evaluate(study(1), label="label", features=panel, test=study(0))


def test_fit_takes_its_own_panel_but_sets_no_threshold_on_it(panel):
    options = {"label": "label", "features": panel, "positive": "b"}
    assert dcltool.fit(study(0), **options).panel == sorted(pd.read_table(panel)["feature"])
    with pytest.raises(dcltool.DclError, match="chosen on patients"):
        dcltool.fit(study(0), specificity=0.9, **options)


@pytest.mark.parametrize("option", ["--table", "--groups"])
def test_the_tables_of_select_are_refused_on_the_file_from_before(cli, option):
    dcltool.write(study(0), "in.h5ad")
    cli(f"select in.h5ad --label label --method dcldl -p n_models=2 {option} t.tsv -o a.h5ad")
    dcltool.write(renamed(study(0)), "renamed.h5ad")
    for name in ("in.h5ad", "renamed.h5ad"):
        said = cli("evaluate", name, "--label label --features t.tsv -o out", ok=False).stderr
        assert "chosen on patients" in said


def test_a_plain_list_gets_a_conditional_headline(panel):
    names, adata = list(pd.read_table(panel)["feature"]), study(0)
    for found in (
        dcltool.evaluate(adata, label="label", features=names),
        dcltool.discover(adata, label="label", features=names),
        dcltool.evaluate(adata[:20].copy(), label="label", features=names, test=adata[20:].copy()),
    ):
        assert found.summary["verdict"]["headline"] == CONDITIONAL
        assert not found.summary["verdict"]["signal"]


def test_the_features_that_both_cohorts_measure_are_no_choice(cohort):
    new = dcltool.example("simulated", seed=1, subjects=24, features=60, effect=2)[:, 10:].copy()
    found = dcltool.discover(cohort, label="label", test=new, features=new.var_names)
    assert found.summary["verdict"]["signal"]


def test_a_large_cohorts_mark_fits_a_spreadsheets_cell():
    adata = noise(0, subjects=6000, visits=1, features=20)
    dcltool.select(adata, "anova", label="label", n_features=3)
    assert 0 < np.max(dcltool.feature_table(adata)["dcltool_source"].str.len()) < 32_767


def test_the_case_of_noise(cli, case):
    cli("discover", case("noise.h5ad"), "--label label -o r")
    cli("evaluate", case("noise.h5ad"), "--label label --features r/panel.tsv -o out", ok=False)
    assert not Path("out").exists()
