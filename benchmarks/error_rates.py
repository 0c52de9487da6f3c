"""Whether p-values, intervals and false discovery estimates mean what they say, in simulation.

python benchmarks/error_rates.py [p-values] [coverage] [stability]
"""

import logging
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from anndata import AnnData
from joblib import Parallel, delayed
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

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


def coverage(seed: int, effect: float) -> dict[str, float]:
    adata, new = cohort(seed, effect), cohort(RUNS + seed, effect, subjects=3000, visits=1)
    found = dcltool.evaluate(adata, seed=seed, **RECIPE)
    predicted = dcltool.predict(dcltool.fit(adata, **RECIPE), new)
    truth = {
        "bsr": balanced_accuracy_score(new.obs["label"], predicted["predicted"]),
        "auc": roc_auc_score(new.obs["label"] == "case", predicted["score_case"]),
    }
    row = {"Verdict: signal": found.summary["verdict"]["signal"]}
    for name, true in truth.items():
        low, high = found.metrics[name]["ci"]
        own = {
            "true": true,
            "covered": low <= true <= high,
            "too high": low > true,
            "width": high - low,
        }
        row |= {f"{name.upper()} {key}": value for key, value in own.items()}
    return row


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


PARTS: dict[str, tuple[Callable[[int, float], dict[str, float]], tuple[float, ...]]] = {
    "p-values": (p_values, (0, 1)),
    "coverage": (coverage, (0, 0.7)),
    "stability": (stability, (0, 0.7, 1.5)),
}


def main() -> None:
    for name in sys.argv[1:] or PARTS:
        run, effects = PARTS[name]
        for effect in effects:
            rows = Parallel(-1, batch_size=50)(delayed(run)(seed, effect) for seed in range(RUNS))
            if effect == effects[0]:
                print(
                    "\n| Effect |", " | ".join(rows[0]), "|\n" + "|---" * (len(rows[0]) + 1) + "|"
                )
            means = np.mean([list(row.values()) for row in rows], axis=0)
            print(f"| {effect:g} |", " | ".join(f"{mean:.3f}" for mean in means), "|", flush=True)


if __name__ == "__main__":
    main()
