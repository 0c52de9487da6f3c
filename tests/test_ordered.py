"""What holds alike for a number and for a time to an event."""

import json
import re
from dataclasses import replace
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from cohorts import ROLES, analysis_of, graded, methods, quick
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

import dcltool
from dcltool.engine.splits import Splitter
from dcltool.validation.folds import pool, run_fold

PRIMARY = {"continuous": "r2", "survival": "c_index"}
SCORE = {"continuous": "predicted", "survival": "risk"}
FLAGS = {"continuous": "--outcome outcome", "survival": "--time time --event event"}
EVERY = [
    (target, *each) for target in ROLES for each in methods("selector", "classifier", target=target)
]
both = pytest.mark.parametrize("target", ROLES)


def recipe(target, kind, name):
    narrow = {"selector": "univariate", "n_features": 5} if name == "cox" else {}
    return ROLES[target] | narrow | {kind: name, "params": quick(kind, name)}


@pytest.mark.parametrize(("target", "kind", "name"), EVERY)
def test_noise_with_strong_subject_effects_scores_at_chance(target, kind, name):
    def score(seed):
        adata = graded(target, seed, 40, 3, signal=0, features=100)
        analysis = analysis_of(adata, label=None, **recipe(target, kind, name))
        samples, model = analysis.cohort.samples, analysis.model().uncalibrated()
        folds = (splitter := Splitter("kfold", seed, 5)).split(samples)
        held_out = pool(samples, splitter, [run_fold(model, samples, fold) for fold in folds])
        return samples.target.primary.value(held_out)

    assert (
        np.mean([score(seed) for seed in range(12)])
        < {"continuous": 0.05, "survival": 0.57}[target]
    )


@pytest.mark.parametrize(("target", "kind", "name"), EVERY)
def test_nothing_of_a_held_out_patient_reaches_anothers_prediction(target, kind, name):
    """That includes the intervals, the survival and the limits of the risk groups."""
    adata = graded(target, subjects=50, visits=2)
    adata.X[np.random.default_rng(0).random(adata.shape) < 0.1] = np.nan
    analysis = analysis_of(adata, label=None, **recipe(target, kind, name))
    samples, model = analysis.cohort.samples, analysis.model()
    fold = Splitter("kfold", 0, 3).split(samples)[0]
    X, y = samples.X.copy(), samples.target.y.copy()
    X[fold.test[1:]] *= 3
    y[fold.test] = y[fold.train[: len(fold.test)]]
    changed = replace(samples, X=X, outcome=replace(samples.target, y=y))
    before, after = (run_fold(model, each, fold).scores for each in (samples, changed))
    assert before.shape[1] >= 3 and not np.allclose(before[1:], after[1:])
    assert_allclose(before[0], after[0], rtol=1e-10)


def by_hand(formula, adata):
    """The score as docs/formula.md defines it."""
    total = np.full(adata.n_obs, formula["weight"][0])
    for term in formula[1:].itertuples():
        own = adata.obs if term.kind == "clinical" else adata.to_df()
        value = own[term.feature].to_numpy(float)
        value = value if term.log == "none" else np.log(value + term.offset) / np.log(int(term.log))
        total += term.weight * np.where(np.isnan(value), term.fill, value).clip(term.low, term.high)
    return total


def raw(target, seed, **sizes):
    adata, rng = graded(target, seed, 90, **sizes), np.random.default_rng(seed)
    adata.obs["bmi"] = rng.normal(25, 3, adata.n_obs) + adata.X[:, 0] - 20
    adata.X = np.where(rng.random(adata.shape) < 0.05, np.nan, 2**adata.X)
    return adata


@pytest.mark.parametrize(("target", "kind", "name"), [e for e in EVERY if e[1] == "classifier"])
def test_the_saved_model_and_its_formula_are_what_evaluate_tests(target, kind, name, tmp_path):
    train, new, options = raw(target, 0), raw(target, 1), recipe(target, kind, name)
    dcltool.fit(train, **options, include="bmi").write(tmp_path / "m")
    rows = dcltool.predict(model := dcltool.load_model(tmp_path / "m"), new)
    tested = dcltool.evaluate(train, test=new, **options, include="bmi").predictions
    shared = [column for column in rows if column in tested]
    assert len(shared) >= 4
    assert_frame_equal(rows[shared], tested[shared], check_dtype=False, atol=1e-8)
    if name != "rf":
        assert_allclose(by_hand(model.formula, new), rows[SCORE[target]], atol=1e-7)


def test_the_formulas_note_gives_the_survival_and_the_groups():
    model = dcltool.fit(raw("survival", 0), **ROLES["survival"], horizons=1)
    rows = dcltool.predict(model, raw("survival", 1))
    low, high, slope, base, _ = map(
        float, re.findall(r"-?\d+\.?\d*(?:e-\d+)?", model.formula["note"][0])
    )
    assert_allclose(base ** np.exp(slope * rows["risk"]), rows["survival_at_1"], atol=1e-4)
    groups = pd.cut(rows["risk"], [-np.inf, low, high, np.inf], labels=["low", "middle", "high"])
    assert list(groups) == list(rows["risk_group"])


@both
def test_discover_from_the_command_line(target, cli):
    for seed in (0, 1):
        dcltool.write(graded(target, seed, 160, visits=2), f"{seed}.h5ad")
    cli(f"preprocess 0.h5ad {FLAGS[target]} -o 0.h5ad")
    said = cli("discover 0.h5ad --test 1.h5ad --max-features 3 --repeats 1 -o found").stdout
    summary = json.loads(Path("found/metrics.json").read_text())
    assert summary["verdict"]["signal"]
    assert summary["metrics"][PRIMARY[target]]["p_value"] == 0.025
    panel = pd.read_table("found/panel.tsv")
    assert sorted(panel["feature"]) == ["f0000", "f0001", "f0002"] and {*panel["direction"]} == {
        "up"
    }
    page = re.sub("<[^>]*>", "", Path("found/report.html").read_text().partition("<body>")[2])
    for text in (said, page):
        assert not re.search(r"BSR|\bclass(es|ifier)?\b|\blabels?\b|cut-off|\bnan\b", text)
    said = " ".join(cli("predict found/model.dcl 1.h5ad -o new.tsv").stdout.split())
    assert f" is {summary['external']['metrics'][PRIMARY[target]]['value']:.2f} (95%" in said
    assert_allclose(
        *(pd.read_table(f)[SCORE[target]] for f in ("new.tsv", "found/test_predictions.tsv")),
        atol=1e-8,
    )


@both
def test_noise_gives_no_signal_and_a_model_that_says_so(target, tmp_path):
    found = dcltool.discover(graded(target, 1, signal=0), **ROLES[target], repeats=1)
    found.write(tmp_path)
    assert found.summary["verdict"]["headline"] == "Not distinguishable from chance"
    rows = dcltool.predict(tmp_path / "model.dcl", graded(target, 2))
    assert found.panel.empty and rows[SCORE[target]].isna().all() and "model_doubt" in rows


@both
def test_shards_and_jobs_change_nothing(target, tmp_path):
    adata, options = graded(target), ROLES[target] | {"repeats": 1, "permutations": 4}
    for number in (1, 2):
        dcltool.discover(adata, **options, shard=f"{number}/2").write(tmp_path / str(number))
    whole, *others = (
        dcltool.discover(adata, **options, **o) for o in ({}, {"merge": tmp_path}, {"jobs": 2})
    )
    for other in others:
        assert other.metrics == whole.metrics
        assert_frame_equal(other.predictions, whole.predictions)


@both
def test_tuning_comparing_and_collecting_agree_on_the_better(target, tmp_path):
    adata, roles = graded(target, subjects=100), ROLES[target]
    tuned = dcltool.evaluate(
        adata, **roles, selector="univariate", tune={"n_features": [1, 3]}, repeats=1
    )
    assert tuned.summary["validation"]["tuned"]["selector.n_features"]["3"] >= 4
    recipes = [f"selector=univariate n_features={size} name=top{size}" for size in (1, 3)]
    (compared := dcltool.compare(adata, recipes, **roles)).write(tmp_path / "compared")
    assert (
        list(compared.table["recipe"]) == ["top3", "top1"]
        and compared.table["behind_best_low"][1] > 0
    )
    for number, text in enumerate(recipes):
        dcltool.evaluate(adata, **roles, recipe=text).write(tmp_path / str(number))
    (collected := dcltool.collect([tmp_path / "0", tmp_path / "1"])).write(tmp_path / "collected")
    columns = [PRIMARY[target], "behind_best", "behind_best_high"]
    assert_allclose(collected.table[columns], compared.table[columns])


@both
@pytest.mark.parametrize("check", ["batch", "missingness", "label_copy"])
def test_the_checks_find_a_wrong_reason(target, check):
    adata, rng = graded(target, subjects=150, signal=0), np.random.default_rng(0)
    adata.obs["plate"] = rng.integers(3, size=150)

    def failed():
        return [
            each["name"] for each in dcltool.fit(adata, **ROLES[target]).header["failed_checks"]
        ]

    assert not failed()
    number = adata.obs.iloc[:, 0].to_numpy()
    if check == "batch":
        adata.obs["plate"] = pd.qcut(number, 3, labels=False)
    elif check == "missingness":
        adata.X[:, 10:][(number > np.median(number))[:, None] & (rng.random((150, 30)) < 0.3)] = (
            np.nan
        )
    else:
        adata.X[:, 7] = 20 + number / number.std()
    assert failed() == [check]


@both
def test_what_is_for_classes_says_so_and_names_what_fits(target):
    with pytest.raises(dcltool.DclError, match=r"anova is for classes only.*'univariate'"):
        dcltool.evaluate(graded(target), **ROLES[target], selector="anova")
    with pytest.raises(dcltool.DclError, match="needs an outcome that is a class"):
        dcltool.evaluate(graded(target), **ROLES[target], specificity=0.9)


def sites(target, signal=1.0, **last):
    parts = {name: graded(target, subjects=100, signal=signal, name=name) for name in "ab"}
    parts["c"] = graded(target, **{"subjects": 100, "signal": signal, "name": "c"} | last)
    return anndata.concat(parts, label="site")


@both
def test_a_cohort_on_another_level_is_named_and_calibration_repairs_it(target, tmp_path):
    adata = sites(target)
    adata.X[200:, :3] += 1.2
    (found := dcltool.discover(adata, **ROLES[target], cohort="site", permutations=0)).write(
        tmp_path
    )
    own = found.metrics["by_cohort"]
    assert [each["finding"] for each in own.values()][2] == "level moved"
    assert found.summary["verdict"]["headline"].endswith("the level moved")
    assert own["c"]["markers"]["higher"] and own["c"]["markers"]["same_direction"] >= 3
    if target == "continuous":
        assert own["c"]["r2"]["value"] < 0 < 0.55 < own["c"]["calibrated"]["r2"]["value"]
    else:
        point = own["c"]["calibrated"]["calibration"][-1]
        assert point["predicted"] == pytest.approx(point["observed"], abs=0.08)


@both
@pytest.mark.parametrize(
    ("signal", "finding"), [(1, "held"), (0, "markers did not replicate"), (-1, "order reversed")]
)
def test_a_test_cohort_gets_its_finding(target, signal, finding):
    adata = sites(target)
    adata = anndata.concat(
        {"ab": adata[:200], "c": graded(target, 3, 200, signal=signal)}, label="site"
    )
    found = dcltool.discover(adata, **ROLES[target], cohort="site", test_cohort="c", permutations=0)
    assert found.metrics["by_cohort"]["c"]["finding"] == finding
    assert found.summary["verdict"]["doubts"] == (finding != "held")


@both
def test_telling_the_cohorts_apart_earns_nothing(target):
    adata = sites(target, signal=0)
    adata.X[:100] += np.random.default_rng(0).normal(size=40)
    adata.obs.iloc[:100, 0] *= 3
    result = dcltool.evaluate(adata, **ROLES[target], cohort="site")
    for metrics in (result.metrics, result.metrics["within_cohorts"]):
        assert metrics[PRIMARY[target]]["ci"][0] < metrics[PRIMARY[target]]["chance"]
    assert dcltool.evaluate(adata, **ROLES[target]).summary["verdict"]["signal"]


@both
def test_a_held_out_cohorts_outcome_reaches_only_others_calibrated_predictions(target):
    adata, options = sites(target), ROLES[target] | {"cohort": "site", "test_cohort": "c"}
    before = dcltool.evaluate(adata, **options)
    adata.obs.iloc[-1, 0] *= 0.1
    after = dcltool.evaluate(adata, **options)
    last = "high" if target == "continuous" else before.predictions.columns[-3]
    assert_array_equal(before.predictions[last], after.predictions[last])
    first, second = (each.calibrated_predictions[last] for each in (before, after))
    assert first.iloc[-1] == second.iloc[-1] and not first.equals(second)


@both
@pytest.mark.parametrize("known", [True, False])
def test_calibrate_adapts_the_model_and_its_formula(target, known, cli):
    train, local, new = (raw(target, seed, features=10) for seed in range(3))
    model = dcltool.discover(train, **ROLES[target], permutations=0, repeats=1).model
    at_home = dcltool.predict(model, new)
    for adata in (local, new):
        adata.X = 40 * adata.X**0.8
    model.write("m.dcl"), dcltool.write(local, "local.h5ad")
    assert "--mix training" in " ".join(
        cli("calibrate m.dcl local.h5ad -o l.dcl", ok=False).output.split()
    )
    cli(f"calibrate m.dcl local.h5ad {FLAGS[target] if known else '--mix training'} -o l.dcl")
    frozen, adapted = (dcltool.predict(name, new) for name in ("m.dcl", "l.dcl"))
    column = at_home.columns[1 if target == "continuous" else 3]
    off = [
        np.abs(each[column] - at_home[column]).mean() / at_home[column].std()
        for each in (frozen, adapted)
    ]
    assert off[0] > 0.8 > 0.35 > off[1]
    formula = pd.read_table("l.formula.tsv", dtype={"log": str})
    assert_allclose(by_hand(formula, new), adapted[SCORE[target]], atol=1e-6)


@both
def test_a_laboratory_with_other_patients_keeps_their_level(target):
    """Its patients are those with the highest outcome or risk, measured as in training."""
    model = dcltool.fit(graded(target, subjects=300, features=10), **ROLES[target])
    others = graded(target, 1, 900, features=10)
    first = others.obs.iloc[:, 0]
    local = others[
        first > first.quantile(2 / 3) if target == "continuous" else others.X[:, :3].sum(1) > 60.7
    ]
    adapted = dcltool.predict(dcltool.calibrate(model, local[::2], **ROLES[target]), local[1::2])
    if target == "continuous":
        assert adapted["predicted"].mean() == pytest.approx(
            local[1::2].obs["outcome"].mean(), abs=2.5
        )
    else:
        column = adapted.columns[3]
        assert adapted[column].mean() == pytest.approx(
            dcltool.predict(model, local[1::2])[column].mean(), abs=0.1
        )
