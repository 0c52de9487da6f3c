"""Numbers and words that people write for a gap. Taken as they stand, they mislead a result."""

from collections import Counter
from collections.abc import Collection

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from dcltool.errors import DclError, counted, typed
from dcltool.io.uns import stored

_BLOCK = 1_000_000
_RUNS = [int(digit * length) for digit in "987" for length in range(3, 10)]
_CODES = np.array([-1, -9, -99, -88, 99, 999.9, -999.9, -99.9, -1000, *_RUNS, *np.negative(_RUNS)])
UNKNOWN = {
    *("na", "n/a", "n.a.", "n.a", "#n/a", "#na", "nan", "<na>", "null", "?", ".", "--", "---"),
    *("unknown", "unk", "missing", "no data", "not available", "not known", "not reported"),
    "not applicable",
}


def gap_code(values: np.ndarray, literal: Collection[str] = ()) -> tuple[str, int] | None:
    """A number such as -999 that lies far beyond the others, or is far commoner than those near it.

    >>> gap_code(np.array([3.1, -999, 5.2])), gap_code(np.array([998, 999, 1003.0]))
    (('-999', 1), None)
    """
    values = values.ravel(order="K")
    codes = _CODES.astype(np.float32 if values.dtype == np.float32 else float)
    counts: Counter[float] = Counter()
    low, high, step, some = np.inf, -np.inf, 1 + len(values) // _BLOCK, []
    for start in range(0, len(values), _BLOCK):
        block = pd.Series(values[start : start + _BLOCK], dtype=float)
        coded = block.isin(codes.astype(float))
        counts.update(block[coded].value_counts().to_dict())
        rest = block[~coded].to_numpy()
        low, high = np.fmin.reduce(rest, initial=low), np.fmax.reduce(rest, initial=high)
        some.append(rest[::step].copy())
    for code, count in sorted(counts.items()):
        if abs(code) < 10:
            # Logarithms reach -1 and -9, but not 50. Amounts are never negative.
            odd = count > 1 and low >= 0 and high > 50
        else:
            others = np.concatenate(some)
            near = np.unique(others[np.abs(others - code) < abs(code) / 5], return_counts=True)[1]
            spike = code != 99 and count > 5 * step * near.max(initial=1)
            beyond = low > 0.6 * code if code < 0 else count > 1 and high < 0.6 * code
            odd = spike or beyond
        if odd and low <= high and (text := f"{_CODES[codes == code][0]:.10g}") not in literal:
            return text, count
    return None


def literals(adata: AnnData) -> list[str]:
    """The cells that the user has declared real."""
    return list(stored(adata).get("literal", ()))


def check_covariate(name: str, values: np.ndarray, literal: Collection[str]) -> None:
    """A clinical amount is never negative, and some, such as age or ptau, are never near zero."""
    found = gap_code(values, literal)
    for code in (-1, -9, 0):
        others = values[(values != code) & ~np.isnan(values)]
        count = int((values == code).sum())
        if count > 1 and str(code) not in literal and len(np.unique(others)) >= 10:
            apart = others.min() >= 0 if code else others.min() > max(0, np.median(others) / 10)
            found = (str(code), count) if apart else found
    if found:
        raise DclError(
            f"The covariate {name!r} holds {found[0]} in {counted(found[1], 'sample')}, which "
            "looks like a code for a missing value. If so, empty those cells. If it is a real "
            f"value, run dcltool import on the file with --literal={found[0]}."
        )


def check_values(adata: AnnData) -> None:
    values = adata.X.data if sparse.issparse(adata.X) else np.asarray(adata.X)
    if found := gap_code(values, literals(adata)):
        code, count = found
        raise DclError(
            f"The measurements hold {code} in {counted(count, 'cell')}, which looks like a code "
            f"for a missing value. {missing_or_literal(code, 'is a real value')}"
        )


def missing_or_literal(text: str, otherwise: str) -> str:
    cell = f"={typed(text)}" if text.startswith("-") else f" {typed(text)}"
    return (
        f"If so, run dcltool import on the file, and add --missing{cell} there. If it "
        f"{otherwise}, use --literal{cell} instead."
    )
