import re
import runpy
from pathlib import Path

import pytest

from dcltool.plugin import hooks

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("plugins/*/*.md"))]


def test_the_reference_is_current(capsys):
    runpy.run_path(str(ROOT / "scripts" / "method_reference.py"), run_name="__main__")
    assert capsys.readouterr().out == (ROOT / "docs" / "reference.md").read_text()


@pytest.mark.parametrize("hook", vars(hooks.SPECIFICATIONS))
def test_every_hook_is_documented_and_tested(hook):
    assert f"`{hook}`" in (ROOT / "docs" / "plugins.md").read_text()
    assert f"{hook}=" in (ROOT / "tests" / "test_plugins.py").read_text()


def test_the_python_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL
    ):
        exec(block, names)
    assert names["result"].metrics["bsr"]["value"] > 0.7 and names["scores"].mean() > 0.7


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page.read_text()):
        assert (page.parent / target).exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text(), re.MULTILINE)
            assert anchor in [h.lower().replace("`", "").replace(" ", "-") for h in headings]
