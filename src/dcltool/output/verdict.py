"""Whether to believe a score, from the content of metrics.json."""

from typing import Any

from dcltool.errors import counted


def verdict(summary: dict[str, Any]) -> dict[str, Any]:
    """`signal`: the score is shown to beat chance. `doubts`: something else may explain that."""
    signal, headline, evidence = _against_chance(summary)
    # Near-duplicates that were found were kept together.
    warned = [
        c for c in summary["checks"] if c["status"] == "warning" and c["name"] != "duplicates"
    ]
    doubts = signal and bool(warned)
    caveat = ", but perhaps for the wrong reason" if doubts else ""
    if signal and summary["panel"] and "discovery" in summary:
        evidence += " That holds if the candidates were listed without these patients' labels."
    if external := summary.get("external"):
        own, theirs = summary["metrics"]["bsr"], external["metrics"]["bsr"]
        evidence += (
            f" In the separate cohort, the final model classified {theirs['value']:.0%} correctly "
            f"({theirs['ci'][0]:.0%} to {theirs['ci'][1]:.0%}; guessing gives "
            f"{theirs['chance']:.0%}). That is the score to expect elsewhere."
        )
        if signal and (theirs["ci"][1] < own["value"] or not external["verdict"]["signal"]):
            doubts, caveat = True, " in this cohort, but it did not hold in the second"
    return {"signal": signal, "doubts": doubts, "headline": headline + caveat, "evidence": evidence}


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
            "Not distinguishable from chance",
            f"There is no evidence of a signal. {evidence}",
        )
    if summary["panel"] and not summary["test"] and "discovery" not in summary:
        return False, "Above chance, if the panel was chosen on other patients", evidence
    # One lucky feature can carry every fold of a single pass, which no interval shows.
    if shuffles < 19 and validation["repeats"] < 3 and not frozen:
        evidence += " One pass over the data can score this well by luck: add --permutations 99."
        return False, "Above chance, but not confirmed", evidence
    return True, "Better than chance", evidence
