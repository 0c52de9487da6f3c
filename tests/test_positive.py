"""Sensitivity is that of the class to detect, and says which that is."""

import numpy as np
import pytest
from cohorts import table

import dcltool
from dcltool.data.classes.positive import is_guess, positive_class


@pytest.mark.parametrize(
    ("case", "control"),
    [
        *(("AD", name) for name in ("CTL", "Ctrl", "CON", "HC", "CN", "Cognitively normal")),
        *(("Cancer", name) for name in ("Healthy volunteer", "HV", "healthy_donor", "Benign")),
        ("ACA+", "ACA-"),
        ("ER positive", "ER negative"),
        ("COVID", "non-COVID"),
        ("BCR/ABL", "NEG"),
        ("Non-small cell lung cancer", "Healthy"),
        ("non-Hodgkin lymphoma", "Controls"),
        ("Normal pressure hydrocephalus", "control"),
        ("Triple negative", "Normal"),
        ("HD", "control"),
        ("HCC", "Adjacent normal tissue"),
        ("Non-survivor", "Survivor"),
        ("Dead", "Alive"),
        ("unhealthy", "healthy"),
        ("Tumour", "non-tumour"),
        ("Drug", "Placebo"),
        ("KO", "WT"),
        ("severe", "mild"),
        ("1", "0"),
        ("Yes", "No"),
        ("+", "-"),
    ],
)
def test_the_common_names(case, control):
    for classes in ([case, control], [control, case]):
        assert classes[positive_class(classes, None)] == case and not is_guess(classes, None)


@pytest.mark.parametrize(
    "classes",
    [["A", "B"], ["1", "2"], ["AD", "PD"], ["ACA+", "Scl70+"], ["Uncontrolled", "Controlled"]],
)
def test_specificity_rests_on_no_guess(classes):
    adata = table(np.random.default_rng(0).normal(size=(40, 5)), label=classes * 20)
    for command in (dcltool.evaluate, dcltool.discover, dcltool.fit):
        with pytest.raises(dcltool.DclError, match=r"Add positive=\S+ or positive="):
            command(adata, label="label", specificity=0.9)
    assert "(a guess" in str(dcltool.evaluate(adata, label="label", repeats=1))
    found = dcltool.evaluate(adata, label="label", specificity=0.9, positive=classes[0], repeats=1)
    assert list(found.metrics["at_specificity"]["per_class"]) == classes[:1]
    assert "guess:" not in str(found)


def test_each_rate_names_its_class(tmp_path):
    adata = table(np.random.default_rng(0).normal(size=(40, 5)), label=["AD", "CTL"] * 20)
    (found := dcltool.evaluate(adata, label="label", repeats=1)).write(tmp_path)
    assert found.metrics["tpr"] == found.metrics["bsr"]["per_class"]["AD"]
    for text in (str(found), (tmp_path / "report.html").read_text()):
        assert "Sensitivity (TPR): AD found" in text and "Specificity (TNR): CTL recognised" in text


def test_no_model_promises_a_specificity_that_its_controls_cannot_give():
    adata = table(np.random.default_rng(0).normal(size=(40, 5)), label=["AD", "CTL"] * 20)
    with pytest.raises(dcltool.DclError, match=r"20 samples .* specificity=0\.95 or less"):
        dcltool.fit(adata, label="label", specificity=0.99)
    assert dcltool.fit(adata, label="label", specificity=0.95).header["specificity"] == 0.95
