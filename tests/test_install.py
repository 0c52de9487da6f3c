"""The package as users get it."""

import json
import os
import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def packages_imported_by(arguments, **options):
    command = [sys.executable, "-X", "importtime", "-m", "dcltool", *arguments.split()]
    log = run(*command, **options).stderr
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}


@pytest.mark.parametrize("arguments", ["--help", "evaluate --help", "plugins --json"])
def test_help_imports_no_numerical_library(arguments):
    imported = packages_imported_by(arguments)
    assert "click" in imported
    assert not imported & {"torch", "scanpy", "sklearn", "anndata", "numpy", "pandas"}


@pytest.mark.parametrize(
    "arguments", ["example simulated", "import x.csv --pattern (?P<label>[AB]) --label label"]
)
def test_a_command_that_fits_nothing_imports_no_library_for_fitting(arguments, tmp_path):
    (tmp_path / "x.csv").write_text("Protein,A1,A2,B1,B2\nALB,1.5,2,3,4\nHP,3,1,2.5,7\n")
    imported = packages_imported_by(f"{arguments} -o x.h5ad", cwd=tmp_path)
    assert "anndata" in imported
    assert not imported & {"torch", "scanpy", "sklearn", "numba", "matplotlib"}


def test_a_classical_recipe_imports_neither_torch_nor_scanpy():
    script = (
        "import sys, dcltool\n"
        "iris = dcltool.example('iris')\n"
        "dcltool.evaluate(iris, label='label', selector='anova', reducer='pca')\n"
        "print(sorted({'torch', 'scanpy'} & set(sys.modules)))"
    )
    assert run(sys.executable, "-c", script).stdout == "[]\n"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_quick_start_runs_from_an_installed_package(tmp_path, source):
    """The dependencies are borrowed from this environment, and dcltool itself is not."""
    pip = [sys.executable, "-m", "pip"]
    offline = ["--no-deps", "--no-build-isolation", "--no-index"]
    if source == "wheel":
        run(*pip, "wheel", *offline, "-w", tmp_path, ROOT)
        package = next(tmp_path.glob("dcltool-*.whl"))
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this copy of the source is no git repository")
    env = tmp_path / "env"
    venv.create(env, symlinks=True)
    site = next(env.glob("lib/*/site-packages"))
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python = env / "bin" / "python"
    run(python, "-m", "pip", "install", *offline, "--ignore-installed", package)
    where = run(python, "-c", "import dcltool; print(dcltool.__file__)", cwd=tmp_path).stdout
    assert where.startswith(str(site))

    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    commands = next(block for block in blocks if block.startswith("dcltool example"))
    assert commands in (ROOT / "scripts" / "quickstart").read_text()
    path = f"{env / 'bin'}{os.pathsep}{os.environ['PATH']}"
    run("sh", "-ec", commands, cwd=tmp_path, env={**os.environ, "PATH": path})
    found = json.loads((tmp_path / "results" / "metrics.json").read_text())
    assert found["metrics"]["bsr"]["ci"][0] > 0.5
    assert "Better than chance" in (tmp_path / "results" / "report.html").read_text()
