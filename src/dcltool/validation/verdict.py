"""Whether to believe a score, from the content of metrics.json."""

from typing import Any

from dcltool.engine.reliance import UNCALLED
from dcltool.engine.targets import target_of
from dcltool.errors import counted
from dcltool.validation.permutation import as_well

_CHANCE = "Not distinguishable from chance"


def failed_checks(checks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Those that may explain a good score. Near-duplicates that were all kept together cannot."""
    return [c for c in checks if c["status"] == "warning" and not c.get("harmless")]


def verdict(summary: dict[str, Any]) -> dict[str, Any]:
    """`signal`: the score is shown to beat chance. `doubts`: something else may explain it."""
    signal, headline, evidence = _against_chance(summary)
    above, link = headline != _CHANCE, "but" if signal else "and"
    doubts = above and bool(failed_checks(summary["checks"]))
    caveat = f", {link} perhaps for the wrong reason" if doubts else ""
    if above and (unneeded := _beyond_clinical(summary)):
        doubts, evidence = True, f"{evidence} {unneeded}"
        link = "and" if caveat else link
        caveat += f", {link} the measurements are not shown to add to the clinical columns"
    if "discovery" in summary and not summary["discovery"]["panel"]:
        evidence += " No feature has evidence enough to enter a panel."
        doubts, caveat = doubts or above, caveat or f", {link} there is no panel" * above
    if external := summary.get("external"):
        metric = (target := target_of(summary)).primary
        own, theirs = summary["metrics"][metric.name], external["metrics"][metric.name]
        evidence += (
            f" In the separate cohort, the final model {target.phrases['external']}. That is the "
            "score to expect elsewhere."
        ).format(**theirs)
        by_chance = external["verdict"]["headline"].startswith(_CHANCE)
        if above and (metric.falls_short(theirs, own["value"]) or by_chance):
            doubts = True
            caveat = " in this cohort, but it did not hold in the second"
            caveat = caveat if signal else ", and it did not hold in the second cohort"
    if test := (external or summary)["test"]:
        evidence += _about_test(test)
    return {"signal": signal, "doubts": doubts, "headline": headline + caveat, "evidence": evidence}


def _beyond_clinical(summary: dict[str, Any]) -> str:
    """A model with clinical columns can beat chance by those alone."""
    found = summary["metrics"].get("covariates")
    if not summary.get("include") or not found or found["added"]["auc"]["ci"][0] > 0:
        return ""
    alone, together = (found[part]["auc"]["value"] for part in ("alone", "together"))
    return (
        f"The clinical columns alone ({', '.join(found['columns'])}) give an AUC of {alone:.2f}, "
        f"and {together:.2f} with the measurements. That gain could be chance."
        if together > alone
        else f"The clinical columns alone ({', '.join(found['columns'])}) do as well, with an AUC "
        f"of {alone:.2f} against {together:.2f}."
    )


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
    metric, validation = (target := target_of(summary)).primary, summary["validation"]
    score, shuffles = summary["metrics"][metric.name], validation["permutations"]
    frozen, above = validation["scheme"] == "test", metric.beats(score, score["chance"])
    evidence = f"The model {target.phrases['held_out'].format(**score)}. "
    if not shuffles:
        evidence += "No permutation test was run."
    else:
        luckier = sum(as_well(score["value"], each, metric.direction) for each in score["null"])
        evidence += (
            f"With the labels shuffled, {luckier} of {counted(shuffles, 'run')} did as well "
            f"(p = {score['p_value']:.2g})."
        )
        if shuffles >= 19 or score.get("sequential"):
            # Where most shuffles select nothing and score exactly chance, a hair above it wins.
            above = score["p_value"] <= 0.05 and metric.clears(score, score["chance"])
            if score["p_value"] <= 0.05 and not above:
                evidence += " But the score is within its own error of guessing."
        else:
            above = above and not luckier
            evidence += " It takes 19 or more shuffles to reach p = 0.05."
    if not above:
        return False, _CHANCE, f"There is no evidence of a signal. {evidence}"
    if summary["panel"] and not summary["panel"]["blind"]:
        return False, "Above chance, if the panel was chosen on other patients", evidence
    # One lucky feature can carry every fold of a single pass, which no interval shows.
    if shuffles < 19 and validation["repeats"] < 3 and not frozen:
        evidence += " One pass over the data can score this well by luck: add --permutations 99."
        return False, "Above chance, but not confirmed", evidence
    return True, "Better than chance", evidence


def comparison_verdict(summary: dict[str, Any]) -> str:
    """Of comparison.json, or of a group in collection.json."""
    (best, *others), metric = summary["recipes"], target_of(summary).primary
    if not metric.beats(best[metric.name], summary["chance"]):
        return "Even the best recipe is not distinguishable from chance."
    said = f"No recipe is clearly better than another. {best['name']} scored highest."
    if beaten := sum(row["behind_best"]["ci"][0] > 0 for row in others):
        among = counted(len(others), "other")
        said = f"{best['name']} scored highest, and clearly above {beaten} of {among}."
    doubts = bool(failed_checks(summary.get("checks", [])))
    return said + " The scores may be good for the wrong reason." * doubts


def gain_verdict(lead: dict[str, Any]) -> str:
    """What the measurements do for the clinical columns."""
    low, high = lead["ci"]
    return "add to" if low > 0 else "do worse than" if high < 0 else "are not shown to add to"


def stability_verdict(summary: dict[str, Any]) -> str:
    if not (discovery := summary.get("discovery")) or not discovery["panel"]:
        return ""
    index, panel = discovery["stability_index"], discovery["panel"]
    steady = sum(row["frequency"] >= 0.8 for row in panel)
    recurring = f"{steady} of the panel's {len(panel):,} features recurred in at least 80%"
    if len(panel) == 1:
        recurring = f"The panel's one feature recurred in {panel[0]['frequency']:.0%}"
    meaning = "Other patients would give a largely different panel."
    if index >= 0.4:
        meaning = (
            "The panel is stable." if index > 0.75 else "Other patients would change part of it."
        )
    score = summary["metrics"][(metric := target_of(summary).primary).name]
    doubt = not summary["verdict"]["signal"] and not metric.beats(score, score["chance"])
    return ("With no signal shown, this panel may be noise. " if doubt else "") + (
        f"{recurring} of the folds. Its stability index is {index:.2f}, where 1 is the same panel "
        f"in every fold and 0 a random one. {meaning}"
    )
