"""`select`: sets the recipe's selector, and ranks the features by it."""

from typing import Any, Literal, overload

from anndata import AnnData

from dcltool.data.omics import changes_mudata
from dcltool.engine.recipe import Step
from dcltool.options.commands import SELECT
from dcltool.validation.viewing import fit_steps


@overload
def select(adata: AnnData, method: str, *, copy: Literal[True], **options: Any) -> AnnData: ...
@overload
def select(adata: AnnData, method: str, **options: Any) -> AnnData | None: ...
@SELECT.checks
@changes_mudata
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
