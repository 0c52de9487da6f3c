"""`select`: sets the recipe's selector, and ranks the features by it."""

from typing import TYPE_CHECKING, Any

from anndata import AnnData

from dcltool.data.selection import current_selection, display_names, feature_table
from dcltool.engine.recipe import Step
from dcltool.io.uns import stored
from dcltool.options.commands import SELECT
from dcltool.validation.viewing import fit_steps

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_BARS = 40


@SELECT.checks
def select(adata: AnnData, method: str, **options: Any) -> AnnData | None:
    """Rank the features and choose a panel, into `var["rank"]` and `var["selected"]`.

    Further keywords are the method's parameters, such as `n_features`.

    >>> import dcltool
    >>> adata = dcltool.example("iris")
    >>> dcltool.select(adata, "anova", label="label", n_features=1)
    >>> adata.var_names[adata.var["selected"]].tolist()
    ['petal length (cm)']
    """
    fitted = fit_steps(adata, [Step.of("selector", method, {})], options)
    return fitted.adata if options["copy"] else None


def plot_selection(adata: AnnData, method: str | None = None) -> "Figure":
    """The scores of the panel's features, with signs and curves where the method has those."""
    from dcltool.report.views import selection_figure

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
