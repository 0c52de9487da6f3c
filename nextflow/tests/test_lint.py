"""What Nextflow's and nf-core's own checks say, and whether copies of a fact still agree."""

import json
import os
import re
import runpy
import shutil
from pathlib import Path

import pytest

import dcltool
from dcltool.cli import main

HOME = Path(__file__).parents[1]
ROOT = HOME.parent
SCHEMAS = Path(os.environ.get("DCLTOOL_NF_CORE_SCHEMAS", ROOT.parent / "shared/nf-core-schemas"))
MANUAL = ROOT / "docs" / "nextflow.md"
# These need a published image, and a published package to pin.
UNMET = {"docker_tag", "singularity_tag", "environment_yml_valid"}


@pytest.fixture
def nf_core(tool, tmp_path):
    """nf-core, offline, with a repository of its own in place of nf-core/modules."""
    remote = tmp_path / "nf-core" / "modules.git"

    def run(*args, **more):
        settings = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_CACHE_HOME"), str(tmp_path))
        settings |= {"NF_CORE_MODULES_REMOTE": remote.as_uri(), "NFCORE_NO_VERSION_CHECK": "1"}
        return tool("nf-core", *args, COLUMNS="200", **settings, **more).output

    return run


def test_nextflow_lint(tool):
    # That file is in nf-test's language, and only its suffix is Nextflow's.
    output = tool("nextflow", "lint", "-o", "concise", "-exclude", "nf-test.config", HOME).output
    files = [*HOME.rglob("*.nf"), HOME / "nextflow.config"]
    assert f"{len(files)} files had no errors" in output and "Warn" not in output


def test_nf_core_modules_lint(tool, nf_core):
    if not SCHEMAS.exists():
        pytest.skip(f"{SCHEMAS} is absent; set DCLTOOL_NF_CORE_SCHEMAS to the folder of schemas")
    remote = Path("nf-core/modules.git")
    shutil.copytree(HOME / "modules", remote / "modules/nf-core")
    for name in ("meta-schema.json", "environment-schema.json"):
        shutil.copyfile(SCHEMAS / name, remote / "modules" / name)
    for name in ("subworkflows/nf-core/.keep", "tests/config/nextflow.config"):
        (remote / name).parent.mkdir(parents=True)
        (remote / name).touch()
    (remote / ".nf-core.yml").write_text("repository_type: modules\norg_path: nf-core\n")
    git = ["git", "-C", remote, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in ("init -b master", "add .", "commit --no-gpg-sign -m Modules"):
        tool(*git, *command.split())

    output = nf_core("modules", "lint", "--all", "--plain-text", "--dir", remote, ok=False)
    assert set(re.findall(r"^\s*dcltool/\w+ +(\w+)", output, re.M)) == UNMET, output
    assert int(re.search(r"(\d+) Tests Passed", output)[1]) > 400
    assert not tool(*git, "status", "--porcelain", "modules").output, "The linter corrected a file"
    assert all(f"`{check}`" in MANUAL.read_text() for check in UNMET)


def test_nf_core_schema_lint(nf_core):
    shutil.copytree(HOME, "pipeline")
    output = nf_core("pipelines", "schema", "lint", "pipeline/nextflow_schema.json")
    assert "Default parameters match schema validation" in output, output
    assert "Pipeline schema looks valid" in output


def test_the_schema_is_current(r_plugin):
    script = runpy.run_path(str(ROOT / "scripts" / "nextflow_schema.py"))
    assert script["schema_text"]() == script["SCHEMA"].read_text(), "Run scripts/nextflow_schema.py"
    assert script["config_text"](script["schema_text"]()) == script["CONFIG"].read_text()


def test_each_parameter_is_an_option_of_dcltool_or_is_in_the_manual():
    groups = json.loads((HOME / "nextflow_schema.json").read_text())["$defs"].values()
    commands = (main.commands[name] for name in ("preprocess", "evaluate", "discover"))
    options = {word for command in commands for param in command.params for word in param.opts}
    for name in (name for group in groups for name in group["properties"]):
        assert f"--{name.replace('_', '-')}" in options or f"`--{name}" in MANUAL.read_text()


def test_each_environment_installs_this_checkout():
    for module in HOME.glob("modules/dcltool/*/"):
        _, _, pip = (module / "environment.yml").read_text().partition("- pip:")
        sources = [(module / path).resolve() for path in re.findall(r"- (.*)", pip)]
        assert sources in ([ROOT], [ROOT, ROOT / "plugins" / "dcltool-r"]), module


def test_the_versions_agree():
    assert f"version = '{dcltool.__version__}'" in (HOME / "nextflow.config").read_text()
    for module in HOME.glob("modules/dcltool/*/"):
        assert f'dcltool {dcltool.__version__}"' in (module / "tests/main.nf.test.snap").read_text()
    pom = (HOME / "tests/runtime/pom.xml").read_text()
    run = re.search(r"<artifactId>nextflow</artifactId>\s*<version>(.*)<", pom)[1]
    assert f"Nextflow {run}" in MANUAL.read_text()
