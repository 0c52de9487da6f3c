"""The differential table of `anova` against SciPy, and its way through files and figures."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from cohorts import noise, site, study
from designs import differences, visits
from matplotlib.text import Text
from mudata import MuData
from numpy.testing import assert_allclose
from scipy import stats

import dcltool
from dcltool.plugin import N_FEATURES, Method, hookimpl
from dcltool.plugin.differences import Differences

TESTED = ["effect", "ci_low", "ci_high", "p_value"]


def agree(found, test, suffix=""):
    low, high = test.confidence_interval()
    expected = np.column_stack([(low + high) / 2, low, high, test.pvalue])
    assert_allclose(found[[name + suffix for name in TESTED]], expected, rtol=1e-6, atol=1e-10)


def means(adata, label):
    own = adata[adata.obs["label"] == label]
    return own.to_df().groupby(own.obs["subject"], observed=True).mean()


def test_two_classes_give_the_t_test_of_the_positive_class(real):
    adata = dcltool.read(real("leukemia"))
    X, case = adata.X.astype(float), adata.obs["label"].to_numpy() == "BCR/ABL"
    agree(found := differences(adata), test := stats.ttest_ind(X[case], X[~case]))
    assert_allclose(found["fdr"], stats.false_discovery_control(test.pvalue))
    assert set(found["comparison"]) == {"BCR/ABL against NEG"}
    assert "if those are log2" in found["unit"].iloc[0]
    assert_allclose(differences(adata, positive="NEG")["effect"], -found["effect"])


@pytest.mark.filterwarnings("ignore:After omitting NaNs")
@pytest.mark.parametrize(
    "options", [{}, {"log": "10"}, {"scale": "minmax", "impute": "zero"}, {"log": "none"}]
)
def test_the_effect_is_of_measured_unscaled_values_to_base_2(options):
    adata = dcltool.example("simulated", subjects=40, visits=1, features=40)
    X, case = adata.X.astype(float), adata.obs["label"].to_numpy() == "case"
    X = X if (unlogged := options.get("log") == "none") else np.log2(X)
    dcltool.preprocess(adata, label="label", max_missing=1, **options)
    found = differences(adata)
    agree(found, stats.ttest_ind(X[case], X[~case], nan_policy="omit"))
    assert np.isnan(X).any() and (found["n_case"] == (~np.isnan(X[case])).sum(axis=0)).all()
    assert {*found["unit"]} == {"difference in unlogged values" if unlogged else "log2 fold change"}


def test_more_classes_give_the_f_test_and_each_effect():
    adata = visits(0, {"a": 6, "b": 9, "c": 7})
    adata.X[::5, ::2] = np.nan
    a, b, c = (means(adata, name) for name in "abc")
    found = differences(adata)
    assert_allclose(found["p_value"], stats.f_oneway(a, b, c, nan_policy="omit").pvalue)
    assert_allclose(found["effect_a"], a.mean() - (b.mean() + c.mean()) / 2)
    adata.obs["label"] = adata.obs["label"].replace("b", "healthy")
    named = differences(adata)
    assert_allclose(named["effect_c"], c.mean() - b.mean())
    assert_allclose(named["p_value"], found["p_value"])
    assert set(named["comparison"]) == {"each class against healthy"}
    agree(differences(adata, only="label=a,healthy"), stats.ttest_ind(a, b, nan_policy="omit"))


def test_a_subject_counts_once():
    adata = visits(0, {"aaa": 7, "bbb": 9})
    agree(found := differences(adata), stats.ttest_ind(means(adata, "b"), means(adata, "a")))
    assert (found[["n_a", "n_b"]] == [7, 9]).all(axis=None)


def test_subjects_in_both_classes_are_paired_wherever_both_were_measured():
    adata = visits(0, {"aabb": 9})
    adata.X[:2, ::3] = np.nan
    test = stats.ttest_rel(means(adata, "b"), means(adata, "a"), nan_policy="omit")
    agree(differences(adata), test)
    assert "paired by subject" in dcltool.describe_selection(adata)


def test_classes_that_share_their_subjects_are_paired_beside_one_that_does_not():
    adata = visits(0, {"ab": 9, "c": 6})
    test = stats.ttest_rel(means(adata, "b"), means(adata, "a"))
    adata.obs["label"] = adata.obs["label"].replace("a", "control")
    agree(differences(adata), test, "_b")


@pytest.mark.parametrize(
    "design",
    [
        {"aaaa": 20, "b": 8},
        {"ab": 10, "a": 5, "b": 5},
        {"aab": 3, "aa": 12, "b": 12},
        {"aabb": 10, "ccc": 8},
    ],
    ids=str,
)
def test_unbalanced_subjects_keep_the_false_positive_rate(design):
    p = differences(visits(0, design, features=20_000), subject="subject")["p_value"]
    assert 0.04 < np.mean(p < 0.05) < 0.06 and np.mean(p < 0.001) < 0.002


def test_an_on_off_marker_ranks_first_and_has_no_test(cohort):
    case = cohort.obs["label"].to_numpy() == "case"
    cohort.X[:, 7] = np.where(case, np.linspace(1000, 1100, len(case)), np.nan)
    marker = differences(cohort).iloc[7]
    assert (marker["rank"], marker["n_case"], marker["n_control"]) == (1, 12, 0)
    assert marker[[*TESTED, "fdr"]].isna().all()
    assert "on/off" in dcltool.describe_selection(cohort)
    texts = [text.get_text() for text in dcltool.plot_selection(cohort).findobj(Text)]
    assert any(f"never seen in control: {cohort.var_names[7]}" in text for text in texts)


def test_zeros_are_values_unless_the_file_is_label_free(real, caplog):
    assert (differences(dcltool.read(real("scleroderma")))["n_ACA+"] == 5).all()
    assert "A zero counts as a measured value" in caplog.text
    assert (
        differences(dcltool.import_data(real("scleroderma"), label_free=True))["n_ACA+"] == 0
    ).any()


def test_corrected_batches_are_terms_of_the_test():
    """Batches of two are pairs. Centring them halves the variance that a plain test would see."""
    adata = visits(0, {"ab": 10})
    test = stats.ttest_rel(means(adata, "b"), means(adata, "a"))
    adata.obs = adata.obs.rename(columns={"subject": "plate"})
    dcltool.preprocess(adata, label="label", subject="none", batch="plate", correct="center")
    agree(differences(adata), test)
    assert "allowing for 'plate'" in dcltool.describe_selection(adata)


def test_classes_are_compared_within_cohorts():
    sizes = {"features": 2000, "effect": 1}
    adata = study(site("A", 30, 10, **sizes), site("B", 10, 30, scale=1.5, **sizes))
    found = differences(adata, cohort="cohort")
    assert 0.035 < np.mean(found["p_value"][6:] < 0.05) < 0.065
    assert (found["effect"][:6] * [1, -1, 1, -1, 1, -1] > 0.5).all()


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_each_modality_has_its_own_unit_and_fdr(cohort, tmp_path):
    logged = noise(0, subjects=24, visits=2, features=20)
    logged.obs, logged.X[:4] = cohort.obs, np.nan
    both = MuData({"protein": cohort.copy(), "rna": logged[4:].copy()})
    dcltool.select(both, "anova", label="label")
    dcltool.write(both, tmp_path / "both.h5mu")
    found = dcltool.feature_table(both := dcltool.read(tmp_path / "both.h5mu"))
    for name, alone in {"protein": cohort, "rna": logged}.items():
        own, columns = (
            found[found["modality"] == name].set_index("feature"),
            [*TESTED, "fdr", "unit"],
        )
        pd.testing.assert_frame_equal(
            own.loc[alone.var_names, columns], differences(alone)[columns], check_names=False
        )
    assert len(dcltool.plot_selection(both).subfigs[1].axes) == 2


def test_the_command_writes_a_table_that_serves_as_a_panel(cli, cohort):
    cohort.obs["label"] = cohort.obs["label"].cat.rename_categories({"case": "=A/B"})
    cohort.var["p_value"] = "mine"
    cohort.write_h5ad("in.h5ad")
    said = cli("select in.h5ad --method anova --label label --table t.tsv --plot p.png -o a.h5ad")
    assert "=A/B against control, as the log2 fold change" in said.output
    found = pd.read_csv("t.tsv", sep="\t")
    assert {*found["comparison"]} == {"'=A/B against control"}
    assert {*found["p_value_original"]} == {"mine"}
    assert_allclose(dcltool.feature_table(dcltool.read("a.h5ad"))["fdr"], found["fdr"])
    other = dcltool.example("simulated", subjects=24, features=60, seed=1)
    other.obs_names, other.obs["subject"] = "x" + other.obs_names, np.arange(48) // 2
    model = dcltool.fit(other, label="label", features="t.tsv")
    assert {*model.formula["feature"][1:]} == {*found["feature"][found["selected"]]}


def test_a_selection_that_was_stored_without_a_table_opens(cohort):
    dcltool.select(cohort, "anova", label="label")
    del cohort.varm["differential_anova"], cohort.uns["dcltool"]["differential"]
    assert "effect" not in dcltool.feature_table(cohort) and not dcltool.describe_selection(cohort)
    assert len(dcltool.plot_selection(cohort).axes) == 1


def test_the_volcano_names_the_direction_and_no_labels_overlap(real):
    found = differences(adata := dcltool.read(real("covid_olink")))
    (figure := dcltool.plot_selection(adata)).draw_without_rendering()
    axes, case = figure.axes[-1], found["comparison"].iloc[0].split(" against ")[0]
    higher = found[(found["fdr"] < 0.05) & (found["effect"] > 0)]
    assert axes.get_legend().texts[1].get_text() == f"{len(higher)} higher in {case}"
    labels = [text for text in axes.texts if text.arrow_patch]
    best = higher.loc[higher["p_value"].idxmin()]
    assert {t.get_text(): t.xy[0] for t in labels}[best.name] == best["effect"] and len(labels) > 6
    boxes = [Text.get_window_extent(text) for text in labels]
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


class Medians(dcltool.ANOVA):
    def differential(self, X, y, contrasts):
        if self.n_features == 1:
            raise dcltool.DclError("It needs more.")
        effect = contrasts @ [np.nanmedian(X[y == code], axis=0) for code in np.unique(y)]
        p = np.full(effect.shape, 0.01)
        return Differences(effect, effect - 1, effect + 1, p, p[0], "a test of medians")


def test_a_plugin_brings_its_own_test_and_validation_never_runs_it(plug_in, monkeypatch, caplog):
    monkeypatch.setattr(dcltool, "Medians", Medians, raising=False)
    method = Method("medians", "Medians.", "dcltool:Medians", (N_FEATURES,))
    plug_in(dcltool_selectors=hookimpl(lambda: [method]))
    found = differences(adata := visits(0, {"a": 8, "b": 8}), "medians")
    assert_allclose(found["effect"], means(adata, "b").median() - means(adata, "a").median())
    assert "30 of 30 tested features, by a test of medians" in dcltool.describe_selection(adata)
    assert "effect" not in differences(adata, "medians", n_features=1)
    assert "no effects or p-values. It needs more." in caplog.text
    monkeypatch.setattr(Medians, "differential", lambda *_: pytest.fail("A fold ran the test."))
    dcltool.evaluate(adata, repeats=1)
