"""Whether p-values, verdicts and false discovery estimates mean what they say, in simulation.

python benchmarks/error_rates.py [p-values] [verdicts] [stability]
"""

import logging
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from anndata import AnnData
from joblib import Parallel, delayed

import dcltool

RUNS = 1000
DISEASE = {"features": 200, "markers": 10, "batch_sd": 0}
RECIPE: dict[str, Any] = {"label": "label", "selector": "anova", "n_features": 10}


def cohort(seed: int, effect: float, subjects: int = 40, visits: int = 3) -> AnnData:
    logging.disable(logging.WARNING)
    sizes = {"subjects": subjects, "visits": visits}
    return dcltool.example("simulated", seed=seed, effect=effect, **sizes, **DISEASE)


def p_values(seed: int, effect: float) -> dict[str, float]:
    """Twenty shuffles are the fewest that can give p < 0.05, and do so in 1 of 21 null runs."""
    found = dcltool.evaluate(cohort(seed, effect), repeats=1, permutations=20, seed=seed, **RECIPE)
    return {
        f"{name.upper()}: p < 0.05": found.metrics[name]["p_value"] < 0.05
        for name in ("bsr", "auc")
    }


def verdicts(seed: int, size: tuple[int, int]) -> dict[str, float]:
    """Of `discover` with its defaults, on noise."""
    found = dcltool.discover(cohort(seed, 0, *size), label="label", subject="subject", seed=seed)
    return {
        "Called a signal": found.summary["verdict"]["signal"],
        "Has a panel": len(found.panel) > 0,
        "Shuffles": found.summary["validation"]["permutations"],
    }


def stability(seed: int, effect: float) -> dict[str, float]:
    adata = cohort(seed, effect)
    y, subjects = (adata.obs[name].cat.codes.to_numpy() for name in ("label", "subject"))
    preparing = dcltool.Preprocessor(label_free=True)
    selector = dcltool.Stability(random_state=seed).fit(
        preparing.fit_transform(adata.X, y), y, subjects
    )
    real = adata.var["true_effect"].to_numpy()[preparing.kept_][selector.support_] != 0
    return {
        "Selects anything": real.size > 0,
        "Features": real.size,
        "True markers": real.sum(),
        "Real false share": 1 - real.mean() if real.size else 0,
        "Estimated false share": selector.false_share_,
    }


PARTS: dict[str, tuple[Callable[[int, Any], dict[str, float]], str, tuple]] = {
    "p-values": (p_values, "Effect", (0, 1)),
    "verdicts": (verdicts, "Subjects, visits", ((40, 3), (60, 1), (420, 1))),
    "stability": (stability, "Effect", (0, 0.7, 1.5)),
}


def main() -> None:
    for name in sys.argv[1:] or PARTS:
        run, varied, effects = PARTS[name]
        for effect in effects:
            rows = Parallel(-1, batch_size=50)(delayed(run)(seed, effect) for seed in range(RUNS))
            if effect == effects[0]:
                print(
                    f"\n| {varied} |",
                    " | ".join(rows[0]),
                    "|\n" + "|---" * (len(rows[0]) + 1) + "|",
                )
            means = np.mean([list(row.values()) for row in rows], axis=0)
            print(
                f"| {str(effect).strip('()')} |",
                " | ".join(f"{mean:.3f}" for mean in means),
                "|",
                flush=True,
            )


if __name__ == "__main__":
    main()
