"""Size limits, checked before a matrix is loaded or made dense."""

from dcltool.errors import DclError

MAX_SAMPLES = 100_000
MAX_FEATURES = 1_000_000
MAX_CELLS = 500_000_000
MAX_CLASSES = 100
MAX_CANDIDATES = 1_000


def check_shape(samples: int, features: int) -> None:
    if samples > MAX_SAMPLES or features > MAX_FEATURES or samples * features > MAX_CELLS:
        raise DclError(
            f"The matrix is {samples:,} samples × {features:,} features. The limits are "
            f"{MAX_SAMPLES:,} samples, {MAX_FEATURES:,} features and {MAX_CELLS:,} values. "
            "Aggregate cells to patients, or drop features without looking at the labels."
        )
