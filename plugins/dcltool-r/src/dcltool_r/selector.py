"""Selection by limma's moderated statistics."""

import warnings
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dcltool.errors import DclError
from dcltool.methods.selectors.base import RankingSelector, best_first
from dcltool.plugin.declaration import resolve
from dcltool.plugin.differences import Differences
from dcltool.plugin.validation import labelled
from dcltool_r import SELECTOR_PARAMS
from dcltool_r.differential import moderated_differences
from dcltool_r.session import call_r


class Limma(RankingSelector):
    """Rank by the p-value of `lmFit` and `eBayes` for any difference between the classes.

    Attributes
    ----------
    scores_ : the moderated F, which for two classes is the square of the moderated t.
    class_scores_ : classes × features. The moderated t of a class against the mean of the others.
    """

    def __init__(
        self,
        n_features: int = 20,
        trend: bool = False,
        robust: bool = False,
        visits: str = "average",
        adjust_batch: bool = False,
    ) -> None:
        self.n_features = n_features
        self.trend = trend
        self.robust = robust
        self.visits = visits
        self.adjust_batch = adjust_batch

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: np.ndarray | None = None,
        batch: np.ndarray | None = None,
    ) -> Self:
        options = resolve("limma", SELECTOR_PARAMS, self.get_params())
        data, codes = labelled(self, X, y)
        # After z-scoring, the means differ by rounding alone, and a trend would follow that.
        centred = np.ptp(data.mean(axis=0)) < 1e-9
        count, design = len(self.classes_), _indicators(codes)
        if options["adjust_batch"]:
            design = _with_batches(design, batch)
        block = None
        if groups is not None and len(np.unique(groups)) < len(data):
            subjects = np.unique(groups, return_inverse=True)[1]
            if options["visits"] == "average":
                data, design = _averaged(data, design, codes, subjects)
            elif options["visits"] == "correlated":
                block = subjects
        if len(design) <= design.shape[1]:
            raise DclError(
                "A training fold has too few samples for limma to estimate a variance. Merge the "
                "smallest classes, or leave out adjust_batch."
            )
        if options["trend"] and centred:
            said = "limma's trend needs --scale none, and was left out of the ranking."
            warnings.warn(said, stacklevel=2)
            options["trend"] = False

        contrasts = np.zeros((design.shape[1], count))
        contrasts[:count] = np.where(np.eye(count), 1, -1 / (count - 1))
        found = call_r(
            "moderated_statistics",
            ["limma", "statmod"] if options["robust"] or block is not None else ["limma"],
            x=data,
            design=design,
            contrasts=contrasts,
            block=block,
            trend=options["trend"],
            robust=options["robust"],
        )
        varies = np.ptp(data, axis=0) > 0
        self.scores_ = np.nan_to_num(found["F"]) * varies
        self.class_scores_ = np.nan_to_num(found["t"].T) * varies
        order = best_first(np.nan_to_num(-found["log_p"]) * varies, self.scores_)
        self.ranking_ = np.argsort(order) + 1
        self.support_ = self.ranking_ <= options["n_features"]
        return self

    def differential(
        self,
        X: np.ndarray,
        y: np.ndarray,
        contrasts: np.ndarray,
        groups: np.ndarray,
        given: np.ndarray,
        batch: np.ndarray | None = None,
        counts: bool = False,
    ) -> Differences:
        options = resolve("limma", SELECTOR_PARAMS, self.get_params())
        options["trend"] |= counts
        if not options["adjust_batch"]:
            return moderated_differences(X, y, contrasts, groups, given, options)
        given = np.hstack([given, _indicators(np.asarray(batch))[:, 1:]])
        found = moderated_differences(X, y, contrasts, groups, given, options)
        return replace(found, test=f"{found.test}, with the batch in the model")


def _indicators(values: np.ndarray) -> np.ndarray:
    return (values[:, None] == np.unique(values)).astype(float)


def _independent(design: np.ndarray) -> bool:
    return bool(np.linalg.matrix_rank(design) == design.shape[1])


def _with_batches(design: np.ndarray, batch: np.ndarray | None) -> np.ndarray:
    if batch is None:
        raise DclError("adjust_batch needs a batch column. Name it with --batch.")
    design = np.hstack([design, _indicators(np.asarray(batch))[:, 1:]])
    if not _independent(design):
        raise DclError(
            "Some classes share no batch with the others, so limma cannot tell class from batch. "
            "Leave out adjust_batch."
        )
    return design


def _averaged(
    X: np.ndarray, design: np.ndarray, y: np.ndarray, subjects: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One row for each subject and class. If every subject has several, they are paired."""
    means, rows = (pd.DataFrame(part).groupby([subjects, y]).mean() for part in (X, design))
    owners = rows.index.get_level_values(0).to_numpy()
    designs = [rows.to_numpy()]
    if np.bincount(owners).min() > 1:
        designs.insert(0, np.hstack([designs[0], _indicators(owners)[:, 1:]]))
    for each in designs:
        if len(each) > each.shape[1] and _independent(each):
            return means.to_numpy(), each
    # With one subject in each class, only the visits say anything of the variance.
    return X, design
