"""Built-in classifiers. Each gives every class the same total weight."""

from dcltool import dcldl
from dcltool.plugin import Method, Param, hookimpl

SVM_C = Param("C", "float", 1.0, "Cost of a margin violation.", positive=True)
TREES = Param("n_trees", "int", 300, "Trees in the forest.", low=1, high=100_000)
FOREST_CITATION = "Breiman 2001, doi:10.1023/A:1010933404324"


@hookimpl
def dcltool_classifiers() -> list[Method]:
    return [
        Method(
            "logistic",
            "Logistic regression with an L2 penalty.",
            "dcltool.classifiers.linear:Logistic",
            (Param("C", "float", 1.0, "Inverse strength of the penalty.", positive=True),),
            portable=True,
        ),
        Method(
            "svm",
            "Linear support vector machine, one for each pair of classes.",
            "dcltool.classifiers.linear:LinearSVM",
            (SVM_C,),
            citation="Cortes and Vapnik 1995, doi:10.1007/BF00994018",
            portable=True,
            max_samples=10_000,
        ),
        Method(
            "rf",
            "Random forest.",
            "dcltool.classifiers.forest:RandomForest",
            (TREES,),
            citation=FOREST_CITATION,
            portable=True,
        ),
        Method(
            "dcldl",
            "An ensemble of neural networks trained with a center loss.",
            "dcltool.dcldl.estimator:DCLDL",
            dcldl.NETWORK,
            citation=dcldl.CITATION,
            portable=True,
        ),
    ]
