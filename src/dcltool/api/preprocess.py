"""`preprocess`: sets the recipe's first slot."""

from typing import Any, Literal, overload

import numpy as np
from anndata import AnnData

from dcltool.data import provenance
from dcltool.data.omics import changes_mudata
from dcltool.data.record import Record
from dcltool.engine.recipe import Step
from dcltool.errors import DclError
from dcltool.io.uns import stored
from dcltool.options.commands import PREPROCESSING
from dcltool.validation.viewing import fit_steps


@overload
def preprocess(adata: AnnData, *, copy: Literal[True], **options: Any) -> AnnData: ...
@overload
def preprocess(adata: AnnData, **options: Any) -> AnnData | None: ...
@PREPROCESSING.checks
@changes_mudata
def preprocess(adata: AnnData, **options: Any) -> AnnData | None:
    """Set how values are prepared, and put the result in `layers["preprocessed"]`.

    Further keywords are `max_missing`, `log`, `normalize`, `impute` and `scale`.

    >>> import dcltool
    >>> adata = dcltool.example("iris")
    >>> dcltool.preprocess(adata, scale="minmax")
    >>> float(adata.layers["preprocessed"].max())
    1.0
    """
    steps = [Step.of("preprocess", "preprocess", {})]
    if options["correct"] not in (None, "none"):
        steps.append(Step.of("correction", options["correct"], {}))
    if options["covariates"] is not None:
        if "covariates" not in steps[-1].params:
            raise DclError(
                "--covariates needs a correction that takes them, such as limma from the plugin "
                "dcltool-r. Name one with --correct, or leave --covariates out."
            )
        steps[-1] = steps[-1].updated({"covariates": options["covariates"]})
    fitted, layer = fit_steps(adata, steps, options), np.full(adata.shape, np.nan)
    kept = fitted.analysis.cohort.columns[fitted.model.preprocessor.kept_]
    layer[:, kept] = fitted.for_all_samples()
    if "layer_differs" not in stored(fitted.adata):
        fitted.keep_original("layers", provenance.LAYER)
    provenance.store_layer(fitted.adata, layer)
    return fitted.adata if options["copy"] else None


def get_recipe(adata: AnnData) -> dict[str, Any]:
    """The file's recipe: for each slot, its method and parameters, or `None`."""
    return Record.read(adata).recipe.to_dict()
