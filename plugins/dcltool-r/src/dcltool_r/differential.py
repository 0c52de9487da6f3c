"""limma's own table of effects and p-values, from each feature's measured values."""

from typing import Any

import numpy as np

from dcltool.methods.selectors.subject_means import SubjectMeans
from dcltool.plugin.differences import Differences
from dcltool_r.session import call_r

# benchmarks/differential.py shows what each of these buys.
UNEVEN = (
    1.2  # Means are weighted if the classes' numbers of visits differ by more than this factor.
)
MOSTLY = 0.5  # Of the subjects, the share in several classes from which their correlation is used.


def moderated_differences(
    X: np.ndarray,
    y: np.ndarray,
    contrasts: np.ndarray,
    subjects: np.ndarray,
    given: np.ndarray,
    options: dict[str, Any],
) -> Differences:
    """`options` are the selector's. One correlation for all features overstates the evidence of
    those that are more personal than most, so by default the test is on the subjects' means."""
    test = f"limma's moderated {'t' if y.max() == 1 else 'F'} test"
    test += " with a variance trend" * options["trend"]
    correlation = weights = None
    repeated = np.bincount(subjects).max() > 1
    if repeated and options["visits"] == "independent":
        test += ", which took a subject's samples for independent and so overstates the evidence"
    elif repeated and options["visits"] == "correlated":
        correlation = _correlation(X, y, subjects, given)
    elif repeated:
        means = SubjectMeans.of(X, y, subjects, given)
        test += means.phrase
        visits = np.unique_counts(subjects * (y.max() + 1) + y)[1]
        noise = np.bincount(means.y, 1 / visits) / np.bincount(means.y)
        if not means.paired and noise.max() > UNEVEN * noise.min():
            alike = max(_correlation(X, y, subjects, given) or 0, 0)
            weights = 1 / (alike + (1 - alike) / visits)
            test += ", weighted by the number of samples"
        X, y, subjects, given = means.values, means.y, means.subjects, means.given
        if means.paired:
            given = np.hstack([given, np.eye(subjects.max() + 1)[subjects, 1:]])
        elif np.mean(np.bincount(subjects) > 1) >= MOSTLY:
            correlation = _correlation(X, y, subjects, given, weights)
    if correlation is not None:
        test += f", with a correlation of {correlation:.2f} within subjects"
    found = call_r(
        "moderated_differences",
        ["limma", "statmod"] if options["robust"] else ["limma"],
        x=X,
        designs=[_design(y, contrast, given) for contrast in contrasts],
        null=np.column_stack([np.ones(len(X)), given]),
        weights=weights,
        block=None if correlation is None else subjects,
        correlation=correlation,
        trend=options["trend"],
        robust=options["robust"],
    )
    return Differences.from_errors(**found, test=test)


def _correlation(
    X: np.ndarray,
    y: np.ndarray,
    subjects: np.ndarray,
    given: np.ndarray,
    weights: np.ndarray | None = None,
) -> float | None:
    """`duplicateCorrelation`'s, unless too few subjects repeat to tell."""
    told = {"design": np.hstack([np.eye(y.max() + 1)[y], given]), "block": subjects}
    found = call_r("subject_correlation", ["limma", "statmod"], x=X, weights=weights, **told).item()
    return None if np.isnan(found) else found


def _design(y: np.ndarray, contrast: np.ndarray, given: np.ndarray) -> np.ndarray:
    """A design whose last coefficient is the contrast. `contrasts.fit` only approximates the
    standard error of a feature with gaps."""
    classes = np.eye(len(contrast))[y]
    own = classes[:, (code := contrast.argmax())] / contrast[code]
    return np.column_stack([np.delete(classes - np.outer(own, contrast), code, 1), given, own])
