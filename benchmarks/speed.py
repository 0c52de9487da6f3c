"""Speed against a plain implementation, on one thread, in the same run."""

import argparse

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from timing import commands, networks, solvers

import dcltool

GROUPS = {
    group.__name__: group
    for group in (
        *(networks.dcldl, solvers.sparse_svm, solvers.ifr, solvers.svm_rfe, networks.dense),
        *(commands.permutations, commands.jobs, commands.start_up),
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(GROUPS)}; all by default")
    chosen = parser.parse_args().groups or GROUPS
    if unknown := set(chosen) - GROUPS.keys():
        parser.error(f"there is no group {min(unknown)}")
    for method in (dcltool.SVMRFE(1), dcltool.IFR()):  # The first call compiles.
        method.fit(np.arange(40.0).reshape(20, 2), np.arange(20) // 10)
    torch.set_num_threads(1)
    print("| Work | Baseline | dcltool | Ratio | Target | Check (baseline / dcltool) |")
    print("|---" * 6 + "|")
    with threadpool_limits(1):
        for name in chosen:
            for row in GROUPS[name]():
                print(row, flush=True)


if __name__ == "__main__":
    main()
