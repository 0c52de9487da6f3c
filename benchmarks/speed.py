"""Speed against a plain implementation, on one thread, in the same run."""

import argparse

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from timing import commands, networks, solvers
from timing.row import chosen

import dcltool

GROUPS = {
    group.__name__: group
    for group in (
        *(networks.dcldl, solvers.sparse_svm, solvers.ifr, solvers.svm_rfe, networks.dense),
        *(commands.permutations, commands.jobs, commands.start_up),
    )
}


def main() -> None:
    names = chosen(GROUPS, "group", argparse.ArgumentParser(description=__doc__))
    for method in (dcltool.SVMRFE(1), dcltool.IFR()):  # The first call compiles.
        method.fit(np.arange(40.0).reshape(20, 2), np.arange(20) // 10)
    torch.set_num_threads(1)
    print("| Work | Baseline | dcltool | Ratio | Target | Check (baseline / dcltool) |")
    print("|---" * 6 + "|")
    with threadpool_limits(1):
        for name in names:
            for row in GROUPS[name]():
                print(row, flush=True)


if __name__ == "__main__":
    main()
