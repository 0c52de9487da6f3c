"""Biomarker discovery on AnnData, with every step refitted inside each validation fold."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Resolved on first use: torch, scanpy and scikit-learn take seconds each to import.
_HOMES = {
    "DclError": "errors",
    "import_data": "api.importing",
    "describe_import": "api.importing",
    "read": "api.files",
    "write": "api.files",
    "preprocess": "api.steps",
    "select": "api.steps",
    "reduce": "api.steps",
    "get_recipe": "api.steps",
    "feature_table": "api.selection",
    "feature_groups": "api.selection",
    "plot_selection": "api.plots",
    "plot_embedding": "api.plots",
    "evaluate": "api.evaluation",
    "discover": "api.discovery",
    "Discovery": "api.discovery",
    "compare": "api.comparison",
    "Comparison": "api.comparison",
    "collect": "api.collection",
    "Collection": "api.collection",
    "fit": "api.fitting",
    "load_model": "api.saved_model",
    "SavedModel": "api.saved_model",
    "predict": "api.prediction",
    "describe_predictions": "api.prediction_score",
    "describe_selection": "api.selection",
    "pathways": "api.gene_sets",
    "plot_pathways": "api.gene_sets",
    "Evaluation": "api.result",
    "Shard": "engine.shards",
    "Progress": "engine.ledger",
    "example": "examples.datasets",
    "plugins": "plugin.registry",
    "Preprocessor": "preprocessing.preprocessor",
    "BatchCenter": "corrections.center",
    "DCLDL": "dcldl.estimator",
    "DCLDLSelector": "selectors.traceback",
    "DCLDLNetwork": "dcldl.encoder",
    "CentroidEncoder": "networks.centroid_encoder",
    "CentroidEncoderClassifier": "networks.centroid_encoder",
    "ANN": "classifiers.ann",
    "SparseSVM": "classifiers.sparse_svm",
    "IFR": "selectors.ifr",
    "ANOVA": "selectors.anova",
    "Forward": "selectors.forward",
    "Gaussian": "classifiers.gaussian",
    "Stability": "selectors.stability",
    "SVMRFE": "selectors.svm_rfe",
    "RFRFE": "selectors.forest",
    "RFMDG": "selectors.forest",
    "PCA": "reducers.pca",
    "MDS": "reducers.manifold",
    "Isomap": "reducers.manifold",
    "LLE": "reducers.manifold",
    "TSNE": "reducers.manifold",
    "UMAP": "reducers.manifold",
    "Logistic": "classifiers.linear",
    "LinearSVM": "classifiers.svm",
    "RandomForest": "classifiers.forest",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dcltool' has no attribute {name!r}")
    return getattr(import_module(f"dcltool.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
