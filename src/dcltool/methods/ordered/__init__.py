"""Built-in methods for a number or a time to an event. Others have variants that are here too."""

from dcltool.methods import built_in
from dcltool.plugin import N_FEATURES, Method, Param, hookimpl
from dcltool.plugin.declaration import ORDERED, Variant

PENALTY = Param(
    "penalty", "float", 0.0, "Strength of the penalty, per sample or event; 0 chooses it.", low=0
)


def variants(estimator: str, continuous: str, survival: str = "") -> tuple[Variant, ...]:
    """With a phrase for each outcome, or one for both."""
    phrases = zip(ORDERED, (continuous, survival or continuous), strict=True)
    return tuple(Variant((kind,), f"dcltool:{estimator}", phrase) for kind, phrase in phrases)


def _for_both(name: str, estimator: str, summary: str, param: Param, *phrases: str) -> Method:
    own = variants(estimator, *phrases)
    return built_in(name, estimator, summary, param, targets=(), variants=own)


@hookimpl
def dcltool_classifiers() -> list[Method]:
    chosen = "with the penalty that best predicted each subject from the others"
    clipped = (
        "on standardised values, clipped at one interquartile range beyond the quartiles (three, "
        "in a model for other cohorts). The penalty rose with the number of features, and fell "
        "with the number of subjects and with the share of the outcome that was explained"
    )
    return [
        _for_both(
            "ridge",
            "Ridge",
            "Linear or Cox regression with an L2 penalty, by default chosen by leaving out one "
            "subject at a time.",
            PENALTY,
            f"ridge regression, {chosen}",
            f"Cox regression with a ridge penalty, {chosen} in a linear approximation",
        ),
        _for_both(
            "robust-ridge",
            "RobustRidge",
            "Ridge or ridge Cox regression for a selected panel, with outliers clipped and a "
            "penalty that allows for the selection.",
            PENALTY,
            f"ridge regression {clipped}",
            f"Cox regression with a ridge penalty {clipped}",
        ),
        built_in(
            "cox",
            "Cox",
            "Cox's proportional hazards model with no penalty, for a few features.",
            targets=("survival",),
            phrase="Cox's proportional hazards model, with Efron's method for tied times",
        ),
    ]


@hookimpl
def dcltool_selectors() -> list[Method]:
    return [
        _for_both(
            "univariate",
            "Univariate",
            "Rank each feature on its own, by how it follows a number or the risk of an event.",
            N_FEATURES,
            "a moderated test of each feature's correlation with the outcome",
            "a moderated test of each feature's correlation with the martingale residuals",
        )
    ]


@hookimpl
def dcltool_evaluators() -> list[Method]:
    place = "dcltool.methods.evaluators"
    errors = "R², the errors, the rank correlation, and how often prediction intervals hold."
    risks = "The C-index, the AUC, Brier score and calibration at each horizon, and risk groups."
    return [
        Method("errors", errors, f"{place}.errors:Errors", targets=("continuous",)),
        Method("risks", risks, f"{place}.risks:Risks", targets=("survival",)),
    ]
