"""The first slot of a recipe: filter, log, normalise, impute and scale."""

from dcltool.plugin import Method, Param
from dcltool.plugin.declaration import choice

PREPROCESS = Method(
    "preprocess",
    "Log, normalise, filter, impute and scale, with constants learned from the training samples.",
    "dcltool.preprocessing.preprocessor:Preprocessor",
    (
        Param(
            "max_missing",
            "float",
            0.5,
            "Keep a feature missing in at most this share of any one class.",
            low=0,
            high=1,
            label="Largest share of gaps",
        ),
        choice(
            "log",
            "auto none 2 10",
            "Its base. auto takes log2 of values that look unlogged.",
            label="Logarithm",
        ),
        choice(
            "normalize",
            "auto none tmm median quantile",
            "tmm corrects read counts for depth and drops rare genes; auto does so if the values "
            "look like counts. Or give every sample the same median, or the same distribution.",
            label="Normalisation",
        ),
        choice(
            "impute",
            "auto median min zero",
            "auto is a low value for label-free data, else the median.",
            label="What fills a gap",
        ),
        choice(
            "scale",
            "zscore minmax minmax-feature none",
            "zscore is per feature; minmax maps the whole matrix to 0-1, as Tsai et al. do.",
            label="Scaling",
        ),
    ),
)
