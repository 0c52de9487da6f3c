"""`discover`, and the search behind it."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import methods, noise, quick, table
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import dcltool
from dcltool.validation.panel_stability import stability_index


def scores(adata):
    found = dcltool.compare(
        adata, ["discover", "name=anova selector=anova"], label="label", repeats=1
    )
    return found.table.set_index("recipe")["bsr"]


def test_an_easy_class_does_not_take_the_whole_panel():
    y = np.arange(90) % 3
    X = np.random.default_rng(0).normal(size=(90, 300))
    X[:, :40] += 4 * (y == 0)[:, None]
    X[:, 40:45] += 1.6 * (y == 1)[:, None]
    found = scores(table(X, label=y))
    assert found["discover"] > 0.9 > 0.8 > found["anova"]


def test_a_few_strong_markers_give_a_small_panel():
    y = np.arange(120) % 2
    X = np.random.default_rng(0).normal(size=(120, 300))
    X[:, :2] += 4 * y[:, None]
    chosen = dcltool.Forward().fit(X, y).get_support(indices=True)
    assert {0, 1} <= set(chosen) and len(chosen) <= 4


def test_noise_scores_chance_with_modest_probabilities():
    runs = [dcltool.discover(noise(seed), label="label", repeats=1) for seed in range(4)]
    assert np.mean([run.metrics["bsr"]["value"] for run in runs]) == pytest.approx(0.5, abs=0.12)
    assert np.mean([run.metrics["brier"]["value"] for run in runs]) < 0.3
    assert not any(run.summary["verdict"]["signal"] for run in runs)
    for run in runs:
        said = "this panel may be noise" if len(run.panel) else "The panel is empty"
        assert said in " ".join(str(run).split())


def test_the_stability_index_is_kunchevas_for_panels_of_one_size():
    rng = np.random.default_rng(0)
    chosen = (
        np.array([np.argsort(rng.normal(np.arange(50) / 15)) for _ in range(8)]).argsort() >= 40
    )
    shared = [(a & b).sum() for i, a in enumerate(chosen) for b in chosen[:i]]
    assert stability_index(chosen) == pytest.approx((np.mean(shared) - 2) / (10 - 2))


def test_the_panels_table():
    rng, y = np.random.default_rng(0), np.arange(80) % 2
    X = rng.normal(size=(80, 60))
    X[:, 0] -= 3 * y
    X[:, 1] = X[:, 0] + rng.normal(0, 0.6, 80)
    X[:4, :2] = np.nan
    found = dcltool.discover(
        table(X, label=np.array(["control", "sick"])[y]), label="label", max_features=1
    )
    (row,) = found.panel.to_dict("records")
    own, other = (0, 1) if row["feature"] == "f0000" else (1, 0)
    sick, well = X[5::2, own], X[4::2, own]
    cohens_d = stats.ttest_ind(sick, well).statistic * np.sqrt(2 / 38)
    assert row["effect_size"] == pytest.approx(cohens_d * (1 - 3 / (4 * 74 - 1)))
    assert row["difference"] == pytest.approx(sick.mean() - well.mean())
    assert (row["class"], row["direction"]) == ("sick", "down")
    filled = np.where(np.isnan(X), np.nanmedian(X, axis=0), X)
    assert row["stand_ins"] == f"f000{other} (r={np.corrcoef(filled[:, :2].T)[0, 1]:.2f})"
    assert row["frequency"] <= row["frequency_with_stand_ins"] == 1
    assert found.metrics["bsr_by_size"][0]["value"] == found.metrics["bsr"]["value"]


def test_the_command_writes_what_evaluate_fit_and_predict_would(cli, cohort):
    new = dcltool.example("simulated", subjects=24, features=60, effect=2, seed=1)
    for adata in (cohort, new):
        adata.obs["label"] = adata.obs["label"].cat.rename_categories({"case": "<b>BCR/ABL$"})
        adata.var["symbol"] = "=<i>" + adata.var_names
    cohort.write_h5ad("in.h5ad")
    new.write_h5ad("new.h5ad")
    done = cli(
        "discover in.h5ad --label label --max-features 5 --test new.h5ad --permutations 2 --jobs "
        "2 -o out"
    )
    assert done.stderr.index("2 permutations") < done.stderr.index("Refitting in 15 folds")
    summary = json.loads(Path("out/metrics.json").read_text())
    recipe = {"selector": "forward", "classifier": "lda", "params": {"max_features": 5}}
    alone = dcltool.evaluate(cohort, label="label", permutations=2, **recipe)
    assert summary["metrics"]["bsr"] == alone.metrics["bsr"]

    panel = pd.read_table("out/panel.tsv")
    assert panel.columns[0] == "feature" and 1 <= len(panel) <= 5
    assert sorted(panel["feature"]) == dcltool.fit(cohort, label="label", **recipe).panel
    assert cohort.var["true_marker"][panel["feature"]].all()
    said = " ".join(cli("predict out/model.dcl new.h5ad -o p.tsv").stdout.split())
    assert f"(BSR) is {summary['external']['metrics']['bsr']['value']:.2f}" in said
    assert_array_equal(
        *(pd.read_table(name)["predicted"] for name in ("p.tsv", "out/test_predictions.tsv"))
    )

    page = Path("out/report.html").read_text()
    parts = ["Better than chance", "<h2>Checks", "<h2>The panel", "<h2>The formula", "<h2>Scores"]
    assert sorted(map(page.index, parts)) == list(map(page.index, parts))
    assert "<b>BCR" not in page and "<i>" not in page and page.count("<img") == 15
    assert len(list(Path("out").glob("*.pdf"))) == 15


def test_covid_is_confounded_and_does_not_carry_over(real):
    first, second = (dcltool.read(real(f"covid_cohort{n}")) for n in (1, 2))
    found = dcltool.discover(first, label="label", test=second)
    assert found.metrics["bsr"]["value"] > 0.85
    assert found.summary["external"]["metrics"]["bsr"]["value"] < 0.7
    assert "did not hold" in found.summary["verdict"]["headline"]
    assert "Warning: Missingness alone predicts the class" in str(found)


def test_the_second_cohorts_verdict_heeds_the_checks():
    first, second = (dcltool.example("simulated", seed=s, features=50, effect=2) for s in (0, 1))
    first.obs["site"] = first.obs["label"]
    found = dcltool.discover(first, label="label", test=second, repeats=1, max_features=3)
    assert "wrong reason" in found.summary["external"]["verdict"]["headline"]


def test_scleroderma_shows_no_signal(real):
    found = dcltool.discover(dcltool.read(real("scleroderma")), label="label")
    assert "no evidence of a signal" in found.summary["verdict"]["evidence"]


def test_a_simulated_panel_is_mostly_true_markers():
    true = []
    for seed in range(20):
        adata = dcltool.example("simulated", seed=seed, disease=seed, features=200)
        model = dcltool.fit(adata, label="label", selector="forward", classifier="lda")
        true += adata.var["true_marker"][model.panel].tolist()
    assert np.mean(true) > 0.75 and sum(true) > 20 * 8


def test_the_table_shows_the_evidence_by_which_the_search_went(cohort):
    found = dcltool.discover(cohort, label="label", permutations=0)
    X = (preparing := dcltool.Preprocessor(label_free=True)).fit_transform(
        cohort.X, cohort.obs["label"]
    )
    search = dcltool.Forward().fit(X, cohort.obs["label"], cohort.obs["subject"], preparing.spread_)
    rates = pd.Series(search.fdr_, cohort.var_names[preparing.kept_])
    assert_allclose(found.panel["fdr"], rates[found.panel["feature"]])
    assert set(found.panel["feature"]) == set(rates.index[rates <= 0.2])


def test_without_evidence_there_is_no_panel_and_no_prediction(cli):
    noise(0).write_h5ad("noise.h5ad")
    done = cli("discover noise.h5ad --label label -o out")
    assert "No feature has evidence" in " ".join(done.stdout.split())
    assert pd.read_table("out/panel.tsv").empty
    assert pd.read_table("out/formula.tsv")[["feature", "weight"]].values.tolist() == [
        ["(intercept)", 0]
    ]
    assert "The panel is empty" in Path("out/report.html").read_text()
    noise(1).write_h5ad("new.h5ad")
    assert "predicts nothing" in cli("predict out/model.dcl new.h5ad -o p.tsv").stdout
    table = pd.read_table("p.tsv")
    assert table["predicted"].isna().all() and (table["score_a"] == 0.5).all()
    other = noise(1)
    other.obs_names = "new" + other.obs_names
    found = dcltool.discover(noise(0), label="label", test=other, permutations=0)
    assert found.summary["external"]["metrics"]["bsr"]["value"] == 0.5


def test_a_rung_of_the_ladder_is_the_search_held_to_that_size():
    adata = dcltool.example("simulated", subjects=80, features=100, effect=0.8)
    found = dcltool.discover(adata, label="label", permutations=0)
    rungs = {rung["size"]: rung["value"] for rung in found.metrics["bsr_by_size"]}
    assert [*rungs] == [1, 2, 3, 5, 10, 15, 20]
    for size in (1, 3):
        held = dcltool.evaluate(adata, label="label", recipe=f"discover max_features={size}")
        rung = next(each for each in found.metrics["bsr_by_size"] if each["size"] == size)
        assert all(rung[key] == held.metrics["bsr"][key] for key in ("value", "ci"))
    full, named = found.metrics["bsr"], found.summary["discovery"]["smallest_within_noise"]
    least = full["value"] - np.ptp(full["ci"]) / 4
    assert 1 < named < len(found.panel) and rungs[named] >= least
    assert all(value < least for size, value in rungs.items() if size < named)
    assert f"run again with max_features={named}" in " ".join(str(found).split())


@pytest.mark.parametrize("name", [name for _, name in methods("selector")])
def test_any_selector_gets_a_panel_a_formula_and_a_report(name, cohort, tmp_path):
    options = {"label": "label", "folds": 2, "repeats": 1, "params": quick("selector", name)}
    found = dcltool.discover(cohort, selector=name, max_features=4, permutations=0, **options)
    assert found.summary["recipe"]["selector"]["method"] == name and 1 <= len(found.panel) <= 4
    assert set(found.formula["feature"][1:]) == set(found.panel["feature"])
    assert cohort.var["true_marker"][found.panel["feature"]].mean() >= 0.75
    assert found.panel["fdr"].min() < 0.01
    if name in ("ifr-ssvm", "dcldl"):
        found.write(tmp_path / "out")
        assert "A worked example" in (tmp_path / "out" / "report.html").read_text()


def test_a_selector_of_its_own_keeps_to_the_largest_panel(cohort):
    with pytest.raises(dcltool.DclError, match="n_features is above"):
        dcltool.discover(cohort, label="label", selector="anova", params={"n_features": 21})
    with pytest.raises(dcltool.DclError, match="discover needs a selector"):
        dcltool.discover(cohort, label="label", selector="none")


def test_people_read_symbols_first_and_rounded_numbers(cohort, tmp_path):
    cohort.var["symbol"] = [f"GENE{i}" for i in range(cohort.n_vars)]
    found = dcltool.discover(cohort, label="label", max_features=3, permutations=0)
    found.write(tmp_path / "out")
    written = pd.read_table(tmp_path / "out" / "panel.tsv")
    assert [*written.columns[:2]] == ["feature", "symbol"]
    assert written["effect_size"].tolist() == [
        float(f"{g:.3g}") for g in found.panel["effect_size"]
    ]
    assert set(found.formula["symbol"][1:]) == set(written["symbol"])
    assert f"log2({written['symbol'][0]})" in str(found) and "PROT" not in str(found)


def test_a_hair_above_chance_is_no_signal_whatever_its_p_value(real_file):
    adata = dcltool.read(real_file("omics/surgical_infection.proteomics.h5ad"))
    found = dcltool.discover(adata, label="label")
    assert found.metrics["bsr"]["p_value"] <= 0.05 and found.metrics["bsr"]["value"] < 0.52
    assert found.summary["verdict"]["headline"] == "Not distinguishable from chance"


def test_an_outlier_does_not_reverse_a_markers_direction():
    y = np.arange(60) % 2
    X = np.random.default_rng(0).normal(size=(60, 30))
    X[:, 0] -= 2 * y
    X[1, 0] = 70
    found = dcltool.discover(
        table(X, label=np.array(["control", "sick"])[y]), label="label", permutations=0
    )
    row = found.panel.iloc[0]
    assert (row["feature"], row["direction"]) == ("f0000", "down") and row["effect_size"] < -1
