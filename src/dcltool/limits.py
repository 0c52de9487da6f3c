"""Size limits, checked before a matrix is loaded or made dense."""

from pathlib import Path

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
MAX_MEMBERS = MAX_SAMPLES
# Real tables shrink 3 to 50 times. Below these sizes, a file is harmless however well it packs.
MAX_PACKING = 100
SMALL_TEXT, SMALL_ARRAYS, SMALL_SHEET = 10_000_000, 300_000_000, 5_000_000
# Titles, headers and annotations, beside a matrix at the limit.
_MARGIN = 1_000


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


def check_table(path: Path, rows: int, columns: int) -> None:
    """Before it is known which way a table lies, or which of its lines are measurements."""
    fewer, more = sorted((max(rows - _MARGIN, 0), max(columns - _MARGIN, 0)))
    if fewer > MAX_SAMPLES or more > MAX_FEATURES or fewer * more > MAX_CELLS:
        size = f"at least {rows:,} rows of " * bool(rows) + f"{columns:,} columns"
        raise DclError(
            f"{path} is too large, with {size}. The limits "
            f"are {MAX_SAMPLES:,} samples, {MAX_FEATURES:,} features and {MAX_CELLS:,} values."
        )


def check_packed(path: Path, unpacked: int, small: int = SMALL_TEXT) -> None:
    if unpacked > small + MAX_PACKING * path.stat().st_size:
        raise DclError(
            f"{path} is too large: it unpacks to over {MAX_PACKING} times its size, as real "
            "measurements hardly do. If you trust it, unpack it or save it without compression."
        )


def check_sheet(path: Path, rows: int, columns: int, filled: int) -> None:
    if rows * columns > SMALL_SHEET + 20 * filled:
        raise DclError(
            f"A sheet of {path} reaches down to row {rows:,} and across to column {columns:,}, "
            f"though only {filled:,} cells are filled. Delete the stray cells far from the table "
            "(Ctrl+End finds the last), or save the table as CSV."
        )
