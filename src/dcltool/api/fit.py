"""`fit`: one model on all samples, as a file that `predict` applies to new ones."""

from typing import Unpack

from anndata import AnnData

from dcltool.data.analysis import prepare, record_of
from dcltool.data.omics import takes_mudata
from dcltool.engine.recipe_text import recipe_of
from dcltool.errors import DclError
from dcltool.io.saved_model import SavedModel
from dcltool.options.commands import FIT
from dcltool.options.keywords import Fit
from dcltool.validation.checks import run_checks
from dcltool.validation.final_model import check_savable, fit_all, with_doubts


@FIT.checks
@takes_mudata
def fit(adata: AnnData, **options: Unpack[Fit]) -> SavedModel:
    """Fit the recipe on all samples. `evaluate`, with the same keywords, scores it.

    >>> import dcltool
    >>> fit(dcltool.example("iris"), label="label", selector="anova", n_features=1).panel
    ['petal length (cm)']
    """
    record = record_of(adata, options)
    recipe, _ = recipe_of(record.recipe, record.roles.target, options)
    # A threshold comes from cross-validation in these samples.
    scored = options["specificity"] is not None
    analysis = prepare(adata, record, {"": recipe}, options, scored=scored)
    check_savable(analysis)
    saved, fitted = fit_all(analysis, analysis.model())
    if fitted.empty:
        raise DclError("The selector chose no feature, so there is no model to save.")
    return with_doubts(saved, run_checks(analysis.cohort, analysis.seed))
