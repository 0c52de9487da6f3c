"""Whether to believe a score, from the content of metrics.json."""

from typing import Any

from dcltool.engine.absence import UNCALLED
from dcltool.errors import counted

_CHANCE = "Not distinguishable from chance"


def failed_checks(checks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Those that may explain a good score. Near-duplicates that were all kept together cannot."""
    return [c for c in checks if c["status"] == "warning" and not c.get("harmless")]


def falls_short(score: dict[str, Any], claim: dict[str, Any]) -> bool:
    """Whether new patients' whole interval lies below what cross-validation claimed."""
    return bool(score["ci"][1] < claim["value"])


def verdict(summary: dict[str, Any]) -> dict[str, Any]:
    """`signal`: the score is shown to beat chance. `doubts`: something else may explain it."""
    signal, headline, evidence = _against_chance(summary)
    above, link = headline != _CHANCE, "but" if signal else "and"
    doubts = above and bool(failed_checks(summary["checks"]))
    caveat = f", {link} perhaps for the wrong reason" if doubts else ""
    if external := summary.get("external"):
        own, theirs = summary["metrics"]["bsr"], external["metrics"]["bsr"]
        evidence += (
            f" In the separate cohort, the final model classified {theirs['value']:.0%} correctly "
            f"({theirs['ci'][0]:.0%} to {theirs['ci'][1]:.0%}; guessing gives "
            f"{theirs['chance']:.0%}). That is the score to expect elsewhere."
        )
        if above and (
            falls_short(theirs, own) or external["verdict"]["headline"].startswith(_CHANCE)
        ):
            doubts = True
            caveat = " in this cohort, but it did not hold in the second"
            caveat = caveat if signal else ", and it did not hold in the second cohort"
    if test := (external or summary)["test"]:
        evidence += _about_test(test)
    return {"signal": signal, "doubts": doubts, "headline": headline + caveat, "evidence": evidence}


def _about_test(test: dict[str, Any]) -> str:
    said = ""
    if uncalled := test["left_out"].get(UNCALLED):
        said += f" That leaves out {counted(uncalled, 'sample')} {UNCALLED}."
    if test["other_scale"]:
        said += (
            " The test cohort's values lie on another scale, as if one cohort were logged or in "
            "other units. If so, its score says nothing about the biology."
        )
    return said


def _against_chance(summary: dict[str, Any]) -> tuple[bool, str, str]:
    """Whether the score is shown to beat chance, a headline, and the evidence for it."""
    bsr, validation = summary["metrics"]["bsr"], summary["validation"]
    (low, high), shuffles = bsr["ci"], validation["permutations"]
    frozen = validation["scheme"] == "test"
    evidence = (
        f"The model classified {bsr['value']:.0%} of held-out samples correctly, counting each "
        f"class equally (95% interval {low:.0%} to {high:.0%}). Guessing gives "
        f"{bsr['chance']:.0%}. "
    )
    above = low > bsr["chance"]
    if not shuffles:
        evidence += "No permutation test was run."
    else:
        as_well = round(bsr["p_value"] * (shuffles + 1)) - 1
        evidence += (
            f"With the labels shuffled, {as_well} of {counted(shuffles, 'run')} did as well "
            f"(p = {bsr['p_value']:.3g})."
        )
        if shuffles >= 19:
            above = bsr["p_value"] <= 0.05 and bsr["value"] > bsr["chance"]
        else:
            above = above and not as_well
            evidence += " It takes 19 or more shuffles to reach p = 0.05."
    if not above:
        return (
            False,
            _CHANCE,
            f"There is no evidence of a signal. {evidence}",
        )
    if summary["panel"] and not summary["panel"]["blind"]:
        return False, "Above chance, if the panel was chosen on other patients", evidence
    # One lucky feature can carry every fold of a single pass, which no interval shows.
    if shuffles < 19 and validation["repeats"] < 3 and not frozen:
        evidence += " One pass over the data can score this well by luck: add --permutations 99."
        return False, "Above chance, but not confirmed", evidence
    return True, "Better than chance", evidence
