"""Processor time and peak memory of whole commands on large simulated files. Linux only.

This process imports nothing large, since a child's peak memory counts its parent's.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

NINE_BINS = "--label hours --subject subject --bins 0,8,16,24,32,40,48,72,96,120"
TWO_BINS = "--label hours --subject subject --bins 0,36,120"
FOLDER = tempfile.TemporaryDirectory()


@cache
def simulated(samples: int, features: int, gaps: float) -> Path:
    path = Path(FOLDER.name, f"{samples}-{features}-{gaps}.h5ad")
    script = Path(__file__).parent / "timing" / "time_course.py"
    subprocess.run([sys.executable, script, *map(str, (samples, features, gaps)), path], check=True)
    return path


def run(
    command: str, roles: str, samples: int, features: int, gaps: float = 0
) -> tuple[float, float]:
    """Processor seconds, and peak MB."""
    source = simulated(samples, features, gaps)
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as log:
        words = [*command.split(), source, *roles.split(), "--device", "cpu", "-o", f"{folder}/out"]
        child = subprocess.Popen([sys.executable, "-m", "dcltool", *words], stdout=log, stderr=log)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode:
            log.seek(0)
            raise SystemExit(f"{command} failed:\n{log.read()}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


@cache
def idle(command: str) -> tuple[float, float]:
    """The same command on next to no data: its imports. The first run also compiles."""
    return [run(command, TWO_BINS, 36, 50) for _ in range(2)][-1]


def paper(only: str) -> Iterator[tuple[str, ...]]:
    samples, features = 1764, 22_277
    yield f"On {samples:,} × {features:,}", "Time", "Peak", "Imports", "Beyond, in matrices"
    for command in (
        "reduce --method dcldl",
        "reduce --method ce",
        "evaluate --selector anova",
        "select --method ifr-ssvm --jobs 2",
    ):
        if only in command:
            (seconds, peak), imports = run(command, NINE_BINS, samples, features), idle(command)[1]
            beyond = (peak - imports) / (samples * features * 8 / 1e6)
            yield (
                f"`{command}`",
                f"{seconds:,.0f} s",
                f"{peak:,.0f} MB",
                f"{imports:,.0f} MB",
                f"{beyond:.1f}",
            )


def growth(only: str) -> Iterator[tuple[str, ...]]:
    shapes = [(108, 5000), (1080, 5000), (108, 50_000)]
    yield "Beyond start-up", *(f"{samples:,} × {features:,}" for samples, features in shapes)
    for command in (
        "evaluate --selector anova",
        "evaluate --selector svm-rfe",
        "evaluate --classifier dcldl",
        "evaluate --classifier ssvm",
        "select --method ifr-ssvm",
        "discover",
    ):
        if only in command:
            (start, imports), runs = idle(command), (run(command, TWO_BINS, *s) for s in shapes)
            yield f"`{command}`", *(f"{s - start:.1f} s, {mb - imports:,.0f} MB" for s, mb in runs)


def wide(only: str) -> Iterator[tuple[str, ...]]:
    selectors = ["anova", "svm-rfe", "ifr-ssvm", "rf-mdg", "rf-rfe", "dcldl", "stability"]
    reducers = ["pca", "mds", "isomap", "lle", "tsne", "umap", "dcldl", "ce"]
    classifiers = ["logistic", "svm", "ssvm", "rf", "ann", "ce", "dcldl"]
    yield "On 30 × 80,000, a tenth missing", "Time", "Peak, with imports"
    for command in (
        *(f"select --method {name}" for name in selectors),
        *(f"reduce --method {name}" for name in reducers),
        *(f"evaluate --repeats 1 --classifier {name}" for name in classifiers),
        "discover",
    ):
        if only in command:
            seconds, peak = run(command, TWO_BINS, 30, 80_000, 0.1)
            yield f"`{command}`", f"{seconds:.0f} s", f"{peak:,.0f} MB"


def main() -> None:
    tables = {table.__name__: table for table in (paper, growth, wide)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table", nargs="?", choices=tables, help="all by default")
    parser.add_argument("only", nargs="?", default="", help="only commands that hold this text")
    given = parser.parse_args()
    for name in [given.table] if given.table else tables:
        for number, row in enumerate(tables[name](given.only)):
            print(
                "|",
                " | ".join(row),
                "|" + ("\n" + "|---" * len(row) + "|") * (not number),
                flush=True,
            )
        print()


if __name__ == "__main__":
    main()
