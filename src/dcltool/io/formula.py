"""formula.tsv: the whole of a linear model, in the units that were measured."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from dcltool.engine.model import Model
from dcltool.engine.recipe import Recipe
from dcltool.engine.target import Target
from dcltool.errors import listing

INTERCEPT, LIBRARY = "(intercept)", "library"


def formula_table(
    fitted: Model, recipe: Recipe, target: Target, header: Mapping[str, Any]
) -> pd.DataFrame | None:
    """A row for the intercept, one for each term with a weight, and for counts one for each gene
    of the reference library. None unless it is linear."""
    if (form := _linear_form(fitted)) is None:
        return None
    terms, (slopes, intercept) = _features(fitted, recipe, header["features"]), form
    named = ["symbol"] * ("symbols" in header)
    terms = terms.assign(symbol=header.get("symbols", ""), reference="")
    if fitted.clinical is not None:
        terms = pd.concat([terms, _clinical(fitted.clinical)], ignore_index=True)
    center, spread = terms.pop("center").to_numpy(), terms.pop("spread").to_numpy()
    if hasattr(fitted.classifier, "low_"):
        for end in ("low", "high"):
            own = getattr(fitted.classifier, f"{end}_") * spread + center
            terms[end] = (np.maximum if end == "low" else np.minimum)(terms[end], own)
    slopes = slopes / spread
    # A feature that the laboratory does not measure is a constant.
    ignored = np.pad(fitted.ignored, (0, len(terms) - len(fitted.ignored)))
    constant = terms["unmeasured"].clip(terms["low"], terms["high"]).to_numpy(float)
    center, used = center - np.where(ignored, constant, 0), slopes.any(axis=0) & ~ignored
    weights = target.weights(np.column_stack([intercept - slopes @ center, slopes[:, used]]))
    first = {"feature": INTERCEPT, "log": "none", "offset": 0.0, "kind": "intercept"}
    first |= dict.fromkeys(("level", "reference", "symbol"), "")
    first |= dict.fromkeys(("fill", "low", "high", "unmeasured"), 1.0)
    table = pd.DataFrame([first, *terms[used].to_dict("records")]).assign(**weights)
    order = [
        "feature",
        "log",
        "offset",
        "fill",
        "low",
        "high",
        *weights,
        *named,
        "kind",
        "level",
        "reference",
    ]
    notes = [" ".join(_notes(fitted, recipe, header)), *[""] * int(used.sum())]
    whole = table[[*order, "unmeasured"]].assign(note=notes)
    if not fitted.libraries:
        return whole
    # Those rows have no weight, so a program that knows nothing of them gives no score at all.
    texts = dict.fromkeys(("log", *named, "level", "reference", "note"), "")
    library = _library(fitted, header["features"]).assign(**texts, kind=LIBRARY)
    return pd.concat([whole.assign(per=table.get("per", np.nan)), library], ignore_index=True)


def _library(fitted: Model, names: list[str]) -> pd.DataFrame:
    counts = np.zeros(len(names))
    for code in fitted.libraries:
        counts[fitted.preprocessor.columns_of(code)] = fitted.preprocessor.parts[code].reference_
    return pd.DataFrame({"feature": names, "count": counts})[counts > 0]


def _linear_form(fitted: Model) -> tuple[np.ndarray, np.ndarray] | None:
    """The weights of the prepared features and then of the clinical terms, and the intercepts."""
    steps = [step for step in (fitted.classifier, fitted.reducer) if step is not None]
    forms = [step.linear_form() if hasattr(step, "linear_form") else None for step in steps]
    if any(form is None for form in forms):
        return None
    (slopes, intercept), *reduced = (form for form in forms if form is not None)
    for axes, origin in reduced:
        if hasattr(fitted.classifier, "low_"):  # Limits on components are none on features.
            return None
        own, clinical = np.hsplit(slopes, [len(axes)])
        intercept = intercept + own @ (origin - fitted.center) / fitted.spread
        slopes = np.hstack([own @ axes / fitted.spread, clinical])
    return slopes, intercept + (fitted.outlook.shift_ if fitted.outlook else 0)


def _features(fitted: Model, recipe: Recipe, names: list[str]) -> pd.DataFrame:
    whole, tables = fitted.preprocessor, []
    for code, own in whole.parts.items():
        low, places = -np.inf, np.flatnonzero(whole.columns_of(code))[own.kept_]
        if own.base_ and not recipe.normalizes and recipe.correction is None:
            low = np.log(own.floor_ + own.offset_) / np.log(own.base_)
        table = {
            "feature": np.array(names, dtype=object)[places],
            **{"log": str(own.base_ or "none"), "offset": own.offset_, "fill": own.fill_},
            **{"low": np.minimum(low, own.fill_), "high": np.inf, "unmeasured": own.mid_},
            **{"kind": "measurement", "level": "", "center": own.center_, "spread": own.spread_},
            "per": own.per_ if own.normalize_ == "tmm" else np.nan,
        }
        tables.append(pd.DataFrame(table, places))
    return pd.concat(tables).loc[np.flatnonzero(fitted.used)].reset_index(drop=True)


def _clinical(own: Any) -> pd.DataFrame:
    terms, firsts = own.terms, own.encoding_[own.encoding_["reference"]]
    references = dict(zip(firsts["name"].tolist(), firsts["level"].tolist(), strict=True))
    table = {
        **{"feature": terms["name"].tolist(), "level": terms["level"].tolist(), "kind": "clinical"},
        **{"log": "none", "offset": 0.0, "low": own.low_, "high": own.high_, "spread": own.spread_},
        **dict.fromkeys(("fill", "unmeasured", "center"), terms["mean"]),
        "reference": [references.get(name, "") for name in terms["name"].tolist()],
        "symbol": "",
    }
    return pd.DataFrame(table)


def _notes(fitted: Model, recipe: Recipe, header: Mapping[str, Any]) -> list[str]:
    """What someone who has only the formula must know."""
    own, count, notes = fitted.preprocessor, len(header["features"]), []
    alone = "The formula is not enough on its own, and `dcltool predict` does the rest."
    first = "Before gaps are filled and values clipped,"
    if own.modality is not None:
        notes += [
            f"{first} each modality is normalised over all of its features."
        ] * recipe.normalizes
    elif own.normalize_ == "median":
        how, level = "scaled" if own.linear_ else "shifted", float(own.reference_[0])
        notes.append(
            f"{first} each sample's values are {how} so that their median over all {count:,} "
            f"features, without gaps and zeros, is {level:.10g}. So all of those must be measured."
        )
    elif own.normalize_ == "quantile":
        notes.append(
            f"{first} each sample's values are quantile-normalised over all {count:,} features. So "
            "all of those must be measured."
        )
    if recipe.correction is not None:
        notes.append(f"{first} the values are corrected for the batch, {header['batch']!r}.")
    notes = [alone, *notes] if notes else []
    if genes := sum(int(each.sum()) for each in fitted.libraries.values()):
        notes.append(
            "Raw counts must first become counts per million: multiply each by its row's `per`, "
            "and divide it by the sample's library size after TMM. The reference for TMM is the "
            f"column `count` of the {genes:,} rows whose kind is library. Those rows are not terms."
        )
    if "calibration" not in header and header.get("other_units"):
        notes.append(
            f"The cohorts are on different scales, and the formula is for that of "
            f"{listing(header['units'])}. `dcltool calibrate` gives the formula for another."
        )
    if own.modality is not None and own.fills_low:
        notes.append("For a modality that a patient lacks, take the column unmeasured, not fill.")
    if fitted.outlook is not None:
        notes.append(fitted.outlook.describe())
    elif not hasattr(fitted.classifier, "predict_proba"):
        notes.append("The score is a margin, and gives no probability.")
    return notes
