"""Built-in classifiers."""

from dataclasses import replace

from dcltool.methods import built_in, dcldl, networks
from dcltool.plugin import Method, Param, Variant, hookimpl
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
            phrase="logistic regression with an L2 penalty, with equal weight for each class",
        ),
        built_in(
            "lda",
            "LDA",
            "Linear discriminant analysis with outliers clipped and correlations shrunk. Inner "
            "cross-validation calibrates its probabilities.",
            phrase="a linear discriminant with equal weight for each class. Values were clipped "
            "at one interquartile range beyond the quartiles (three, in a model for other "
            "cohorts), and correlations between "
            "features were multiplied by n / (n + 100) for n subjects. "
            "Its probabilities were calibrated by inner "
            "cross-validation, with any selection repeated in each inner fold",
        ),
        built_in(
            "gaussian",
            "Gaussian",
            "Regularised linear and quadratic discriminants, blended and calibrated by inner "
            "cross-validation.",
            citation="Friedman 1989, doi:10.1080/01621459.1989.10478752",
            phrase="a blend of regularised linear and quadratic discriminants, with equal weight "
            "for each class",
        ),
        built_in(
            "svm",
            "LinearSVM",
            "Linear support vector machine, one for each pair of classes.",
            SVM_C,
            citation="Cortes and Vapnik 1995, doi:10.1007/BF00994018",
            max_samples=10_000,
            phrase="a linear support vector machine, with equal weight for each class",
        ),
        built_in(
            "rf",
            "RandomForest",
            "Random forest.",
            TREES,
            citation=FOREST_CITATION,
            phrase="a random forest, with equal weight for each class",
            variants=(
                Variant(("continuous",), "dcltool:RandomForestRegressor", "a random forest"),
            ),
        ),
        built_in(
            "ssvm",
            "SparseSVM",
            "Sparse (L1) support vector machine, one for each pair of classes.",
            SVM_C,
            CLASS_WEIGHT,
            citation=networks.SHARMA,
            max_samples=10_000,
            phrase="a sparse (L1) linear support vector machine",
            sparse=True,
        ),
        built_in(
            "ann",
            "ANN",
            "A feed-forward neural network.",
            replace(networks.HIDDEN, default=(500, 500)),
            *networks.TRAINING,
            citation=networks.SHARMA,
            phrase="a feed-forward neural network, with equal weight for each class",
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
            phrase="a Centroid-Encoder with a softmax layer",
        ),
        built_in(
            "dcldl",
            "DCLDL",
            "An ensemble of neural networks trained with a center loss.",
            *dcldl.NETWORK,
            citation=dcldl.CITATION,
            phrase="an ensemble of center-loss neural networks (DCLDL)",
        ),
    ]
