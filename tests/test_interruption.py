import contextlib
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import dcltool
from dcltool.validation import scoring
from dcltool.validation.ledger import _rounds

RUN = ["evaluate", "in.h5ad", "--label", "label", "--repeats", "1", "-o", "out"]


def progress_files():
    return list(Path().glob(".dcltool-progress-*"))


@contextlib.contextmanager
def running(*options):
    """A run in a process group of its own, once it has finished a task."""
    with subprocess.Popen(
        [sys.executable, "-m", "dcltool", *RUN, *options],
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
        # A shell's background jobs ignore SIGINT, and pass that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        try:
            while not progress_files():
                assert run.poll() is None
                time.sleep(0.01)
            yield run
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGKILL)


@pytest.fixture(autouse=True)
def _input(cli, cohort):
    cohort.write_h5ad("in.h5ad")


@pytest.mark.parametrize(
    "stop, send", [(signal.SIGINT, os.killpg), (signal.SIGTERM, os.kill), (signal.SIGKILL, os.kill)]
)
def test_a_stopped_run_leaves_no_worker_and_no_output(stop, send):
    with running("--permutations", "99999", "--jobs", "2") as run:
        workers = psutil.Process(run.pid).children(recursive=True)
        assert len(workers) >= 2
        send(run.pid, stop)
        assert run.wait()
        deadline = time.monotonic() + 60
        for worker in workers:
            with contextlib.suppress(psutil.NoSuchProcess):
                while worker.status() != psutil.STATUS_ZOMBIE:
                    assert time.monotonic() < deadline
                    time.sleep(0.05)
        said = run.stderr.read()
    assert not Path("out").exists()
    if stop != signal.SIGKILL:
        assert "Traceback" not in said and "will resume" in said
        assert sorted(Path().iterdir()) == [*progress_files(), Path("in.h5ad")]


def test_a_killed_run_resumes_with_the_same_result(cli):
    with running("--permutations", "40") as run:
        run.kill()
    assert not Path("out").exists()
    assert "Resuming after" in cli(*RUN, "--permutations 40").output
    assert not progress_files()
    assert "Resuming" not in cli(*RUN, "--permutations 40 -o whole").output
    for name in ("metrics.json", "predictions.tsv", "report.html"):
        assert Path("out", name).read_bytes() == Path("whole", name).read_bytes()


@pytest.mark.parametrize("command", [dcltool.evaluate, dcltool.compare])
def test_only_unfinished_folds_run_again(command, cohort, monkeypatch):
    run_fold, ran, stops = scoring.run_fold, [], [4, 5]
    options = {"label": "label", "repeats": 1}
    if command is dcltool.compare:
        options["recipes"] = ["classifier=svm", "selector=anova"]
    whole = command(cohort, **options)

    def watched(model, samples, fold, *more):
        if fold.number in stops:
            stops.remove(fold.number)
            raise KeyboardInterrupt
        ran.append(fold.number)
        return run_fold(model, samples, fold, *more)

    def attempt(**changes):
        ran.clear()
        with contextlib.suppress(KeyboardInterrupt), dcltool.Progress("out") as progress:
            return command(cohort, progress=progress, **options, **changes)

    monkeypatch.setattr(scoring, "run_fold", watched)
    assert attempt() is None and set(ran) == {1, 2, 3}
    (file,) = progress_files()
    file.write_bytes(file.read_bytes()[:-20])  # The kill came in the middle of a write.
    assert attempt() is None and set(ran) == {3, 4}
    assert attempt(seed=1).summary != whole.summary and set(ran) == {1, 2, 3, 4, 5}
    Path("out").mkdir()
    assert attempt().summary == whole.summary and set(ran) == {5}
    assert not progress_files()


@pytest.mark.parametrize("command", [RUN, ["preprocess", "in.h5ad", "-o", "out/earlier"]])
def test_a_full_disk_leaves_earlier_output_whole(command):
    """A limit on file size makes writes fail part of the way, as a full disk does."""
    dcltool.evaluate(dcltool.example("iris"), label="label", repeats=1).write("out")
    Path("out/earlier").write_text("whole")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    run = subprocess.run(
        [sys.executable, "-B", "-m", "dcltool", *command],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
    )
    assert run.returncode == 1 and "File too large" in run.stderr and "Traceback" not in run.stderr
    left = [path for path in Path("out").iterdir() if "progress" not in path.name]
    assert {path: path.read_bytes() for path in left} == before


@pytest.mark.parametrize("workers", [1, 2, 4])
def test_groups_start_small_and_load_the_workers_evenly(workers):
    rounds = [groups for groups in _rounds([*range(99)], workers, 8) if groups]
    assert sorted(task for groups in rounds for group in groups for task in group) == [*range(99)]
    assert [len(groups[0]) for groups in rounds[:5]] == [1, 2, 4, 8, 8]
    assert all(len(groups[0]) - len(groups[-1]) <= 1 for groups in rounds)
