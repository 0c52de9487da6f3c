"""`reduce`: sets the recipe's reducer, and embeds the samples by it."""

from typing import TYPE_CHECKING, Any

import numpy as np
from anndata import AnnData

from dcltool.data import provenance
from dcltool.data.analysis import prepare, record_of
from dcltool.engine.recipe import Step
from dcltool.errors import DclError
from dcltool.io.uns import remember, stored
from dcltool.options.commands import REDUCE
from dcltool.options.spelling import worded
from dcltool.validation.viewing import fit_steps, held_out_points

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@REDUCE.checks
def reduce(adata: AnnData, method: str, **options: Any) -> AnnData | None:
    """Embed the samples into `obsm["X_<method>"]`, after the file's selector if it has one.

    Further keywords are the method's parameters.

    >>> import dcltool
    >>> dcltool.reduce(dcltool.example("iris"), "pca", copy=True).obsm["X_pca"].shape
    (150, 2)
    """
    step, earlier = Step.of("reducer", method, {}), record_of(adata, {}).recipe.reducer
    ours = {*stored(adata).get("embeddings", ()), *([earlier.method] if earlier else [])}
    fitted = fit_steps(adata, [step], options)
    if step.method not in ours:
        fitted.keep_original("obsm", f"X_{step.method}")
    fitted.adata.obsm[f"X_{step.method}"] = fitted.for_all_samples()
    remember(fitted.adata, embeddings=np.array(sorted({*ours, step.method}), dtype=object))
    return fitted.adata if options["copy"] else None


@worded
def plot_embedding(adata: AnnData, device: str = "auto") -> "Figure":
    """The current embedding. If it saw labels, a second panel shows held-out subjects.

    A supervised embedding separates the samples that it was fitted on, whatever their labels. So
    the recipe is fitted again without a quarter of the subjects, who are then placed in it.
    """
    from dcltool.report.views import embedding_figure, flat_map

    recipe = (record := record_of(adata, {})).recipe
    if recipe.reducer is None or (key := f"X_{recipe.reducer.method}") not in adata.obsm:
        raise DclError("There is no embedding in this file's recipe. Run reduce first.")
    analysis = prepare(adata, record, {"": recipe}, REDUCE.parse({"device": device}), quiet=True)
    samples, name = analysis.cohort.samples, recipe.reducer.method.upper()
    points = np.asarray(adata.obsm[key])[analysis.cohort.rows]
    names = samples.outcome.strata_names if samples.outcome else []
    # This method's dimensions have a meaning.
    axes = [f"{c} unit" for c in names] if name == "DCLDL" and points.shape[1] == 2 else None
    title = "Fitted on all samples" + (", labels included" if recipe.supervised else "")
    maps = [flat_map(points, np.zeros(len(points), bool), samples.strata, name, axes, title)]
    if recipe.supervised:
        provenance.check_intact(adata, record.roles.label)
        maps.append(
            flat_map(*held_out_points(analysis, analysis.model()), samples.strata, name, axes)
        )
    return embedding_figure(maps, names, str(recipe))
