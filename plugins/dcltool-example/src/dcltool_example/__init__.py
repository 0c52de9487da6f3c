"""Declares this plugin's methods. The estimators are imported only when a recipe uses them."""

from dcltool.plugin import N_FEATURES, Method, Param, hookimpl


@hookimpl
def dcltool_selectors() -> list[Method]:
    return [
        Method(
            name="kruskal",
            summary="Rank each feature by the Kruskal-Wallis statistic.",
            estimator="dcltool_example.kruskal:Kruskal",
            params=(
                N_FEATURES,
                Param("per_subject", "bool", True, "Average each subject's samples first."),
            ),
            citation="Kruskal and Wallis 1952, doi:10.1080/01621459.1952.10483441",
            portable=True,
        )
    ]


@hookimpl
def dcltool_classifiers() -> list[Method]:
    # An existing scikit-learn estimator needs no code. This one holds a search tree, which is no
    # plain array, so it is not declared portable.
    return [
        Method(
            name="knn",
            summary="A vote among the nearest training samples.",
            estimator="sklearn.neighbors:KNeighborsClassifier",
            params=(Param("n_neighbors", "int", 5, "Samples that vote.", low=1),),
        )
    ]
