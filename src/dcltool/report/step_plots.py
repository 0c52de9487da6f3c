"""The plot of `reduce`."""

import numpy as np
from anndata import AnnData
from matplotlib.figure import Figure

from dcltool.data.analysis import prepare, record_of
from dcltool.data.omics import takes_mudata
from dcltool.data.shown_columns import shown
from dcltool.errors import DclError
from dcltool.options.commands import REDUCE
from dcltool.options.spelling import worded
from dcltool.report.views import embedding_figure, flat_map
from dcltool.validation.viewing import held_out_points


@worded
@takes_mudata
def plot_embedding(adata: AnnData, device: str = "auto", *, color: str | None = None) -> Figure:
    """The current embedding. If it saw labels, a second panel shows held-out subjects.

    A supervised embedding separates the samples that it was fitted on, whatever their labels. So
    the recipe is fitted again without a quarter of the subjects, who are then placed in it.
    `color` names any column of `obs` to colour the samples by, in place of the outcome.
    """
    recipe = (record := record_of(adata, {})).recipe
    if recipe.reducer is None or (key := f"X_{recipe.reducer.method}") not in adata.obsm:
        raise DclError("There is no embedding in this file's recipe. Run reduce first.")
    options = REDUCE.parse({"device": device})
    analysis = prepare(adata, record, {"": recipe}, options, scored=recipe.supervised, quiet=True)
    samples, name = analysis.cohort.samples, recipe.reducer.method.upper()
    column = None if color is None else shown(analysis.cohort.obs, color, analysis.cohort.roles)
    points = np.asarray(adata.obsm[key])[analysis.cohort.rows]
    names = samples.outcome.strata_names if samples.outcome else []
    # This method's dimensions have a meaning.
    axes = [f"{c} unit" for c in names] if name == "DCLDL" and points.shape[1] == 2 else None
    title = "Fitted on all samples" + (", labels included" if recipe.supervised else "")
    maps = [flat_map(points, np.zeros(len(points), bool), samples.strata, name, axes, title)]
    if recipe.supervised:
        refitted = held_out_points(analysis, analysis.model())
        maps.append(flat_map(*refitted, samples.strata, name, axes))
    return embedding_figure(maps, names, str(recipe), column=column)
