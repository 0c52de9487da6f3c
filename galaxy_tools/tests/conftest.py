"""One real Galaxy for all tests, started as scripts/galaxy starts it."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
import requests

TOOLS = Path(__file__).parents[1]
INSTALLED = TOOLS.parent / ".tools" / "galaxy"

# scripts/test-galaxy adds these, which take too long for every run.
if os.environ.get("DCLTOOL_GALAXY_TESTS") != "all":
    collect_ignore_glob = ["test_slow_*.py"]


def _installed(environment, program):
    if not (INSTALLED / environment / "installed").exists():
        pytest.skip(f"{program} is not installed; run scripts/setup-galaxy")
    return INSTALLED / environment / "bin" / program


@pytest.fixture(scope="session")
def planemo(tmp_path_factory):
    """Run planemo, and check its exit status."""
    program, home = _installed("planemo", "planemo"), tmp_path_factory.mktemp("planemo")

    def run(*args):
        done = subprocess.run(
            [program, "--directory", home, *args],
            cwd=home,
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": ""},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


class Server:
    def __init__(self, folder):
        settings = json.loads((folder / "galaxy.yml").read_text())["galaxy"]
        self.url, self.folder = settings["galaxy_infrastructure_url"], folder.resolve()
        self.slots = settings["job_config"]["execution"]["environments"]["local"]["local_slots"]
        self.admin_key = settings["bootstrap_admin_api_key"]
        self.key = (folder / "user-key").read_text()

    def call(self, method, path, **keywords):
        headers = {"x-api-key": self.key}
        answer = requests.request(
            method, f"{self.url}/api/{path}", headers=headers, timeout=120, **keywords
        )
        assert answer.ok, answer.text
        return answer

    def get(self, path, **query):
        return self.call("GET", path, params=query).json()

    def wait(self, job):
        deadline = time.monotonic() + 300
        while self.get(f"jobs/{job}")["state"] in ("new", "queued", "running"):
            assert time.monotonic() < deadline, "The job did not end"
            time.sleep(0.5)
        return self.get(f"jobs/{job}", full=True)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    _installed("server", "galaxy-web")
    if running := os.environ.get("DCLTOOL_GALAXY_DATA"):
        yield Server(Path(running))
        return
    folder = tmp_path_factory.mktemp("galaxy")
    options = ["--port", "0", "--data", folder, "--slots", "2"]
    command = [sys.executable, TOOLS / "local" / "serve.py", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert "ready" in process.stdout.readline(), (folder / "galaxy.log").read_text()[-3000:]
            yield Server(folder)
        finally:
            process.terminate()


class History:
    """Datasets are passed around as the references that Galaxy's API takes."""

    def __init__(self, server, name):
        self.server = server
        self.id = server.call("POST", "histories", json={"name": name}).json()["id"]

    def upload(self, *paths, collection=False):
        """As the upload form does: guess the type, unpack, and convert line endings."""
        form = {"src": "files", "ext": "auto", "to_posix_lines": True, "auto_decompress": True}
        target = {
            "destination": {"type": "hdca" if collection else "hdas"},
            "elements": [form | {"name": path.name} for path in paths],
        } | ({"collection_type": "list", "name": "files"} if collection else {})
        answer = self.server.call(
            "POST",
            "tools/fetch",
            data={"history_id": self.id, "targets": json.dumps([target])},
            files={f"files_{i}|file_data": path.read_bytes() for i, path in enumerate(paths)},
        ).json()
        job = self.server.wait(answer["jobs"][0]["id"])
        assert job["state"] == "ok", job["stderr"]
        if collection:
            return {"src": "hdca", "id": answer["output_collections"][0]["id"]}
        return [{"src": "hda", "id": output["id"]} for output in answer["outputs"]]

    def run(self, tool, ok=True, **fields):
        """Fill in these fields, leave the others alone, and return the outputs and the `job`."""
        request = {"history_id": self.id, "tool_id": f"dcltool_{tool}", "input_format": "21.01"}
        answer = self.server.call("POST", "tools", json=request | {"inputs": fields}).json()
        job = self.server.wait(answer["jobs"][0]["id"])
        assert job["state"] == ("ok" if ok else "error"), (job["command_line"], job["stderr"])
        outputs = {name: {"src": "hda", "id": each["id"]} for name, each in job["outputs"].items()}
        return outputs | {"job": job}

    def about(self, dataset):
        return self.server.get(f"datasets/{dataset['id']}")

    def content(self, dataset):
        path = f"datasets/{dataset['id']}/display"
        return self.server.call("GET", path, params={"to_ext": "data"}).content

    def text(self, dataset):
        return self.content(dataset).decode()


@pytest.fixture
def history(server, request):
    return History(server, request.node.name)


@pytest.fixture(scope="session")
def test_data():
    return TOOLS / "test-data"


@pytest.fixture(scope="session")
def selected(server, test_data):
    """A cohort after `select`, uploaded once, since that takes seconds."""
    return History(server, "shared").upload(test_data / "selected.h5ad")[0]


@pytest.fixture
def same_results(history):
    """Check a job's results against a folder that the command line wrote."""

    def check(outputs, folder, *tables):
        for table in tables:
            assert history.content(outputs[table]) == (folder / f"{table}.tsv").read_bytes()
        here = json.loads((folder / "metrics.json").read_text())
        there = json.loads(history.text(outputs["metrics"]))
        for summary in (here, there):
            del summary["input"]["file"]
        assert there == here

    return check
