"""Several cohorts in one file: what is learned from them, and how each is scored."""

import json
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from cohorts import MARKERS, methods, quick, site, study
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.linear_model import LinearRegression
from sklearn.metrics import balanced_accuracy_score, recall_score, roc_auc_score

import dcltool
from dcltool import DclError
from dcltool.engine.cohorts import levelled
from dcltool.engine.evidence import weigh_evidence
from dcltool.preprocessing.cohorts import CohortPreprocessor

ROLES = {"label": "label", "cohort": "cohort"}
SEARCH = {"selector": "forward", "classifier": "lda"}


def discover(adata, **options):
    return dcltool.discover(adata, **{"permutations": 0, "repeats": 1} | ROLES | options)


def unlogged(adata):
    adata.X = np.exp2(adata.X)
    return adata


@pytest.fixture(scope="module")
def three():
    """Their class mixes differ, and in C the markers read as if everyone were nearly a case."""
    return study(site("A", 45, 15), site("B", 20, 40), site("C", shift=1.5), site("D", 14, 0))


@pytest.fixture(scope="module")
def found(three):
    return discover(three, permutations=None)


def test_levels_are_those_of_a_two_way_regression():
    rng = np.random.default_rng(0)
    cohort, y = np.repeat([0, 1, 2, 3], 20), rng.integers(3, size=80)
    y[:20], y[20:40] = 0, y[20:40] % 2
    X = rng.normal(size=(80, 4)) + 3 * cohort[:, None] + y[:, None]
    design = np.hstack([np.eye(4)[cohort], np.eye(3)[y]])
    own = np.eye(4)[cohort] @ LinearRegression().fit(design, X).coef_.T[:4]
    assert_allclose(levelled(X, cohort, y), X - own + own.mean(axis=0), atol=1e-9)


def test_the_evidence_is_tested_within_cohorts(monkeypatch):
    monkeypatch.setattr("dcltool.engine.evidence.PRIOR", 0)
    rng = np.random.default_rng(0)
    cohort, y = np.repeat([0, 1], 40), np.repeat([0, 1, 0, 1], [32, 8, 8, 32])
    X = rng.normal(size=(80, 5)) + 4 * cohort[:, None] + 0.5 * y[:, None]
    left = [
        np.square(X - LinearRegression().fit(design, X).predict(design)).sum(axis=0)
        for design in (cohort[:, None], np.column_stack([cohort, y]))
    ]
    evidence = weigh_evidence(X, np.eye(2)[y], X[:, :0], None, np.eye(2)[cohort])
    assert_allclose(evidence.statistic, (left[0] - left[1]) / (left[1] / 77))


def test_an_effect_that_differs_counts_as_far_as_it_holds_without_its_best_cohort():
    rng, cohort, y = np.random.default_rng(0), np.repeat([0, 1, 2], 40), np.arange(120) % 5 < 2
    effects = np.array([[1, 1, 1], [4, 1, 0.5], [4, -1, -1]])
    X = rng.normal(size=(120, 3)) + effects.T[cohort] * y[:, None]

    def explained(rows):
        base = np.eye(3)[cohort[rows]]
        fits = (LinearRegression().fit(d, X[rows]).predict(d) for d in (base, np.c_[base, y[rows]]))
        return np.square(np.subtract(*fits)).sum(axis=0)

    within, checked = (
        weigh_evidence(X, np.eye(2)[y * 1], np.eye(3)[cohort], None, cohorts).statistic
        for cohorts in (None, np.eye(3)[cohort])
    )
    share = (explained(cohort > 0) / explained(cohort >= 0))[1]
    assert_allclose(checked / within, [1, share, 0], atol=1e-9)


def test_a_cohorts_units_change_nothing_that_is_learned():
    first, second = site("A", 50, 20), site("B", 15, 35, shift=5)
    y, cohort = study(first, second).obs["label"] == "case", np.repeat([0, 1], [70, 50])
    prepared = [
        CohortPreprocessor().fit_transform(np.vstack([first.X, X]), y.to_numpy(), cohort)
        for X in (second.X, np.exp2(second.X), (second.X - 20) / 3)
    ]
    for other in prepared[1:]:
        assert_allclose(other, prepared[0], atol=1e-8)
    # The controls of both lie at one level, although B has far more cases.
    levels = [prepared[0][~y & (cohort == c), :6].mean(axis=0) for c in (0, 1)]
    assert np.abs(np.subtract(*levels) @ np.resize([1, -1], 6) / 6) < 0.1


def test_the_training_samples_are_prepared_as_new_ones_of_their_cohort():
    parts = [dcltool.example("simulated", seed=s, features=200, missing=0.2) for s in (0, 1)]
    X, cohort = np.vstack([parts[0].X, np.log2(parts[1].X)]), np.repeat([3, 5], 120)
    X[cohort == 5, 7] = np.nan
    y = np.concatenate([part.obs["label"].cat.codes for part in parts])
    for options in ({}, {"normalize": "median"}, {"scale": "minmax"}, {"impute": "min"}):
        fitted = CohortPreprocessor(**options)
        prepared = fitted.fit_transform(X, y, cohort)
        assert np.isfinite(prepared).all()
        assert_allclose(fitted.transform(X, cohort=cohort), prepared, atol=1e-9)


def test_a_gap_is_a_low_value_only_where_faint_features_have_the_most():
    faint = dcltool.example("simulated", features=200, missing=0.2)
    y, none = faint.obs["label"].cat.codes.to_numpy(), np.zeros(faint.n_obs, int)
    random = dcltool.example("simulated", features=200, missing=0).X
    random[np.random.default_rng(0).random(random.shape) < 0.2] = np.nan
    for X, low in ((faint.X, True), (random, False)):
        (fitted := CohortPreprocessor()).fit_transform(X, y, none)
        assert fitted.fills_low == low
    (fitted := CohortPreprocessor(label_free=(0,))).fit_transform(random, y, none)
    assert fitted.fills_low


def test_the_panel_is_what_the_cohorts_agree_on():
    """Ten features follow the class in A alone, and ten follow the cohorts' class mixes."""
    sites = [site("A", 40, 40, 1), site("B", 60, 15, 1), unlogged(site("C", 15, 60, 1))]
    sites[0].X[40:, 10:20] += 4
    sites[2].X[:, 20:30] *= 30
    panel = dcltool.fit(study(*sites), **ROLES, **SEARCH).panel
    assert set(MARKERS) <= set(panel)
    assert not {f"f{i:04}" for i in range(10, 20)} & set(panel) and len(panel) <= 9


def test_the_headline_is_the_mean_of_the_held_out_cohorts(three, found):
    table, metrics = found.predictions, found.metrics
    assert found.summary["validation"]["scheme"] == "cohort"
    assert (table.groupby("cohort")["fold"].nunique() == 1).all() and len(table) == three.n_obs
    expected = {}
    for name, own in table[table["cohort"] != "D"].groupby("cohort"):
        expected[name] = {
            "bsr": balanced_accuracy_score(own["label"], own["predicted"]),
            "auc": roc_auc_score(own["label"] == "case", own["score_case"]),
            "tpr": recall_score(own["label"], own["predicted"], pos_label="case"),
            "tnr": recall_score(own["label"], own["predicted"], pos_label="control"),
        }
        own = metrics["by_cohort"][name]
        assert {k: own[k]["value"] for k in expected[name]} == pytest.approx(expected[name])
        assert {"roc", "calibration", "confusion", "clinical_use"} <= own.keys()
    for key, value in pd.DataFrame(expected).mean(axis=1).items():
        assert metrics[key]["value"] == pytest.approx(value)
        assert metrics[key]["ci"][0] < value < metrics[key]["ci"][1]
    alone = (table["predicted"][table["cohort"] == "D"] == "control").mean()
    assert metrics["by_cohort"]["D"]["tnr"]["value"] == pytest.approx(alone)
    assert metrics["within_cohorts"]["bsr"]["value"] > metrics["bsr"]["value"] + 0.05


def test_each_held_out_cohort_gets_the_model_that_fit_makes_of_the_others(three, found):
    others, held = (three[(three.obs["cohort"] == "C") == own].copy() for own in (False, True))
    table = dcltool.predict(dcltool.fit(others, **ROLES, **SEARCH), held)
    own = found.predictions[found.predictions["cohort"] == "C"]
    assert own["predicted"].tolist() == table["predicted"].tolist()
    aside = discover(three, test_cohort="C")
    assert_allclose(aside.test_predictions["score_case"], table["score_case"], atol=1e-9)
    assert set(aside.predictions["cohort"]) == {"A", "B", "D"}
    assert aside.metrics["by_cohort"]["C"]["test"] and aside.model.header["cohorts"] == [*"ABD"]
    assert aside.summary["verdict"]["headline"] == (
        "Better than chance in these cohorts, but the model did not hold in the test cohort: the "
        "cut-off moved"
    )


@pytest.mark.parametrize(("kind", "name"), methods("selector", "reducer", "classifier"))
def test_a_held_out_cohort_has_no_part_in_its_frozen_predictions(kind, name):
    sites = [site(each, 8 + i, 8, features=24) for i, each in enumerate("AB")]
    held, options = site("C", 5, 5, features=24), {kind: name, "params": quick(kind, name)}

    def predictions(own):
        analysis = {"test_cohort": "C", **ROLES, **options}
        table = dcltool.evaluate(study(*sites, own), **analysis).predictions
        return table.drop(columns="label").set_index("sample").loc[held.obs_names[:3]]

    other = held.copy()
    other.obs["label"] = held.obs["label"].to_numpy()[::-1]
    other.X[3:] = other.X[3:, ::-1] * 2
    assert_frame_equal(predictions(other), predictions(held), rtol=1e-7, atol=1e-9)


def test_a_cohort_in_its_turn_has_no_part_in_its_frozen_predictions(three):
    adata = three.copy()
    adata.obs["age"] = np.random.default_rng(0).normal(60, 10, adata.n_obs)
    other, own = adata.copy(), np.flatnonzero(adata.obs["cohort"] == "B")
    other.obs.iloc[own, 0] = np.random.default_rng(0).permutation(adata.obs["label"].iloc[own])
    other.X[own[5:]] *= 3
    first, second = (
        discover(each, include="age").predictions.drop(columns="label").iloc[own[:5]]
        for each in (adata, other)
    )
    assert_frame_equal(first, second, rtol=1e-7, atol=1e-9)


@pytest.mark.parametrize("row", [0, 17, 31, 59])
def test_nobody_is_scored_by_a_calibration_that_used_their_label(row):
    sites = [site("A"), site("B", shift=1)]

    def calibrated():
        found = dcltool.evaluate(study(*sites), **ROLES, **SEARCH)
        return found.calibrated_predictions.set_index("sample")["score_case"][sites[1].obs_names]

    before, labels = calibrated(), sites[1].obs["label"]
    sites[1].obs.iloc[row, 0] = "case" if labels.iloc[row] == "control" else "control"
    changed = calibrated() != before
    assert not changed.iloc[row] and changed.sum() == 54  # All but their own tenth.


def test_the_calibrated_score_is_that_of_its_table(found):
    table = found.calibrated_predictions
    for name, own in table[table["cohort"] != "D"].groupby("cohort"):
        expected = balanced_accuracy_score(own["label"], own["predicted"])
        assert found.metrics["by_cohort"][name]["calibrated"]["bsr"]["value"] == pytest.approx(
            expected
        )
    assert found.metrics["by_cohort"]["C"]["calibrated"]["bsr"]["value"] > 0.9


@pytest.mark.parametrize("recipe", ["discover", "classifier=logistic", "selector=anova"])
def test_cohorts_confounded_with_the_class_score_chance(recipe):
    scores, claims = [], 0
    for seed in range(8):
        sites = [
            site(name, *mix, effect=0, seed=seed)
            for name, mix in zip("ABCD", [(36, 4), (4, 36), (34, 6), (6, 34)], strict=True)
        ]
        for each in sites[1::2]:
            each.X += np.random.default_rng(seed).normal(0, 2, each.n_vars)
        found = dcltool.evaluate(study(*sites), **ROLES, recipe=recipe, repeats=1)
        metrics = found.metrics
        scores.append(
            [m["bsr"]["value"] for m in (metrics, metrics["calibrated"], metrics["within_cohorts"])]
        )
        claims += not found.summary["verdict"]["headline"].startswith("Not distinguishable")
    assert_allclose(np.mean(scores, axis=0), 0.5, atol=0.05)
    assert not claims
    # Without the column, the same samples seem to show a signal.
    pooled = dcltool.evaluate(study(*sites), label="label", recipe=recipe, repeats=1)
    assert pooled.summary["verdict"]["headline"].startswith("Above chance")


def test_a_clinical_column_gets_no_credit_for_following_the_cohorts():
    sites = [site("A", 80, 10), site("B", 10, 80)]
    for each, mean in zip(sites, (50, 70), strict=True):
        each.obs["age"] = np.random.default_rng(mean).normal(mean, 5, each.n_obs)
    found = discover(study(*sites), include="age")
    weights = found.formula.set_index("feature")["weight"]
    assert abs(weights["age"]) * 5 < weights[MARKERS].abs().mean() / 2
    for name in "AB":
        added = found.metrics["by_cohort"][name]["covariates"]
        assert added["added"]["auc"]["value"] > 0.2 and added["alone"]["auc"]["ci"][0] < 0.5


@pytest.mark.parametrize(
    ("sites", "options", "message"),
    [
        ([("A", 20, 0), ("B", 0, 20)], {}, "confounded: A has 'control'; B has 'case'"),
        ([("A", 20, 20), ("B", 1, 1)], {}, "'B' of 'cohort' has fewer than 3 subjects"),
        ([("A",), ("B",)], {"test_cohort": "b"}, "Unknown cohort 'b'. Did you mean 'B'"),
        ([("A",), ("B",)], {"test_cohort": ["A", "B"]}, "leaves no cohort to train on"),
        ([("A",), ("B",)], {"test_cohort": "A", "cohort": None}, "needs the column of cohorts"),
        ([("A",), ("B", 9, 0)], {"test_cohort": "B"}, "only one class, 'control'"),
        ([("A",), ("B", 9, 0), ("C", 0, 9)], {"test_cohort": [*"BC"]}, "test cohort: Cohort and"),
        ([("A",), ("B",)], {"test_cohort": "B", "test": site("C")}, "Use one of them"),
        ([("A",), ("B",)], {"cohort": "centre"}, "Unknown column 'centre'"),
    ],
)
def test_refusals(sites, options, message):
    with pytest.raises(DclError, match=message):
        discover(study(*(site(*each) for each in sites)), **options)


def test_a_correction_is_refused_beside_cohorts_and_points_to_calibrate():
    adata = study(site("A"), site("B"))
    dcltool.preprocess(adata, batch="cohort", correct="center")
    with pytest.raises(DclError, match="cannot follow a batch correction"):
        discover(adata)
    found = dcltool.evaluate(adata, label="label", cv="batch")
    assert any(
        "same mix of classes" in n and "dcltool calibrate" in n for n in found.summary["notes"]
    )
    assert "calibrated" not in found.metrics and found.metrics["by_cohort"].keys() == {"A", "B"}


def test_cohorts_that_cannot_take_turns_are_scored_within():
    found = discover(study(site("A"), site("B", 20, 0, shift=3)))
    assert found.summary["validation"]["scheme"] == "kfold"
    assert any("without the subjects of A the others cannot" in n for n in found.summary["notes"])
    own = found.predictions[found.predictions["cohort"] == "A"]
    expected = balanced_accuracy_score(own["label"], own["predicted"])
    assert found.metrics["bsr"]["value"] == pytest.approx(expected)
    assert "for these cohorts only" in found.summary["verdict"]["evidence"]


@pytest.mark.parametrize("cohort", ["cohort", None])
def test_one_cohort_is_said_to_be_one_setting(cohort):
    verdict = discover(site("A"), cohort=cohort, repeats=3).summary["verdict"]
    assert verdict["headline"] == "Better than chance" and verdict["cause"] is None
    assert "This score is for this setting only" in verdict["evidence"]


@pytest.mark.parametrize(
    ("second", "cause", "in_turn", "tested"),
    [
        ({}, "held", "Better than chance", "Better than chance"),
        (
            {"shift": 4},
            "cut-off moved",
            "The markers replicate, but the cut-off moved",
            "Better than chance in this cohort, but it did not hold in the second: the cut-off "
            "moved",
        ),
        (
            {"effect": 0, "seed": 1},
            "markers did not replicate",
            "Not distinguishable from chance in new patients: the markers did not replicate",
            "Better than chance in this cohort, but it did not hold in the second: the markers did "
            "not replicate",
        ),
    ],
)
def test_the_verdict_tells_why_it_did_not_hold(second, cause, in_turn, tested):
    first, other = site("A", 40, 40), site("B", 40, 40, **second)
    step = {"cut-off moved": "dcltool calibrate", "held": "still rank"}.get(cause, "cannot repair")
    for found, headline in (
        (discover(study(first, other)), in_turn),
        (discover(first, cohort=None, test=other, repeats=3), tested),
        (dcltool.evaluate(first, label="label", test=other, **SEARCH), in_turn),
    ):
        verdict = found.summary["verdict"]
        assert (verdict["headline"], verdict["cause"]) == (headline, cause)
        assert step in verdict["evidence"] and "this setting only" not in verdict["evidence"]


def test_the_one_cohort_that_differs_is_named():
    found = discover(study(site("A"), site("B"), site("C", shift=1.5), site("D")))
    findings = {name: own["finding"] for name, own in found.metrics["by_cohort"].items()}
    assert findings["C"] == "cut-off moved" and findings["A"] == findings["B"] == "held"
    assert found.summary["verdict"]["headline"] == "Better than chance, but the cut-off moved"
    assert (
        "The cut-off moved in cohort C: sensitivity was 100%"
        in found.summary["verdict"]["evidence"]
    )
    sites = site("A", 40, 40), site("B", 40, 40), site("C", 40, 40), site("D", 40, 40, effect=0)
    headline = discover(study(*sites)).summary["verdict"]["headline"]
    assert headline == "Better than chance, but the markers did not replicate in cohort D"


def test_each_markers_effect_shift_and_gaps():
    first, second = site("A", 300, 300), site("B", 100, 300)
    second.X[:, 0] += 2
    second.X[100:, 2] -= 1.5
    second.X[::2, 4] = np.nan
    found = discover(first, cohort=None, test=second, max_features=6)
    table = found.markers.set_index(["cohort", "feature"])
    own, theirs = (table.loc[name].loc[MARKERS] for name in ("training cohort", "test cohort"))
    assert_allclose(own["effect_size"], np.resize([1.5, -1.5], 6), atol=0.25)
    assert_allclose(theirs["effect_size"], [1.5, -1.5, 0, -1.5, 1.5, -1.5], atol=0.35)
    assert_allclose(theirs["shift"], [2, 0, -1.5 * 0.75, 0, 0, 0], atol=0.25)
    assert theirs["missing"].tolist() == [0, 0, 0, 0, 0.5, 0] and own["shift"].isna().all()
    summed = found.metrics["by_cohort"]["test cohort"]["markers"]
    assert summed["higher"] == ["f0000"] and summed["missing"] == ["f0004"]


def test_batches_held_out_get_results_of_their_own():
    adata = study(site("A"), site("B"), site("C", shift=2))
    found = dcltool.evaluate(adata, label="label", batch="cohort", cv="batch", **SEARCH)
    own, last = found.metrics["by_cohort"]["C"], found.predictions.query("fold == 3")
    assert own["bsr"]["value"] == pytest.approx(
        balanced_accuracy_score(last["label"], last["predicted"])
    )
    assert own["finding"] == "cut-off moved" and own["calibrated"]["bsr"]["value"] > 0.85
    assert "Held-out batch" in repr(found) and "forest" in found.figures()


def test_cohorts_may_lack_classes_and_features(tmp_path):
    parts = [dcltool.example("simulated", seed=s, classes=3, visits=1, effect=3) for s in range(4)]
    parts[0], parts[1] = parts[0][parts[0].obs["label"] != "type2"], parts[1][:, 100:]
    adata = anndata.concat(parts, join="outer", label="cohort", keys=[*"ABCD"])
    found = discover(adata, covariates="visit")
    assert found.metrics["by_cohort"]["A"]["bsr"]["chance"] == 0.5
    assert found.metrics["bsr"]["chance"] == pytest.approx((1 / 4 + 3 * 1 / 3) / 3)
    assert found.metrics["bsr"]["value"] > 0.8
    found.write(tmp_path / "out")
    assert "the model recognised" in (tmp_path / "out/report.html").read_text()


def test_the_formula_is_for_a_scale_that_some_cohort_has():
    adata = study(site("A"), site("B", scale=0.1), site("C", 20, 20), unlogged(site("D", 50, 50)))
    model = dcltool.fit(adata, **ROLES, **SEARCH)
    assert model.header["units"] == ["A", "C"]
    assert "the formula is for that of 'A', 'C'" in model.formula["note"][0]
    new = site("E")
    assert (dcltool.predict(model, new)["predicted"] == new.obs["label"].to_numpy()).mean() > 0.9


def test_shards_and_jobs_give_the_same_result(three):
    options = {"permutations": 4, "max_features": 3}
    whole = discover(three, **options)
    shards = [discover(three, **options, shard=f"{i}/2") for i in (1, 2)]
    for other in (discover(three, **options, merge=shards), discover(three, **options, jobs=2)):
        assert other.metrics == whole.metrics


def test_the_commands_remember_the_column_and_collect_reads_the_result(cli, three):
    three.write_h5ad("in.h5ad")
    cli("preprocess in.h5ad --label label --cohort cohort -o set.h5ad")
    layer = dcltool.read("set.h5ad").layers["preprocessed"][three.obs["label"] == "control", 0]
    means = (
        pd.Series(layer).groupby(three.obs.query("label == 'control'")["cohort"].to_numpy()).mean()
    )
    assert np.ptp(means) < 0.3  # The shift of C is gone.
    cli("select set.h5ad --method anova --n-features 4 -o anova.h5ad")
    said = cli("evaluate anova.h5ad --repeats 1 -o a").stdout
    assert "Leave-one-cohort-out" in said and "cut-off moved" in said
    cli("discover set.h5ad --permutations 0 --repeats 1 -o b")
    names = "forest.png", "markers.pdf", "markers.tsv", "calibrated_predictions.tsv"
    assert all(Path(folder, name).exists() for folder in "ab" for name in names)
    cli("collect a b -o both")
    (group,) = json.loads(Path("both/collection.json").read_text())["groups"]
    table = dcltool.compare(three, ["discover", "selector=anova n_features=4"], **ROLES).table
    assert [row["bsr"]["value"] for row in group["recipes"]] == pytest.approx(table["bsr"].tolist())
    assert "Leave-one-cohort" not in cli("evaluate set.h5ad --cohort none --repeats 1 -o c").stdout


def test_a_cohorts_name_stays_text(tmp_path):
    discover(study(site("<b>$x$"), site("value"), site("=1+1"))).write(tmp_path / "out")
    page = (tmp_path / "out/report.html").read_text()
    assert "&lt;b&gt;$x$" in page and "<b>$x$" not in page
    assert "\t=1+1" not in (tmp_path / "out/markers.tsv").read_text()


def test_the_alzheimer_report_says_how_each_site_did_and_why(real_file, tmp_path):
    found = discover(dcltool.read(real_file("cohorts/alzheimer_csf.h5ad")))
    found.write(tmp_path / "out")
    page, sweden = (tmp_path / "out/report.html").read_text(), found.metrics["by_cohort"]["Sweden"]
    assert all(f"<b>{name}. " in page for name in ("Berlin", "Kiel", "Magdeburg"))
    assert "<b>Sweden. The cut-off moved.</b>" in page and sweden["markers"]["missing"]
    assert sweden["auc"]["value"] > 0.85 > 0.65 > sweden["tpr"]["value"]
    assert sweden["calibrated"]["tpr"]["value"] > 0.75


def test_samples_of_one_scale_are_no_twins_and_a_person_in_two_cohorts_is():
    first, second, third = site("A"), site("B"), site("C", 15, 15)
    second.X[7] = first.X[3] + np.random.default_rng(0).normal(0, 0.1, 60)
    second.X += np.random.default_rng(1).normal(0, 5, 60)
    adata = study(first, second, unlogged(third))
    found = discover(adata)
    (check,) = (each for each in found.summary["checks"] if each["name"] == "duplicates")
    assert check["sets"] == [["As003", "Bs007"]]
    with pytest.raises(DclError, match=r"repeats the values of training samples.*'Bs007'"):
        discover(adata, test_cohort="B")


def test_a_wild_value_in_one_cohort_costs_no_marker():
    sites = site("A"), site("B")
    sites[0].X[3, 0] = 90
    assert "f0000" in dcltool.fit(study(*sites), **ROLES, **SEARCH).panel


def test_a_marker_is_judged_in_the_cohorts_that_measured_it():
    sites = site("A"), site("B"), site("C", 50, 50)
    sites[2].X[:, :30] = np.nan
    found = discover(study(*sites))
    assert set(MARKERS) <= set(found.panel["feature"])
    cohorts = found.metrics["by_cohort"]
    assert cohorts["A"]["auc"]["value"] > 0.95 and cohorts["B"]["auc"]["value"] > 0.95
    assert set(MARKERS) <= set(cohorts["C"]["markers"]["missing"])
    headline = found.summary["verdict"]["headline"]
    assert headline == "Better than chance, but the markers were not measured in cohort C"
    # The values that stand in for C's must not narrow the formula's limits.
    both, all_three = (
        dcltool.fit(study(*each), **ROLES, **SEARCH).formula.set_index("feature").loc[MARKERS]
        for each in (sites[:2], sites)
    )
    assert_allclose(all_three[["low", "high"]], both[["low", "high"]], rtol=0.02)


@pytest.mark.parametrize(
    ("effect", "finding", "ending"),
    [
        (-1.5, "classes reversed", "point the wrong way in cohort F"),
        (0, "markers did not replicate", "did not replicate in cohort F"),
    ],
)
def test_one_odd_cohort_neither_hides_the_markers_nor_goes_unnamed(effect, finding, ending):
    found = discover(study(*map(site, "ABCDE"), site("F", effect=effect)))
    assert set(MARKERS) <= set(found.panel["feature"])
    findings = [own["finding"] for own in found.metrics["by_cohort"].values()]
    assert findings == ["held"] * 5 + [finding]
    assert found.summary["verdict"]["headline"] == f"Better than chance, but the markers {ending}"


def test_cohorts_too_small_to_train_on_are_no_failure_to_replicate():
    found = discover(study(site("A", 80, 80, 1), site("B", 2, 2, 1), site("C", 2, 2, 1)))
    verdict = found.summary["verdict"]
    assert found.metrics["by_cohort"]["A"]["finding"] == "no markers from the others"
    assert "Without cohort A, the others gave no markers" in verdict["evidence"]
    assert "did not replicate" not in verdict["headline"] + verdict["evidence"]


def test_a_cohort_of_one_class_does_not_move_the_others_cut_off():
    found = discover(study(site("A"), site("B"), site("C", 0, 60, effect=-1)))
    assert all(found.metrics["by_cohort"][name]["tnr"]["value"] > 0.85 for name in "AB")


def test_both_areas_are_quoted_for_a_cohort_on_another_scale(tmp_path):
    found = discover(study(site("A", 40, 40), unlogged(site("B"))))
    frozen, local = (m["auc"]["value"] for m in (found.metrics, found.metrics["calibrated"]))
    said = f"AUC {frozen:.2f} frozen and {local:.2f} once calibrated"
    assert said in found.summary["verdict"]["evidence"] and local > frozen + 0.3
    assert not any("--log" in note for note in found.summary["notes"])
    found.write(tmp_path / "out")
    assert "on another scale than the model" in (tmp_path / "out/report.html").read_text()
