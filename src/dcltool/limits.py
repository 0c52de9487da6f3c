"""Size limits, checked before a matrix is loaded or made dense."""

from dcltool.errors import DclError

MAX_SAMPLES = 100_000
MAX_FEATURES = 1_000_000
MAX_CELLS = 500_000_000
MAX_CLASSES = 100
MAX_COHORTS = 200
MAX_HORIZONS = 20
MAX_MODALITIES = 20
MAX_PANEL = 500
MAX_RECIPES = 30
MAX_CANDIDATES = 1_000
MAX_CHARACTERS = 5_000_000_000
MAX_LINES = 30_000_000
MAX_LINE_LENGTH = 100_000_000


def check_shape(samples: int, features: int) -> None:
    if samples > MAX_SAMPLES or features > MAX_FEATURES or samples * features > MAX_CELLS:
        raise DclError(
            f"The matrix is {samples:,} samples × {features:,} features. The limits are "
            f"{MAX_SAMPLES:,} samples, {MAX_FEATURES:,} features and {MAX_CELLS:,} values. "
            "Aggregate cells to patients, or drop features without looking at the labels."
        )


def check_text(path: object, characters: int, lines: int = 0) -> None:
    if characters > MAX_CHARACTERS or lines > MAX_LINES:
        raise DclError(
            f"{path} is too large. The limits are {MAX_CHARACTERS / 1e9:g} GB of text, once "
            f"unpacked, and {MAX_LINES:,} lines. Export a table of proteins, or fewer columns."
        )
