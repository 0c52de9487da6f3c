"""The first slot of a recipe: filter, log, normalise, impute and scale."""

from dcltool.plugin import Method, Param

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
        Param(
            "log",
            "choice",
            "auto",
            "Its base. auto takes log2 of values that look unlogged.",
            choices=("auto", "none", "2", "10"),
            label="Logarithm",
        ),
        Param(
            "normalize",
            "choice",
            "none",
            "Give every sample the same median, or the same distribution.",
            choices=("none", "median", "quantile"),
            label="Normalisation",
        ),
        Param(
            "impute",
            "choice",
            "auto",
            "auto is a low value for label-free data, else the median.",
            choices=("auto", "median", "min", "zero"),
            label="What fills a gap",
        ),
        Param(
            "scale",
            "choice",
            "zscore",
            "zscore is per feature; minmax maps the whole matrix to 0-1, as Tsai et al. do.",
            choices=("zscore", "minmax", "minmax-feature", "none"),
            label="Scaling",
        ),
    ),
)
