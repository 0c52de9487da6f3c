import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest


@pytest.fixture(autouse=True, scope="session")
def _needs_r():
    if not (shutil.which("Rscript") and find_spec("dcltool_r")):
        pytest.skip("R or dcltool-r is not installed; scripts/setup --with-r says what is missing")


@pytest.fixture(scope="session")
def rscript():
    """Run a script that lies beside the tests, or elsewhere, in a folder, with plain R."""

    def run(script, folder, *arguments):
        command = ["Rscript", Path(__file__).parent / script, *arguments]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def saved(rscript, tmp_path_factory):
    """The folder of .rds files that containers.R writes."""
    rscript("containers.R", folder := tmp_path_factory.mktemp("rds"))
    return folder
