"""Built-in evaluators."""

from dcltool.methods.networks import SHARMA
from dcltool.plugin import Method, hookimpl


def _evaluator(name: str, estimator: str, summary: str, citation: str = "") -> Method:
    return Method(name, summary, f"dcltool.methods.evaluators.{estimator}", citation=citation)


@hookimpl
def dcltool_evaluators() -> list[Method]:
    rate = "Balanced accuracy (BSR): the mean of the classes' true positive rates."
    curves = "ROC curves and the area under them, each class against the rest."
    counts = "How often each class is taken for each other class."
    true = "Whether predicted probabilities come true as often as they say: Brier score and curve."
    return [
        _evaluator("bsr", "rates:SuccessRates", rate, SHARMA),
        _evaluator("roc", "roc:ROC", curves),
        _evaluator("confusion", "rates:Confusion", counts),
        _evaluator("calibration", "calibration:Calibration", true),
    ]
