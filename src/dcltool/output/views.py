"""Figures of an embedding and of a selection."""

from dataclasses import dataclass
from textwrap import fill

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from dcltool.output.style import GREY, colors, house_style, short


@dataclass(frozen=True)
class Map:
    title: str
    points: np.ndarray
    y: np.ndarray | None
    held_out: np.ndarray
    axes: list[str]


def embedding_figure(maps: list[Map], classes: list[str], title: str) -> Figure:
    classes = classes if len(classes) <= 20 else []
    palette = colors(max(len(classes), 1))
    with house_style():
        figure = Figure(figsize=(4.8 * len(maps) + 1.8, 4.8))
        figure.suptitle(fill(title, 60 * len(maps)))
        for axes, view in zip(figure.subplots(1, len(maps), squeeze=False)[0], maps, strict=True):
            codes = view.y if classes and view.y is not None else np.zeros(len(view.points), int)
            held = view.held_out
            for c, color in enumerate(palette):
                fitted, new = view.points[(codes == c) & ~held], view.points[(codes == c) & held]
                axes.scatter(*fitted.T, s=30, color=color, alpha=0.4 if held.any() else 0.8, lw=0)
                axes.scatter(*new.T, s=75, color=color, marker="^", edgecolors="black", zorder=3)
            axes.set(title=view.title, xlabel=short(view.axes[0]), ylabel=short(view.axes[1]))
        keys = [(short(name), "o", color) for name, color in zip(classes, palette, strict=False)]
        if any(view.held_out.any() for view in maps):
            keys += [("fitted sample", "o", GREY), ("held-out sample", "^", GREY)]
        if keys:
            marks = [Line2D([], [], marker=mark, color=color, ls="") for _, mark, color in keys]
            figure.legend(marks, [name for name, _, _ in keys], loc="outside right center")
    return figure


def selection_figure(names: list[str], scores: dict[str, np.ndarray], title: str) -> Figure:
    """One column of bars for each entry of `scores`: a class's, or under "" the only one."""
    with house_style():
        size = (2.5 + max(4, 1.8 * len(scores)), 1.5 + 0.22 * len(names))
        figure = Figure(figsize=size)
        figure.suptitle(title)
        row = figure.subplots(1, len(scores), sharex=True, sharey=True, squeeze=False)[0]
        for axes, (name, values) in zip(row, scores.items(), strict=True):
            down, up = colors(2)
            axes.barh(
                range(len(names)), values, color=np.where(values > 0, up if name else down, down)
            )
            axes.axvline(0, color=GREY, lw=0.8)
            axes.set(title=short(name, 20), xlabel="down ← score → up" if name else "score")
        row[0].set_yticks(range(len(names)), list(map(short, names)))
        row[0].set_ylim(len(names) - 0.4, -0.6)
    return figure
