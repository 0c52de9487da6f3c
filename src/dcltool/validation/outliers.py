"""Whether new samples are like those that trained a model."""

import numpy as np

from dcltool.engine.model import Model
from dcltool.engine.reliance import gap_rates
from dcltool.engine.samples import Samples
from dcltool.io.saved_model import SavedModel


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
