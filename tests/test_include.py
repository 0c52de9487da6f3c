"""Clinical columns as part of the model."""

import numpy as np
import pandas as pd
import pytest
from cohorts import table

import dcltool

QUICK = {"label": "label", "permutations": 0}


def aged(seed, marker=1.3, people=120):
    """Ten features only follow age, which is higher in cases. The last one is a real marker."""
    rng, y = np.random.default_rng(seed), np.arange(people) % 2
    age, X = rng.normal(size=people) + 1.6 * y, rng.normal(size=(people, 80))
    X[:, :10] = age[:, None] + 0.4 * X[:, :10]
    X[:, -1] += marker * y
    columns = {"age": (60 + 8 * age).round(), "sex": rng.choice(["F", "M"], people)}
    adata = table(X, label=np.array(["control", "case"])[y], **columns)
    adata.obs_names = f"c{seed}" + adata.obs_names
    return adata


@pytest.mark.parametrize("selector", ["forward", "anova", "svm-rfe"])
def test_the_panel_is_chosen_for_what_it_adds(selector):
    options = {"selector": selector, "max_features": 1, "repeats": 1, **QUICK}
    assert dcltool.discover(aged(0, 1), **options).panel["feature"][0] < "f0010"
    found = dcltool.discover(aged(0, 1), include="age,sex", **options)
    assert found.panel["feature"].tolist() == ["f0079"]
    assert found.formula["feature"].tolist() == ["(intercept)", "f0079", "age", "sex"]


def test_the_verdict_is_about_what_the_measurements_add():
    real = dcltool.discover(aged(0, 2.5), include="age,sex", **QUICK)
    assert real.summary["verdict"]["headline"] == "Better than chance"
    found = real.metrics["covariates"]
    assert found["together"]["auc"]["value"] == pytest.approx(real.metrics["auc"]["value"])
    assert found["alone"]["auc"]["value"] < found["together"]["auc"]["value"] - 0.05

    none = dcltool.discover(aged(2, 0), include="age,sex", **QUICK)
    verdict = none.summary["verdict"]
    assert verdict["doubts"] and "not shown to add to the clinical" in verdict["headline"]
    assert none.panel.empty and none.metrics["bsr"]["value"] > 0.7
    predicted = dcltool.predict(none.model, new := aged(1, 0))["predicted"]
    assert (predicted.to_numpy() == new.obs["label"]).mean() > 0.7


def test_a_test_cohort_and_predict_agree(tmp_path):
    train, new = aged(0), aged(1)
    new.obs.loc[new.obs_names[:5], "age"] = np.nan
    found = dcltool.discover(train, include="age,sex", test=new, repeats=1, **QUICK)
    found.write(tmp_path / "out")
    predicted = dcltool.predict(tmp_path / "out" / "model.dcl", new)
    np.testing.assert_allclose(
        predicted["score_case"], found.test_predictions["score_case"], atol=1e-9
    )
    for row in (0, 9):
        alone = dcltool.predict(found.model, new[row : row + 1])
        assert alone["score_case"][0] == predicted["score_case"][row]


@pytest.mark.parametrize(
    "recipe", [{"classifier": "rf"}, {"selector": "ifr-ssvm", "classifier": "ssvm"}]
)
def test_any_recipe_takes_them(recipe):
    adata = aged(0, 0, 60)[:, 10:].copy()
    params = {"repeats": 1} if "selector" in recipe else {"n_trees": 50}
    options = {"label": "label", "repeats": 1, "params": params, **recipe}
    plain, both = (dcltool.evaluate(adata[:, :8], include=i, **options) for i in (None, "age"))
    assert both.metrics["auc"]["value"] > plain.metrics["auc"]["value"] + 0.15


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda obs: obs.drop(columns="age"), "column 'age'"),
        (lambda obs: obs.assign(age=np.nan), "'age' is empty"),
        (lambda obs: obs.assign(sex=obs["sex"].map({"F": "female", "M": "male"})), "knows only"),
        (lambda obs: obs.assign(age=obs["age"].where(obs["age"] > 55, -999)), "-999"),
        (lambda obs: obs.assign(age="old"), "is a number"),
    ],
)
def test_new_samples_must_have_the_columns_as_training_did(change, message):
    model, new = dcltool.fit(aged(0), label="label", include="age,sex"), aged(1)
    new.obs = change(new.obs)
    with pytest.raises(dcltool.DclError, match=message):
        dcltool.predict(model, new)
    with pytest.raises(dcltool.DclError, match=message):
        dcltool.evaluate(aged(0), label="label", include="age,sex", test=new)


def test_an_age_in_other_units_is_flagged():
    model, new = dcltool.fit(aged(0), label="label", include="age", selector="anova"), aged(1)
    assert not dcltool.predict(model, new)["outside_range"].mean() > 0.1
    new.obs["age"] *= 12
    assert dcltool.predict(model, new)["outside_range"].all()


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (lambda obs: obs["label"].str.upper(), "gives 'label' away"),
        (lambda obs: obs["age"].where(obs["label"] == "case"), "gives 'label' away"),
        (
            lambda obs: "ward" + pd.Series(range(len(obs)), obs.index).astype(str),
            "a level of its own",
        ),
        (lambda obs: "same", "the same value"),
    ],
)
def test_a_column_that_no_new_patient_could_use_is_refused(column, message):
    adata = aged(0)
    adata.obs["extra"] = column(adata.obs)
    with pytest.raises(dcltool.DclError, match=f"{message}.*Leave it out of `include`"):
        dcltool.discover(adata, include="extra", **QUICK)


def test_bmi_is_no_copy_of_the_type_of_diabetes(real):
    model = dcltool.fit(dcltool.read(real("diabetes_type_lcms")), label="label", include="age,bmi")
    assert model.formula["feature"][-2:].tolist() == ["age", "bmi"]
