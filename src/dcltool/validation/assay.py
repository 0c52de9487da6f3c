"""A formula as the report shows it, with a worked example."""

from typing import Any

import numpy as np

from dcltool.data.cohort import Cohort
from dcltool.engine.model import Model
from dcltool.io.formula import LIBRARY, formula_table
from dcltool.io.saved_model import SavedModel
from dcltool.preprocessing.counts import effective_sizes
from dcltool.preprocessing.covariates import CODE, numbers


def describe_formula(saved: SavedModel, cohort: Cohort, fitted: Model) -> dict[str, Any]:
    """The entry `formula` of a discovery, if the model is linear and has a term.

    The example is no real patient: it has the median values of the class to detect, or of the last
    stratum, rounded as a laboratory would report them.
    """
    table = formula_table(fitted, saved.recipe, saved.target, saved.header)
    if table is None or len(table := table[table["kind"] != LIBRARY]) < 2:
        return {}
    rows = table[1:].drop(columns=["note", "count"], errors="ignore")
    samples, terms = cohort.samples, rows.to_dict("records")
    stratum = saved.header.get("positive") or samples.target.strata_names[-1]
    own = samples.take(np.flatnonzero(samples.strata == samples.target.strata_names.index(stratum)))
    if saved.header.get("units"):
        theirs = np.isin(cohort.cohort_names, saved.header["units"])[own.cohort]
        own = own.take(np.flatnonzero(theirs)) if theirs.any() else own
    weights = [name for name in table if name.startswith("weight")]
    # Where the values are normalised or corrected first, the example starts from those.
    adjusted = saved.recipe.normalizes or saved.recipe.correction is not None
    preparing, values = fitted.preprocessor, own.X
    if adjusted:
        values = np.full_like(own.X, np.nan)
        prepared = fitted.prepared(**own.inputs)
        values[:, preparing.kept_] = prepared * preparing.spread_ + preparing.center_
    elif fitted.libraries:
        values = own.X.copy()
        for code in fitted.libraries:
            part, columns = preparing.parts[code], preparing.columns_of(code)
            sizes = effective_sizes(own.X[:, columns], part.reference_)
            values[:, columns] *= part.per_ / sizes[:, None]
    for term in terms:
        term |= {"per_million": True} if term.pop("per", 0) > 0 else {}
        if term["kind"] == "clinical":
            column = np.asarray(own.clinical)[:, saved.include.index(term["feature"])]
            measured, value = _clinical_example(term, column)
        else:
            column = values[:, cohort.features.get_loc(term["feature"])]
            measured = _rounded_median(column)
            value = term["fill"] if measured is None else _logged(measured, term, adjusted)
        term |= {"measured": measured, "value": float(np.clip(value, term["low"], term["high"]))}
        term["clipped"] = bool(term["value"] != value)
        term["weights"] = [term.pop(name) for name in weights]
    intercepts = table.loc[0, weights].to_numpy(float)
    scores = intercepts + sum(term["value"] * np.array(term["weights"]) for term in terms)
    for term in terms:
        term |= {end: None for end in ("low", "high") if np.isinf(term[end])}
    found = {"intercepts": intercepts.tolist(), "terms": terms, "note": table["note"][0]}
    found |= {"example": stratum, "adjusted": adjusted, "example_scores": scores.tolist()}
    if fitted.outlook is not None:
        meant = saved.target.columns(None, fitted.outlook.extended(scores - fitted.outlook.shift_))
        found["example_result"] = {name: values.tolist()[0] for name, values in meant.items()}
    limits = saved.arrays.get("thresholds")
    return {"formula": found | {"thresholds": None if limits is None else limits.tolist()}}


def _rounded_median(values: np.ndarray) -> float | None:
    """None where most are gaps."""
    known = values[~np.isnan(values)]
    return float(f"{np.median(known):.4g}") if 2 * len(known) >= len(values) else None


def _logged(measured: float, term: dict[str, Any], done: bool) -> float:
    if done or term["log"] == "none":
        return measured
    with np.errstate(divide="ignore"):
        return float(np.log(max(measured + term["offset"], 0)) / np.log(int(term["log"])))


def _clinical_example(term: dict[str, Any], column: np.ndarray) -> tuple[Any, float]:
    """The commonest level or the median number, and its value in the formula."""
    if not term["level"]:
        number = _rounded_median(numbers(column))
        return number, term["fill"] if number is None else number
    levels, counts = np.unique(np.strings.lstrip(column[column != ""], CODE), return_counts=True)
    level = str(levels[counts.argmax()])
    return level, float(level == term["level"])
