"""Tells Affymetrix's files by their content, and whether they are whole.

R's parsers fill in what a truncated file lacks, or never return from it.
"""

import re
import struct
from typing import Literal

_CEL = re.compile(rb"\[CEL\]\s|@\0\0\0\x04\0\0\0|;\x01.{12}affymetrix-calvin-intensity", re.DOTALL)
_CDF = re.compile(rb"\[CDF\]\s|C\0\0\0[\1-\4]\0\0\0")


def kind_of(start: bytes) -> Literal["CEL", "CDF"] | None:
    return "CEL" if _CEL.match(start) else "CDF" if _CDF.match(start) else None


def is_whole(data: bytes) -> bool:
    checks = {b"[CEL]": _text_cel, b"@": _xda_cel, b";": _calvin_cel, b"[CDF]": _text_cdf}
    check = next((f for start, f in checks.items() if data.startswith(start)), _xda_cdf)
    try:
        return check(data)
    except (struct.error, IndexError, ValueError):
        return False


def layout_of(cdf: bytes) -> tuple[str, list[int]]:
    """A CDF's chip name, which only the text form holds, and its columns and rows."""
    if not cdf.startswith(b"[CDF]"):
        return "", list(struct.unpack_from("<HH", cdf, 8))
    size = [int(_field(cdf, name)) for name in (b"Cols", b"Rows")]
    return _field(cdf, b"Name").decode("latin-1"), size


def _field(text: bytes, name: bytes) -> bytes:
    found = re.search(rb"\n%s=([^\r\n]*)" % name, text)
    return found[1].strip() if found else b""


def _text_cel(data: bytes) -> bool:
    section = data.partition(b"[INTENSITY]")[2].partition(b"[")[0]
    # Lines that end in a digit are the cells, and the one that gives their number.
    return len(re.findall(rb"\d[ \r]*\n", section)) - 1 >= int(_field(section, b"NumberCells"))


def _xda_cel(data: bytes) -> bool:
    cells, position = struct.unpack_from("<I", data, 16)[0], 20
    for _ in ("header", "algorithm", "parameters"):
        position += 4 + struct.unpack_from("<I", data, position)[0]
    outliers, masked = struct.unpack_from("<4xII", data, position)
    return len(data) >= position + 16 + 10 * cells + 4 * (outliers + masked)


def _calvin_cel(data: bytes) -> bool:
    """Each data set of the first group says where it ends."""
    group = struct.unpack_from(">I", data, 6)[0]
    position, sets = struct.unpack_from(">4xII", data, group)
    for _ in range(min(sets, 100)):
        position = struct.unpack_from(">4xI", data, position)[0]
    return sets > 0 and len(data) >= position - 1


def _text_cdf(data: bytes) -> bool:
    layout_of(data)
    units, last = len(re.findall(rb"\n\[Unit\d+\]", data)), data[data.rfind(b"\n[Unit") :]
    cells = len(re.findall(rb"\nCell\d+=[^\n]*(?=\n)", last))
    return units >= int(_field(data, b"NumberOfUnits")) and cells >= int(_field(last, b"NumCells"))


def _xda_cdf(data: bytes) -> bool:
    """An index gives the last unit's position, and its header gives its size."""
    units, controls, sequence = struct.unpack_from("<III", data, 12)
    index = 24 + sequence + 64 * units + 4 * controls
    last = struct.unpack_from("<I", data, index + 4 * (units - 1))[0]
    blocks, cells = struct.unpack_from("<7xII", data, last)
    return len(data) >= last + 20 + 82 * blocks + 14 * cells
