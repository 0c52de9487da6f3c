"""Built-in evaluators."""

from dcltool.plugin import Method, hookimpl


@hookimpl
def dcltool_evaluators() -> list[Method]:
    return [
        Method(
            "bsr",
            "Balanced success rate: the mean of the classes' true positive rates.",
            "dcltool.evaluators.rates:BSR",
            citation="Sharma et al. 2023, doi:10.1038/s41598-023-30306-7",
        ),
        Method(
            "roc",
            "ROC curves and the area under them, each class against the rest.",
            "dcltool.evaluators.roc:ROC",
        ),
        Method(
            "confusion",
            "How often each class is taken for each other class.",
            "dcltool.evaluators.rates:Confusion",
        ),
    ]
