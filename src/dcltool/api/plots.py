"""The plots of `select` and `reduce`."""

import numpy as np
from anndata import AnnData
from matplotlib.figure import Figure

from dcltool.api.job import Job, prepare, record_of
from dcltool.api.selection import current_selection, display_names, feature_table
from dcltool.engine import provenance
from dcltool.engine.model import Model
from dcltool.engine.record import stored
from dcltool.engine.splits import subject_folds
from dcltool.engine.workers import run_one
from dcltool.errors import DclError
from dcltool.output.views import Map, embedding_figure, selection_figure
from dcltool.reducers.pca import PCA

_MOST_BARS = 40


def plot_selection(adata: AnnData, method: str | None = None) -> Figure:
    """The scores of the panel's features, signed and per class where the method has those.

    For IFR, the validation BSR by round and by panel size stand beside them.
    """
    table = feature_table(adata, method)
    chosen = table[table["selected"]]
    shown = (chosen if len(chosen) else table).head(_MOST_BARS)
    theirs = {"score_original", *adata.var}
    signed = [c for c in table if c not in theirs and str(c).startswith("score_")]
    scores = {c.removeprefix("score_"): shown[c].to_numpy() for c in signed}
    part = f"The first {len(shown)} of " if len(chosen) > len(shown) else ""
    title = f"{part}{len(chosen)} selected features, best first"
    title = title if len(chosen) else "No feature was selected. These came closest"
    curves = stored(adata).get("curves", {}).get(current_selection(adata, method)[0])
    scores = scores or {"": shown["score"].to_numpy()}
    return selection_figure(display_names(shown), scores, title, curves)


def plot_embedding(adata: AnnData, device: str = "auto") -> Figure:
    """The current embedding. If it saw labels, a second panel shows held-out subjects.

    A supervised embedding separates the samples that it was fitted on, whatever their labels. So
    the recipe is fitted again without a quarter of the subjects, who are then placed in it.
    """
    recipe = record_of(adata).recipe
    if recipe.reducer is None or (key := f"X_{recipe.reducer.method}") not in adata.obsm:
        raise DclError("There is no embedding in this file's recipe. Run reduce first.")
    job = prepare(adata, recipe, {"device": device}, quiet=True)
    cohort = job.cohort
    points = np.asarray(adata.obsm[key])[cohort.rows]
    by_class = recipe.reducer.method == "dcldl" and points.shape[1] == len(cohort.classes) == 2
    axes = [f"{c} unit" for c in cohort.classes] if by_class else None
    everyone = np.zeros(len(points), dtype=bool)
    title = "Fitted on all samples" + (", labels included" if recipe.supervised else "")
    maps = [_flat(title, points, cohort.samples.y, everyone, recipe.reducer.method.upper(), axes)]
    if recipe.supervised:
        provenance.check_intact(adata, cohort.roles.label)
        maps.append(held_out_map(job, job.model(), recipe.reducer.method.upper(), axes))
    return embedding_figure(maps, cohort.classes, str(recipe))


def held_out_map(job: Job, model: Model, name: str, axes: list[str] | None = None) -> Map:
    """What enters the classifier, with the recipe fitted without a quarter of the subjects."""
    points, held = run_one(_refit, job, model, notes=job.notes)
    title = "Fitted again without the held-out subjects"
    return _flat(title, points, job.cohort.samples.y, held, name, axes)


def _refit(job: Job, model: Model) -> tuple[np.ndarray, np.ndarray]:
    samples, seed = job.cohort.samples, job.record.seed
    fold = subject_folds(samples.labels, samples.subjects, 4, seed)[0]
    fitted, training = model.fit(samples.take(fold.train), seed, spare=True)
    points, held = np.empty((len(samples.X), training.shape[1])), np.ones(len(samples.X), bool)
    points[fold.train], held[fold.train] = training, False
    points[fold.test] = fitted.embed(**samples.take(fold.test).inputs)
    return points, held


def _flat(
    title: str,
    points: np.ndarray,
    y: np.ndarray | None,
    held: np.ndarray,
    name: str,
    axes: list[str] | None,
) -> Map:
    """Two dimensions to draw: with more, the plane in which the fitted samples vary most."""
    if points.shape[1] > 2 and name != "PCA":
        points, name = PCA(2).fit(points[~held]).transform(points), f"{name}, principal axis"
    points = np.pad(points, [(0, 0), (0, 2)])[:, :2]
    return Map(title, points, y, held, axes or [f"{name} 1", f"{name} 2"])
