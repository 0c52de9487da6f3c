"""Colours samples by any column, and draws the key to those colours."""

from dataclasses import dataclass
from typing import Any, Self

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from dcltool.data.shown_columns import is_grouping
from dcltool.errors import short
from dcltool.report.style import colors, strata_colors

GAP = "#C4C4C4"
MOST_NAMED = 20
_ENDS = ("neither", "min", "max", "both")


def dot_size(count: int) -> float:
    return float(np.clip(300 / max(count, 1) ** 0.5, 2, 30))


@dataclass(frozen=True)
class Coloring:
    """`colors` has one for each sample. A few groups get `keys` for a legend. Numbers get a `bar`,
    and so do many groups, in their order, of which `ticks` names some."""

    title: str
    colors: np.ndarray
    gaps: np.ndarray
    keys: dict[str, Any]
    bar: ScalarMappable | None = None
    ticks: dict[int, str] | None = None

    @classmethod
    def of(cls, values: pd.Series, positive: str | None = None) -> Self:
        gaps, title = (
            values.isna().to_numpy(),
            "" if values.name is None else short(values.name, 24),
        )
        names = [*values.cat.categories] if is_grouping(values) else []
        if is_grouping(values) and len(names) <= MOST_NAMED:
            # Beside gaps, no group is grey.
            own = colors(len(names), grey=False) if gaps.any() else strata_colors(names, positive)
            painted = to_rgba_array([*own, GAP])[values.cat.codes]
            return cls(title, painted, gaps, {n: c for n, c in zip(names, own, strict=True) if n})
        ticks, numbers = None, (values.cat.codes if names else values).to_numpy(float)
        # One extreme value would leave all others the same colour.
        low, high = np.nanquantile(numbers, [0.01, 0.99], method="nearest")
        if names:
            low, high, title = 0, len(names) - 1, f"{title} ({len(names):,} groups)"
            ticks = {i: short(names[i], 20) for i in np.linspace(0, high, 6).round().astype(int)}
        elif low == high:
            low, high = np.nanmin(numbers) - 1e-9, np.nanmax(numbers) + 1e-9
        scale = matplotlib.colormaps["turbo" if names else "viridis"]
        bar = ScalarMappable(Normalize(low, high), scale)
        bar.set_array(numbers[~gaps])
        painted = np.where(gaps[:, None], to_rgba(GAP), bar.to_rgba(numbers))
        return cls(title, painted, gaps, {}, bar, ticks)

    def scatter(self, axes: Axes, points: np.ndarray, shown: Any = True, **style: Any) -> None:
        """Gaps are drawn first, and the others in a mixed order, so that no group hides another."""
        order = np.lexsort([np.random.default_rng(0).random(len(points)), ~self.gaps])
        rows = order[np.broadcast_to(shown, len(points))[order]]
        style = {"s": dot_size(len(points)), "alpha": 0.8, "lw": 0} | style
        x, y = points[rows].T
        axes.scatter(x, y, c=self.colors[rows], rasterized=len(rows) > 2000, **style)

    def explain(self, beside: Axes | Figure, more: dict[str, Line2D] | None = None) -> None:
        """Draw the key to the right of one panel or of all, with `more` entries in its legend."""
        keys = [*self.keys.items(), *[("no value", GAP)] * bool(self.gaps.any())]
        marks = [Line2D([], [], marker="o", color=color, ls="") for _, color in keys]
        names = [short(name, 24) for name, _ in keys] + [*(more := more or {})]
        style: dict[str, Any] = {"handletextpad": 0.1, "alignment": "left"}
        style |= {"fontsize": 8, "labelspacing": 0.15} if len(names) > 10 else {}
        if isinstance(beside, Figure):
            style["loc"] = "outside right center" if self.bar is None else "outside right lower"
        else:
            anchor = (1, 0.5) if self.bar is None else (1, 0)
            style |= {"loc": "center left", "bbox_to_anchor": anchor}
        if self.bar is not None:
            self._draw_bar(self.bar, beside)
        if names:
            title = self.title if self.bar is None else ""
            beside.legend([*marks, *more.values()], names, title=title, **style)

    def _draw_bar(self, scale: ScalarMappable, beside: Axes | Figure) -> None:
        numbers, (low, high) = np.asarray(scale.get_array()), scale.get_clim()
        cut = int(numbers.min() < low) + 2 * int(numbers.max() > high)
        style: dict[str, Any] = {"label": self.title, "extend": _ENDS[cut]}
        if isinstance(beside, Figure):
            bar = beside.colorbar(scale, ax=beside.axes, shrink=0.75, pad=0.02, **style)
        else:
            bar = beside.figure.colorbar(scale, beside.inset_axes((1.04, 0.1, 0.04, 0.85)), **style)
        if self.ticks:
            bar.set_ticks([*self.ticks], labels=[*self.ticks.values()])
