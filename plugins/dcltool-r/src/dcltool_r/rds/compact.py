"""Base R's compact vectors (ALTREP), such as 1:n, and the run lengths of S4Vectors."""

import numpy as np

from dcltool.limits import MAX_FEATURES
from dcltool_r.rds.node import NA_INTEGER, Node

_SEQUENCES = {"compact_intseq": "integer", "compact_realseq": "double"}
_WRAPPERS = {
    "wrap_logical": "logical",
    "wrap_integer": "integer",
    "wrap_real": "double",
    "wrap_complex": "complex",
    "wrap_raw": "raw",
    "wrap_string": "character",
    "wrap_list": "list",
}
# A package's own forms would need its code.
KINDS = _SEQUENCES | _WRAPPERS | {"deferred_string": "character"}


class TooLong(Exception):
    """Compact vectors that stand for this many values, which is out of proportion to the file."""


def expand(vectors: list[tuple[Node, str, Node]], objects: list[Node], size: int) -> None:
    """Fill each of `vectors` from its form and state, and vet the runs among `objects`.

    Together they may stand for one value for each of the file's `size` bytes, and one whole axis.
    """
    limit = size + MAX_FEATURES
    total = sum(_total(state.value[:1]) for _, form, state in vectors if form in _SEQUENCES)
    if total <= limit:
        for node, form, state in vectors:
            node.value = _values(form, state)
        total += sum(_total(node["lengths"].value) for node in objects if is_runs(node))
    if total > limit:
        raise TooLong(f"{total:,.0f}")


def is_runs(node: Node) -> bool:
    numbers = node["lengths"].kind in ("integer", "double")
    return node.kind == "S4" and numbers and bool(node["values"])


def _total(lengths: np.ndarray) -> float:
    if not np.all((lengths >= 0) & (lengths <= 2**53)):
        raise ValueError("a vector has an impossible length")
    return float(lengths.sum(dtype=float))


def _values(form: str, state: Node) -> np.ndarray | list[str | None]:
    if form in _SEQUENCES:
        length, start, step = state.value
        if abs(step) != 1 or not abs(start) <= 2**53:
            raise ValueError("a sequence is not one of whole numbers")
        values = start + step * np.arange(int(length))
        return values.astype(int) if _SEQUENCES[form] == "integer" else values
    if form in _WRAPPERS:
        inner = state.value[0] if state.kind == "list" else state.value[0][1]
        if inner.kind != _WRAPPERS[form]:
            raise ValueError("a vector is not of the type that it declares")
        return inner.value
    (_, numbers), (_, penalty) = state.value
    missing = numbers.value == NA_INTEGER if numbers.kind == "integer" else np.isnan(numbers.value)
    texts = (_as_character(n, int(penalty.value[0])) for n in numbers.value.tolist())
    return [None if gap else text for gap, text in zip(missing, texts, strict=True)]


def _as_character(number: float, penalty: int) -> str:
    """R writes a double with 15 digits, and with an exponent if that is shorter.

    >>> _as_character(7.0, 0), _as_character(100000.0, 0), _as_character(100000, 0)
    ('7', '1e+05', '100000')
    """
    if isinstance(number, int):
        return str(number)
    rounded = float(f"{number:.15g}")
    fixed = np.format_float_positional(rounded, trim="-")
    scientific = np.format_float_scientific(rounded, trim="-")
    return scientific if len(fixed) > len(scientific) + penalty else fixed
