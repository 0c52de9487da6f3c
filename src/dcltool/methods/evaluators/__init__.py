"""Built-in evaluators."""

from dcltool.methods.networks import SHARMA
from dcltool.plugin import Method, hookimpl


@hookimpl
def dcltool_evaluators() -> list[Method]:
    return [
        Method(
            "bsr",
            "Balanced success rate: the mean of the classes' true positive rates.",
            "dcltool.methods.evaluators.rates:SuccessRates",
            citation=SHARMA,
        ),
        Method(
            "roc",
            "ROC curves and the area under them, each class against the rest.",
            "dcltool.methods.evaluators.roc:ROC",
        ),
        Method(
            "confusion",
            "How often each class is taken for each other class.",
            "dcltool.methods.evaluators.rates:Confusion",
        ),
        Method(
            "calibration",
            "Whether predicted probabilities come true as often as they say: Brier score and "
            "curve.",
            "dcltool.methods.evaluators.calibration:Calibration",
        ),
    ]
