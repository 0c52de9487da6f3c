"""The figures of `qc`."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from dcltool.data.shown_columns import in_groups, is_grouping
from dcltool.errors import short
from dcltool.report.coloring import MOST_NAMED, Coloring, dot_size
from dcltool.report.style import GREY, colors, house_style
from dcltool.validation.quality.inspection import Inspection, Space
from dcltool.validation.quality.measures import Assay

NUMBERED = 10
_MOST_SAMPLES_NAMED, _MOST_ROWS = 40, 400
_SLANTED: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor", "size": 8}


@house_style()
def quality_figures(found: Inspection, outliers: list[str]) -> dict[str, Figure]:
    """`outliers` are names, in the order in which they are numbered."""
    flagged, figures = pd.Index(found.cohort.names).get_indexer(outliers), {}
    for number, (assay, flags) in enumerate(zip(found.assays, found.flags, strict=True), 1):
        ending = f"_{number}" * (number > 1)
        figures[f"samples{ending}"] = _samples(found, assay, flags, flagged)
        if assay.seen.size:
            figures[f"gaps{ending}"] = _gaps(found, assay)
            if found.columns.shape[1]:
                figures[f"missingness{ending}"] = _missingness(found, assay)
    if found.space:
        figures |= {"pca": _pca(found, found.space, flagged), "variance": _variance(found.space)}
    return figures


def _plain(count: int) -> pd.Series:
    return pd.Series(pd.Categorical([""] * count))


def _ring(axes: Axes, points: np.ndarray, rows: np.ndarray, numbers: np.ndarray) -> None:
    """Mark these rows, and write the first few of their numbers beside them."""
    rings: dict[str, Any] = {"facecolors": "none", "edgecolors": "black", "lw": 0.9, "zorder": 4}
    axes.scatter(points[rows, 0], points[rows, 1], s=max(40, 3 * dot_size(len(points))), **rings)
    scaled = points[rows] / (np.nanmax(points, axis=0) - np.nanmin(points, axis=0)).clip(1e-9)
    for point, own, number in zip(points[rows], scaled, numbers[numbers <= NUMBERED], strict=False):
        # A number stands on the side that faces away from the rings nearby.
        away = own - scaled[(np.abs(scaled - own) < [0.04, 0.1]).all(axis=1)].mean(axis=0)
        away = away * [2, 1] if away.any() else np.array([1, 0])
        style: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": 8, "zorder": 5}
        offset = tuple(10 * away / np.linalg.norm(away))
        axes.annotate(str(number), point, offset, textcoords="offset points", **style)


def _samples(found: Inspection, assay: Assay, flags: pd.DataFrame, flagged: np.ndarray) -> Figure:
    """A row of dots for each measure, with the samples in the order of the file."""
    table, cohort = assay.table.reindex(range(len(found.columns))), found.cohort
    places, count = cohort.rows.argsort().argsort() + 1, len(table)
    name = next(iter([*found.technical, *found.columns]), None)
    coloring = Coloring.of(_plain(count) if name is None else found.columns[name])
    unit = "log2" if all(assay.logged) else "logarithm" if any(assay.logged) else "as in the file"
    panels = {
        "detected": "Features\ndetected" if assay.seen.size else "",
        "library_size": "Library size\n(counts)",
        "median": f"Intensity\n({unit})",
        "distance": "Distance from\nother samples",
    }
    panels = {key: label for key, label in panels.items() if label and key in table}
    named = count <= _MOST_SAMPLES_NAMED
    figure = Figure(figsize=(9, max(3.6, 0.7 + 1.7 * len(panels)) + named))
    rows = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    for axes, (key, label) in zip(rows, panels.items(), strict=True):
        points = np.column_stack([places, table[key]])
        if key == "median" and count <= _MOST_ROWS:
            width = min(3, 250 / count)
            axes.vlines(places, table["q1"], table["q3"], coloring.colors, lw=width, alpha=0.35)
        coloring.scatter(axes, points, s=min(22, dot_size(count)), alpha=0.9)
        own = flags["shift" if key == "median" else key].reindex(flagged).notna().to_numpy()
        _ring(axes, points, flagged[own], np.flatnonzero(own) + 1)
        if key != "median":
            axes.set_ylim(0, 1.12 * np.nan_to_num(table[key].max()) or 1)
        if key == "library_size":
            axes.yaxis.set_major_formatter(EngFormatter())
        axes.margins(x=0.03, y=0.1)
        axes.set_ylabel(label)
    rows[0].set_title(short(assay.name))
    if named:
        rows[-1].set_xticks(places, [_ending(n) for n in cohort.names], rotation=90, fontsize=8)
    else:
        rows[-1].set_xlabel("Samples, in the order of the file")
    coloring.explain(figure)
    figure.align_ylabels(rows)
    return figure


def _ending(name: str) -> str:
    """Long names, such as paths, mostly differ at their end."""
    return short(name[::-1], 20)[::-1]


def _grid(count: int, height: float) -> tuple[Figure, list[Axes]]:
    across, down = min(count, 2), -(-count // 2)
    figure = Figure(
        figsize=(6 if count == 1 else 10, height * down),
        layout=ConstrainedLayoutEngine(hspace=0.06, wspace=0.04),
    )
    return figure, [figure.add_subplot(down, across, place + 1) for place in range(count)]


def _missingness(found: Inspection, assay: Assay) -> Figure:
    figure, panels = _grid(found.columns.shape[1], 3.3)
    shares = assay.table["missing_share"].to_numpy()
    for axes, (name, whole) in zip(panels, found.columns.items(), strict=True):
        values = whole.iloc[assay.table.index]
        coloring, places = Coloring.of(values), values
        if is_grouping(values):
            names, codes = [*values.cat.categories], values.cat.codes.to_numpy(int)
            codes = np.where(codes < 0, len(names), codes)
            names += ["no value"] * bool(values.hasnans)
            places = codes + np.random.default_rng(0).uniform(-0.25, 0.25, len(codes))
            means = pd.Series(shares).groupby(codes).mean()
            axes.hlines(means, means.index - 0.38, means.index + 0.38, "black", lw=1.5, zorder=3)
            ticks = range(0, len(names), max(1, -(-len(names) // MOST_NAMED)))
            labels = [short(names[place], 18) for place in ticks]
            crowded = len(labels) * max(map(len, labels)) > 40
            axes.set_xticks(ticks, labels, **_SLANTED if crowded else {})
        coloring.scatter(axes, np.column_stack([places, shares]), s=min(18, dot_size(len(shares))))
        axes.set(
            xlabel=short(name),
            ylabel=_missing_label(assay),
            ylim=np.array([-0.03, 1.08]) * shares.max(),
        )
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0 if shares.max() > 0.05 else None))
    figure.suptitle(short(assay.name))
    return figure


def _missing_label(assay: Assay) -> str:
    return "Missing or zero" if assay.zeros else "Missing"


def _gaps(found: Inspection, assay: Assay) -> Figure:
    """Which value is missing in which sample, with the samples sorted by the columns."""
    rows, groups = assay.table.index, [in_groups(v) for _, v in found.columns.items()]
    codes = [each.cat.codes.to_numpy()[rows] for each in groups]
    order = np.lexsort([found.cohort.rows[rows], *codes[::-1]])
    order = order[:: -(-len(order) // _MOST_ROWS)]
    figure = Figure(figsize=(9, 3.8))
    axes = figure.subplots()
    shades = ListedColormap(["#1B1B1B", "#E4EEF5"])
    axes.imshow(assay.seen[order].T, shades, vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    by = ", then ".join(short(name, 20) for name in found.columns.columns[:3])
    axes.set(yticks=[], xticks=[], ylabel="Features with gaps", title=short(assay.name))
    axes.set_xlabel(f"Samples, sorted by {by}" if by else "Samples, in the order of the file")
    if groups:
        levels, starts, sizes = np.unique(codes[0][order], return_index=True, return_counts=True)
        names = np.array([*groups[0].cat.categories, "no value"], dtype=object)[levels]
        wide = sizes > len(order) / 50
        labels = [short(name, 18) for name in names[wide]]
        tight = any(
            len(n) > 90 * size / len(order) for n, size in zip(labels, sizes[wide], strict=True)
        )
        axes.set_xticks((starts + sizes / 2 - 0.5)[wide], labels, rotation=90 * tight)
        for start in starts[1:] if len(starts) <= MOST_NAMED else ():
            axes.axvline(start - 0.5, color=colors(2)[1], lw=1.2)
    return figure


def _pca(found: Inspection, space: Space, flagged: np.ndarray) -> Figure:
    views, cohort = [], found.cohort.roles.cohort
    for name, values in found.columns.items():
        title = f"By {short(name, 20)}"
        if found.unaligned and name == cohort:
            views.append((found.unaligned, values, f"{title}, as measured"))
            title += ", on one scale"
        views.append((space, values, title))
    views = views or [(space, _plain(len(found.columns)), "")]
    figure, panels = _grid(len(views), 4.4 if len(views) == 1 else 3.7)
    for axes, (own, values, title) in zip(panels, views, strict=True):
        points = np.pad(own.pca.points, [(0, 0), (0, 1)])[:, :2]
        shares = [f"PC{i} ({share:.1%})" for i, share in enumerate([*own.pca.variance, 0][:2], 1)]
        coloring = Coloring.of(values)
        coloring.scatter(axes, points)
        _ring(axes, points, flagged, np.arange(len(flagged)) + 1)
        coloring.explain(axes)
        axes.set(title=title, xlabel=shares[0], ylabel=shares[1])
        axes.margins(0.07)
    return figure


def _variance(space: Space) -> Figure:
    """Each component's share of the variance and, below it, the columns' shares of that."""
    count, names = len(space.pca.variance), [*space.explained]
    heights = [1.8, *[0.3 * len(names) + 0.1] * bool(names)]
    figure = Figure(figsize=(8, 0.9 + sum(heights)))
    rows = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    bars = rows[0].bar(range(count), space.pca.variance, color=GREY)
    rows[0].bar_label(bars, fmt="{:.1%}", fontsize=9)
    rows[0].set(ylabel="Share of\nthe variance", yticks=[], ylim=(0, 1.15 * space.pca.variance[0]))
    rows[-1].set_xticks(range(count), [f"PC{i + 1}" for i in range(count)])
    if names:
        shares = np.array([space.explained[name][0] for name in names])
        rows[1].imshow(shares, "Blues", vmin=0, vmax=1, aspect="auto")
        for (down, across), share in np.ndenumerate(shares):
            color = "white" if share > 0.55 else "black"
            rows[1].text(across, down, f"{share:.0%}", ha="center", va="center", color=color)
        rows[1].set_yticks(range(len(names)), [short(name, 24) for name in names])
        rows[1].set_title("How much of each component a column explains", fontsize=10)
    return figure
