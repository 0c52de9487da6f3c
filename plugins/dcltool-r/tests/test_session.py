"""The real command, with R missing, broken or busy."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import dcltool

COMMAND = [sys.executable, "-m", "dcltool"]
SELECT = "select in.h5ad --label label -o out.h5ad --method"
ENV = {name: value for name, value in os.environ.items() if name != "R_HOME"}


@pytest.fixture(autouse=True)
def _input(cohort, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dcltool.write(cohort, "in.h5ad")


def run(arguments, **env):
    command = [*COMMAND, *arguments.split()]
    return subprocess.run(command, env=ENV | env, capture_output=True, text=True)


def check_refused(done, message):
    assert done.returncode == 1 and not done.stdout and "Traceback" not in done.stderr
    assert re.search(message, done.stderr), done.stderr


def test_without_r_the_core_works_and_limma_says_what_to_install():
    assert "limma" in run("plugins", PATH="").stdout
    assert run(f"{SELECT} anova", PATH="").returncode == 0
    check_refused(run(f"{SELECT} limma", PATH=""), "no R on the PATH.*r-base-core r-bioc-limma")


def test_a_broken_r_is_named(tmp_path):
    check_refused(run(f"{SELECT} limma", R_HOME=str(tmp_path)), "R could not be started.*R_HOME")


def test_a_package_that_cannot_be_loaded_is_named(tmp_path):
    """A library that comes first holds an unusable limma, so this works wherever limma is."""
    (tmp_path / "limma").mkdir()
    (tmp_path / "limma" / "DESCRIPTION").write_text("Package: limma\nVersion: 1.0\n")
    done = run(f"{SELECT} limma", R_LIBS=str(tmp_path))
    check_refused(done, r'R package limma.*install\(c\("limma"\)\).*apt install r-bioc-limma')


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_a_busy_r(tmp_path, number):
    Path("scratch").mkdir()
    Path("busy.R").write_text(
        'cat(Sys.getpid(), file = "part"); file.rename("part", "pid"); repeat {}'
    )
    Path(".Rprofile").write_text(f'file.create("{tmp_path}/ran")')
    with subprocess.Popen(
        [*COMMAND, *SELECT.split(), "r-busy"],
        env=ENV | {"DCLTOOL_R_SELECTORS": ".", "TMPDIR": str(tmp_path / "scratch")},
        # A shell ignores SIGINT for what it starts in the background, and children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        stderr=subprocess.PIPE,
    ) as process:
        try:
            wait_until(lambda: Path("pid").exists() or process.poll() is not None)
            process.send_signal(number)
            assert process.wait(30) and b"Traceback" not in process.stderr.read()
        finally:
            process.kill()
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("pid").read_text()), 0)
    assert not any(Path("scratch").iterdir())
    assert not Path("out.h5ad").exists() and not Path("ran").exists()
