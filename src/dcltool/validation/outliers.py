"""Which samples are unlike the others of their file, or unlike those that trained a model."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from dcltool.engine.model import Model
from dcltool.engine.reliance import gap_rates
from dcltool.engine.samples import Samples
from dcltool.io.saved_model import SavedModel

# An outlier is this many robust standard deviations from the median of its peers.
_DEVIATIONS = 5
# It also differs by this factor, since among very even samples a trifle would be that far out.
MARGINS = {"detected": 1.1, "shift": 2, "library_size": 4, "distance": 4 / 3}
FEWEST_PEERS = 5


def outlying(
    table: pd.DataFrame, cohort: np.ndarray, batches: Iterable[np.ndarray]
) -> pd.DataFrame:
    """For each measure, a sample's value as a multiple of its cohort's median if it is an outlier
    by that, and else NaN. One that is like the rest of its batch is none: the batch is at fault."""
    found = _beyond(table, cohort)
    for codes in batches:
        peers = pd.Series(cohort * (codes.max() + 2) + codes, table.index)
        few = peers.groupby(peers).transform("size") < 2 * FEWEST_PEERS
        found = found.where(_beyond(table, peers.to_numpy()).notna() | few.to_numpy()[:, None])
    if "library_size" in found:  # For counts, it says the same more plainly.
        found["shift"] = found["shift"].where(table["library_size"].isna())
    return found


def _beyond(table: pd.DataFrame, peers: np.ndarray) -> pd.DataFrame:
    """Many detections, a deep library and a short distance are no fault."""
    ratios = {}
    for name in table.columns.intersection([*MARGINS], sort=False):
        logs = table[name] if name == "shift" else np.log2(table[name].clip(lower=1e-9))
        apart = logs - logs.groupby(peers).transform("median")
        spread = 1.4826 * apart.abs().groupby(peers).transform("median")
        beyond = {"shift": apart.abs(), "distance": apart}.get(name, -apart)
        far = beyond > np.maximum(_DEVIATIONS * spread, np.log2(MARGINS[name]))
        enough = logs.groupby(peers).transform("count") >= FEWEST_PEERS
        ratios[name] = np.exp2(apart.clip(-100, 100)).where(far & enough)
    return pd.DataFrame(ratios)


def outside_range(saved: SavedModel, fitted: Model, new: Samples) -> tuple[np.ndarray, np.ndarray]:
    """Whether each sample is unlike the training samples, and how many values leave their range.

    By chance, a value does so with probability 2 / (n + 1). A sample is flagged if a quarter more
    of its values do, or if one in a hundred lies a whole range's width beyond it. So is one with
    a quarter more gaps than any training sample had.
    """
    values, gaps = fitted.selected(**new.inputs), np.isnan(new.X[:, saved.arrays["panel"]])
    low, high = saved.arrays["range"]
    beyond = np.where(
        gaps, 0, np.maximum(low - values, values - high) / np.maximum(high - low, 1e-12)
    )
    count, measured = (beyond > 1e-9).sum(axis=1), (~gaps).sum(axis=1)
    many = count > np.maximum(2, measured * (0.25 + 2 / (saved.header["subjects"] + 1)))
    many |= (count == measured) & (count > 0)
    many |= gap_rates(new.X[:, saved.needed]) > saved.arrays["most_missing"] + 0.25
    many |= bool(fitted.clinical) and (fitted.clinical.beyond(new.clinical) > 1).any(axis=1)
    return many | ((beyond > 1).sum(axis=1) > measured / 100), count
