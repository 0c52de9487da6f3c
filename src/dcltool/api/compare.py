"""`compare`: several recipes on the same folds."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import pandas as pd
from anndata import AnnData

from dcltool.data.analysis import prepare, record_of
from dcltool.data.omics import takes_mudata
from dcltool.engine.recipe_text import named_recipes
from dcltool.options.commands import COMPARE
from dcltool.options.keywords import Compare
from dcltool.plugin.declaration import Estimator
from dcltool.report.comparison import Comparison
from dcltool.validation.ledger import Sharing
from dcltool.validation.protocols import headline
from dcltool.validation.scoring import score
from dcltool.validation.summary import prediction_tables, summarize_comparison


@COMPARE.checks
@takes_mudata
def compare(
    adata: AnnData,
    recipes: Sequence[str | Mapping[str, Any] | Estimator] = (),
    **options: Unpack[Compare],
) -> Comparison:
    """Score each recipe as `evaluate` would, and each pair's difference with its interval.

    A recipe is text such as `"selector=anova n_features=10 classifier=svm"`, or `"discover"`.
    It may also be a scikit-learn classifier, or a dictionary with any of `name`, `selector`,
    `reducer`, `classifier`, `n_features`, `params` and `tune`, as `evaluate` takes those.

    >>> import dcltool
    >>> recipes = ["selector=anova n_features=1", "classifier=svm"]
    >>> found = compare(dcltool.example("iris"), recipes, label="label")
    >>> found.table["recipe"].tolist()
    ['svm', 'anova (n_features=1) → logistic']
    """
    record = record_of(adata, options)
    named = named_recipes(record.recipe, record.roles.target, recipes)
    validation = headline(prepare(adata, record, named, options))
    validation.models = [model.changed(outlook=None) for model in validation.models]
    scores = score(validation, Sharing(options["jobs"], options["progress"]))
    assert isinstance(scores, list)
    tables = [prediction_tables(validation, each)[0].assign(recipe=each.name) for each in scores]
    summary = summarize_comparison(validation, scores)
    return Comparison(summary, pd.concat(tables, ignore_index=True))
