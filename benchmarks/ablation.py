"""What each constant of `discover`'s search buys: the held-out BSR with it changed or taken out."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import numpy as np
from joblib import Parallel, delayed
from real_data import Task, further, ten, validation_of

import dcltool
from dcltool.validation.folds import pool, run_fold

SEEDS = 4
_EVIDENCE, _SEARCH = "dcltool.engine.evidence", "dcltool.methods.search"
# A recipe's text, and the constants to change.
CHANGES: dict[str, tuple[str, dict[str, float]]] = {
    "Nothing": ("", {}),
    "No clipping": ("", {f"{_EVIDENCE}.REACH": 1e9}),
    "Clipping at 1.5 interquartile ranges": ("", {f"{_EVIDENCE}.REACH": 1.5}),
    "No moderation of the F test": ("", {f"{_EVIDENCE}.PRIOR": 0}),
    "Nothing added to the variances": ("", {f"{_SEARCH}.FLOOR": 0}),
    "Correlations ignored": ("", {f"{_SEARCH}.HALF_TRUST": 1e9}),
    "Correlations in full": ("", {f"{_SEARCH}.HALF_TRUST": 1e-9}),
    "A false discovery rate of 0.1": ("fdr=0.1", {}),
    "No need for evidence: always 20 features": ("fdr=1", {}),
}


@contextmanager
def changed(constants: dict[str, float]) -> Iterator[None]:
    with ExitStack() as stack:
        for name, value in constants.items():
            stack.enter_context(patch(name, value))
        yield


def one_set(task: Task, recipe: str, constants: dict[str, float]) -> list[float]:
    scores = []
    for seed in range(SEEDS):
        found = validation_of(task, seed, f"discover {recipe}")
        with changed(constants):
            results = [
                run_fold(found.models[0].uncalibrated(), found.samples, f) for f in found.folds
            ]
        held_out = pool(found.samples, found.splitter, results)
        scores.append(found.samples.target.primary.value(held_out))
    return scores


def markers_found(seed: int, recipe: str, constants: dict[str, float]) -> int:
    """Of the ten in a simulated cohort of 12 people, where variances are hard to estimate."""
    adata = dcltool.example("simulated", seed=seed, disease=seed, subjects=12, visits=1, effect=2)
    found = validation_of((adata, {"label": "label"}), seed, f"discover {recipe}")
    with changed(constants):
        fitted, _ = found.models[0].uncalibrated().fit(found.samples, seed)
    return adata.var["true_marker"][fitted.used].sum()


def main() -> None:
    groups, plain = (ten(), further()), []
    print("| Change | The ten sets | The further sets | Markers found |\n|---|---|---|---|")
    for name, change in CHANGES.items():
        runs = (Parallel(-1)(delayed(one_set)(t, *change) for t in g.values()) for g in groups)
        by_seed = np.array([np.mean(each, axis=0) for each in runs])
        gaps = by_seed - (plain := plain or [by_seed])[0]
        cells = [f"{gap.mean():+.3f} ± {gap.std(ddof=1) / SEEDS**0.5:.3f}" for gap in gaps]
        cells = cells if gaps.any() else [f"{score:.3f}" for score in by_seed.mean(axis=1)]
        markers = Parallel(-1)(delayed(markers_found)(seed, *change) for seed in range(200))
        cells.append(f"{np.mean(markers):.1f}")
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
