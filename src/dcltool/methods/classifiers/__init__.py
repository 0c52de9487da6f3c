"""Built-in classifiers."""

from dataclasses import replace

from dcltool.methods import built_in, dcldl, networks
from dcltool.plugin import Method, Param, hookimpl
from dcltool.plugin.declaration import choice

SVM_C = Param("C", "float", 1.0, "Cost of a margin violation.", positive=True)
CLASS_WEIGHT = choice(
    "class_weight", "none balanced", "balanced gives both classes of a pair the same total cost."
)
TREES = Param("n_trees", "int", 300, "Trees in the forest.", low=1, high=100_000)
FOREST_CITATION = "Breiman 2001, doi:10.1023/A:1010933404324"


@hookimpl
def dcltool_classifiers() -> list[Method]:
    return [
        built_in(
            "logistic",
            "Logistic",
            "Logistic regression with an L2 penalty.",
            Param("C", "float", 1.0, "Inverse strength of the penalty.", positive=True),
        ),
        built_in(
            "lda",
            "LDA",
            "Linear discriminant analysis with outliers clipped and correlations shrunk. Inner "
            "cross-validation calibrates its probabilities.",
        ),
        built_in(
            "gaussian",
            "Gaussian",
            "Regularised linear and quadratic discriminants, blended and calibrated by inner "
            "cross-validation.",
            citation="Friedman 1989, doi:10.1080/01621459.1989.10478752",
        ),
        built_in(
            "svm",
            "LinearSVM",
            "Linear support vector machine, one for each pair of classes.",
            SVM_C,
            citation="Cortes and Vapnik 1995, doi:10.1007/BF00994018",
            max_samples=10_000,
        ),
        built_in("rf", "RandomForest", "Random forest.", TREES, citation=FOREST_CITATION),
        built_in(
            "ssvm",
            "SparseSVM",
            "Sparse (L1) support vector machine, one for each pair of classes.",
            SVM_C,
            CLASS_WEIGHT,
            citation=networks.SHARMA,
            max_samples=10_000,
        ),
        built_in(
            "ann",
            "ANN",
            "A feed-forward neural network.",
            replace(networks.HIDDEN, default=(500, 500)),
            *networks.TRAINING,
            citation=networks.SHARMA,
        ),
        built_in(
            "ce",
            "CentroidEncoderClassifier",
            "Centroid-Encoder, with a softmax layer attached and fine-tuned.",
            replace(networks.BOTTLENECK, default=100),
            networks.HIDDEN,
            networks.PRETRAIN,
            *networks.TRAINING,
            citation=networks.CE_CITATION,
        ),
        built_in(
            "dcldl",
            "DCLDL",
            "An ensemble of neural networks trained with a center loss.",
            *dcldl.NETWORK,
            citation=dcldl.CITATION,
        ),
    ]
