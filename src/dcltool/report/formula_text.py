"""A discovery's formula in words and tables, in the units that were measured."""

from typing import Any

from dcltool.engine.targets import target_of
from dcltool.report.phrases import signed
from dcltool.report.result import target_part


def formula_view(summary: dict[str, Any]) -> dict[str, Any] | None:
    """`lines` has the formula of each score, and `parts` the pieces of the first. `terms` and
    `worked` are tables whose first row is their heading."""
    if not (formula := summary.get("discovery", {}).get("formula")):
        return None
    own = target_part(target_of(summary).kind, "wording")
    heads, (rules, result) = own.formula_heads(summary), own.formula_reading(summary, formula)
    ranks = {row["feature"]: row["rank"] for row in summary["discovery"]["panel"]}
    terms = sorted(formula["terms"], key=lambda term: ranks.get(term["feature"], 0))
    terms = [term | {"name": _name(term, terms), "adjusted": formula["adjusted"]} for term in terms]
    for term in terms:
        term["name"] += " CPM" * ("per_million" in term and not formula["adjusted"])
    parts = [
        [f"{head} = {signed(intercept)}", *(_product(term, i) for term in terms)]
        for i, (head, intercept) in enumerate(zip(heads, formula["intercepts"], strict=True))
    ]
    whom = "" if "classes" in summary else "the patients in the outcome group "
    units = "the units of the input file"
    if any("per_million" in term for term in terms):
        units = f"counts per million (CPM) where a term says so, and otherwise in {units}"
    units = "the adjusted values" if formula["adjusted"] else units
    return {
        "note": formula["note"],
        "parts": parts[0],
        "lines": [" ".join(each) for each in parts],
        "rules": rules,
        "steps": f"The table is in {units}. Replace a missing value as it says, and move a "
        "value that is beyond a limit to that limit. Then work out each term, multiply it by its "
        "weight, and add all of those to the intercept. A weight can go against its feature's "
        "direction, where the feature corrects for another.",
        "terms": _term_rows(terms, heads, formula["intercepts"]),
        "example": f"This made-up patient has the median values of {whom}“{formula['example']}”. "
        f"The result is {result}.",
        "worked": _worked_rows(terms, heads, formula),
    }


def _name(term: dict[str, Any], terms: list[dict[str, Any]]) -> str:
    """Its symbol, with the feature's name where two share that."""
    if not (symbol := term.get("symbol")):
        return str(term["feature"])
    shared = sum(other.get("symbol") == symbol for other in terms) > 1
    return str(symbol) + f" ({term['feature']})" * shared


def _term(term: dict[str, Any]) -> str:
    if term["level"]:
        return f"(1 if {term['name']} is {term['level']}, else 0)"
    if term["adjusted"] and term["kind"] != "clinical":
        return f"adjusted {term['name']}"
    offset = f" + {signed(term['offset'])}" * bool(term["offset"])
    return term["name"] if term["log"] == "none" else f"log{term['log']}({term['name']}{offset})"


def _product(term: dict[str, Any], score: int) -> str:
    weight = term["weights"][score]
    return f"{'−' if weight < 0 else '+'} {signed(abs(weight))} × {_term(term)}"


def _measured(term: dict[str, Any], value: float | None) -> str:
    """A value of the formula, with its logarithm undone."""
    if value is None:
        return "none"
    if term["log"] == "none" or term["adjusted"]:
        return signed(value)
    amount = int(term["log"]) ** value
    return signed(amount - term["offset"] if abs(amount - term["offset"]) > 1e-9 * amount else 0)


def _term_rows(terms: list[dict[str, Any]], heads: list[str], intercepts: list[float]) -> list:
    weights = [head.replace("score", "Weight", 1) for head in heads]
    rows = [["Term", "If missing", "Lower limit", "Upper limit", *weights]]
    for term in terms:
        low, high = term["low"], term["high"]
        fill = term["fill"] if low is None else max(term["fill"], low)
        limits = [_measured(term, value) for value in (fill, low, high)]
        rows.append([_term(term), *limits, *map(signed, term["weights"])])
    return [*rows, ["Intercept", "", "", "", *map(signed, intercepts)]]


def _worked_rows(terms: list[dict[str, Any]], heads: list[str], formula: dict[str, Any]) -> list:
    def rounded(numbers: Any) -> list[str]:
        return [signed(number, ".2f") for number in numbers]

    products = ["Times its weight"] if len(heads) == 1 else [f"Adds to {head}" for head in heads]
    rows = [["", "Adjusted" if formula["adjusted"] else "Measured", "Term", *products]]
    for term in terms:
        seen, value = term["measured"], term["value"]
        seen = "missing" if seen is None else seen if isinstance(seen, str) else signed(seen)
        rows.append(
            [
                term["name"],
                seen,
                signed(value) + " (the limit)" * term["clipped"],
                *rounded(value * w for w in term["weights"]),
            ]
        )
    rows.append(["Intercept", "", "", *rounded(formula["intercepts"])])
    return [*rows, ["Score", "", "", *rounded(formula["example_scores"])]]
