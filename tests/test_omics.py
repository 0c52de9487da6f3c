"""Several omics of the same patients."""

import json
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from cohorts import ROLES, graded, table
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

import dcltool
from dcltool.io.h5mu import mudata_library, new_mudata

NUMBER = ROLES["continuous"]


def parts(seed=0, subjects=100, lacking=0):
    """Both have a feature f0000. `protein` is unlogged, with two of the three markers."""
    whole = graded("continuous", seed, subjects, features=70)
    protein, rna = (
        whole[lacking:, [0, 1, *range(3, 11)]].copy(),
        whole[:, [2, *range(11, 70)]].copy(),
    )
    protein.X, rna.X, rna.var_names = 2**protein.X, rna.X - 20, whole.var_names[:60]
    return {"protein": protein, "rna": rna[::-1].copy()}


def omics(*args, **sizes):
    return new_mudata(parts(*args, **sizes))


def test_from_files_to_a_panel_that_names_each_features_modality(cli):
    own = parts(lacking=10)
    dcltool.write(own["protein"], "p.h5ad")
    own["rna"].to_df().T.to_csv("r.csv")
    own["rna"].obs.to_csv("sheet.csv")
    said = cli(
        "import p.h5ad r.csv --samples-in columns --samples sheet.csv "
        "--modality protein --modality rna --outcome "
        "outcome -o in"
    ).output
    assert "Modality protein: 90 samples × 10 features" in said
    with mudata_library() as mudata:
        data = mudata.read_h5mu("in")
    assert_allclose(data["rna"].X, own["rna"].X)
    result = cli("discover in --max-features 3 --permutations 0 -o found")
    assert result.output.count("was not measured in 10 samples") == 1
    panel, formula = (pd.read_table(f"found/{name}.tsv") for name in ("panel", "formula"))
    expected = [["protein", "f0000"], ["protein", "f0001"], ["rna", "f0000"]]
    assert sorted(panel[["modality", "feature"]].to_numpy().tolist()) == expected
    assert formula[["modality", "feature", "log"]][1:].to_numpy().tolist() == [
        [*each, log] for each, log in zip(expected, ("2", "2", "none"), strict=True)
    ]
    summary = json.loads(Path("found/metrics.json").read_text())
    assert all(
        each["added"]["r2"]["ci"][0] > 0 for each in summary["metrics"]["by_modality"].values()
    )
    assert 0.5 < summary["discovery"]["modalities"]["protein"]["share"] < 0.8
    assert "What each modality adds" in Path("found/report.html").read_text()
    dcltool.write(omics(1), "new")
    cli("evaluate new --outcome outcome --features found/panel.tsv --repeats 1 -o again")
    again = json.loads(Path("again/metrics.json").read_text())["panel"]["features"]
    assert again == [":".join(each) for each in expected]
    assert (
        "chosen on patients" in cli("evaluate in --features found/panel.tsv -o x", ok=False).output
    )


@pytest.mark.parametrize("recipe", ["classifier=ridge", "discover"])
def test_a_modality_alone_scores_as_its_own_file(recipe):
    own = parts()
    found = dcltool.evaluate(new_mudata(own), **NUMBER, recipe=recipe).metrics["by_modality"]
    for name, other in (("protein", "rna"), ("rna", "protein")):
        alone = dcltool.evaluate(own[name], **NUMBER, recipe=recipe).metrics["r2"]["value"]
        assert found[name]["alone"]["r2"]["value"] == pytest.approx(alone)
        assert found[other]["without"]["r2"]["value"] == pytest.approx(alone)


@pytest.mark.parametrize(
    ("role", "recipe"),
    [
        *(
            ("outcome", r)
            for r in (
                "classifier=ridge",
                "discover",
                "classifier=lasso",
                "selector=univariate n_features=6",
            )
        ),
        *(("label", r) for r in ("classifier=logistic", "discover", "selector=anova n_features=6")),
    ],
)
def test_a_wide_modality_of_noise_does_not_drown_a_narrow_one(role, recipe):
    def scores(seed):
        rng = np.random.default_rng(seed)
        y = rng.normal(size=100) if role == "outcome" else np.arange(100) % 2 * 2 - 1
        narrow, wide = (table(rng.normal(size=(100, width)), y=y) for width in (10, 3000))
        narrow.X[:, :6] += 0.38 * y[:, None]
        files = (
            new_mudata({"a": narrow, "b": wide}),
            narrow,
            table(np.hstack([narrow.X, wide.X]), y=y),
        )
        runs = (
            dcltool.compare(f, [recipe, "selector=forward n_features=1"], **{role: "y"}, repeats=1)
            for f in files
        )
        return [
            run.table.query("features != 1 or recipe == 'discover'")[
                "r2" if role == "outcome" else "auc"
            ].iloc[0]
            for run in runs
        ]

    together, alone, pooled = np.mean([scores(seed) for seed in range(3)], axis=0)
    assert alone - together < (alone - pooled) / 2


@pytest.mark.parametrize("options", [{}, {"classifier": "robust-ridge", "selector": "forward"}])
def test_a_patient_who_lacks_a_modality_gets_its_medians_everywhere(options, tmp_path):
    train, new = omics(lacking=15), omics(1, lacking=15)
    for data in (train, new):
        data["protein"].uns["dcltool"] = {"assay": "label-free-ms"}
        data["protein"].X[::7, :2] = np.nan
    dcltool.fit(train, **NUMBER, **options).write(tmp_path / "m")
    rows = dcltool.predict(model := dcltool.load_model(tmp_path / "m"), new).set_index("sample")
    tested = dcltool.evaluate(train, test=new, **NUMBER, **options).predictions.set_index("sample")
    assert_allclose(rows["predicted"], tested["predicted"][rows.index])
    total = pd.Series(model.formula["weight"][0], rows.index)
    for term in model.formula[1:].itertuples():
        value = new[term.modality].to_df()[term.feature]
        value = (np.log2(value) if term.log == "2" else value).fillna(term.fill)
        value = value.reindex(rows.index, fill_value=term.unmeasured)
        total += term.weight * value.clip(term.low, term.high)
    assert_allclose(total, rows["predicted"])


def test_a_model_that_never_met_such_a_patient_makes_no_call():
    model = dcltool.fit(omics(), **NUMBER, selector="forward")
    rows = dcltool.predict(model, new := omics(1, lacking=5))
    assert_array_equal(rows["predicted"].isna(), ~rows["sample"].isin(new["protein"].obs_names))
    with pytest.raises(dcltool.DclError, match="name each with `modality`"):
        dcltool.predict(model, new["protein"])


def test_held_out_patients_do_not_depend_on_each_other():
    train, new = omics(lacking=15), omics(1, lacking=15)
    options = NUMBER | {"params": {"normalize": "median"}, "recipe": None}
    before = dcltool.evaluate(train, test=new, **options).predictions.set_index("sample")
    kept = new["protein"].obs_names[0]
    for part in new.mod.values():
        part.X[part.obs_names != kept, :4] *= 1.5
    after = dcltool.evaluate(train, test=new, **options).predictions.set_index("sample")
    assert (before["high"] == after["high"]).to_dict() == {
        name: name == kept for name in before.index
    }


def test_steps_keep_all_of_a_mudata_and_add_to_its_modalities(cli):
    data = omics(lacking=10)
    data["rna"].layers["counts"], data["rna"].uns["note"] = data["rna"].X + 1, "mine"
    data.obsm["X_mofa"], data.uns["study"] = np.arange(200.0).reshape(100, 2), "ours"
    data.obs["site"] = [f"s{i % 4}" for i in range(100)]
    dcltool.write(data, "x.h5mu")
    cli("preprocess x.h5mu --outcome outcome --scale minmax -o x.h5mu")
    cli("select x.h5mu --method univariate --n-features 3 --table t.tsv --plot s.png -o x.h5mu")
    cli("reduce x.h5mu --method pca --plot r.png -o x.h5mu")
    after = dcltool.read("x.h5mu")
    for name, part in data.mod.items():
        assert_frame_equal(after[name].to_df(), part.to_df())
        assert after[name].layers["preprocessed"].shape == part.shape
    assert after["rna"].uns["note"] == "mine" and after.uns["study"] == "ours"
    assert_array_equal(after["rna"].layers["counts"], data["rna"].X + 1)
    assert_array_equal(after.obsm["X_mofa"], data.obsm["X_mofa"])
    assert list(after.obs["site"]) == list(data.obs["site"]) and after.obsm["X_pca"].shape == (
        100,
        2,
    )
    assert [int(part.var["selected"].sum()) for part in after.mod.values()] == [2, 1]
    assert {*pd.read_table("t.tsv")["modality"]} == {"protein", "rna"}
    assert dcltool.evaluate(after, repeats=1).summary["name"].startswith("univariate")


def test_a_copy_leaves_the_mudata_alone():
    copy = dcltool.select(data := omics(), "univariate", **NUMBER, copy=True)
    assert "selected" in copy["rna"].var and "selected" not in data["rna"].var and not data.uns


@pytest.mark.parametrize("joined_first", [True, False])
def test_features_that_were_picked_with_the_outcome_are_refused(joined_first):
    data = omics()
    dcltool.select(data if joined_first else data["rna"], "univariate", **NUMBER)
    picked = new_mudata(
        {"protein": data["protein"], "rna": data["rna"][:, data["rna"].var["selected"]].copy()}
    )
    with pytest.raises(dcltool.DclError, match="has lost"):
        dcltool.evaluate(picked, **NUMBER)


def test_a_modalitys_own_subject_column_is_remembered():
    own = parts()
    own["rna"].obs["who"] = [f"w{int(name[-3:]) // 2}" for name in own["rna"].obs_names]
    own["rna"].uns["dcltool"] = dcltool.preprocess(own["rna"], subject="who", copy=True).uns[
        "dcltool"
    ]
    assert dcltool.fit(new_mudata(own), **NUMBER).header["subjects"] == 50


def test_calibration_goes_by_modality():
    model = dcltool.fit(omics(subjects=200), **NUMBER, selector="forward")
    local, new = omics(1, lacking=20), omics(2)
    at_home = dcltool.predict(dcltool.calibrate(model, local, **NUMBER), new)["predicted"]
    for data in (local, new):
        data["protein"].X, data["rna"].X = np.log2(data["protein"].X), 3 * data["rna"].X + 5
    adapted = dcltool.calibrate(model, local, **NUMBER)
    assert np.abs(dcltool.predict(adapted, new)["predicted"] - at_home).mean() < 0.5
    assert set(adapted.formula["log"]) == {"none"}


def test_cohorts_of_which_one_lacks_a_modality(tmp_path):
    sites = [parts(seed, 60) for seed in range(3)]
    own = {
        name: anndata.concat([s[name] for s in sites[: 2 + (name == "rna")]]) for name in sites[0]
    }
    own["rna"].obs["site"] = np.repeat([*"abc"], 60)
    (found := dcltool.discover(new_mudata(own), **NUMBER, cohort="site", permutations=0)).write(
        tmp_path
    )
    scores = [each["r2"]["value"] for each in found.metrics["by_cohort"].values()]
    assert min(scores[:2]) > 0.35 > scores[2] > 0


def test_refusals(cli):
    own = parts()
    for name, part in own.items():
        dcltool.write(part, name)
    for options, cause in {
        "--modality a": "1 name for 2 files",
        "--modality a:b,c": "cannot be named",
        "--modality a,b --label-free": "would apply to every modality",
    }.items():
        assert cause in cli(f"import protein rna {options} -o x", ok=False).output
    dcltool.write(omics(), "whole")
    Path("cut").write_bytes(Path("whole").read_bytes()[:5000])
    assert "truncated or damaged" in cli("evaluate cut -o x", ok=False).output
    own["rna"].obs.iloc[0, 0] += 1
    with pytest.raises(dcltool.DclError, match="modalities disagree on the column 'outcome'"):
        dcltool.evaluate(new_mudata(own), **NUMBER)
    own["rna"].obs_names = "other" + own["rna"].obs_names
    with pytest.raises(dcltool.DclError, match="shares no sample"):
        dcltool.evaluate(new_mudata(own), **NUMBER)


@pytest.mark.parametrize("target", ["classes", *ROLES])
def test_the_example_has_markers_in_every_modality(target, cli):
    cli(f"example simulated -p modalities=3 -p target={target} -p subjects=120 -p effect=3 -o x")
    data, roles = dcltool.read("x"), ROLES.get(target, {"label": "label"})
    dcltool.select(data, "forward", **roles, n_features=8)
    assert [part.n_obs for part in data.mod.values()] == [216, 240, 240]
    assert all((part.var["selected"] & part.var["true_marker"]).any() for part in data.mod.values())
