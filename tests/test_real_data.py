"""The published results that can be reproduced, and those that should not be."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import dcltool


def test_the_chain_on_covid(cli, real):
    options = "--method svm-rfe --label label --subject subject --n-features 50 -o a.h5ad"
    cli("select", real("covid_cohort1"), options)
    cli("reduce a.h5ad --method dcldl --plot map.png -o b.h5ad")
    cli("evaluate b.h5ad -o results")
    found = json.loads(Path("results/metrics.json").read_text())
    assert found["recipe"]["selector"]["params"]["n_features"] == 50
    assert found["recipe"]["reducer"]["method"] == "dcldl"
    assert found["input"]["subjects"] == 30
    assert 0.8 < found["metrics"]["bsr"]["value"] < 1


def test_dcldl_diagnoses_covid_by_patient(real):
    adata = dcltool.read(real("covid_cohort1"))
    dcltool.reduce(adata, "dcldl", label="label")
    # With 30 patients, the draw of the folds alone moves one run by up to 0.02 either way.
    scores = [dcltool.evaluate(adata, seed=seed).metrics["bsr"]["value"] for seed in range(10)]
    assert np.mean(scores) >= 0.92


def test_dcldl_scores_shuffled_covid_labels_at_chance(real):
    adata = dcltool.read(real("covid_cohort1"))
    dcltool.reduce(adata, "dcldl", label="label", n_models=3)
    null = dcltool.evaluate(adata, permutations=10, repeats=1).metrics["bsr"]["null"]
    assert abs(np.mean(null) - 0.25) < 0.1


def test_scleroderma_has_the_papers_biomarkers_and_a_chance_score(cli, real):
    cli("preprocess", real("scleroderma"), "--log 10 --scale minmax -o a.h5ad")
    cli("select a.h5ad --method dcldl --label label --table t.tsv --groups g.tsv -o b.h5ad")
    ranked = pd.read_csv("t.tsv", sep="\t").sort_values("score_ACA+")["symbol"].tolist()
    assert set(ranked[:5]) == {"LAMP2", "S22AE", "SMRC1", "SARDH", "RHG30"}
    assert set(ranked[-3:]) == {"HV372", "KV108", "HEG1"}
    groups = pd.read_csv("g.tsv", sep="\t").query("versus == 'Scl70+' and direction == 'up'")
    assert groups["symbol"].tolist()[:3] == ["HV372", "KV108", "HEG1"]
    assert "Not distinguishable from chance" in cli("evaluate b.h5ad -o out").stdout


def test_a_frozen_covid_model_does_worse_in_the_second_cohort(real):
    first, second = (dcltool.read(real(f"covid_cohort{i}")) for i in (1, 2))
    result = dcltool.evaluate(first, label="label", test=second)
    assert len(result.predictions) == 26
    assert 0.3 < result.metrics["bsr"]["value"] < 0.8


def test_labels_that_vary_within_subjects(real):
    adata = dcltool.read(real("flu_h3n2"))
    result = dcltool.evaluate(
        adata, label="hours", bins="0,48,120", only="symptomatic=yes", cv="loso"
    )
    assert result.summary["classes"] == ["(0,48]", "(48,120]"]
    assert result.metrics["auc"]["basis"] == "pooled"
    assert result.metrics["bsr"]["value"] > 0.8


def test_confounded_batches_are_reported(real):
    result = dcltool.evaluate(
        dcltool.read(real("bladder")), label="label", batch="batch", cv="batch"
    )
    assert any("3 of the 5 batches" in note for note in result.summary["notes"])
