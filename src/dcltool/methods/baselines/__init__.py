"""The models against which reviewers ask to see a new one compared."""

from dataclasses import replace

from dcltool.methods import built_in
from dcltool.methods.ordered import variants
from dcltool.plugin import N_FEATURES, Method, Param, hookimpl

PENALTY = Param(
    "penalty", "float", 0.0, "Strength of the penalty (glmnet's lambda); 0 chooses it.", low=0
)
L1_RATIO = Param(
    "l1_ratio",
    "float",
    0.5,
    "Share of the penalty that is the lasso's (glmnet's alpha).",
    low=0.01,
    high=1,
    label="L1 ratio",
)
COMPONENTS = Param("n_components", "int", 0, "Number of components; 0 chooses it.", low=0, high=100)
MOST_KEPT = replace(N_FEATURES, default=0, help="Most features to keep; 0 sets no limit.", low=0)


@hookimpl
def dcltool_classifiers() -> list[Method]:
    chosen = "by default chosen by inner cross-validation."
    return [
        built_in(
            "lasso",
            "Lasso",
            f"Logistic, linear or Cox regression with an L1 penalty, whose strength is {chosen}",
            PENALTY,
            phrase="lasso logistic regression, with equal weight for each class",
            variants=variants("LassoRegressor", "lasso regression", "lasso Cox regression"),
            sparse=True,
        ),
        built_in(
            "elastic-net",
            "ElasticNet",
            f"The lasso with an L2 penalty too. The strength of both is {chosen}",
            PENALTY,
            L1_RATIO,
            phrase="elastic-net logistic regression, with equal weight for each class",
            variants=variants(
                "ElasticNetRegressor", "elastic-net regression", "elastic-net Cox regression"
            ),
            sparse=True,
        ),
        built_in(
            "pls-da",
            "PLSDA",
            f"Logistic regression on partial least squares components, whose number is {chosen}",
            COMPONENTS,
            phrase="partial least squares discriminant analysis, with equal weight for each class",
        ),
    ]


@hookimpl
def dcltool_selectors() -> list[Method]:
    return [
        built_in(
            "lasso",
            "LassoSelector",
            "Keep the features to which the lasso gives a weight. It may keep nothing.",
            MOST_KEPT,
            PENALTY,
            phrase="lasso logistic regression",
            variants=variants("OrderedLassoSelector", "lasso regression", "lasso Cox regression"),
        ),
        built_in(
            "elastic-net",
            "ElasticNetSelector",
            "Keep the features to which the elastic net gives a weight. It may keep nothing.",
            MOST_KEPT,
            PENALTY,
            L1_RATIO,
            phrase="elastic-net logistic regression",
            variants=variants(
                "OrderedElasticNetSelector", "elastic-net regression", "elastic-net Cox regression"
            ),
        ),
    ]
