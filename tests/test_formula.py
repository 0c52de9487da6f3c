"""formula.tsv, applied without dcltool, gives the scores of `predict`."""

import re
import shutil
import subprocess
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax

import dcltool

MANUAL = (Path(__file__).parents[1] / "docs" / "formula.md").read_text()
IN_R = MANUAL.split("```r")[1].split("```")[0] + 'cat(sprintf("%.15f", probability), sep = "\\n")'


def applied(formula, values):
    """Samples × columns of weights."""
    weights = formula.filter(regex="^weight").to_numpy()
    scores = np.tile(weights[0], (len(values), 1))
    for term, weight in zip(formula[1:].itertuples(), weights[1:], strict=True):
        v = values[term.feature]
        v = (v == term.level).astype(float).mask(v.isna()) if term.level else v.astype(float)
        with np.errstate(divide="ignore"):
            v = v if term.log == "none" else np.log(v + term.offset) / np.log(int(term.log))
        scores += np.outer(v.fillna(term.fill).clip(term.low, term.high), weight)
    return scores


def read(path):
    return pd.read_table(path, dtype={"log": str, "level": str}, keep_default_na=False)


def cohorts(classes=2, **more):
    """New samples have gaps, zeros, and values far beyond the training range."""
    size = {"subjects": 36, "features": 40, "effect": 2, "classes": classes, **more}
    train, new = (dcltool.example("simulated", seed=seed, **size) for seed in (0, 1))
    rng = np.random.default_rng(0)
    new.X *= rng.choice([1, 0, 1e-9, 1e6], new.shape, p=[0.85, 0.05, 0.05, 0.05])
    for adata in (train, new):
        adata.obs["age"] = rng.uniform(30, 80, adata.n_obs).round()
        adata.obs["site"] = rng.choice(["north", "south", "west"], adata.n_obs).astype(object)
        adata.obs.iloc[:3, -2], adata.obs.iloc[2:6, -1] = np.nan, np.nan
    new.obs.iloc[7, -2] = 101
    return train, new


def values_of(adata):
    return adata.to_df().join(adata.obs[["age", "site"]])


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "recipe",
    [
        {"selector": "forward", "classifier": "lda"},
        {"selector": "forward", "classifier": "lda", "include": "age,site"},
        {"classifier": "lda", "params": {"log": "10", "impute": "median", "scale": "minmax"}},
        {"selector": "anova", "params": {"impute": "zero", "scale": "none"}},
        {"selector": "anova", "params": {"log": "none", "impute": "min"}, "include": "site"},
        {"selector": "anova", "reducer": "pca", "include": "age"},
        {"selector": "anova", "tune": {"n_features": [2, 5]}},
        {"classifier": "lasso"},
        {"classifier": "elastic-net"},
        {"classifier": "pls-da"},
    ],
    ids=str,
)
def test_a_linear_recipe_is_its_formula(recipe, classes):
    train, new = cohorts(classes)
    model = dcltool.fit(train, label="label", **recipe)
    table, scores = dcltool.predict(model, new), applied(model.formula, values_of(new))
    called = table["predicted"].notna()
    if classes == 2:
        assert_allclose(expit(scores[called, 0]), table["score_case"][called], atol=1e-6)
    else:
        names = [name.replace("weight", "score") for name in model.formula.filter(regex="^weight")]
        assert_allclose(softmax(scores, axis=1)[called], table[names][called], atol=1e-6)
    assert called.mean() > 0.9 and scores.std() > 0.3


@pytest.mark.parametrize("positive", ["case", "control"])
@pytest.mark.parametrize("classifier", ["lda", "svm", "ssvm"])
def test_the_score_is_for_the_positive_class_with_an_offset_for_zeros(classifier, positive):
    train, new = cohorts(missing=0)
    train.X[::7, ::3] = 0
    model = dcltool.fit(train, label="label", classifier=classifier, positive=positive)
    assert (model.formula["offset"][1:] > 0).all()
    scores, margin = applied(model.formula, values_of(new))[:, 0], classifier != "lda"
    expected = dcltool.predict(model, new)[f"score_{positive}"]
    assert_allclose(scores if margin else expit(scores), expected, atol=1e-6)
    assert ("gives no probability" in model.formula["note"][0]) == margin


def test_plain_r_from_the_manual_gets_the_same_scores(cli):
    if not shutil.which("Rscript"):
        pytest.skip("R is absent; scripts/setup-r installs it")
    train, new = cohorts()
    dcltool.write(train, "train.h5ad")
    dcltool.write(new, "new.h5ad")
    cli("discover train.h5ad --label label --include age,site --permutations 0 -o results")
    cli("predict results/model.dcl new.h5ad -o p.tsv")
    values_of(new).to_csv("patients.csv")
    Path("apply.R").write_text(IN_R)
    printed = subprocess.run(["Rscript", "apply.R"], capture_output=True, text=True, check=True)
    expected = pd.read_table("p.tsv")["score_case"]
    assert_allclose(np.array(printed.stdout.split(), float), expected, atol=1e-6)
    assert_allclose(
        expit(applied(read("results/formula.tsv"), values_of(new))[:, 0]), expected, atol=1e-6
    )


@pytest.mark.parametrize("name", ["covid_cohort1", "septic_aki_dia", "colon"])
def test_real_cohorts_with_their_gaps(name, real, tmp_path):
    adata = dcltool.read(real(name))
    found = dcltool.discover(adata, label="label", repeats=1, permutations=0)
    found.write(tmp_path / "out")
    scores = applied(read(tmp_path / "out" / "formula.tsv"), adata.to_df())
    table = dcltool.predict(found.model, adata)
    if (case := found.summary["positive"]) is None:
        assert_allclose(softmax(scores, axis=1), table.filter(regex="^score_"), atol=1e-6)
    else:
        assert_allclose(expit(scores[:, 0]), table[f"score_{case}"], atol=1e-6)


def test_the_note_says_all_that_median_normalisation_needs():
    train, new = cohorts()
    new.X[new.X == 0] = np.nan
    model = dcltool.fit(train, label="label", selector="anova", params={"normalize": "median"})
    note = model.formula["note"][0]
    assert "not enough on its own" in note and "all 40 features" in note
    level = float(re.search(r"is ([\d.]+\d)", note.split("median")[1])[1])
    logs = np.log2(new.to_df().clip(lower=np.nanmin(train.X) / 2))
    shifted = 2 ** logs.sub(logs.median(axis=1) - level, axis=0)
    expected = dcltool.predict(model, new)["score_case"]
    assert_allclose(expit(applied(model.formula, shifted)[:, 0]), expected, atol=1e-6)


@pytest.mark.parametrize(
    "preparing", [{"normalize": "quantile"}, {"correct": "center", "batch": "batch"}]
)
def test_the_report_says_beside_the_formula_what_else_it_needs(preparing, cohort, tmp_path):
    dcltool.preprocess(cohort, label="label", **preparing)
    dcltool.discover(cohort, permutations=0, repeats=1).write(tmp_path / "out")
    section = (tmp_path / "out" / "report.html").read_text().split("<h2>The formula")[1]
    assert "not enough on its own" in section[:200] and "× adjusted PROT" in section


def rows_of(table):
    rows = re.findall(r"<tr[^>]*>(.*?)</tr>", table, re.DOTALL)
    return [[unescape(cell) for cell in re.findall(r"<td>(.*?)</td>", row)] for row in rows[1:]]


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


def test_the_printed_formula_and_its_example_agree_with_predict(tmp_path):
    train, new = cohorts()
    found = dcltool.discover(train, label="label", include="age", permutations=0, specificity=0.9)
    found.write(tmp_path / "out")
    page = (tmp_path / "out" / "report.html").read_text()
    terms, worked = map(
        rows_of, re.findall(r'class="numbers terms">(.*?)</table>', page, re.DOTALL)
    )

    patient = new[:1].copy()
    for name, measured, *_ in worked[:-2]:
        value = np.nan if measured == "missing" else number(measured)
        patient.obs["age"] = value if name == "age" else patient.obs["age"]
        patient.X[0, patient.var_names == name] = value
    probability = dcltool.predict(found.model, patient)["score_case"][0]
    assert expit(number(worked[-1][-1])) == pytest.approx(probability, abs=0.002)
    assert sum(number(row[-1]) for row in worked[:-1]) == pytest.approx(
        number(worked[-1][-1]), abs=0.05
    )

    values, score = values_of(new), number(terms[-1][-1])
    for term, fill, low, high, weight in terms[:-1]:
        name = term.removeprefix("log2(").removesuffix(")")
        value = values[name].fillna(number(fill)).clip(number(low), number(high))
        score += number(weight) * (value if name == term else np.log2(value))
    table = dcltool.predict(found.model, new)
    assert_allclose(expit(score), table["score_case"], atol=0.01)
    limit = number(re.search(r"specificity of 90%, the cut-off is (\S+\d)", page)[1])
    clear = (score - limit).abs().to_numpy() > 0.05
    assert ((score > limit).to_numpy() == table["passes_case"])[clear].all()


@pytest.mark.parametrize(
    "recipe",
    [{"classifier": "rf"}, {"classifier": "svm"}, {"reducer": "pca", "classifier": "lda"}],
    ids=str,
)
def test_what_is_no_one_sum_has_no_formula(recipe):
    assert dcltool.fit(cohorts(3)[0], label="label", **recipe).formula is None


def test_fit_keeps_the_formula_beside_the_model_in_step_with_it(cli, cohort):
    cohort.write_h5ad("in.h5ad")
    fit, formula = "fit in.h5ad --label label --selector anova", Path("m.formula.tsv")
    assert "m.formula.tsv" in cli(fit, "-o m.dcl").stdout and len(read(formula)) == 21
    cli(fit, "--n-features 3 -o m.dcl")
    assert len(read(formula)) == 4
    cli(fit, "--classifier gaussian -o m.dcl")
    assert not formula.exists()

    formula.write_text("mine")
    before = Path("m.dcl").read_bytes()
    assert "would replace m.formula.tsv" in cli(fit, "-o m.dcl", ok=False).stderr
    assert "is not linear" in cli(fit, "--classifier rf --formula f.tsv -o m.dcl", ok=False).stderr
    assert Path("m.dcl").read_bytes() == before and not Path("f.tsv").exists()
    cli(fit, "--formula f.tsv -o m.dcl")
    assert formula.read_text() == "mine" and len(read("f.tsv")) == 21


def test_a_lasso_needs_and_counts_only_the_features_with_a_weight(caplog):
    train, new = cohorts()
    model = dcltool.fit(train, label="label", classifier="lasso", params={"penalty": 0.1})
    needed = model.formula["feature"][1:].tolist()
    assert 0 < len(needed) < 15 and f"the model's {len(needed)} features" in str(model)
    caplog.clear()
    whole, part = (dcltool.predict(model, each)["score_case"] for each in (new, new[:, needed]))
    assert_allclose(whole, part)
    assert "lacks" not in caplog.text
    scored = dcltool.evaluate(train, label="label", classifier="lasso", params={"penalty": 0.1})
    assert scored.summary["validation"]["median_features"] < 15
