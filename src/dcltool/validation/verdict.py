"""Whether to believe a score, from the content of metrics.json."""

from typing import Any

from dcltool.engine.reliance import UNCALLED
from dcltool.engine.targets import target_of
from dcltool.errors import counted
from dcltool.io.saved_model import ADDS, GOOD
from dcltool.validation.classes import transfer_verdict
from dcltool.validation.findings import EMPTY, Transfer, having
from dcltool.validation.ordered import findings as ordered
from dcltool.validation.permutation import as_well

CHANCE = "Not distinguishable from chance"
_NO_SIGNAL = "There is no evidence of a signal. "


def within(summary: dict[str, Any]) -> dict[str, Any]:
    """The metrics of the folds that the panel's stability and its smaller sizes come from."""
    return summary["metrics"].get("within_cohorts", summary["metrics"])


def has_markers(summary: dict[str, Any]) -> bool:
    """Whether the panel shows a signal, if only within the cohorts."""
    metric, own = target_of(summary).primary, summary["metrics"].get("within_cohorts")
    inside = own and metric.beats(own[metric.name], own[metric.name]["chance"])
    return bool(summary["verdict"]["signal"] or inside)


def failed_checks(checks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Those that may explain a good score. Near-duplicates that were all kept together cannot."""
    return [c for c in checks if c["status"] == "warning" and not c.get("harmless")]


def verdict(summary: dict[str, Any], calibrated: bool = False) -> dict[str, Any]:
    """`signal`: the score is shown to beat chance. `doubts`: something else may explain it, or it
    did not hold. `cause`: what was found in the cohorts that the model had not seen.

    With `calibrated`, it is the verdict for the model once `calibrate` has adapted it.
    """
    signal, headline, evidence = _against_chance(summary)
    across, outside = _across(summary, calibrated), _outside(summary, calibrated)
    if shown := bool(across and across.replicates and not (signal or _unblind(summary))):
        headline = GOOD if calibrated else "The markers replicate"
    above, sure = headline != CHANCE, signal or shown
    said = [evidence if above or (across and across.cause) else _NO_SIGNAL + evidence]
    caveats = ["perhaps for the wrong reason"] * bool(failed_checks(summary["checks"]))
    if across:
        # The reasons are given once, and a test cohort's come first.
        said += [across.score, across.reasons * (not (outside and outside.lost))]
        caveats += across.caveats
        headline += f" in new patients{across.why}" * (across.lost and not above)
    adds, clinical = _beyond_clinical(summary)
    if clinical and (above or not target_of(summary).fixed_strata):
        said.append(clinical)
        caveats += ["the measurements are not shown to add to the clinical columns"] * (not adds)
    if "discovery" in summary and not summary["discovery"]["panel"]:
        said.append("No feature has evidence enough to enter a panel.")
        caveats = caveats or ["there is no panel"]
    ending = "".join(f", {'but' if sure and not i else 'and'} {c}" for i, c in enumerate(caveats))
    if outside:
        said += [outside.score, outside.reasons * (outside.lost or not (across and across.reasons))]
        if outside.lost:
            ending = _not_held(summary, signal, shown) + outside.why
    elif above and not (summary["test"] or summary["validation"]["scheme"] == "cohort"):
        said.append(_one_setting(summary))
    said += _harmful(summary)
    if test := summary.get("external", summary)["test"]:
        said.append(_about_test(test).strip())
    return {
        "signal": signal,
        "doubts": above and bool(ending),
        "headline": ADDS if adds and headline + ending == GOOD else headline + ending * above,
        "evidence": " ".join(filter(None, said)),
        "cause": (outside or across or Transfer()).cause,
    }


def _across(summary: dict[str, Any], calibrated: bool) -> Transfer | None:
    """Of the score itself, if that is of whole cohorts or batches."""
    metrics, kind = (
        summary["metrics"],
        transfer_verdict if target_of(summary).fixed_strata else ordered,
    )
    own = {key: each for key, each in metrics.get("by_cohort", {}).items() if "test" not in each}
    return kind.transfer(summary, metrics | {"by_cohort": own}, calibrated) if own else None


def _outside(summary: dict[str, Any], calibrated: bool) -> Transfer | None:
    """Of the final model in a separate cohort."""
    if not (external := summary.get("external")):
        return None
    metrics, metric = external["metrics"], (target := target_of(summary)).primary
    score = target.phrases["external"].format(**metrics[metric.name])
    score = f"In the separate cohort, the final model {score}."
    if summary["validation"]["scheme"] != "cohort":
        score += " That is the score to expect elsewhere."
    both = metrics, summary["metrics"]
    theirs, own = (
        (each.get("calibrated", each) if calibrated else each)[metric.name] for each in both
    )
    lost = metric.falls_short(theirs, own["value"]) or not metric.beats(theirs, theirs["chance"])
    if having(metrics, EMPTY):
        return Transfer(score, lost=lost)
    kind = transfer_verdict if target.fixed_strata else ordered
    return kind.external_transfer(summary, score, lost, calibrated)


def _harmful(summary: dict[str, Any]) -> list[str]:
    """Each modality without which the model does clearly better, in any test cohort."""
    found, metric = summary.get("external", summary)["metrics"], target_of(summary).primary
    return [
        f"Without the modality {name}, the {'score there' if 'external' in summary else 'score'} "
        f"would have been {own['without'][metric.name]['value']:z.2f}."
        for name, own in found.get("by_modality", {}).items()
        if own["added"][metric.name]["ci"][1] < 0
    ]


def _not_held(summary: dict[str, Any], signal: bool, replicates: bool) -> str:
    """The end of a headline for a model that lost in its test cohort."""
    if not (signal or replicates):
        return ", and it did not hold in the second cohort"
    if len(summary["input"].get("cohorts", ())) < 2:
        return " in this cohort, but it did not hold in the second"
    return " in these cohorts, but the model did not hold in the test cohort"


def _one_setting(summary: dict[str, Any]) -> str:
    if len(summary["input"].get("cohorts", ())) > 1:
        return "This score is for these cohorts only, since they could not be held out in turn."
    return (
        "This score is for this setting only: no other cohort was held out, and other hospitals "
        "and laboratories usually score lower."
    )


def _unblind(summary: dict[str, Any]) -> bool:
    return bool(summary["panel"] and not summary["panel"]["blind"])


def _beyond_clinical(summary: dict[str, Any]) -> tuple[bool, str]:
    """Whether the verdict is that the measurements add to clinical columns, and what it says of
    those. For classes, it speaks of them only where a model may beat chance by them alone."""
    found, metric = summary["metrics"].get("covariates"), (target := target_of(summary)).primary
    name, called = ("auc", "an AUC") if target.fixed_strata else (metric.name, metric.called)
    adds = bool(found and found["added"][name]["ci"][0] > 0)
    if not found or (target.fixed_strata and (adds or not summary.get("include"))):
        return False, ""
    alone, together = (found[part][name]["value"] for part in ("alone", "together"))
    columns = f"The clinical columns alone ({', '.join(found['columns'])})"
    if together <= alone:
        return (
            False,
            f"{columns} do as well, with {called} of {alone:z.2f} against {together:z.2f}.",
        )
    few = summary["validation"]["scheme"] == "kfold" and summary["validation"]["repeats"] < 3
    gain = "The gain is {value:.2f} ({ci[0]:.2f} to {ci[1]:.2f}).".format(**found["added"][name])
    return adds, (
        f"{columns} give {called} of {alone:z.2f}, and {together:z.2f} with the measurements. "
        + (
            gain
            if adds
            else "That gain could be chance." + " Three repeats would tell it better." * few
        )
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
    frozen, above = validation["scheme"] in ("test", "cohort"), metric.beats(score, score["chance"])
    order = summary["metrics"][target.checked_by.name]
    ranks = target.checked_by is not metric and target.checked_by.beats(order, order["chance"])
    where = "With each cohort held out in turn, the" if validation["scheme"] == "cohort" else "The"
    evidence = f"{where} model {target.phrases['held_out'].format(**score)}. "
    if not shuffles:
        evidence += "No permutation test was run."
    else:
        luckier = sum(as_well(score["value"], each, metric.direction) for each in score["null"])
        evidence += (
            f"With the {'labels' if target.fixed_strata else 'outcomes'} shuffled, {luckier} of "
            f"{counted(shuffles, 'run')} did as well (p = {score['p_value']:.2g})."
        )
        if shuffles >= 19 or score.get("sequential"):
            # Where most shuffles select nothing and score exactly chance, a hair above it wins.
            # One wild prediction can widen the interval of R², but not that of the order.
            ordering = target.checked_by.clears(order, order["chance"])
            clear = metric.clears(score, score["chance"]) or (
                ordering and score["value"] > score["chance"]
            )
            above = score["p_value"] <= 0.05 and clear
            if score["p_value"] <= 0.05 and not above:
                evidence += " But the score is within its own error of guessing."
        else:
            above = above and not luckier
            evidence += " It takes 19 or more shuffles to reach p = 0.05."
    if not above and ranks and not frozen and (score.get("p_value") or 0) <= 0.05:
        evidence += (
            " The patients are put in order better than by chance (rank correlation {value:.2f}, "
            "{ci[0]:.2f} to {ci[1]:.2f}), but the values are not shown to beat the mean."
        ).format(**order)
        return False, "Above chance in the order of the patients, but not in their values", evidence
    if not above:
        return False, CHANCE, evidence
    if _unblind(summary):
        return False, "Above chance, if the panel was chosen on other patients", evidence
    # One lucky feature can carry every fold of a single pass, which no interval shows.
    if shuffles < 19 and validation["repeats"] < 3 and not frozen:
        evidence += " One pass over the data can score this well by luck: add --permutations 99."
        return False, "Above chance, but not confirmed", evidence
    return True, GOOD, evidence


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
    score = within(summary)[(metric := target_of(summary).primary).name]
    doubt = not summary["verdict"]["signal"] and not metric.beats(score, score["chance"])
    return ("With no signal shown, this panel may be noise. " if doubt else "") + (
        f"{recurring} of the folds. Its stability index is {index:.2f}, where 1 is the same panel "
        f"in every fold and 0 a random one. {meaning}"
    )
