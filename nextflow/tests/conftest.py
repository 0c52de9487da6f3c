import json
import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

HOME = Path(__file__).parents[1]
TOOLS = HOME.parent / ".tools" / "nextflow" / "bin"


@dataclass
class Run:
    status: int
    output: str

    def tasks(self, state="Submitted"):
        """The tasks that were Submitted, Re-submitted or Cached, each with its folder."""
        lines = re.findall(rf"^\[(\S+)\] {state} process > (?:\S+:)?(.*)$", self.output, re.M)
        return {name: next(Path("work").glob(f"{start}*")) for start, name in lines}

    def printed(self):
        return [json.loads(line) for line in re.findall(r'^\[["\[].*', self.output, re.M)]


@pytest.fixture
def tool(tmp_path, monkeypatch):
    """Run nextflow or nf-core in an empty folder. `watch` is called with it while it runs."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{TOOLS}:{os.environ['PATH']}")
    monkeypatch.setenv("NXF_ANSI_LOG", "false")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")

    def run(name, *args, ok=True, watch=None, **environment):
        if not shutil.which(name):
            pytest.skip(f"{name} is absent; scripts/setup-nextflow installs it")
        log, deadline = tmp_path / "output.log", time.monotonic() + 600
        with log.open("w") as out:
            process = psutil.Popen(
                [name, *map(str, args)],
                stdout=out,
                stderr=subprocess.STDOUT,
                env=os.environ | environment,
            )
        try:
            while process.poll() is None and time.monotonic() < deadline:
                time.sleep(0.2)
                if watch:
                    watch(process)
        finally:
            if process.poll() is None:
                process.terminate()
        done = Run(process.wait(), log.read_text())
        assert ok is None or (done.status == 0) == ok, done.output
        return done

    return run


@pytest.fixture
def nextflow(tool):
    """Run a script of the folder nextflow/."""
    return lambda script, *args, **more: tool("nextflow", "run", HOME / script, *args, **more)


@pytest.fixture
def odd():
    """Text with all that a shell or a glob acts on. If any of it runs, a file named RAN appears."""
    yield """-a b'c"d $HOME $(touch RAN) `touch RAN` \\e;touch RAN;*?[1]{x,y} é"""
    assert not list(Path().rglob("RAN"))


@pytest.fixture
def r_plugin():
    pytest.importorskip("dcltool_r", reason="scripts/setup --with-r installs the R plugin")
