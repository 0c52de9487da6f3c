"""The plots of `select`."""

import numpy as np
from anndata import AnnData
from matplotlib.figure import Figure

from dcltool.data.classes.differential import stored_differential
from dcltool.data.omics import takes_mudata
from dcltool.data.selection import current_selection, display_names, feature_table
from dcltool.errors import short
from dcltool.io.modalities import modality_names
from dcltool.io.uns import stored
from dcltool.report.classes.figures import draw_curves
from dcltool.report.classes.volcano import Volcanoes
from dcltool.report.style import GREY, colors, house_style

_MOST_BARS = 40


@takes_mudata
def plot_selection(adata: AnnData, method: str | None = None) -> Figure:
    """The scores of the panel's features, with signs, curves and volcano plots where the method has
    those."""
    table = feature_table(adata, method := current_selection(adata, method)[0])
    chosen = table[table["selected"]]
    shown = (chosen if len(chosen) else table).head(_MOST_BARS)
    theirs = {"score_original", *adata.var}
    signed = [c for c in table if c not in theirs and str(c).startswith("score_")]
    scores = {c.removeprefix("score_"): shown[c].to_numpy() for c in signed}
    part = f"The first {len(shown)} of " if len(chosen) > len(shown) else ""
    title = f"{part}{len(chosen)} selected features, best first"
    title = title if len(chosen) else "No feature was selected. These came closest"
    curves = stored(adata).get("curves", {}).get(method)
    scores = scores or {"": shown["score"].to_numpy()}
    found = stored_differential(adata, method)
    volcanoes = Volcanoes(table, found, bool(modality_names(adata))) if found else None
    return selection_figure(display_names(shown), scores, title, curves, volcanoes)


def selection_figure(
    names: list[str],
    scores: dict[str, np.ndarray],
    title: str,
    curves: dict[str, np.ndarray] | None = None,
    volcanoes: Volcanoes | None = None,
) -> Figure:
    """One column of bars for each entry of `scores`: a class's, or under "" the only one."""
    with house_style():
        width, height = 2.5 + max(4, 1.8 * len(scores)), 1.5 + 0.22 * len(names)
        sizes = [(width, height), *[(5, 6)] * bool(curves)]
        widths, heights = np.transpose([*sizes, volcanoes.size] if volcanoes else sizes)
        figure = Figure(figsize=(widths.sum(), heights.max()))
        panels = figure.subfigures(1, len(widths), squeeze=False, width_ratios=widths)[0]
        if curves:
            draw_curves(panels[1].subplots(2, 1), curves)
        panels[0].suptitle(title)
        row = panels[0].subplots(1, len(scores), sharex=True, sharey=True, squeeze=False)[0]
        for axes, (name, values) in zip(row, scores.items(), strict=True):
            down, up = colors(2)
            axes.barh(
                range(len(names)), values, color=np.where(values > 0, up if name else down, down)
            )
            axes.axvline(0, color=GREY, lw=0.8)
            axes.set(title=short(name, 20), xlabel="down ← score → up" if name else "score")
        row[0].set_yticks(range(len(names)), list(map(short, names)))
        row[0].set_ylim(len(names) - 0.4, -0.6)
        if volcanoes:
            volcanoes.draw(panels[-1])
    return figure
