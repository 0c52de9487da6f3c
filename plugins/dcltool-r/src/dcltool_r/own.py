"""The user's own R function as a selector."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from dcltool.errors import DclError
from dcltool.methods.selectors.base import RankingSelector, best_first
from dcltool.plugin import N_FEATURES
from dcltool.plugin.validation import labelled
from dcltool_r import scripts
from dcltool_r.session import RError, call_r


class RFunction(RankingSelector):
    """Rank by what `score_features(x, y)` in an R script returns: highest first, and NA last."""

    def __init__(self, script: str | Path, n_features: int = 20, random_state: int = 0) -> None:
        self.script = script
        self.n_features = n_features
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: np.ndarray | None = None,
        batch: np.ndarray | None = None,
    ) -> Self:
        size, (data, codes) = N_FEATURES.parse(self.n_features), labelled(self, X, y)
        try:
            self.scores_ = call_r(
                "own_scores",
                [],
                script=str(self.script),
                x=data,
                y=codes + 1,
                subject=np.arange(len(data)) if groups is None else groups,
                batch=batch,
                n_features=size,
                seed=self.random_state,
            )
        except RError as error:
            raise DclError(f"{self.script} failed: {error.reason}. Correct the script.") from None
        self.ranking_ = np.argsort(best_first(self.scores_)) + 1
        self.support_ = self.ranking_ <= size
        return self


def __getattr__(name: str) -> Callable[..., RFunction]:
    """Each script is declared as `dcltool_r.own:r_NAME`, so its path is no recipe's parameter."""
    if (script := scripts().get(name.replace("_", "-"))) is None:
        raise AttributeError(f"DCLTOOL_R_SELECTORS has no script for {name}")
    return partial(RFunction, script=Path(script))
