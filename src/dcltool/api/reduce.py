"""`reduce`: sets the recipe's reducer, and embeds the samples by it."""

from typing import Any, Literal, overload

import numpy as np
from anndata import AnnData

from dcltool.data.omics import changes_mudata
from dcltool.engine.recipe import Step
from dcltool.io.uns import remember, stored
from dcltool.options.commands import REDUCE
from dcltool.validation.viewing import fit_steps


@overload
def reduce(adata: AnnData, method: str, *, copy: Literal[True], **options: Any) -> AnnData: ...
@overload
def reduce(adata: AnnData, method: str, **options: Any) -> AnnData | None: ...
@REDUCE.checks
@changes_mudata
def reduce(adata: AnnData, method: str, **options: Any) -> AnnData | None:
    """Embed the samples into `obsm["X_<method>"]`, after the file's selector if it has one.

    Further keywords are the method's parameters.

    >>> import dcltool
    >>> dcltool.reduce(dcltool.example("iris"), "pca", copy=True).obsm["X_pca"].shape
    (150, 2)
    """
    fitted = fit_steps(adata, [step := Step.of("reducer", method, {})], options)
    earlier = fitted.before.reducer
    ours = {*stored(adata).get("embeddings", ()), *([earlier.method] if earlier else [])}
    if step.method not in ours:
        fitted.keep_original("obsm", f"X_{step.method}")
    fitted.adata.obsm[f"X_{step.method}"] = fitted.for_all_samples()
    remember(fitted.adata, embeddings=np.array(sorted({*ours, step.method}), dtype=object))
    return fitted.adata if options["copy"] else None
