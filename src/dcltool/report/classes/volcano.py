"""Volcano plots of a differential table."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.transforms import Bbox

from dcltool.data.classes.differential import FDR, OTHERS, Differential
from dcltool.data.selection import display_names
from dcltool.errors import short
from dcltool.report.style import GREY, colors

_MOST_PLOTS, _LABELS, _SIZE = 9, 6, np.array([5.2, 4.8])


class Volcanoes:
    """One for each comparison and modality of a feature table, or for the first few of many."""

    def __init__(self, table: pd.DataFrame, found: Differential, several_omics: bool) -> None:
        tested = table[table[found.counts].notna().any(axis=1)]
        parts = tested.groupby("modality") if several_omics else [("", tested)]
        self.found, self.all = found, [(name, *part) for part in parts for name in found.classes]
        self.shown = self.all[:_MOST_PLOTS]
        across = int(np.ceil(np.sqrt(len(self.shown))))
        self.grid = np.array([across, -(-len(self.shown) // across)])
        self.size = self.grid * _SIZE

    def draw(self, panel: SubFigure) -> None:
        """Call this last, since labels are placed on the finished layout."""
        part = f": the first {len(self.shown)} of {len(self.all)} comparisons"
        title = f"Differences by {short(self.found.label)}"
        panel.suptitle(title + part * (len(self.all) > len(self.shown)))
        grid, waiting = panel.add_gridspec(*self.grid[::-1]), []
        for place, (name, modality, rows) in enumerate(self.shown):
            axes = panel.add_subplot(grid[place])
            waiting.append((axes, *self._volcano(axes, name, modality, rows)))
        panel.figure.draw_without_rendering()
        for axes, points, names in waiting:
            _label(axes, points, names)

    def _volcano(
        self, axes: Axes, name: str, modality: str, rows: pd.DataFrame
    ) -> tuple[np.ndarray, dict[int, str]]:
        """Returns the points, and the names of the best on either side by their position."""
        effect, p, fdr = (self.found.column(key, name) for key in ("effect", "p_value", "fdr"))
        own, other = short(name, 20), short(self.found.versus, 20) or OTHERS
        tested = rows.dropna(subset=[effect, p]).sort_values(p, kind="stable")
        x, y = tested[effect].to_numpy(), -np.log10(tested[p].to_numpy().clip(1e-300))
        clear, (blue, red) = tested[fdr].to_numpy() < FDR, colors(2)
        dots = partial(axes.scatter, s=14, lw=0, rasterized=len(x) > 5000)
        dots(x[~clear], y[~clear], color="#C4C8CC")
        for side, color, word in ((x < 0, blue, "lower"), (x > 0, red, "higher")):
            label = f"{(clear & side).sum():,} {word} in {own}"
            dots(x[clear & side], y[clear & side], color=color, label=label)
        if clear.any():
            axes.axhline(-np.log10(FDR * clear.mean()), color=GREY, lw=0.8, ls="--", zorder=0)
        reach = 1.3 * np.abs(x).max(initial=0) or 1
        axes.set(xlim=(-reach, reach), ylim=(0, 1.12 * y.max(initial=2)), ylabel="−log10 p-value")
        axes.set_xlabel(rows["unit"].iloc[0].replace(" (", "\n("))
        axes.annotate(
            "\n".join(self._absent(name, rows)), (0.5, 0), (0, -4), axes.xaxis.label,
            "offset points", ha="center", va="top", fontsize=8, color=GREY,
        )  # fmt: skip
        axes.set_title(
            f"{short(modality, 20)}: " * bool(modality) + f"{own} against {other}", pad=34
        )
        axes.legend(
            loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, borderaxespad=0, borderpad=0.1,
            title=f"At an FDR below {FDR}", fontsize=9, title_fontsize=9, handletextpad=0,
            labelspacing=0.2, columnspacing=1,
        )  # fmt: skip
        sides = [clear & (x < 0), clear & (x > 0)] if clear.any() else [~clear]
        best = np.sort(np.concatenate([np.flatnonzero(side)[:_LABELS] for side in sides]))
        names = (short(each, 18) for each in display_names(tested.iloc[best]))
        return np.column_stack([x, y]), dict(zip(best, names, strict=True))

    def _absent(self, name: str, rows: pd.DataFrame) -> list[str]:
        """A line for the features of either side that have no point, as on/off markers do not."""
        unseen, versus = rows[self.found.counts] == 0, self.found.versus
        sides = {side: unseen[f"n_{side}"] for side in (name, versus) if side}
        if not versus:
            sides["another class"] = unseen.any(axis=1) & ~sides[name]
        return [
            f"Not drawn, since never seen in {short(side, 20)}: "
            + ", ".join(short(each, 12) for each in display_names(rows[mask].head(2)))
            + f" and {mask.sum() - 2:,} more" * int(mask.sum() > 2)
            for side, mask in sides.items()
            if mask.any()
        ]


def _label(axes: Axes, points: np.ndarray, names: dict[int, str]) -> None:
    """Put each name near its point, where it hides no point, name or line. One with no such place
    is left out."""
    pixels, unit = axes.transData.transform(points), axes.figure.dpi / 72
    angles = np.radians(np.arange(0, 360, 20))
    ways = np.column_stack([np.cos(angles), np.sin(angles)])
    # Beside a point is the most natural place, and on its outer side.
    ways = ways[np.argsort(np.abs(ways[:, 1]).round(6), kind="stable")]
    boxes, marks = list[Bbox](), pixels
    line = {"arrowstyle": "-", "lw": 0.5, "color": GREY, "shrinkA": 0, "shrinkB": 2}
    for place, name in names.items():
        text, pixel = axes.text(0, 0, name, fontsize=8), pixels[place]
        half = np.divide(text.get_window_extent().size, 2) + 2.5 * unit
        text.remove()
        outward = ways * [np.sign(points[place, 0]) or 1, 1]
        for distance, way in product((5, 12, 20, 30, 42, 56, 72), outward):
            shift = way * distance * unit + half * way / np.abs(way).max()
            box = Bbox([pixel + shift - half, pixel + shift + half])
            steps = np.linspace(pixel, pixel + shift, 40)
            if (
                axes.bbox.count_contains(box.get_points()) == 2
                and not box.count_contains(marks)
                and not any(box.overlaps(other) or other.count_contains(steps) for other in boxes)
            ):
                boxes, marks = [*boxes, box.padded(-2 * unit)], np.vstack([marks, steps])
                axes.annotate(
                    name, points[place], shift / unit, textcoords="offset points", fontsize=8,
                    ha="center", va="center", arrowprops=line, in_layout=False,
                )  # fmt: skip
                break
