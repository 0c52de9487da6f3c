"""`calibrate`, and `predict` noticing that it is needed."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import MARKERS, methods, quick, site, study
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.metrics import balanced_accuracy_score

import dcltool
from dcltool import DclError
from dcltool.plugin.registry import registry

SEARCH = {"label": "label", "selector": "forward", "classifier": "lda"}
UNITS = {
    "shifted": lambda X: X + np.resize([3, -2, 1], X.shape[1]),
    "stretched": lambda X: (X - 20) * 4,
    "not logged": lambda X: 7 * np.exp2(X),
}


@pytest.fixture(scope="module")
def model():
    return dcltool.fit(site("A", 80, 80), **SEARCH)


def elsewhere(name, controls, cases, units="shifted", **more):
    adata = site(name, controls, cases, **more)
    adata.X = UNITS[units](adata.X)
    return adata


def blind(adata):
    adata = adata.copy()
    del adata.obs["label"]
    return adata


def bsr(model, adata):
    return balanced_accuracy_score(adata.obs["label"], dcltool.predict(model, adata)["predicted"])


def by_formula(formula, adata):
    """The probability, from the table alone."""
    score = formula["weight"][0]
    for term in formula[1:].itertuples():
        value = np.array(adata[:, term.feature].X, float).ravel()
        if term.log != "none":
            with np.errstate(divide="ignore"):
                value = np.log(np.maximum(value + term.offset, 0)) / np.log(int(term.log))
        score += term.weight * np.clip(
            np.where(np.isnan(value), term.fill, value), term.low, term.high
        )
    return expit(score)


@pytest.mark.parametrize("units", UNITS)
@pytest.mark.parametrize(
    ("sizes", "options"),
    [
        ((32, 8), {"label": "label"}),
        ((30, 0), {"controls": True}),
        ((36, 4), {"mix": {"case": 0.1, "control": 0.9}}),
        ((8, 32), {"mix": "case=80%"}),
    ],
)
def test_a_calibrated_model_scores_as_at_home(model, tmp_path, units, sizes, options):
    local, new = elsewhere("B", *sizes, units), elsewhere("C", 300, 300, units)
    dcltool.calibrate(model, local if "label" in options else blind(local), **options).write(
        tmp_path / "m"
    )
    adapted = dcltool.load_model(tmp_path / "m")
    assert bsr(adapted, new) > bsr(model, site("C", 300, 300)) - 0.03 > 0.9 > bsr(model, new)
    table = dcltool.predict(adapted, new)
    assert_allclose(by_formula(adapted.formula, new), table["score_case"], atol=1e-6)
    assert dcltool.predict(adapted, new[[7]])["score_case"][0] == table["score_case"][7]
    assert not table["cohort_shifted"].any() and table["outside_range"].mean() < 0.02


@pytest.mark.parametrize(("kind", "name"), methods("reducer", "classifier"))
def test_every_model_that_can_be_saved_can_be_calibrated(kind, name):
    if not registry().get(kind, name).portable:
        return
    recipe = {kind: name, "params": quick(kind, name), "allow_patient_data": True}
    own = dcltool.fit(site("A", 20, 20, 3), label="label", selector="anova", n_features=6, **recipe)
    adapted = dcltool.calibrate(own, blind(elsewhere("B", 15, 0, "stretched")), controls=True)
    assert bsr(adapted, elsewhere("C", 15, 15, "stretched", effect=3)) > 0.8


def test_the_means_are_matched_to_the_stated_mix(model):
    """Averaged over the local samples, each term is what training would give at that mix."""
    training, local = site("A", 80, 80), blind(elsewhere("B", 50, 50, "stretched"))
    adapted = dcltool.calibrate(model, local, mix=["case=0.3"])
    values = adapted.reliance().fitted.selected(local.X)
    before = pd.DataFrame(model.reliance().fitted.selected(training.X))
    means = before.groupby(training.obs["label"].to_numpy()).mean()
    assert_allclose(
        values.mean(axis=0), 0.3 * means.loc["case"] + 0.7 * means.loc["control"], atol=1e-9
    )


def test_controls_give_the_same_specificity_in_screening_as_in_a_balanced_cohort(model):
    def specificity(cases, options):
        cohort = elsewhere("B", 1000, cases)
        local = blind(cohort[:20] if "controls" in options else cohort)
        called = dcltool.predict(dcltool.calibrate(model, local, **options), cohort[20:1000])
        return (called["predicted"] == "control").mean()

    rare, even = (specificity(cases, {"controls": True}) for cases in (52, 980))
    assert abs(rare - even) < 0.02 and rare > 0.9
    assert specificity(52, {"mix": "case=0.05"}) > 0.9 > 0.7 > specificity(52, {"mix": "case=0.5"})


def test_the_cut_off_stays_near_the_controls_where_training_separated_too_well():
    strong = dcltool.fit(site("A", effect=6), **SEARCH)
    adapted = dcltool.calibrate(strong, blind(site("B", 20, 0)), controls=True)
    weaker = site("C", 200, 200, effect=2)
    assert bsr(adapted, weaker) > 0.9 > 0.6 > bsr(strong, weaker)


def test_a_threshold_keeps_its_specificity():
    strong = dcltool.fit(site("A", 80, 80, effect=4), **SEARCH, specificity=0.9)
    adapted = dcltool.calibrate(strong, blind(elsewhere("B", 100, 0)), controls=True)
    home = dcltool.predict(strong, site("C", 1000, 0))["passes_case"].mean()
    there = dcltool.predict(adapted, elsewhere("C", 1000, 0))["passes_case"].mean()
    assert there == pytest.approx(home, abs=0.04)


def test_only_the_panel_is_needed_and_its_order_does_not_matter(model):
    local = elsewhere("B", 20, 20, "not logged")
    whole, part = (
        dcltool.calibrate(model, each, label="label").formula
        for each in (local, local[::-1, model.panel[::-1]])
    )
    pd.testing.assert_frame_equal(part, whole)


def test_a_wild_value_does_not_move_the_cut_off(model):
    local = blind(elsewhere("B", 20, 20))
    plain = dcltool.calibrate(model, local, mix="case=0.5")
    local.X[3, 0], new = 5000, elsewhere("C", 200, 200)
    assert bsr(dcltool.calibrate(model, local, mix="case=0.5"), new) > bsr(plain, new) - 0.015


def test_a_feature_that_the_site_lacks_leaves_the_formula(model):
    local, new = elsewhere("B", 30, 30), elsewhere("C", 200, 200)
    adapted = dcltool.calibrate(model, local[:, 1:], label="label")
    assert adapted.header["calibration"]["not_measured"] == [MARKERS[0]]
    assert MARKERS[0] not in set(adapted.formula["feature"])
    for each in (new, new[:, 1:]):
        table = dcltool.predict(adapted, each, max_absent=0)
        assert_allclose(by_formula(adapted.formula, each), table["score_case"], atol=1e-6)
    assert bsr(adapted, new) > 0.9
    with pytest.raises(DclError, match="lacks 4 of the model's"):
        dcltool.calibrate(model, local[:, 4:], label="label")


@pytest.mark.parametrize("value", [0, 17.5])
def test_a_constant_column_is_a_failed_assay(model, value):
    local = elsewhere("B", 30, 30, "not logged")
    lacking = dcltool.calibrate(model, local[:, 1:], label="label")
    local.X[:, 0] = value
    pd.testing.assert_frame_equal(
        dcltool.calibrate(model, local, label="label").formula, lacking.formula
    )


def test_the_model_takes_the_laboratorys_names():
    training, local = site("A"), elsewhere("B", 20, 20)
    local.var["symbol"] = training.var_names = [f"GENE{i}" for i in range(60)]
    adapted = dcltool.calibrate(
        dcltool.fit(training, **SEARCH), local, label="label", by_symbol=True
    )
    assert adapted.formula.set_index("feature")["symbol"]["f0000"] == "GENE0"
    assert not dcltool.predict(adapted, elsewhere("C", 9, 9))["features_missing"].any()


def test_a_marker_that_controls_never_show_is_kept():
    def cohort(name, controls, cases, brightness):
        adata = site(name, controls, cases, effect=0.5)
        adata.X = brightness * np.exp2(adata.X)
        adata.X[:controls, 0] = np.nan
        adata.uns["dcltool"] = dict(dcltool.example("simulated").uns["dcltool"])
        return adata

    own = dcltool.fit(cohort("A", 60, 60, 1), **SEARCH)
    adapted = dcltool.calibrate(own, blind(cohort("B", 20, 0, 0.01)), controls=True)
    new = cohort("C", 100, 100, 0.01)
    assert MARKERS[0] in set(adapted.formula["feature"]) and bsr(adapted, new) > 0.9
    assert_allclose(
        by_formula(adapted.formula, new), dcltool.predict(adapted, new)["score_case"], atol=1e-6
    )


def test_a_day_without_cases_does_not_make_their_marker_lacking():
    def cohort(name, controls, cases):
        adata = elsewhere(name, controls, cases, "not logged", effect=0.5)
        adata.X[:controls, 0] = np.nan
        adata.uns["dcltool"] = dict(dcltool.example("simulated").uns["dcltool"])
        return adata

    own = dcltool.fit(cohort("A", 60, 60), **SEARCH)
    adapted, new = dcltool.calibrate(own, cohort("B", 20, 0), controls=True), cohort("C", 50, 50)
    alone, among_cases = (dcltool.predict(adapted, each)[:50] for each in (new[:50], new))
    pd.testing.assert_frame_equal(alone, among_cases)


def test_a_normalising_model_and_one_with_clinical_columns():
    cohorts = (
        site("A", 60, 60),
        elsewhere("B", 20, 20, "not logged"),
        elsewhere("C", 99, 99, "not logged"),
    )
    for each in cohorts:
        each.obs["age"] = np.random.default_rng(0).normal(60, 9, each.n_obs)
    dcltool.preprocess(cohorts[0], normalize="median")
    own = dcltool.fit(cohorts[0], **SEARCH, include="age")
    adapted = dcltool.calibrate(own, cohorts[1], label="label")
    assert bsr(adapted, cohorts[2]) > 0.9
    before, after = (m.formula.set_index("feature")["weight"]["age"] for m in (own, adapted))
    assert before == after


def test_visits_count_as_one_subject(model):
    local = elsewhere("B", 18, 0)
    local.obs["patient"] = np.repeat([f"p{i}" for i in range(6)], 3)
    with pytest.raises(DclError, match="There are 6 subjects to calibrate on"):
        dcltool.calibrate(model, local, controls=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Say what the local samples are"),
        ({"label": "label", "controls": True}, "each say what the samples are"),
        ({"label": "group"}, "Unknown column 'group'"),
        ({"label": "cohort"}, "The class 'B' of 'cohort' is not among the model's"),
        ({"controls": True}, "also holds 'case'"),
        ({"controls": True, "only": "label=control"}, "There are 9 subjects"),
        ({"mix": "case=30"}, "its share from 0 to 1"),
        ({"mix": "0.3"}, "takes one class and its share"),
        ({"mix": "Case=0.3"}, "Did you mean 'case'"),
        ({"mix": ["case=0.3", "case=0.4"]}, "twice"),
        ({"mix": {"case": 0.3, "control": 0.3}}, "add up to 0.6"),
    ],
)
def test_refusals(model, options, message):
    local = elsewhere("B", 9, 20)
    dcltool.preprocess(local, label="label")  # A label that the file remembers is not assumed.
    with pytest.raises(DclError, match=message):
        dcltool.calibrate(model, local, **options)


def test_models_that_cannot_be_calibrated(model):
    both, local = study(site("A"), site("B")), elsewhere("C", 20, 0)
    by_cohort = dcltool.fit(both, **SEARCH, cohort="cohort")
    with pytest.raises(DclError, match="holds the cohorts 'A', 'B'"):
        dcltool.calibrate(by_cohort, both, label="label")
    unclear = site("A")
    unclear.obs["label"] = unclear.obs["label"].map({"case": "T1", "control": "T2"})
    with pytest.raises(DclError, match="do not tell which class is the controls"):
        dcltool.calibrate(dcltool.fit(unclear, **SEARCH), local, controls=True)
    dcltool.preprocess(both, batch="cohort", correct="center")
    with pytest.raises(DclError, match="Fit it again without"):
        dcltool.calibrate(dcltool.fit(both, **SEARCH), local, controls=True)
    arrays = {name: a for name, a in model.arrays.items() if not name.startswith("strata_")}
    with pytest.raises(DclError, match="from an earlier dcltool"):
        dcltool.calibrate(type(model)(model.header, arrays), local, controls=True)


def test_local_labels_show_whether_the_markers_hold(model):
    good, bad = (
        dcltool.calibrate(model, elsewhere("B", 30, 30, effect=effect), label="label")
        for effect in (1.5, 0)
    )
    assert good.header["calibration"]["bsr"]["value"] > 0.85 and not good.doubts
    swapped = dcltool.calibrate(model, elsewhere("B", 30, 30, effect=-1.5), label="label")
    assert "coded the other way round" in swapped.doubts[0]
    assert "On the local samples, the model is not distinguishable from chance" in bad.doubts[0]
    assert (
        "bsr"
        not in dcltool.calibrate(model, site("A", 80, 80), label="label").header["calibration"]
    )


def test_calibration_answers_the_doubt_about_the_cut_off_and_no_other():
    options = {"label": "label", "cohort": "cohort", "permutations": 0, "repeats": 1}
    local = blind(site("C", 20, 0))
    found = dcltool.discover(study(site("A"), site("B", shift=4)), **options)
    adapted = dcltool.calibrate(found.model, local, controls=True)
    assert "the cut-off moved" in found.model.doubts[0] and not adapted.doubts
    assert adapted.claim["value"] == found.metrics["calibrated"]["bsr"]["value"]
    failed = dcltool.discover(site("A"), label="label", test=site("B", effect=0), permutations=0)
    assert "did not replicate" in dcltool.calibrate(failed.model, local, controls=True).doubts[0]


def test_the_command_and_its_advice(cli, model):
    model.write("m.dcl")
    elsewhere("B", 25, 20).write_h5ad("local.h5ad")
    assert (
        "Adapt the model with `dcltool calibrate`"
        in cli("predict m.dcl local.h5ad -o p.tsv").stderr
    )
    assert pd.read_table("p.tsv")["cohort_shifted"].all()
    refusal = cli("calibrate m.dcl local.h5ad --controls -o here.dcl", ok=False).stderr
    assert "Add --only label=control" in " ".join(refusal.split()) and not Path("here.dcl").exists()
    said = cli("calibrate m.dcl local.h5ad --controls --only label=control -o here.dcl").stdout
    assert "Calibrated on 25 subjects, all taken to be control" in said
    formula = pd.read_table("here.formula.tsv")
    assert_allclose(formula["weight"], dcltool.load_model("here.dcl").formula["weight"])
    # Their labels went into the calibration, so the controls are predicted and not scored.
    said = " ".join(cli("predict here.dcl local.h5ad -o p.tsv").stdout.split())
    assert "leaves out 25 samples" in said and "success rate in case" in said
    assert (
        "is the input" in cli("calibrate m.dcl local.h5ad --label label -o m.dcl", ok=False).stderr
    )
    mix = "--mix case=0,44 --mix control=56%"
    assert "44% case and 56% control" in cli(f"calibrate m.dcl local.h5ad {mix} -o mix.dcl").stdout


@pytest.mark.parametrize("sizes", [(200, 0), (0, 200), (190, 10), (8, 8)])
def test_no_mix_of_classes_is_taken_for_a_shift(model, sizes):
    for seed in range(5):
        assert not dcltool.predict(model, site("B", *sizes, seed=seed))["cohort_shifted"].any()


def test_one_unusual_patients_visits_are_no_shifted_cohort(model):
    visits = site("B", 12, 0)
    visits.X[:, 2] -= 3
    assert dcltool.predict(model, visits)["cohort_shifted"].all()
    visits.obs["patient"] = "p1"
    assert not dcltool.predict(model, visits)["cohort_shifted"].any()


def test_a_shifted_or_vanished_marker_is_named(model, caplog):
    moved, gappy = site("B"), site("C")
    moved.X[:, 2] -= 3
    gappy.X[3:, 4] = np.nan
    both = study(site("D"), moved, gappy)
    dcltool.preprocess(both, cohort="cohort")
    table = dcltool.predict(model, both)
    assert table["cohort_shifted"].tolist() == [False] * 60 + [True] * 120
    first, second = table.attrs["shifts"]
    assert "samples of B" in first and "f0002 is lower by" in first and first in caplog.text
    assert "f0004 is missing or zero in 95% of them, against at most 0% in training" in second


@pytest.mark.parametrize("cohort", ["cohort", None])
def test_the_swedish_cohort_is_noticed(real_file, cohort):
    whole = dcltool.read(real_file("cohorts/alzheimer_csf.h5ad"))
    others, sweden = (whole[(whole.obs["cohort"] == "Sweden") == own] for own in (False, True))
    own = dcltool.fit(others.copy(), **SEARCH, cohort=cohort)
    table = dcltool.predict(own, sweden)
    assert table["cohort_shifted"].all() and "is missing or zero in" in table.attrs["shifts"][0]
    adapted = dcltool.calibrate(own, blind(sweden), mix={"AD": 0.5})
    assert bsr(adapted, sweden) > bsr(own, sweden)
    assert not dcltool.predict(adapted, sweden)["cohort_shifted"].any()
