"""R's `cv.glmnet` as a peer. It needs R and glmnet: on Debian, r-cran-glmnet."""

import subprocess
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from dcltool.engine.samples import Samples
from dcltool.engine.splits import Fold, subject_folds


def glmnet_scores(samples: Samples, fits: Iterable[tuple[Fold, np.ndarray]]) -> list[np.ndarray]:
    """For each fold and its prepared values of all samples, the held-out scores.

    It gets equal weight for each class, and inner folds by subject. It takes the penalty with the
    lowest deviance among those that keep at most 20 features.
    """
    with TemporaryDirectory() as folder:
        stems = []
        for i, (fold, prepared) in enumerate(fits):
            train, inner = samples.take(fold.train), np.zeros(len(prepared), dtype=int)
            for each in subject_folds(train.strata, train.subjects, 10, fold.seed):
                inner[fold.train[each.test]] = each.number
            stems.append(stem := f"{folder}/{i}")
            prepared.tofile(f"{stem}.values")
            target = samples.target
            outcome = target.observed() if target.kind == "survival" else {"y": target.y}
            pd.DataFrame(outcome | {"inner": inner, "kind": target.kind}).to_csv(f"{stem}.rows")
        subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), folder, "20"], check=True)
        return [np.loadtxt(f"{stem}.scores", ndmin=2) for stem in stems]
