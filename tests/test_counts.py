"""Read counts in every command, and the check of their depth."""

import shutil
import subprocess
from pathlib import Path

import anndata
import mudata
import numpy as np
import pandas as pd
import pytest
from cohorts import MARKERS, reads, table
from numpy.testing import assert_allclose
from scipy import sparse

import dcltool
from dcltool.report.formula_text import formula_view
from dcltool.report.methods_text import methods_paragraphs

QUICK = {"label": "label", "repeats": 1}
PANEL = {"label": "label", "selector": "anova", "n_features": 6, "classifier": "logistic"}
MANUAL = (Path(__file__).parents[1] / "docs" / "formula.md").read_text()


@pytest.fixture(scope="module")
def model():
    return dcltool.fit(reads(0, effect=1), **PANEL)


def scores(model, adata):
    return dcltool.predict(model, adata)["score_case"].to_numpy()


def right(model, adata):
    return np.mean(dcltool.predict(model, adata)["predicted"] == adata.obs["label"].to_numpy())


def depth_check(summary):
    return next((check for check in summary["checks"] if check["name"] == "depth"), None)


def test_the_decision_is_said_and_the_advice_turns_it_off_and_on(cli):
    reads(0).write_h5ad("in.h5ad")
    said = cli("preprocess in.h5ad --label label -o a.h5ad").output
    assert "look like read counts" in said and "log2 counts per million by TMM" in said
    assert "--normalize none" in said
    said = cli("preprocess in.h5ad --normalize none -o b.h5ad").output
    assert "log2(x + 1)" in said and "does not correct" in said and "--normalize tmm" in said

    scaled = reads(0, genes=2000)
    scaled.X *= np.random.default_rng(0).uniform(0.8, 1.2, scaled.shape)
    scaled.write_h5ad("scaled.h5ad")
    said = cli("preprocess scaled.h5ad -o c.h5ad").output
    assert "may be read counts" in said and "TMM" not in said
    assert "per million by TMM" in cli("preprocess scaled.h5ad --normalize tmm -o d.h5ad").output


@pytest.mark.parametrize(("shift", "cause"), [(-5, "negative values"), (0, "no gene")])
def test_tmm_refuses_what_cannot_be_counts(shift, cause):
    with pytest.raises(dcltool.DclError, match=cause):
        dcltool.preprocess(table(np.log10(reads(0).X + 1) + shift), normalize="tmm")


def test_label_free_data_is_never_taken_for_counts():
    (adata := reads(0)).uns["dcltool"] = {"assay": "label-free-ms"}
    summary = dcltool.evaluate(adata, **QUICK).summary
    assert [*summary["validation"]["log"]] == ["log2(x + 1)"] and not depth_check(summary)


def test_sparse_whole_numbers_give_the_same_model(model):
    adata = reads(0, effect=1)
    adata.X = sparse.csr_matrix(adata.X.astype(np.int32))
    assert_allclose(scores(dcltool.fit(adata, **PANEL), adata), scores(model, reads(0, effect=1)))


def test_a_model_holds_at_another_depth_and_is_the_one_that_test_scores(model):
    new = reads(1, effect=1, depth=20)
    raw = dcltool.fit(reads(0, effect=1), **PANEL, params={"normalize": "none"})
    assert right(model, new) > 0.9 and right(raw, new) < 0.6
    lacking = new[:, :300]
    tested = dcltool.evaluate(reads(0, effect=1), test=lacking, **PANEL)
    assert_allclose(tested.predictions["score_case"], scores(model, lacking), atol=1e-9)
    assert not tested.summary["test"]["other_scale"]
    lacking = table(np.log2(lacking.X + 1), label=new.obs["label"].to_numpy())
    assert dcltool.evaluate(reads(0, effect=1), test=lacking, **PANEL).summary["test"][
        "other_scale"
    ]


def test_a_prediction_needs_no_other_sample_and_heeds_no_further_gene(model):
    new = reads(1, effect=1)
    expected = scores(model, new)
    assert_allclose(scores(model, new[:1]), expected[:1])
    wider = table(np.hstack([new.X, np.random.default_rng(0).poisson(1e5, (40, 50))]))
    assert_allclose(scores(model, wider[:, ::-1]), expected)


def test_some_genes_may_be_lacking_but_not_most(model):
    new = reads(1, effect=1)
    rows = dcltool.predict(model, new[:, :250])
    assert np.abs(rows["score_case"] - scores(model, new)).mean() < 0.03
    assert rows["outside_range"].mean() < 0.2
    assert "at least half of the" in repr(model)
    with pytest.raises(dcltool.DclError, match="sequencing depth, and it needs half"):
        dcltool.predict(model, new[:, :100])
    with pytest.raises(dcltool.DclError, match="sequencing depth, and it needs half"):
        dcltool.evaluate(reads(0, effect=1), test=new[:, :100], **PANEL)
    new.X[0, 100:] = np.nan
    assert np.isnan(scores(model, new)).tolist() == [True] + [False] * 39


def test_a_given_panel_takes_its_depth_from_all_genes_and_keeps_a_rare_one():
    adata = reads(0, effect=1)
    rare = adata.var_names[np.flatnonzero((adata.X.mean(axis=0) < 2) & adata.X.any(axis=0))[0]]
    model = dcltool.fit(adata, label="label", features=[*MARKERS, rare])
    assert model.panel == [*MARKERS, rare]
    assert right(model, reads(1, effect=1, depth=20)) > 0.9


def test_a_model_holds_no_patients_library(model):
    reference, X = model.arrays["preprocess.reference_"], reads(0, effect=1).X
    genes = reference > 0
    assert np.log2((X[:, genes] + 0.5) / reference[genes]).std(axis=1).min() > 0.3


def test_calibration_keeps_the_reference_or_does_without(model, tmp_path, caplog):
    local, new = reads(1, effect=1, depth=5), reads(2, effect=1, depth=0.5)
    local.X[:, :6], new.X[:, :6] = 3 * local.X[:, :6], 3 * new.X[:, :6]
    adapted = dcltool.calibrate(model, local, label="label")
    assert right(model, new) < 0.6 and right(adapted, new) > 0.9
    assert (adapted.arrays["preprocess.reference_"] == model.arrays["preprocess.reference_"]).all()
    assert "not corrected for sequencing depth" not in caplog.text

    local, new = (reads(seed, effect=2)[:, :6].copy() for seed in (1, 2))
    dcltool.calibrate(model, local, label="label").write(tmp_path / "m")
    assert "not corrected for sequencing depth" in caplog.text
    assert right(tmp_path / "m", new) > 0.9
    assert "library" not in set(dcltool.load_model(tmp_path / "m").formula["kind"])


def test_each_cohort_is_counts_or_not_on_its_own():
    sites = {"deep": reads(0, effect=1.5, depth=20), "flat": reads(1, effect=1.5)}
    sites["array"] = reads(2, effect=1.5)
    sites["array"].X = np.log2(sites["array"].X + 0.7)
    summary = dcltool.evaluate(anndata.concat(sites, label="site"), cohort="site", **PANEL).summary
    assert summary["input"]["counts"] == {"parts": ["deep", "flat"]}
    assert (
        min(summary["metrics"]["by_cohort"][name]["bsr"]["value"] for name in ("deep", "flat"))
        > 0.9
    )
    assert depth_check(summary)["status"] == "ok"
    assert "Read counts of deep and flat were" in methods_paragraphs(summary)[0]


def omics(seed, **more):
    rna, protein = reads(seed, **more), reads(seed)[:, :30].copy()
    protein.X = np.random.default_rng(seed).normal(20, 1, protein.shape)
    return mudata.MuData({"protein": protein, "rna": rna[2:].copy()})


@pytest.mark.filterwarnings("ignore")
def test_one_modality_of_counts(tmp_path):
    dcltool.fit(omics(0, effect=1), **PANEL).write(tmp_path / "m")
    model, new = dcltool.load_model(tmp_path / "m"), omics(1, effect=1, depth=20)
    assert np.mean((scores(model, new)[2:] > 0.5) == np.arange(38) % 2) > 0.9
    assert set(model.formula.query("kind == 'library'")["modality"]) == {"rna"}
    summary = dcltool.evaluate(omics(0, ratio=5), **QUICK).summary
    assert [*summary["validation"]["log"]] == [
        "no logarithm for protein and log2 counts per million by TMM for rna"
    ]
    assert depth_check(summary)["text"].startswith("Sequencing depth of rna goes with the class")


def test_batches_are_centred_after_the_depth_is_corrected():
    adata = reads(0, ratio=5)
    adata.obs["run"] = np.arange(40) // 20
    adata.X[20:, :6] *= 4
    dcltool.preprocess(adata, label="label", batch="run", correct="center", scale="none")
    values = adata.layers["preprocessed"][:, :6]
    assert_allclose(values[:20].mean(axis=0), values[20:].mean(axis=0))
    assert abs(values[::2].mean() - values[1::2].mean()) < 0.2


def test_the_manuals_r_code_gives_the_scores_from_raw_counts(cli):
    present = shutil.which("Rscript") and ["Rscript", "-e", "find.package('edgeR')"]
    if not present or subprocess.run(present, capture_output=True).returncode:
        pytest.skip("R with edgeR is absent; run scripts/setup-r")
    found = dcltool.discover(reads(0, effect=1), **QUICK, permutations=0)
    Path("results").mkdir()
    found.formula.to_csv("results/formula.tsv", sep="\t", index=False)
    (new := reads(1, effect=1, ratio=10)[:, :350]).to_df().to_csv("patients.csv")
    scoring, converting = (block.split("```")[0] for block in MANUAL.split("```r")[1:])
    code = scoring.replace("score <- f$weight[1]", f"{converting}\nscore <- f$weight[1]")
    Path("a.R").write_text(code + 'cat(sprintf("%.15f", probability), sep = "\\n")')
    said = subprocess.run(["Rscript", "a.R"], capture_output=True, text=True, check=True).stdout
    assert_allclose(np.array(said.split(), float), scores(found.model, new), atol=1e-8)

    view, terms = formula_view(found.summary), found.summary["discovery"]["formula"]["terms"]
    assert " CPM + " in view["lines"][0] and "counts per million" in view["note"]
    assert len(terms) == len(found.panel) and not any(term["clipped"] for term in terms)
    assert "trimmed mean of M-values" in methods_paragraphs(found.summary)[0]


def test_depth_is_noticed_among_four_subjects_of_each_class():
    summary = dcltool.evaluate(reads(0, ratio=5, samples=8), **QUICK).summary
    assert depth_check(summary)["status"] == "warning"


@pytest.mark.parametrize("ratio", [2, 33])
def test_depth_that_goes_with_the_class_is_a_doubt(ratio):
    summary = dcltool.evaluate(reads(0, ratio=ratio, effect=2), label="label").summary
    assert depth_check(summary)["status"] == "warning"
    assert summary["verdict"]["headline"] == "Better than chance, but perhaps for the wrong reason"


def test_depth_alone_gives_no_clean_discovery_and_the_model_remembers_it():
    found = dcltool.discover(reads(0, ratio=33), label="label", permutations=0)
    assert found.summary["verdict"]["doubts"] or not found.summary["verdict"]["signal"]
    assert "depth" in dcltool.predict(found.model, reads(1))["model_doubt"][0]


def test_uneven_depth_that_does_not_is_none():
    adata = reads(0, effect=2)
    adata.X = np.random.default_rng(0).binomial(
        adata.X.astype(int), np.resize([1, 1, 0.1, 0.1], (40, 1))
    )
    summary = dcltool.evaluate(adata, label="label").summary
    assert depth_check(summary)["status"] == "ok"
    assert summary["verdict"]["headline"] == "Better than chance"


def test_a_class_of_middling_depth_is_a_doubt_too():
    adata = reads(0)
    adata.X = np.random.default_rng(0).poisson(adata.X * np.resize([8, 1, 1 / 8, 1], (40, 1)))
    assert depth_check(dcltool.evaluate(adata, **QUICK).summary)["status"] == "warning"


@pytest.mark.parametrize("roles", [{"outcome": "value"}, {"time": "value", "event": "event"}])
@pytest.mark.parametrize(("ratio", "status"), [(5, "warning"), (1, "ok")])
def test_depth_that_goes_with_a_number_or_survival(roles, ratio, status):
    adata, rng = reads(0, ratio=ratio, samples=60), np.random.default_rng(1)
    value = rng.lognormal(np.arange(60) % 2, 0.3)
    adata.obs = pd.DataFrame({"value": value, "event": rng.random(60) < 0.8}, adata.obs_names)
    summary = dcltool.evaluate(adata, **roles, repeats=1).summary
    assert depth_check(summary)["status"] == status
