import hashlib
import json
import re
from html import escape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import table

import dcltool
from dcltool.io.panel import read_panel

AWKWARD = ["007", "1A2", "A-1", "A.1", "IL-6 (pg/mL)", "P1;P2", "ACA+", "NA", 'say "hi"', "é,ü"]


def read_tsv(path):
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)


def test_evaluate_writes_the_documented_files(cli, cohort):
    cohort.write_h5ad("in.h5ad")
    stdout = cli("evaluate in.h5ad --label label --permutations 3 -o out").stdout
    figures = {
        f"{n}.{e}"
        for n in ("bsr", "roc", "confusion", "calibration", "decision", "permutation")
        for e in ("png", "pdf")
    }
    assert {p.name for p in Path("out").iterdir()} == {
        *figures,
        "metrics.json",
        "predictions.tsv",
        "report.html",
    }
    found = json.loads(Path("out/metrics.json").read_text())
    assert found["format"] == 1 and found["versions"]["dcltool"] == dcltool.__version__
    assert found["input"]["sha256"] == hashlib.sha256(Path("in.h5ad").read_bytes()).hexdigest()
    for metric in ("bsr", "auc"):
        assert {"value", "ci", "chance", "p_value"} <= found["metrics"][metric].keys()
        assert f"{found['metrics'][metric]['value']:.2f}" in stdout
    predictions = read_tsv("out/predictions.tsv")
    assert " ".join(predictions) == "sample repeat fold label predicted score_case score_control"
    assert len(predictions) == 3 * 48
    sources = re.findall(r'(?:src|href)="(.{15})', Path("out/report.html").read_text())
    assert sources == ["data:image/png;"] * 6


def test_a_rerun_replaces_its_own_files_only_and_is_identical(cli, cohort):
    cohort.write_h5ad("in.h5ad")
    cli("evaluate in.h5ad --label label --permutations 1 --cv loso -o old")
    Path("old/mine.txt").write_text("keep")
    for folder in ("old", "new"):
        cli("evaluate in.h5ad --label label -o", folder)
    old, new = ({p.name: p.read_bytes() for p in Path(f).iterdir()} for f in ("old", "new"))
    assert old == {**new, "mine.txt": b"keep"}


def test_awkward_names_stay_as_typed(cli):
    classes = ["BCR/ABL", "NA", "<script>alert(1)</script>", r"$\frac$", "_x"]
    labels = np.resize(classes, 20)
    X = np.random.default_rng(0).normal(size=(20, 10))
    adata = table(X, **{"patient's <b>group": labels})
    adata.var_names, adata.obs_names = AWKWARD, AWKWARD + [f"{n}2" for n in AWKWARD]
    adata.write_h5ad("in.dat")
    label = Path("patient's <b>group")  # A Path reaches the command as one word.
    cli(
        "select in.dat --method dcldl --table t.dat --groups g.dat --plot s.dat -o a.dat --label",
        label,
    )
    cli("reduce a.dat --method dcldl --plot map.svg -o b.dat")
    cli("evaluate b.dat --repeats 1 --selector none -p n_models=1 -o out")

    ranked, predictions = read_tsv("t.dat"), read_tsv("out/predictions.tsv")
    assert set(ranked["feature"]) == set(AWKWARD) == set(read_tsv("g.dat")["feature"])
    assert {f"score_{name}" for name in classes} <= set(ranked) & set(predictions)
    assert predictions["sample"].tolist() == adata.obs_names.tolist()
    assert predictions["label"].tolist() == labels.tolist()
    assert set(read_panel(Path("t.dat"), AWKWARD)) == set(AWKWARD)
    page = Path("out/report.html").read_text()
    assert "<script" not in page and escape(classes[2]) in page and "<b>group" not in page
    assert Path("s.dat").read_bytes().startswith(b"\x89PNG")


def test_a_formula_stays_text_in_a_table(cli, cohort):
    names = ["=1+1", "@SUM(A1)", "-2+cmd|' /C calc'!A0", "-1", "+ve"]
    cohort.var_names = [*names, *cohort.var_names[5:]]
    cohort.write_h5ad("in.h5ad")
    cli("select in.h5ad --method anova --label label --n-features 60 --table t.tsv -o a.h5ad")
    assert {*(f"'{name}" for name in names[:3]), *names[3:]} < set(read_tsv("t.tsv")["feature"])
    assert set(names[:3]) < set(read_panel(Path("t.tsv"), cohort.var_names))


@pytest.mark.parametrize(
    "text",
    [
        "007\nP1;P2\nNA\n",
        '\ufeff007\r\n\r\n "P1;P2" \r\nNA;;\r\n;;\r\n',
        "007, P1;P2, NA",
        "Feature\n007\nP1;P2\nNA",
        'My panel\n\nnote;FEATURE;score\na;007;1,5\n;;\nb;"P1;P2";2\nc;NA;3\n',
        "feature\tselected\n007\tTrue\nP1;P2\tTRUE\nNA\tyes\n1A2\tFalse\n",
    ],
)
def test_a_panel_as_people_save_it(tmp_path, text):
    (tmp_path / "panel").write_bytes(text.encode())
    assert read_panel(tmp_path / "panel", AWKWARD) == ["007", "P1;P2", "NA"]


@pytest.mark.parametrize(
    ("content", "phrase"),
    [
        (b"prot01\nPROT02\n", "'prot01'. Did you mean 'PROT01'?"),
        ("PROT01\n".encode("utf-16"), "not UTF-8"),
        (b"\n\n", "names no feature"),
        (b"feature,selected\nPROT01,perhaps\n", "line 2"),
    ],
)
def test_an_unusable_panel_names_its_cause(tmp_path, cohort, content, phrase):
    (tmp_path / "panel").write_bytes(content)
    with pytest.raises(dcltool.DclError, match=re.escape(phrase)):
        dcltool.evaluate(cohort, label="label", features=tmp_path / "panel")
