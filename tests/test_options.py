"""Each option is declared once, and is named in the terms of whoever reads a message."""

import inspect
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from cohorts import noise
from hypothesis import given, strategies as st

import dcltool
from dcltool.data import cohort as cohorts
from dcltool.engine.splits import Splitter
from dcltool.options.commands import EVALUATE
from dcltool.options.spelling import COMMANDS, speaking, spelt

ROOT = Path(__file__).parents[1]
NEW = """\
    made_up: Annotated[float, option(
        "Share of cases", "Among those tested.", "float", 0.25, low=0, high=1, section="extras")]
"""
IN_PYTHON = """
import dcltool, inspect
print(inspect.signature(dcltool.discover).parameters["made_up"], dcltool.evaluate.__doc__)
dcltool.evaluate(None, made_up=2)
"""


def test_an_option_that_is_added_in_one_place_is_everywhere(tmp_path):
    for folder in ("src", "galaxy_tools", "nextflow", "scripts"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__py*"))
    declared = tmp_path / "src/dcltool/options/keywords.py"
    group = "class Scoring(Splitting, total=False):\n"
    declared.write_text(declared.read_text().replace(group, group + NEW))

    def run(*words):
        env = os.environ | {"PYTHONPATH": str(tmp_path / "src")}
        done = subprocess.run([sys.executable, *words], cwd=tmp_path, env=env, capture_output=True)
        return " ".join((done.stdout + done.stderr).decode().split())

    shown = "--made-up NUMBER Share of cases. Among those tested. [default: 0.25]"
    assert shown in run("-m", "dcltool", "evaluate", "--help")
    refused = run("-m", "dcltool", "discover", "in", "-o", "out", "--made-up", "2")
    assert "--made-up cannot be '2'. It takes a number, at least 0, at most 1." in refused

    said = run("-c", IN_PYTHON)
    assert "made_up=0.25" in said and "made_up : Share of cases." in said
    assert "DclError: `made_up` cannot be 2." in said

    assert not run("galaxy_tools/generate.py")
    macros = ElementTree.parse(tmp_path / "galaxy_tools/methods.xml")
    for name in ("evaluate", "discover"):
        field = macros.find(f"xml[@name='{name}_extras']//param[@argument='--made-up']")
        assert [field.get(key) for key in ("label", "value", "max")] == [
            "Share of cases",
            "0.25",
            "1.0",
        ]
        passed = macros.findtext(f"token[@name='@{name.upper()}_OPTIONS@']")
        assert "$option('--made-up', $extras.made_up)" in passed

    pytest.importorskip("dcltool_r")
    assert not run("scripts/nextflow_schema.py")
    groups = json.loads((tmp_path / "nextflow/nextflow_schema.json").read_text())["$defs"]
    assert groups["scoring"]["properties"]["made_up"]["maximum"] == 1
    assert "made_up = null" in (tmp_path / "nextflow/nextflow.config").read_text()


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_has_a_label_of_its_own_and_reaches_python(name):
    options = COMMANDS[name].options
    labels = [option.label for option in options.values()]
    assert all(labels) and len(set(labels)) == len(labels)
    function = getattr(dcltool, {"import": "import_data", "export": "write"}.get(name, name))
    keywords = inspect.signature(function).parameters
    lacking = {key for key in options if key not in keywords and options[key].file != "output"}
    # The others are a method's parameters, or are describe_predictions'.
    assert COMMANDS[name].open or lacking <= {"subject"}


def test_a_keyword_is_checked_before_anything_else():
    with pytest.raises(dcltool.DclError, match=r"Unknown keyword 'fold'\. Did you mean 'folds'"):
        dcltool.evaluate(None, fold=3)
    with pytest.raises(dcltool.DclError, match=r"`cv` cannot be 'loo'\. It takes kfold \| loso"):
        dcltool.compare(None, cv="loo")


@pytest.mark.parametrize(
    ("text", "keywords", "fields"),
    [
        ("Raise --max-features.", "Raise `max_features`.", "Raise “Largest panel”."),
        ("Use --folds 3 or less.", "Use folds=3 or less.", "Use “3” in “Folds” or less."),
        ("So --folds is odd", "So `folds` is odd", "So “Folds” is odd"),
        ("add --literal=-9.", "add literal='-9'.", None),
        ("add --subject 'Pat'\"'\"'s ID'. Or", 'add subject="Pat\'s ID". Or', None),
        ("Add --positive A or --positive B.", "Add positive='A' or positive='B'.", None),
        ("add --cv batch.", "add cv='batch'.", "add “One batch” in “What is held out in turn”."),
        ("add --annotations ''.", "add annotations=''.", None),
        ('outside --only kind=5" now', """outside only='kind=5"' now""", None),
        ("by dcltool import IN --pattern '(a)' -o OUT.", "by import_data and pattern='(a)'.", None),
        ("add --retrain to carry", "add retrain=True to carry", None),
        (
            "Use -p output=linear.",
            "Use params={'output': 'linear'}.",
            "Use “linear” in “Output”.",
        ),
    ],
)
def test_spelling(text, keywords, fields):
    assert spelt(text) == keywords
    with speaking(EVALUATE, "fields"):
        assert "--" not in spelt(text) and fields in (None, spelt(text))
    with speaking(EVALUATE, "flags"):
        assert spelt(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "The model's class '--batch' and \"it's --cv loso\" stay.",
        "pip install --force-reinstall, in run--batch/--label.csv or x-p.",
        "The name 'a' holds an open quote: \" --nothing 'b",
    ],
)
def test_what_is_no_option_stays_as_typed(text):
    assert spelt(text) == text


@given(st.lists(st.sampled_from(["--only", "-p", "add", "--cv", *" ='\"\\`.a5"])).map("".join))
def test_no_text_stops_the_spelling(text):
    for style in ("keywords", "fields"):
        with speaking(EVALUATE, style):
            assert spelt(text) == text or "--" in text or "-p" in text


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda a: dcltool.select(a, "anova", lable="label"), "Did you mean 'label'"),
        (lambda a: dcltool.compare(a, recipe=[]), "Did you mean 'recipes'"),
        (lambda a: dcltool.pathways(a, {}, map="genes.csv"), "Did you mean 'gene_map'"),
        (lambda a: dcltool.evaluate(a, C=0.1), "parameter goes in `params`"),
        (lambda a: dcltool.select(a, "anova", label="label", n_feature=3), "mean 'n_features'"),
        (lambda a: dcltool.evaluate(a, tune=3), "`tune` takes NAME=V1,V2, not 3"),
    ],
)
def test_a_mistaken_keyword_gets_advice(call, advice):
    with pytest.raises(dcltool.DclError, match=advice):
        call(noise(0))


def test_python_takes_the_command_lines_spelling_and_lists(tmp_path):
    result = dcltool.evaluate(noise(0), label="label", params="C=2", cv="", repeats=1)
    assert result.summary["recipe"]["classifier"]["params"] == {"C": 2}
    (path := tmp_path / "t.csv").write_text("Protein,A,B\nALB,-999,<LOD\nHP,3.5,9999\nCRP,1,2")
    adata = dcltool.import_data(path, missing=[-999, "<LOD"], literal=[9999])
    assert np.isnan(adata.X[:, 0]).all() and adata.X[1, 1] == 9999


def test_each_interface_names_an_option_in_its_own_way(cli, monkeypatch, tmp_path):
    dcltool.write(adata := noise(0), "in")
    with pytest.raises(dcltool.DclError, match="Name its column with `label`"):
        dcltool.evaluate(adata)
    result = dcltool.evaluate(adata, label="label", repeats=1)
    result.write("python")
    assert "column with --label" in cli("evaluate in -o out", ok=False).stderr
    cli("evaluate in --label label --repeats 1 -o shell")
    monkeypatch.setenv("DCLTOOL_INTERFACE", "galaxy")
    assert "with “Column with each sample's class”" in cli("evaluate in -o out", ok=False).stderr
    cli("evaluate in --label label --repeats 1 -o galaxy")
    for folder, name in ("python", "`batch`"), ("shell", "--batch"), ("galaxy", "“Column with"):
        assert f"Name one with {name}" in Path(folder, "report.html").read_text()
        stored = json.loads(Path(folder, "metrics.json").read_text())
        assert stored["checks"] == result.summary["checks"]


@pytest.mark.parametrize("command", ["evaluate --permutations 2", "discover", "compare"])
def test_the_cohort_is_prepared_hashed_and_split_once(cli, cohort, monkeypatch, command):
    def counted(owner, name, when=lambda *_: True):
        function = getattr(owner, name)

        def run(*args, **keywords):
            calls.extend([name] * when(*args))
            return function(*args, **keywords)

        monkeypatch.setattr(owner, name, run)

    dcltool.write(cohort, "in")
    calls, true = [], dcltool.read("in").obs["label"].sort_index().cat.codes.tolist()
    counted(cohorts, "merge_twins")
    counted(cohorts.Cohort.checksum, "func")
    counted(Splitter, "split", lambda s, samples: s.folds == 2 and [*samples.strata] == true)
    cli(command, "in --label label --folds 2 --repeats 1 -o out")
    assert sorted(calls) == ["func", "merge_twins", "split"]


def test_editors_and_type_checkers_know_the_top_level_names(tmp_path):
    script = tmp_path / "analysis.py"
    script.write_text(
        "import dcltool\n"
        "adata = dcltool.example('simulated', subjects=10)\n"
        "dcltool.reduce(adata, 'dcldl', lam=0.1, copy=True).obsm\n"
        "dcltool.discover(adata, label='label').model.write('model')\n"
        "reveal_type(dcltool.evaluate(adata, shard='1/2'))\n"
        "dcltool.compare(adata, folds='five')\n"
        "dcltool.SVMRFE(20, step='one')\n"
        "dcltool.evalute\n"
    )
    done = subprocess.run([sys.executable, "-m", "mypy", script], cwd=ROOT, capture_output=True)
    said = [line for line in done.stdout.decode().splitlines() if "analysis.py" in line]
    assert [line.split(":")[1] for line in said] == ["5", "6", "7", "8"], said
    assert "shards.Shard" in said[0] and 'expected "int"' in said[1]


def test_every_top_level_name_can_be_loaded():
    assert all(callable(getattr(dcltool, name)) for name in dcltool.__all__)
    assert {"evaluate", "Discovery", "UMAP"} <= set(dir(dcltool))
