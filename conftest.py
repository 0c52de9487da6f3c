import os
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings
from threadpoolctl import threadpool_limits

import dcltool
from dcltool.cli import main
from dcltool.plugin.registry import registry

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")

DATA = Path(os.environ.get("DCLTOOL_DATA", Path(__file__).parents[1] / "shared" / "data"))
CASES = Path(os.environ.get("DCLTOOL_CASES", DATA.parent / "cases"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """In CI nothing may be skipped, except what needs a GPU."""
    report = yield
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("gpu"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """UMAP takes a minute to compile, so its tests share a process."""
    for item in items:
        if "umap" in item.nodeid.lower():
            item.add_marker(pytest.mark.xdist_group("umap"))


@pytest.fixture(autouse=True, scope="session")
def _one_thread():
    """The tests already run one process per core."""
    with threadpool_limits(1):
        yield


@pytest.fixture(autouse=True)
def _threads_stay():
    """The number of threads changes how sums round, and a library's first use can raise it."""
    torch = sys.modules.get("torch")
    before = torch and torch.get_num_threads()
    yield
    assert before == (torch and torch.get_num_threads())


def _present(path, variable):
    if not path.exists():
        pytest.skip(f"{path} is absent; set {variable} to the folder that holds it")
    return path


def _data(name):
    return _present(DATA / name, "DCLTOOL_DATA")


@pytest.fixture
def real():
    """The path of a real data set, by name."""
    return lambda name: _data(f"h5ad/{name}.h5ad")


@pytest.fixture
def real_file():
    """The path of anything else among the real data."""
    return _data


@pytest.fixture
def case():
    """The path of a small input that is easy to get wrong."""
    return lambda name: _present(CASES / "results" / name, "DCLTOOL_CASES")


@pytest.fixture
def import_case():
    """The same for a file that is easy to import wrongly."""
    return lambda name: _present(CASES / "import" / name, "DCLTOOL_CASES")


@pytest.fixture
def raw():
    """The path of a real file as its vendor wrote it."""
    return lambda name: _data(f"raw/{name}")


@pytest.fixture
def load(tmp_path):
    """Import text or bytes from a file that is named as Galaxy would name it."""

    def run(content, **options):
        path = tmp_path / "upload.dat"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return dcltool.import_data(path, **options)

    return run


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run dcltool in an empty folder, and check its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*args, ok=True):
        words = [w for a in args for w in (a.split() if type(a) is str else [str(a)])]
        result = CliRunner().invoke(main, words, catch_exceptions=False)
        assert (result.exit_code == 0) == ok, result.output
        return result

    return run


@pytest.fixture
def cohort():
    return dcltool.example("simulated", subjects=24, features=60, effect=2)


@pytest.fixture
def plug_in():
    """Register hook functions as a plugin for the length of one test."""

    def register(**hooks):
        plugin = type("Plugin", (), {name: staticmethod(hook) for name, hook in hooks.items()})
        registry().register(plugin(), "test-plugin", "1")

    yield register
    registry.cache_clear()
