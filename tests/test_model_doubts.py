"""What a model file says of itself, and what it keeps to itself."""

import numpy as np
import pandas as pd
import pytest
from cohorts import methods

import dcltool
from dcltool.plugin.registry import registry

SIZES = {"subjects": 24, "features": 60, "effect": 2, "missing": 0}


def said_of(model, adata):
    return " ".join(
        dcltool.describe_predictions(model, adata, dcltool.predict(model, adata)).split()
    )


@pytest.mark.parametrize("command", ["fit in.h5ad -o model.dcl", "discover in.h5ad -o ."])
def test_predict_repeats_the_failed_checks(cli, command):
    adata = dcltool.example("simulated", **SIZES)
    adata.obs["plate"] = adata.obs["label"]
    dcltool.write(adata, "in.h5ad")
    new = dcltool.example("simulated", seed=1, **SIZES)
    del new.obs["label"]
    dcltool.write(new, "new.h5ad")
    cli(command, "--label label")
    said = cli("predict model.dcl new.h5ad -o p.tsv").stdout
    assert said.startswith("Warning") and "Batch and class are confounded: 'plate'" in said
    assert ("wrong reason" in said.replace("\n", " ")) == command.startswith("discover")
    assert pd.read_table("p.tsv")["model_doubt"].str.contains("Failed checks: batch").all()


def test_a_sound_model_says_nothing_until_it_fails():
    model = dcltool.discover(dcltool.example("simulated", **SIZES), label="label").model
    new = dcltool.example("simulated", seed=1, **SIZES)
    assert said_of(model, new).startswith("Predicted") and "not hold" not in said_of(model, new)
    assert "model_doubt" not in dcltool.predict(model, new)
    new.obs["label"] = np.where(new.obs["label"] == "case", "control", "case")
    for adata in (new, new[new.obs["label"] == "case"]):
        assert "The model did not hold here" in said_of(model, adata)


def test_a_model_of_noise_says_so():
    sizes = SIZES | {"effect": 0}
    model = dcltool.discover(dcltool.example("simulated", **sizes), label="label").model
    said = said_of(model, dcltool.example("simulated", seed=1, **sizes))
    assert "own verdict was: Not distinguishable from chance" in said


def test_fatal_covid_patients_who_are_called_mild(real):
    first, second = (dcltool.read(real(f"covid_cohort{n}")) for n in (1, 2))
    said = said_of(dcltool.discover(first, label="label").model, second)
    for phrase in ("wrong reason", "Missingness alone", "did not hold here", "5 called mild"):
        assert phrase in said


@pytest.mark.parametrize("name", ["mds", "isomap", "lle", "tsne", "umap"])
def test_a_reducer_that_keeps_patients_values_needs_leave(cli, cohort, name):
    dcltool.write(cohort, "in.h5ad")
    said = cli(f"fit in.h5ad --label label --reducer {name} -o m", ok=False).stderr
    assert "--allow-patient-data" in said
    assert [each for each in methods("reducer") if registry().get(*each).keeps_samples] == [
        ("reducer", each) for each in ("mds", "isomap", "lle", "tsne", "umap")
    ]


@pytest.mark.parametrize("batch", ["subject", "kit"])
@pytest.mark.parametrize("command", ["fit", "discover"])
def test_so_does_a_batch_of_one_patient(cli, cohort, command, batch):
    cohort.obs["label"] = np.where(cohort.obs["visit"] == 1, "before", "after")
    cohort.obs["kit"] = ["own"] * 2 + ["shared"] * 46
    dcltool.preprocess(cohort, label="label", correct="center", batch=batch)
    dcltool.write(cohort, "in.h5ad")
    assert "--allow-patient-data" in cli(command, "in.h5ad -o out", ok=False).stderr
    cli(command, "in.h5ad --allow-patient-data -o out")


def test_and_a_batch_in_which_gaps_leave_one_patient(cohort):
    cohort.obs["kit"] = ["own"] * 4 + ["shared"] * 44
    dcltool.preprocess(cohort, label="label", correct="center", batch="kit")
    assert dcltool.fit(cohort).panel
    cohort.X[:2, 20:] = np.nan
    with pytest.raises(dcltool.DclError, match="one subject alone was measured"):
        dcltool.fit(cohort)


def test_a_missing_subject_column_is_pointed_out():
    first, new = (dcltool.example("simulated", seed=s, subjects=24, features=60) for s in (0, 1))
    model, new = dcltool.fit(first, label="label"), new[new.obs["visit"] == 1].copy()
    assert "no column" not in said_of(model, new)
    del new.obs["subject"]
    assert "no column 'subject'" in said_of(model, new)
