"""How a file writes numbers and gaps."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from natsort import natsorted

from dcltool.errors import DclError, short, typed
from dcltool.io.rows import GLUE, Row

# What `Notation.number` gives for a cell that is neither a finite number nor a gap.
WORD = math.inf
# The same for a word that stands for a measurement, so that its column is no annotation.
_TOO_LOW = -math.inf
_LIMIT = re.compile(r"(?i)<.*|b?l?lo[dq]|b[dq]l|blq|below .*|oor ?<")

_GAPS = {
    *("na", "n/a", "n.a.", "nan", "<na>", "null", "none", "nd", "n.d.", "no data", "filtered"),
    *("missing", "-", "--", "---", "–", "—", ".", "?"),
    *("#n/a", "#na", "#num!", "#div/0!", "#value!", "#ref!", "#name?", "#null!"),
}
_STRETCH = 32
_SPACES = "' \u00a0\u202f\u2019"


def _cell(pattern: str) -> re.Pattern[str]:
    return re.compile(f"(?<![^{GLUE}])[-+−]?(?:{pattern})(?![^{GLUE}])")


def _only_decimal(mark: str, other: str) -> re.Pattern[str]:
    """Numbers that make sense only if `mark` is the decimal mark."""
    return _cell(
        rf"\d*[{mark}](?:\d{{1,2}}|\d{{4,}}|\d+[eE][-+]?\d+)|(?:0|\d{{4,}})[{mark}]\d+"
        rf"|\d{{1,3}}(?:[{other}{_SPACES}]\d{{3}})+[{mark}]\d+|\d{{1,3}}(?:[{other}]\d{{3}}){{2,}}"
    )


_ONLY = {".": _only_decimal(".", ","), ",": _only_decimal(",", ".")}
_EITHER = {mark: _cell(rf"[1-9]\d{{0,2}}[{mark}]\d{{3}}") for mark in ".,"}
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}([{other}{_SPACES}]\d{{3}})+([{mark}]\d*)?")
    for mark, other in (".,", ",.")
}


def is_number(cell: str) -> bool:
    """Whether the cell is a number under either decimal mark.

    >>> is_number("1.234,5"), is_number("-1e-3"), is_number("1A2"), is_number("1_2")
    (True, True, False, False)
    """
    return any(math.isfinite(Notation(mark).number(cell)) for mark in ".,")


def is_word(cell: str) -> bool:
    return bool(cell) and cell.casefold() not in _GAPS and not is_number(cell)


def no_number(cell: str) -> str:
    """What to say of a cell among the measurements, and how to get past it.

    >>> no_number("<0,5")
    "'<0,5' is no finite number. If it means a gap, add --missing '<*'."
    """
    said = f"{short(cell)!r} is no finite number."
    if is_number(cell):
        return f"{said} The other numbers have another decimal mark. Make them alike."
    # Limits differ from cell to cell, and a comma would end the list.
    word = re.sub(r"(?s)((?<=^[<>]) ?[\d.]|,).*", "*", cell)
    gap = "=" if word.startswith("-") else " "
    return f"{said} If it means a gap, add --missing{gap}{typed(word)}."


@dataclass(frozen=True)
class Notation:
    """The decimal `mark`, and what the user has said also means a gap."""

    mark: str = "."
    missing: frozenset[str] = frozenset()

    @classmethod
    def of(
        cls, rows: Sequence[Row], separator: str, source: object, decimal: str, missing: str
    ) -> Self:
        words = frozenset(word.strip().casefold() for word in missing.split(",")) - {""}
        mark = {"point": ".", "comma": ","}.get(decimal) or _needed_mark(rows)
        return cls(mark or _likely_mark(rows, separator, source), words)

    def number(self, cell: str) -> float:
        """The cell's value: NaN for a gap, and an infinity for anything else.

        >>> [Notation(",").number(cell) for cell in ("1.234,5", "1.5", "Filtered")]
        [1234.5, inf, nan]
        """
        if not cell or cell == "NA":
            return math.nan
        try:
            value = float(cell if self.mark == "." else cell.replace(".", "x").replace(",", "."))
            if "_" not in cell and not (math.isinf(value) and cell.casefold() in self.missing):
                return value
        except ValueError:
            if _GROUPED[self.mark].fullmatch(cell):
                return float(re.sub(rf"[^-\d{self.mark}]", "", cell).replace(",", "."))
            if "−" in cell:
                return self.number(cell.replace("−", "-"))
        starts = tuple(word[:-1] for word in self.missing if word.endswith("*"))
        if (word := cell.casefold()) in _GAPS or word in self.missing or word.startswith(starts):
            return math.nan
        return _TOO_LOW if _LIMIT.fullmatch(cell) else WORD

    def numbers(self, rows: Iterable[list[str]], shape: tuple[int, int]) -> np.ndarray:
        """`number` of every cell. Numbers that the user has listed, such as -999, become gaps."""
        values = np.empty(shape)
        for out, cells in zip(values, rows, strict=True):
            # Most stretches hold plain numbers only, and numpy reads those several times faster.
            for start in range(0, len(cells), _STRETCH):
                stretch = cells[start : start + _STRETCH]
                if self.mark == "." and not self.missing and "_" not in "".join(stretch):
                    with suppress(ValueError):
                        out[start : start + _STRETCH] = stretch
                        continue
                out[start : start + _STRETCH] = [*map(self.number, stretch)]
        if listed := [value for value in map(self.number, self.missing) if math.isfinite(value)]:
            values[np.isin(values, listed)] = np.nan
        return values

    def column(self, cells: Iterable[str]) -> pd.api.extensions.ExtensionArray:
        """An annotation: numbers if that loses nothing, and otherwise the texts as typed.

        >>> [Notation().column(cells).tolist() for cells in (["7", "NA"], ["007", "NA"])]
        [[7, <NA>], ['007', 'NA']]
        """
        # A number that means a gap among measurements, as 0 may, can be a class here.
        gaps = {word for word in self.missing if not is_number(word)}
        texts = pd.Series(["" if cell.casefold() in gaps else cell for cell in cells], dtype=object)
        values = {text: self.number(text) for text in texts.unique()}
        numbers = [text for text, value in values.items() if not math.isnan(value)]
        if (
            not numbers
            or any(map(math.isinf, values.values()))
            or any(re.match(r"[-+]?0\d|\+|\d+[eE]\d+$|\d{16}", text) for text in numbers)
            or len({values[text] for text in numbers}) < len(numbers)
        ):
            return pd.Categorical(texts, natsorted(sorted(values.keys() - {""})))
        column = texts.map(values).astype(float)
        if all(values[text].is_integer() and abs(values[text]) < 2**53 for text in numbers):
            return column.astype("Int64" if column.hasnans else "int64").array
        return column.array


def _needed_mark(rows: Sequence[Row]) -> str | None:
    """The mark that most numbers need. Cells that use the other are then refused as words."""
    votes = dict.fromkeys(".,", 0)
    for row in rows:
        for mark in votes:
            votes[mark] += mark in row.packed and len(_ONLY[mark].findall(row.packed))
        if max(votes.values()) > 1000:
            break
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def _likely_mark(rows: Sequence[Row], separator: str, source: object) -> str:
    """1,234 may be a thousand or one. Semicolons go with decimal commas and thousands' points."""
    for mark in ",.":
        for row in rows:
            if mark in row.packed and (found := _EITHER[mark].search(row.packed)):
                wholes = _share_of_small_wholes(rows, mark)
                # A few columns of whole numbers, such as the age, are usual beside decimal points.
                if (wholes == 0) if separator == ";" else (mark == "." and wholes < 0.25):
                    return mark
                raise DclError(
                    f"{source}, line {row.line}: {found[0]!r} could have a decimal mark or a "
                    "thousands separator. Settle it with --decimal comma or --decimal point."
                )
    return "."


def _share_of_small_wholes(rows: Sequence[Row], mark: str) -> float:
    """Of the values below 1,000 that have no mark, as they would among grouped thousands."""
    whole = re.compile(rf"{GLUE}[-+]?[1-9]\d{{0,2}}(?![^{GLUE}])")
    wholes, marked = (
        sum(len(p.findall(r.packed)) for r in rows[:1000]) for p in (whole, _EITHER[mark])
    )
    return wholes / max(wholes + marked, 1)
