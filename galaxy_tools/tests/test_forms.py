"""The tools' XML, without a server."""

import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from dcltool.cli import main
from dcltool.plugin import Method, Param, hookimpl

TOOLS = Path(__file__).parents[1]
COMMANDS = {
    *("import", "preprocess", "select", "reduce", "evaluate", "discover"),
    *("compare", "fit", "predict", "pathways", "export"),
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


@pytest.mark.parametrize("name", sorted(COMMANDS))
def test_fields_are_options_with_the_same_defaults(name):
    options = {flag: param for param in main.commands[name].params for flag in param.opts}
    macros = {each.get("name"): each for each in ElementTree.parse(TOOLS / "macros.xml").getroot()}
    parts = [ElementTree.parse(TOOLS / f"{name}.xml").find("inputs")]
    for part in parts:
        parts += [macros[e.get("macro")] for e in part.iter("expand") if e.get("macro") in macros]
    for field in (field for part in parts for field in part.iterfind(".//param[@argument]")):
        option = options[field.get("argument")]
        if field.get("type") in ("integer", "float", "text"):
            default = option.default if isinstance(option.default, int | float | str) else None
            assert field.get("value") == (default if default is None else str(default)), option


@pytest.mark.xdist_group("galaxy")
def test_a_plugin_gets_a_form(plug_in, planemo, tmp_path):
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
