"""The sentences of a methods section that speak of a number."""

from typing import Any

from dcltool.report.ordered.wording import baseline_lines
from dcltool.report.phrases import percent, share, with_interval


def outcome(summary: dict[str, Any]) -> list[str]:
    said = (
        "The outcome was “{}”, with a mean of {mean:.4g}, a standard deviation of {sd:.3g} and a "
        "range of {min:.4g} to {max:.4g}."
    )
    return [said.format(summary["roles"]["outcome"], **summary["input"]["outcome"])]


def measures(summary: dict[str, Any], shown: dict[str, str]) -> list[str]:
    """`shown` has each metric with its interval."""
    held = summary["metrics"]["coverage"]
    return [
        f"Over the held-out predictions, R² was {shown['r2']}, the root mean square error "
        f"{shown['rmse']}, the mean absolute error {shown['mae']}, and Spearman's rank correlation "
        f"{shown['spearman']}.",
        f"The {percent(held['level'])} prediction intervals came from the errors of an inner "
        f"cross-validation by subject, and covered {share(held)} of the held-out samples.",
        *baseline_lines(summary),
    ]


def external(metrics: dict[str, Any]) -> list[str]:
    return [
        f"There, the mean absolute error was {with_interval(metrics['mae'])}, and the rank "
        f"correlation {with_interval(metrics['spearman'])}."
    ]
