"""Built-in reducers."""

from dataclasses import replace
from functools import partial

from dcltool.methods import built_in, dcldl, networks
from dcltool.plugin import Method, Param, hookimpl

_COMPONENTS = Param("n_components", "int", 2, "Dimensions of the embedding.", low=1, high=1000)
_NEIGHBORS = Param("n_neighbors", "int", 10, "Size of a sample's neighbourhood.", low=2)
_ANCHORS = Param(
    "n_anchors", "int", 5, "Training samples that place a new sample.", low=1, advanced=True
)
# These hold a samples × samples matrix, and place new samples among the training samples.
_manifold = partial(built_in, supervised=False, max_samples=10_000, keeps_samples=True)


@hookimpl
def dcltool_reducers() -> list[Method]:
    return [
        built_in(
            "dcldl",
            "DCLDL",
            "The last layer of center-loss networks: one dimension per class.",
            *dcldl.NETWORK,
            citation=dcldl.CITATION,
            phrase="an ensemble of center-loss neural networks (DCLDL)",
        ),
        built_in(
            "ce",
            "CentroidEncoder",
            "The bottleneck of a Centroid-Encoder, which maps samples to their class's centroid.",
            networks.BOTTLENECK,
            networks.HIDDEN,
            networks.PRETRAIN,
            *networks.TRAINING,
            citation=networks.CE_CITATION,
            phrase="a Centroid-Encoder",
        ),
        built_in(
            "pca",
            "PCA",
            "Principal components. A new sample is projected on them.",
            _COMPONENTS,
            supervised=False,
            phrase="principal component analysis",
        ),
        _manifold(
            "mds",
            "MDS",
            "Metric multidimensional scaling. A new sample minimises its own stress.",
            _COMPONENTS,
            citation="Kruskal 1964, doi:10.1007/BF02289565",
            phrase="metric multidimensional scaling",
        ),
        _manifold(
            "isomap",
            "Isomap",
            "Isomap. A new sample is projected by its geodesic distances.",
            _COMPONENTS,
            _NEIGHBORS,
            citation="Tenenbaum et al. 2000, doi:10.1126/science.290.5500.2319",
            phrase="Isomap",
        ),
        _manifold(
            "lle",
            "LLE",
            "Locally linear embedding. A new sample is rebuilt from its neighbours.",
            _COMPONENTS,
            _NEIGHBORS,
            citation="Roweis and Saul 2000, doi:10.1126/science.290.5500.2323",
            phrase="locally linear embedding",
        ),
        _manifold(
            "tsne",
            "TSNE",
            "t-SNE. A new sample goes to a weighted mean of its nearest ones.",
            replace(_COMPONENTS, high=3),
            Param("perplexity", "float", 30.0, "Effective number of neighbours.", low=1),
            _ANCHORS,
            citation="van der Maaten and Hinton 2008, JMLR 9:2579",
            phrase="t-SNE",
        ),
        _manifold(
            "umap",
            "UMAP",
            "UMAP, by scanpy. A new sample goes to a weighted mean of its nearest ones.",
            _COMPONENTS,
            replace(_NEIGHBORS, default=15),
            Param("min_dist", "float", 0.5, "How tightly points may pack.", low=0, high=1),
            _ANCHORS,
            citation="McInnes et al. 2018, doi:10.48550/arXiv.1802.03426",
            phrase="UMAP",
        ),
    ]
