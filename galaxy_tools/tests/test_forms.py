"""The tools' XML, without a server."""

import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from dcltool.cli import main
from dcltool.io import LAYER
from dcltool.io.readers import TABLE
from dcltool.plugin import Method, Param, hookimpl
from dcltool.preprocessing import PREPROCESS

TOOLS = Path(__file__).parents[1]
COMMANDS = {path.stem for path in TOOLS.glob("*.xml")} - {"macros", "methods"}
# Fields that have no `argument`, since they stand for several options or for none in particular.
STANDS_FOR = {
    "reader": ("--format", "--quantity"),
    "correction": ("--correct", "--covariates"),
    "protocol": ("--retrain",),
    "recipes": ("--recipe",),
    "figure_format": ("--plot",),
}
# The server decides these, the output is always there, or other fields say the same.
NO_FIELD = {
    "all": ("--output", "--jobs", "--device", "--shard", "--merge"),
    "select": ("--table",),
    "evaluate": ("--recipe",),
    "export": ("--format",),
    "calibrate": ["--formula"],
    "fit": ("--formula",),
}
AWKWARD = "<b>a & b</b> *c `d |e f_ $(id) #if @TOOL_VERSION@ ]]> \\ ::"


def generate(*args):
    return subprocess.run(
        [sys.executable, TOOLS / "generate.py", *args], capture_output=True, text=True
    )


def lint(planemo, *paths):
    return planemo("lint", "--skip", "BioToolsValid", "--fail_level", "warn", *paths)


def test_the_committed_forms_are_current(tmp_path, monkeypatch):
    pytest.importorskip("dcltool_r")
    monkeypatch.delenv("DCLTOOL_R_SELECTORS", raising=False)
    done = generate("dcltool", "dcltool-r", "-o", tmp_path / "methods.xml")
    assert done.returncode == 0, done.stderr
    current = (tmp_path / "methods.xml").read_bytes() == (TOOLS / "methods.xml").read_bytes()
    assert current, "Run: python galaxy_tools/generate.py dcltool dcltool-r"


def test_a_package_that_is_absent_leaves_the_forms_alone(tmp_path):
    done = generate("dcltool", "dcltool-absent", "-o", tmp_path / "methods.xml")
    assert done.returncode == 1
    assert "Not installed beside this Python: dcltool-absent." in done.stderr
    assert not (tmp_path / "methods.xml").exists()


@pytest.mark.xdist_group("galaxy")
def test_every_tool_passes_lint(planemo):
    said = lint(planemo, TOOLS)
    assert {name for name in COMMANDS if f"{name}.xml" in said} == COMMANDS


def lacking(name, folder=TOOLS):
    """The command's options for which its form has no field."""
    files = (ElementTree.parse(folder / file).getroot() for file in ("macros.xml", "methods.xml"))
    macros = {each.get("name"): each for file in files for each in file.iter("xml")}
    parts = [ElementTree.parse(folder / f"{name}.xml").find("inputs")]
    for part in parts:
        used = (each.get("macro").replace("@DEFAULT@", "kfold") for each in part.iter("expand"))
        parts += [macros[macro] for macro in used if macro in macros]
    flags = {field.get("argument") for part in parts for field in part.iter("param")}
    kinds = {each.get("kind") for part in parts for each in part.iter("expand")} - {None}
    named = {each.get("name") for part in parts for each in part.iter()}
    if kinds:  # The forms of the methods have their parameters.
        flags |= {"--method", "--param", "--tune", "--n-features", *(f"--{kind}" for kind in kinds)}
        flags |= {
            f"--{p.name.replace('_', '-')}" for p in (LAYER, *TABLE.params, *PREPROCESS.params)
        }
    flags |= {flag for field in kinds | named for flag in STANDS_FOR.get(field, ())}
    wanted = (each for each in main.commands[name].params if each.param_type_name == "option")
    return {each.opts[0] for each in wanted} - flags - {*NO_FIELD.get(name, ()), *NO_FIELD["all"]}


@pytest.mark.parametrize("name", sorted(COMMANDS))
def test_a_form_has_every_option_of_its_command(name):
    assert not lacking(name)
    command = ElementTree.parse(TOOLS / f"{name}.xml").findtext("command")
    assert f"@{name.upper()}_FILES@" in command and f"@{name.upper()}_OPTIONS@" in command


def test_a_form_that_lacks_an_option_is_noticed(tmp_path):
    form = shutil.copytree(TOOLS, tmp_path / "tools") / "discover.xml"
    form.write_text(form.read_text().replace('<expand macro="splitting"/>', ""))
    assert lacking("discover", form.parent) == {"--cv", "--folds", "--repeats"}


def test_every_command_that_reads_a_cohort_has_a_form():
    assert main.commands.keys() - COMMANDS == {"collect", "example", "plugins"}


@pytest.mark.xdist_group("galaxy")
def test_a_plugin_gets_a_form(plug_in, planemo, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(TOOLS)
    params = (
        Param("count", "int", 3, AWKWARD, low=1, high=9),
        Param("rate", "float", 1e-5, "", positive=True, advanced=True),
        Param("exact", "bool", True, ""),
        Param("method", "choice", "b's", "", choices=("a<1", "b's")),
        Param("note", "text", '"$x"', ""),
        Param("hidden", "layers", (8, 4), ""),
        Param("columns", "columns", ("age", "sex"), ""),
        Param("judge", "classifier", "svm", ""),
    )
    method = Method("odd", AWKWARD, "odd:Odd", params, citation="Odd 2020, doi:10.1000/182.")
    plug_in(dcltool_selectors=hookimpl(lambda: [method]))
    generator = runpy.run_path(str(TOOLS / "generate.py"))
    text = generator["render"](generator["catalogue"]())

    macros = ElementTree.fromstring(text)
    form = macros.find("xml[@name='selector_cases']/when[@value='odd']")
    fields = {field.get("name"): field for field in form.iter("param")}
    assert [field.get("name") for field in form.iterfind("section/param")] == ["rate"]
    assert (fields["count"].get("min"), fields["count"].get("max")) == ("1", "9")
    assert fields["count"].get("help").startswith("&lt;b&gt;a &amp; b")
    assert fields["rate"].find("validator").get("exclude_min") == "true"
    assert fields["exact"].get("checked") == "true"
    chosen = [fields[name].find("option[@selected]").text for name in ("method_", "judge")]
    assert chosen == ["b's", "svm"]
    typed = [fields[name].get("value") for name in ("note", "hidden", "columns")]
    assert typed == ['"$x"', "8-4", "age,sex"]
    assert macros.findall("xml[@name='selector_citations']/citation")[-1].text == "10.1000/182"

    copy = shutil.copytree(TOOLS, tmp_path / "tools")
    (copy / "methods.xml").write_text(text, encoding="utf-8")
    lint(planemo, copy / "select.xml")


def test_the_test_data_is_small(test_data):
    assert 0 < sum(path.stat().st_size for path in test_data.iterdir()) < 1_000_000
