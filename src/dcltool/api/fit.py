"""`fit`: one model on all samples, as a file that `predict` applies to new ones."""

from typing import Unpack

from anndata import AnnData

from dcltool.data import provenance
from dcltool.data.analysis import prepare, record_of
from dcltool.data.given_panel import given_panel
from dcltool.engine import portable
from dcltool.engine.recipe_text import recipe_of
from dcltool.errors import DclError
from dcltool.io.saved_model import SavedModel
from dcltool.options.commands import FIT
from dcltool.options.keywords import Fit
from dcltool.validation.checks import run_checks
from dcltool.validation.final_model import fit_all, with_doubts
from dcltool.validation.privacy import check_private


@FIT.checks
def fit(adata: AnnData, **options: Unpack[Fit]) -> SavedModel:
    """Fit the recipe on all samples. `evaluate`, with the same keywords, scores it.

    >>> import dcltool
    >>> fit(dcltool.example("iris"), label="label", selector="anova", n_features=1).panel
    ['petal length (cm)']
    """
    record, specificity = record_of(adata, options), options["specificity"]
    recipe, _ = recipe_of(record.recipe, record.roles.target, options)
    portable.check_portable(recipe)
    cohort = (analysis := prepare(adata, record, {"": recipe}, options)).cohort
    if not options["allow_patient_data"]:
        check_private(recipe, cohort.samples)
    try:
        provenance.check_intact(adata, record.roles.label)
    except DclError as error:
        if specificity is not None:
            raise
        analysis.notes.add(f"`evaluate` cannot score this model. {error}")
    # A threshold comes from cross-validation in these samples, so it too must not know the panel.
    panel = given_panel(options["features"], analysis, [cohort] * (specificity is not None))
    saved, _ = fit_all(analysis, analysis.model(panel.mask if panel else None), specificity)
    return with_doubts(saved, run_checks(cohort, analysis.seed))
