"""How every figure looks and is saved."""

import warnings
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from dcltool.data.classes.positive import only_control

# Okabe and Ito's colours, which people with colour blindness can tell apart.
_PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
GREY, QUIET, ACCENT = "#666666", "#8C949B", _PALETTE[1]


def house_style() -> Any:
    """A context, and a decorator."""
    return matplotlib.rc_context(
        {
            "text.parse_math": False,  # A class may be named $5.
            "text.usetex": False,
            "font.size": 10,
            "axes.titlesize": 11,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "legend.frameon": False,
            "figure.constrained_layout.use": True,
            "pdf.fonttype": 42,
        }
    )


def colors(count: int, grey: bool = True) -> list:
    """The palette's last colour is `grey`."""
    if count < len(_PALETTE) + grey:
        return list(_PALETTE[:count])
    return [matplotlib.colormaps["turbo"]((i + 0.5) / count) for i in range(count)]


def strata_colors(names: list[str], positive: str | None = None) -> list:
    """Controls are grey. Beside them, a single other class gets the strongest colour."""
    quiet = only_control(names) if positive is None else 1 - names.index(positive)
    if quiet is None or len(names) > len(_PALETTE):
        return colors(len(names))
    others = [ACCENT] if len(names) == 2 else colors(len(names) - 1)
    return [*others[:quiet], QUIET, *others[quiet:]]


def save(figure: Figure, path: Path) -> None:
    """As PDF, SVG, EPS, JPEG or TIFF by the name's ending, and as PNG under any other name."""
    kind = path.suffix.lower().lstrip(".")
    kind = kind if kind in ("pdf", "svg", "eps", "jpg", "jpeg", "tif", "tiff") else "png"
    undated = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(kind)
    with house_style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(path, format=kind, dpi=150, metadata=undated)
