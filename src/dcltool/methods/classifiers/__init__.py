"""Built-in classifiers."""

from dataclasses import replace

from dcltool.methods import dcldl, networks
from dcltool.plugin import Method, Param, hookimpl

SVM_C = Param("C", "float", 1.0, "Cost of a margin violation.", positive=True)
CLASS_WEIGHT = Param(
    "class_weight",
    "choice",
    "none",
    "balanced gives both classes of a pair the same total cost.",
    choices=("none", "balanced"),
)
TREES = Param("n_trees", "int", 300, "Trees in the forest.", low=1, high=100_000)
FOREST_CITATION = "Breiman 2001, doi:10.1023/A:1010933404324"


@hookimpl
def dcltool_classifiers() -> list[Method]:
    return [
        Method(
            "logistic",
            "Logistic regression with an L2 penalty.",
            "dcltool.methods.classifiers.linear:Logistic",
            (Param("C", "float", 1.0, "Inverse strength of the penalty.", positive=True),),
            portable=True,
        ),
        Method(
            "gaussian",
            "Regularised linear and quadratic discriminants, blended and calibrated by inner "
            "cross-validation.",
            "dcltool.methods.classifiers.gaussian:Gaussian",
            citation="Friedman 1989, doi:10.1080/01621459.1989.10478752",
            portable=True,
        ),
        Method(
            "svm",
            "Linear support vector machine, one for each pair of classes.",
            "dcltool.methods.classifiers.svm:LinearSVM",
            (SVM_C,),
            citation="Cortes and Vapnik 1995, doi:10.1007/BF00994018",
            portable=True,
            max_samples=10_000,
        ),
        Method(
            "rf",
            "Random forest.",
            "dcltool.methods.classifiers.forest:RandomForest",
            (TREES,),
            citation=FOREST_CITATION,
            portable=True,
        ),
        Method(
            "ssvm",
            "Sparse (L1) support vector machine, one for each pair of classes.",
            "dcltool.methods.classifiers.sparse_svm:SparseSVM",
            (SVM_C, CLASS_WEIGHT),
            citation=networks.SHARMA,
            portable=True,
            max_samples=10_000,
        ),
        Method(
            "ann",
            "A feed-forward neural network.",
            "dcltool.methods.classifiers.ann:ANN",
            (replace(networks.HIDDEN, default=(500, 500)), *networks.TRAINING),
            citation=networks.SHARMA,
            portable=True,
        ),
        Method(
            "ce",
            "Centroid-Encoder, with a softmax layer attached and fine-tuned.",
            "dcltool.methods.networks.centroid_encoder:CentroidEncoderClassifier",
            (
                replace(networks.BOTTLENECK, default=100),
                networks.HIDDEN,
                networks.PRETRAIN,
                *networks.TRAINING,
            ),
            citation=networks.CE_CITATION,
            portable=True,
        ),
        Method(
            "dcldl",
            "An ensemble of neural networks trained with a center loss.",
            "dcltool.methods.dcldl.estimator:DCLDL",
            dcldl.NETWORK,
            citation=dcldl.CITATION,
            portable=True,
        ),
    ]
