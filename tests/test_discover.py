"""`discover`, and the search behind it."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from cohorts import noise, table
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import dcltool
from dcltool.methods.discriminant.models import Moments, nested_logits
from dcltool.methods.discriminant.rankings import correlated
from dcltool.validation.panel_stability import stability_index


def moments(seed=0, features=25):
    rng, y = np.random.default_rng(seed), np.arange(90) % 3
    X = rng.normal(size=(90, features)) @ rng.normal(size=(features, features)) / 5
    X += rng.normal(0, 0.5, (3, features))[y]
    within = LinearDiscriminantAnalysis(store_covariance=True).fit(X, y).covariance_ * 90 / 87
    return X, y, Moments.of(X, y, np.arange(90)), within


def test_forward_selection_matches_a_search_that_inverts_every_matrix():
    X, y, data, within = moments()
    variances = np.diag(within)
    covariance = 0.5 * within + np.diag(0.5 * variances + 0.3 * np.median(variances) + 1e-6)
    gaps = [X[y == a].mean(0) - X[y == b].mean(0) for a, b in ((0, 1), (0, 2), (1, 2))]

    def bound(panel):
        inverse = np.linalg.inv(covariance[np.ix_(panel, panel)])
        return sum(np.exp(-gap[panel] @ inverse @ gap[panel] / 8) for gap in gaps)

    panel = []
    for _ in range(10):
        panel.append(min(set(range(25)) - set(panel), key=lambda new: bound([*panel, new])))
    assert correlated(data, 10, np.ones(25), shrink=0.5).tolist() == panel


def test_nested_log_densities_match_scipy():
    X, y, data, within = moments()
    panel = np.array([7, 2, 9, 4])
    for size, logits in enumerate(nested_logits(X, data, panel), start=1):
        top = panel[:size]
        own = within[np.ix_(top, top)]
        covariance = 0.9 * own + 0.1 * np.diag(np.diag(own) + 0.02)
        normals = [
            stats.multivariate_normal(X[y == c][:, top].mean(0), covariance) for c in range(3)
        ]
        expected = np.column_stack([normal.logpdf(X[:, top]) for normal in normals])
        assert_allclose(logits[1] - size / 2 * np.log(2 * np.pi), expected)


def test_the_classifier_is_the_blend_that_the_search_scored():
    X, y = np.random.default_rng(0).uniform(size=(90, 4)), np.arange(90) % 3
    X += 0.2 * np.eye(4)[y]
    Z, blend = (X - X.mean(0)) / X.std(0), np.array([0.2, 0.5, 0.1])
    logits = nested_logits(Z, Moments.of(Z, y, np.arange(90)), np.arange(4))[-1]
    found = (
        dcltool.Gaussian().fit(X, y, fitted_selector=SimpleNamespace(blend_=blend)).predict_proba(X)
    )
    assert_allclose(found, softmax(np.tensordot(blend, logits, 1), axis=1), atol=1e-5)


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


def test_classes_that_differ_only_in_spread():
    y = np.arange(160) % 2
    X = np.random.default_rng(0).normal(size=(160, 100))
    X[y == 1, :6] *= 3.5
    found = scores(table(X, label=y))
    assert found["discover"] > found["anova"] + 0.15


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
    assert "this panel may be noise" in " ".join(str(runs[0]).split())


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
    recipe = {"selector": "forward", "classifier": "gaussian", "params": {"max_features": 5}}
    alone = dcltool.evaluate(cohort, label="label", permutations=2, **recipe)
    assert summary["metrics"]["bsr"] == alone.metrics["bsr"]

    panel = pd.read_table("out/panel.tsv")
    assert panel.columns[0] == "feature" and 1 <= len(panel) <= 5
    assert sorted(panel["feature"]) == dcltool.fit(cohort, label="label", **recipe).panel
    assert cohort.var["true_marker"][panel["feature"]].all()
    said = " ".join(cli("predict out/model.dcl new.h5ad -o p.tsv").stdout.split())
    assert f"rate is {summary['external']['metrics']['bsr']['value']:.2f}" in said
    assert_array_equal(
        *(pd.read_table(name)["predicted"] for name in ("p.tsv", "out/test_predictions.tsv"))
    )

    page = Path("out/report.html").read_text()
    parts = ["Better than chance", "<h2>Checks", "<h2>The panel", "<h2>Scores", "doi:10.1080"]
    assert sorted(map(page.index, parts)) == list(map(page.index, parts))
    assert "<b>BCR" not in page and "<i>" not in page and page.count("<img") == 9
    assert len(list(Path("out").glob("*.pdf"))) == 9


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
