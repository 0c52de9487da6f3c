"""Runs independent tasks, in this process or several, with the same result either way."""

import os
import re
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
import psutil
from joblib import Parallel, cpu_count, delayed
from joblib.externals.loky.process_executor import TerminatedWorkerError
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from dcltool.engine.notes import Notes

T = TypeVar("T")


@lru_cache(1)
def _thread_pools(modules: int) -> ThreadpoolController:
    """Finding the libraries takes as long as a small fit, so only an import repeats it."""
    # Once glibc has seen a block of this size freed, it reuses the memory of smaller arrays. Until
    # then it hands that back to the system, and a small fit spends half its time on page faults.
    np.empty(16_000_000, dtype=np.uint8)
    return ThreadpoolController()


@contextmanager
def _one_thread() -> Iterator[None]:
    """Sums round differently on different numbers of threads, so every fit gets exactly one."""
    torch = sys.modules.get("torch")
    before = torch and torch.get_num_threads()
    with _thread_pools(len(sys.modules)).limit(limits=1):
        if torch:
            torch.set_num_threads(1)
        try:
            yield
        finally:
            if torch:
                torch.set_num_threads(before)


def _task(function: Callable[..., T], *args: Any) -> tuple[T, list[str]]:
    with _one_thread(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore")
        warnings.simplefilter("always", UserWarning)
        try:
            result = function(*args)
        except RuntimeError as error:
            # PyTorch raises no MemoryError of its own.
            if re.search("can't allocate memory|out of memory", str(error)):
                raise MemoryError(str(error)) from error
            raise
    return result, [
        "A solver stopped before it converged. Scale the features (--scale zscore), or lower C."
        if issubclass(warning.category, ConvergenceWarning)
        else f"A method warned: {warning.message}"
        for warning in caught
    ]


def run_one(function: Callable[..., T], *args: Any, notes: Notes) -> T:
    result, warned = _task(function, *args)
    notes.add(*warned)
    return result


def worker_count(jobs: int, tasks: int) -> int:
    return min(cpu_count() if jobs <= 0 else jobs, tasks)


def _follow(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and ends with it even if that is killed outright."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def as_finished(
    function: Callable[..., T], tasks: Sequence[tuple], jobs: int
) -> Iterator[tuple[int, tuple[T, list[str]]]]:
    """Each task's position, with `function(*task)` and its warnings."""

    def numbered(number: int, *args: Any) -> tuple[int, tuple[T, list[str]]]:
        return number, _task(function, *args)

    if not tasks:
        return
    with warnings.catch_warnings():
        # joblib replaces a worker that has grown, as one does by importing torch. No work is lost.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        try:
            yield from Parallel(
                worker_count(jobs, len(tasks)),
                return_as="generator_unordered",
                initializer=_follow,
                initargs=(os.getpid(),),
            )(delayed(numbered)(i, *task) for i, task in enumerate(tasks))
        except TerminatedWorkerError as error:
            raise MemoryError("The system killed a worker process.") from error


@contextmanager
def progress_bar(title: str, total: int) -> Iterator[Callable[[int], Any]]:
    """Shown on a terminal only. Yields the function that advances it."""
    if not (total and sys.stderr.isatty()):
        yield lambda _: None
        return
    with tqdm(desc=title, total=total, leave=False) as bar:
        yield bar.update
