"""One row of the table, and what all rows need."""

import argparse
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from real_data import load

import dcltool


@dataclass(frozen=True)
class Row:
    """`slow` is the baseline's time and `fast` is ours, in seconds."""

    work: str
    slow: float
    fast: float
    target: str
    check: str

    def __str__(self) -> str:
        times = (f"{s:,.0f} s" if s >= 100 else f"{s:#.3g} s" for s in (self.slow, self.fast))
        ratio = self.slow / self.fast
        shown = f"{ratio:,.0f}×" if ratio >= 20 else f"{ratio:#.{3 if ratio > 1 else 2}g}×"
        return f"| {' | '.join([self.work, *times, shown, self.target, self.check])} |"


def timed(function: Callable[..., Any], *args: Any, runs: int = 1) -> tuple[float, Any]:
    """The median time of the runs, and the result."""
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        result = function(*args)
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds)), result


def chosen(table: Mapping[str, Any], noun: str, parser: argparse.ArgumentParser) -> list[str]:
    """The entries that the command line names, or all of them."""
    parser.add_argument(f"{noun}s", nargs="*", help=f"any of {', '.join(table)}; all by default")
    names = getattr(parser.parse_args(), f"{noun}s") or list(table)
    if unknown := set(names) - table.keys():
        parser.error(f"there is no {noun} {min(unknown)}")
    return names


def prepared(name: str) -> tuple[np.ndarray, np.ndarray]:
    adata = load(name)
    y = np.unique(adata.obs["label"], return_inverse=True)[1]
    return dcltool.Preprocessor().fit_transform(adata.X, y), y
