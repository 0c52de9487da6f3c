"""The features that a selection holds for each class, and for each pair of classes."""

from itertools import combinations

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.data.cohort import Cohort
from dcltool.data.omics import takes_mudata
from dcltool.data.selection import current_selection, finished
from dcltool.engine.model import Model
from dcltool.errors import DclError


def pair_sets(adata: AnnData, method: str | None = None) -> dict[tuple[str, str], list[str]]:
    """Each class pair's features. A panel that serves several pairs alike is under ("", "")."""
    name, classes = current_selection(adata, method)
    pairs = list(combinations(classes, 2))
    if (sets := adata.varm.get(f"pair_support_{name}")) is None:
        sets = adata.var[[f"selected_{name}"]].to_numpy()
        pairs = pairs if len(pairs) == 1 else [("", "")]
    return {pair: list(adata.var_names[mask]) for pair, mask in zip(pairs, sets.T, strict=True)}


@takes_mudata
def feature_groups(adata: AnnData, method: str | None = None) -> pd.DataFrame:
    """The features that are up and down in each class, against the rest and each other class.

    `versus` is empty for a class against the rest. Within a group, rank 1 is the strongest.
    """
    name, classes = current_selection(adata, method)
    contrasts = {
        "class_scores": [(c, "") for c in classes],
        "pair_scores": list(combinations(classes, 2)),
    }
    contrasts = {key: pairs for key, pairs in contrasts.items() if f"{key}_{name}" in adata.varm}
    if not contrasts:
        raise DclError(
            f"{name} gives no signed scores, so it has no groups. Use dcldl or ifr-ssvm."
        )
    rows, overall = [], adata.var[f"rank_{name}"].to_numpy()
    for key, pairs in contrasts.items():
        for i, (pair, scores) in enumerate(zip(pairs, adata.varm[f"{key}_{name}"].T, strict=True)):
            sets = adata.varm.get(f"pair_support_{name}") if key == "pair_scores" else None
            members = np.abs(scores) > 0 if sets is None else sets[:, i]
            for direction, side in (("up", ~np.signbit(scores)), ("down", np.signbit(scores))):
                group = np.flatnonzero(members & side)
                group = group[np.lexsort([overall[group], -np.abs(scores[group])])]
                rows += [
                    (*pair, direction, rank, adata.var_names[feature], scores[feature])
                    for rank, feature in enumerate(group, start=1)
                ]
    header = ["class", "versus", "direction", "rank", "feature", "score"]
    return finished(pd.DataFrame(rows, columns=header), adata, name)


def carried_pairs(fitted: Model, training: Cohort, test: Cohort) -> np.ndarray | None:
    """A selector's set for each pair of the test cohort's classes, as masks of its features."""
    if (sets := getattr(fitted.selector, "pair_support_", None)) is None:
        return None
    kept = training.features[fitted.preprocessor.kept_]
    own, theirs = (combinations(c.samples.target.strata_names, 2) for c in (training, test))
    by_pair = dict(zip(map(frozenset, own), sets, strict=True))
    return np.array([test.features.isin(kept[by_pair[frozenset(pair)]]) for pair in theirs])
