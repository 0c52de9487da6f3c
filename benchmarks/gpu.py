"""The networks on CUDA against one CPU thread of the same machine: results and time."""

import argparse
import logging
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from real_data import load, path_of
from threadpoolctl import threadpool_limits
from timing.row import chosen, prepared, timed
from timing.time_course import simulate

import dcltool

DEVICES = "cpu", "cuda"
DATA_SETS = "covid_cohort1", "colon", "leukemia"
METHODS = {
    ("classifier", "dcldl"): dcltool.DCLDL,
    ("reducer", "dcldl"): dcltool.DCLDL,
    ("selector", "dcldl"): dcltool.DCLDLSelector,
    ("classifier", "ann"): dcltool.ANN,
    ("classifier", "ce"): dcltool.CentroidEncoderClassifier,
    ("reducer", "ce"): dcltool.CentroidEncoder,
}


def agreement() -> Iterator[list[str]]:
    yield ["Method", "Equal predictions", "Largest gap in a probability", "Largest gap in BSR"]
    for kind, name in METHODS:
        equal, gaps, bsr = [], [], []
        for data in DATA_SETS:
            options = {"label": "label", "repeats": 1, kind: name}
            cpu, cuda = (dcltool.evaluate(load(data), device=d, **options) for d in DEVICES)
            equal += list(cpu.predictions["predicted"] == cuda.predictions["predicted"])
            scores = cpu.predictions.filter(like="score") - cuda.predictions.filter(like="score")
            gaps.append(scores.abs().to_numpy().max())
            bsr.append(abs(cpu.metrics["bsr"]["value"] - cuda.metrics["bsr"]["value"]))
        same = f"{sum(equal)} of {len(equal)}"
        yield [f"`--{kind} {name}`", same, f"{max(gaps):.1g}", f"{max(bsr):.3f}"]


def panels() -> Iterator[list[str]]:
    yield ["Of the `dcldl` selector's 20 features", "CUDA shares", "Another seed shares"]
    for data in DATA_SETS:
        X, y = prepared(data)
        cpu, *others = (
            dcltool.DCLDLSelector(20, device=device, random_state=seed).fit(X, y).get_support()
            for device, seed in (("cpu", 0), ("cuda", 0), ("cpu", 1))
        )
        yield [data, *(str((cpu & other).sum()) for other in others)]


def fits() -> Iterator[list[str]]:
    """On the small input, the median of five. The start of CUDA counts only in `commands`."""
    small, course = prepared("covid_cohort1"), simulate(1764, 22_277)
    hours = course.obs["hours"].to_numpy()
    large = dcltool.Preprocessor().fit_transform(course.X, hours), hours
    shapes = (f"{len(X):,} × {X.shape[1]:,}" for X, _ in (small, large))
    yield ["One fit", *(h for shape in shapes for h in (f"CPU, {shape}", "CUDA", "Ratio"))]
    for (kind, name), make in METHODS.items():
        if (kind, name) == ("reducer", "dcldl"):  # The classifier's own fit.
            continue
        row = [f"`--{kind} {name}`"]
        make(device="cuda").fit(*small)
        for data, runs in ((small, 5), (large, 1)):
            cpu, cuda = (timed(make(device=d).fit, *data, runs=runs)[0] for d in DEVICES)
            row += [f"{cpu:.3g} s", f"{cuda:.3g} s", f"{cpu / cuda:.1f}×"]
        yield row


def commands() -> Iterator[list[str]]:
    yield ["`evaluate` on covid_cohort1", "CPU", "CUDA", "CPU, `--jobs 2`", "CUDA, `--jobs 2`"]
    run = partial(subprocess.run, check=True, capture_output=True)
    start = [sys.executable, "-m", "dcltool", "evaluate", path_of("covid_cohort1"), "--label=label"]
    for name in ("dcldl", "ce"):
        row = [f"`--classifier {name}`"]
        for jobs in (1, 2):
            for device in DEVICES:
                with tempfile.TemporaryDirectory() as folder:
                    options = f"--classifier={name} --device={device} --jobs={jobs}".split()
                    row.append(f"{timed(run, [*start, *options, '-o', folder])[0]:.1f} s")
        yield row


TABLES = {table.__name__: table for table in (agreement, panels, fits, commands)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    names = chosen(TABLES, "table", parser)
    if not torch.cuda.is_available():
        parser.error("PyTorch finds no CUDA device")
    logging.disable(logging.WARNING)
    torch.set_num_threads(1)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, NumPy {np.__version__}")
    with threadpool_limits(1):
        for name in names:
            header = next(rows := TABLES[name]())
            print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
            for row in rows:
                print(f"| {' | '.join(row)} |", flush=True)
    print(f"\nPyTorch held at most {torch.cuda.max_memory_reserved() / 1e6:,.0f} MB on the GPU.")


if __name__ == "__main__":
    main()
