"""No person stands on both sides of a split, whatever their column is called."""

import shlex

import numpy as np
import pandas as pd
import pytest
from cohorts import analysis_of, noise, table

import dcltool


def cohort_of(adata, **options):
    return analysis_of(adata, **options).cohort


def people(name, ids=str):
    """Forty people, with visits that are too unlike for the search for near-duplicates."""
    adata, who = noise(0), np.repeat(np.arange(40), 3)
    adata.X += np.random.default_rng(1).normal(0, 3, adata.shape)
    adata.obs[name] = [ids(1000 + 7 * person) for person in who]
    del adata.obs["subject"]
    return adata


def strangers(size=90):
    return table(np.random.default_rng(0).normal(size=(size, 120)), label=np.arange(size) % 2)


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        *((name, "x{}".format) for name in ("volunteer", "PatID", "characteristics[individual]")),
        ("eid", int),
        ("Proband", float),
        ("nr", np.float32),
        ("study_id", "S-{}".format),
        ("hospital number", int),
        ("site_patient_id", int),
        ("Patient No. (site)", str),
    ],
)
def test_random_labels_score_at_chance_under_any_name(name, ids):
    summary = dcltool.evaluate(people(name, ids), label="label").summary
    assert summary["roles"]["subject"] == name and summary["input"]["subjects"] == 40
    assert summary["verdict"]["headline"] == "Not distinguishable from chance"


def test_none_declines_and_is_remembered():
    adata = people("volunteer")
    dcltool.preprocess(adata, label="label", subject="none")
    summary = dcltool.evaluate(adata).summary
    assert summary["roles"]["subject"] is None and summary["input"]["subjects"] == 120
    assert summary["metrics"]["bsr"]["value"] > 0.85
    assert cohort_of(noise(0), subject="none").roles.subject == ""


def test_a_persons_traits_and_tubes_are_not_taken_for_the_person():
    adata, rng = noise(0, visits=4), np.random.default_rng(0)
    who = np.repeat(np.arange(40), 4)
    adata.obs = adata.obs.rename(columns={"subject": "code"}).assign(
        tube=[f"t{i // 2}" for i in range(160)],
        crp=rng.lognormal(size=40).round(2)[who],
        mmse=rng.integers(5, 30, 40)[who],
    )
    assert cohort_of(adata).roles.subject == "code"


def test_a_few_repeats_are_enough():
    adata = people("code")[[i for i in range(120) if i % 3 == 0 or i < 18]].copy()
    try:
        assert cohort_of(adata).roles.subject == "code"
    except dcltool.DclError as error:
        assert "--subject code" in str(error)


def test_ids_that_a_gap_made_floats_are_asked_about():
    adata = people("eid", float)
    adata.obs.loc["s005", "eid"] = np.nan
    with pytest.raises(dcltool.DclError, match="'eid' is empty for 's005'"):
        cohort_of(adata)


def test_a_doubtful_column_is_asked_about_and_both_answers_work(cli):
    adata = people("my code")
    adata.obs["label"] = np.random.default_rng(0).choice(["a", "b"], 120)
    dcltool.write(adata, "in.h5ad")
    said = cli("evaluate in.h5ad --label label -o out", ok=False).stderr
    for option, count in (("--subject 'my code'", 40), ("--subject none", 120)):
        assert option in said
        assert cohort_of(adata, subject=shlex.split(option)[1]).samples.subjects.max() + 1 == count


@pytest.mark.parametrize(
    "name",
    [
        "P{}_V{}".format,
        "Patient_{}T{}".format,
        "P{}_V{}_plasma".format,
        "V{1}_P{0}".format,
        "Subject {}, hour {}".format,
        lambda person, visit: f"{person * 3 + visit:03}_P{person}_S{visit}",
        lambda person, visit: f"{'ab'[person % 2]}_{person // 2}_V{visit}_plasma",
        lambda person, visit: f"P{person}" + f"-{visit}" * (visit > 0),
        lambda person, visit: f"{chr(65 + person % 20)}{'ae'[person // 20]}_{'xyz'[visit]}",
    ],
)
@pytest.mark.parametrize("in_column", [False, True])
def test_people_in_the_samples_names_are_asked_about(tmp_path, name, in_column):
    adata = people("title")
    adata.obs["title"] = [name(*divmod(i, 3)) for i in range(120)]
    adata.obs_names = [f"GSM{i}" for i in range(120)] if in_column else adata.obs.pop("title")
    with pytest.raises(dcltool.DclError, match="seem to come from one person") as asked:
        cohort_of(adata)
    dcltool.write(adata, tmp_path / "in.h5ad")
    pattern = shlex.split(str(asked.value).partition("--pattern")[2])[0]
    fixed = dcltool.import_data(tmp_path / "in.h5ad", pattern=pattern)
    assert cohort_of(fixed).samples.subjects.max() + 1 == 40


@pytest.mark.parametrize(
    ("name", "levels", "follows_class"),
    [
        ("sex", 2, False),
        ("g", 2, True),
        ("site", 12, True),
        ("clinic", 6, False),
        ("batch", 30, True),
        ("Plate ID", 18, False),
        ("tray", 9, False),
        ("visit", 3, False),
        ("run_date", 30, True),
    ],
)
def test_groups_of_other_kinds_are_passed_over(name, levels, follows_class):
    adata, rng = strangers(), np.random.default_rng(0)
    codes = np.arange(90) % levels if follows_class else np.arange(90) // 2 % levels
    adata.X += rng.normal(0, 0.7, (levels, 120))[codes]
    adata.obs[name] = [f"g{code}" for code in codes]
    assert cohort_of(adata).roles.subject is None


@pytest.mark.parametrize("decimals", [0, 1])
@pytest.mark.parametrize("seed", range(5))
def test_a_laboratory_value_is_passed_over_even_if_it_defines_the_class(seed, decimals):
    adata, rng = strangers(150), np.random.default_rng(seed)
    value = rng.lognormal(2, 0.6, 150).round(decimals)
    adata.X += np.log(value + 1)[:, None] * rng.normal(size=120)
    adata.obs["crp"], adata.obs["label"] = value, value > 8
    assert cohort_of(adata).roles.subject is None


def test_a_later_visit_is_no_test_cohort_under_any_name():
    adata = people("code")
    first, second = adata[::3].copy(), adata[1::3].copy()
    with pytest.raises(dcltool.DclError, match="share a value of 'code' are alike"):
        dcltool.evaluate(first, label="label", test=second)
    second.X = noise(1, visits=1).X
    assert dcltool.evaluate(first, label="label", test=second).summary["test"]["subjects"] == 40


def test_repeats_that_were_only_partly_found_are_a_doubt():
    adata = strangers()
    adata.X[:, :10] += 2 * adata.obs[["label"]].to_numpy()
    adata.X[80:] = adata.X[:10]
    assert "wrong reason" in dcltool.evaluate(adata, label="label").summary["verdict"]["headline"]


def test_the_case_of_patid(case):
    summary = dcltool.evaluate(dcltool.read(case("patid.h5ad")), label="label").summary
    assert summary["roles"]["subject"] == "PatID" and not summary["verdict"]["signal"]


def test_the_case_of_an_sdrf_sheet(case):
    adata = dcltool.import_data(case("sdrf.pg_matrix.tsv"), samples=case("demo.sdrf.tsv"))
    summary = dcltool.discover(adata, label="factor value[disease]").summary
    assert summary["roles"]["subject"] == "characteristics[individual]"
    assert summary["verdict"]["headline"] == "Not distinguishable from chance"


def test_predict_counts_the_models_subjects(case):
    adata = dcltool.read(case("visits.h5ad"))
    model = dcltool.fit(adata, subject="PatID")
    new = table(np.random.default_rng(0).normal(size=adata.shape))
    new.var_names, new.obs = (
        adata.var_names,
        adata.obs.assign(PatID="n" + adata.obs["PatID"].astype(str)),
    )
    found = dcltool.predict(model, new).assign(predicted=["case", "control"] * 60)
    said = " ".join(dcltool.describe_predictions(model, new, found).split())
    low, high = (float(word.rstrip(";")) for word in said.split("interval ")[1].split()[:3:2])
    assert "in 6 subjects" in said and low < 0.3 and high > 0.7
    assert "in 120 subjects" in dcltool.describe_predictions(model, new, found, "none").replace(
        "\n", " "
    )


@pytest.mark.parametrize("ids", [lambda s: s, lambda s: pd.factorize(s)[0] + 1.0])
def test_flu_volunteers_with_random_labels(real, ids):
    adata = dcltool.read(real("flu_h3n2"))
    who = pd.factorize(adata.obs["subject"])[0]
    adata.obs["label"] = np.random.default_rng(0).permutation(17)[who] % 2
    adata.obs["volunteer"] = ids(adata.obs.pop("subject"))
    assert cohort_of(adata).roles.subject == "volunteer"
    assert cohort_of(adata, label="hours", bins="0,48,120").roles.subject == "volunteer"


@pytest.mark.parametrize("folder", ["h5ad", "cohorts", "omics", "survival", "continuous"])
def test_no_real_file_is_asked_a_question(real_file, folder):
    paths = sorted(real_file(folder).glob("*.h5ad"))
    assert paths
    for adata in map(dcltool.read, paths):
        obs = adata.obs
        if "outcome" in obs:
            obs["label"] = obs["outcome"] > obs["outcome"].median()
        label = next(name for name in ("label", "event", "symptomatic") if name in obs)
        repeats = "subject" in obs and not obs["subject"].is_unique
        assert cohort_of(adata, label=label).roles.subject == ("subject" if repeats else None)


def test_a_few_patients_with_many_samples_each(real):
    adata = dcltool.read(real("flu_h3n2"))
    who = pd.factorize(adata.obs["subject"])[0]
    adata.obs = pd.DataFrame({"MRN": 7000 + who, "label": who % 2}, index=adata.obs_names)
    adata.obs_names = [f"s{i}" for i in np.random.default_rng(0).permutation(len(who))]
    with pytest.raises(dcltool.DclError, match="--subject MRN"):
        cohort_of(adata[who < 9].copy())


def test_a_column_that_says_whether_someone_is_a_patient():
    adata = people("MRN")
    adata.obs["patient"] = np.where(adata.obs["label"] == "a", "yes", "no")
    assert cohort_of(adata).roles.subject == "MRN"


def test_predict_gives_no_interval_over_visits_that_only_the_names_show():
    model, new = dcltool.fit(people("MRN"), label="label"), people("MRN")
    new.X += 0.01
    new.obs_names = [f"P{i // 3}_V{i % 3}" for i in range(120)]
    del new.obs["MRN"]
    found = dcltool.predict(model, new)
    said = " ".join(dcltool.describe_predictions(model, new, found).split())
    assert "seem to come from one person" in said and "95% interval" not in said
    assert "95%" in dcltool.describe_predictions(model, new, found, subject="none")
