"""The tests in each tool's XML, and the workflow's, run by planemo on a real Galaxy."""

import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.xdist_group("galaxy")

TOOLS = Path(__file__).parents[1]
TESTED = [path for path in sorted(TOOLS.glob("*.xml")) if path.read_bytes().startswith(b"<tool ")]


@pytest.mark.parametrize(
    "path", [*TESTED, *TOOLS.glob("workflow/*.gxwf.yml")], ids=lambda p: p.stem
)
def test_with_planemo(path, planemo, server, tmp_path):
    planemo(
        *("test", path, "--engine", "external_galaxy", "--no_shed_install"),
        *("--galaxy_url", server.url, "--galaxy_admin_key", server.admin_key),
        *("--galaxy_user_key", server.key, "--test_output_json", tmp_path / "results.json"),
    )
    results = json.loads((tmp_path / "results.json").read_text())["tests"]
    expected = path.read_text(encoding="utf-8").count("<test ") or 1
    assert [result["data"]["status"] for result in results] == ["success"] * expected
