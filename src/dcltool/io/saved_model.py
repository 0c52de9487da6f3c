"""A fitted recipe as a model file holds it."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dcltool.engine import portable
from dcltool.engine.notes import Notes
from dcltool.engine.profile import Profile
from dcltool.engine.recipe import Recipe
from dcltool.engine.reliance import Reliance
from dcltool.engine.target import Target
from dcltool.engine.targets import target_of
from dcltool.engine.workers import run_one
from dcltool.errors import DclError, counted
from dcltool.io.atomic import PathLike, staged_files
from dcltool.io.formula import formula_table
from dcltool.io.modalities import with_modality
from dcltool.io.model_file import read_model, write_model
from dcltool.preprocessing.clinical import ClinicalTerms
from dcltool.preprocessing.omics import OmicsPreprocessor

# The headlines that carry no doubt.
GOOD, ADDS = "Better than chance", "Better than chance, and adds to the clinical columns"


@dataclass(frozen=True, repr=False)
class SavedModel:
    """The content of a model file: a `header` of plain data, and `arrays` of what was learned."""

    header: dict[str, Any]
    arrays: dict[str, np.ndarray]

    @property
    def target(self) -> Target:
        return target_of(self.header).restored(self.header["label"], self.header)

    @property
    def classes(self) -> list[str]:
        """Empty, unless the outcome is a class."""
        return list(self.header.get("classes", ()))

    @property
    def claim(self) -> dict[str, Any] | None:
        """The primary metric in cross-validation, if `discover` made the model."""
        return self.header.get(self.target.primary.name)

    @property
    def recipe(self) -> Recipe:
        """With the values that tuning chose."""
        return Recipe.from_dict(self.header["fitted_recipe"])

    @property
    def panel(self) -> list[str]:
        """The features that the classifier sees."""
        return [self.header["features"][i] for i in self.arrays["panel"]]

    @property
    def include(self) -> list[str]:
        """The clinical columns that the classifier sees too."""
        return list(self.header.get("include", ()))

    @property
    def formula(self) -> pd.DataFrame | None:
        """The table of formula.tsv, if the model is linear."""
        table = formula_table(self.reliance().fitted, self.recipe, self.target, self.header)
        return None if table is None else with_modality(table, self.header.get("modalities", ()))

    @property
    def needed(self) -> np.ndarray:
        """The positions, among the header's features, of those that a prediction depends on.

        For counts, the genes that tell the depth come on top, and half of those will do.
        """
        every = np.arange(len(self.header["features"]))
        return every if self.recipe.normalizes else self.arrays["panel"]

    @property
    def doubts(self) -> list[str]:
        """The model's verdict, unless that was plainly good, and the checks that it failed."""
        headline = self.header.get("verdict", GOOD)
        verdicts = [] if headline in (GOOD, ADDS) else [f"The model's own verdict was: {headline}."]
        return verdicts + [check["text"] for check in self.header.get("failed_checks", ())]

    def reliance(self) -> Reliance:
        """A file without the features' gaps and deviations gets cautious stand-ins for them."""
        features, (low, high) = pd.Index(self.header["features"]), self.arrays["range"]
        gap_share = self.arrays.get("gap_share", np.full(len(features), 0.5))
        clinical = ClinicalTerms(self.include) if self.include else None
        joined = partial(OmicsPreprocessor.of, names=self.header.get("modalities", ()))
        fitted = portable.from_arrays(self.recipe, self.arrays, self.target, clinical, joined)
        return Reliance(fitted, features, gap_share, self.arrays.get("deviation", (high - low) / 4))

    def write(self, path: PathLike) -> None:
        with staged_files(path) as (stand_in,):
            write_model(stand_in, self.header, self.arrays)

    def __repr__(self) -> str:
        header, size = self.header, int((fitted := self.reliance().fitted).weighted.sum())
        needs = f"only the model's {counted(size, 'feature')}"
        if self.recipe.normalizes:
            needs = (
                f"all {len(header['features']):,} features, not only the {size:,} that "
                "the classifier sees, because the recipe normalises each sample across them"
            )
        elif genes := sum(int(each.sum()) for each in fitted.libraries.values()):
            needs = (
                f"the model's {counted(size, 'feature')}, and the counts of at least half of the "
                f"{genes:,} genes that tell a sample's sequencing depth"
            )
        batch = [header["batch"], *self.recipe.covariates] if self.recipe.correction else []
        if columns := dict.fromkeys([*batch, *self.include]):
            needs += f", and the columns {', '.join(columns)}"
        where = f" in {counted(len(header['cohorts']), 'cohort')}" if "cohorts" in header else ""
        if local := header.get("calibration"):
            where += f", and calibrated on {local['subjects']:,} local subjects"
        return (
            f"A model of {header['label']!r}, fitted on {counted(header['samples'], 'sample')} of "
            f"{counted(header['subjects'], 'subject')}{where}. To predict, it needs {needs}."
        )


def load_model(path: PathLike) -> SavedModel:
    """Read a model file. That runs nothing from it."""
    saved = SavedModel(*read_model(Path(path)))
    try:
        run_one(_try_out, saved, notes=Notes(quiet=True))
    except DclError as error:
        raise DclError(f"The model in {path} cannot be used. {error}") from error
    except Exception as error:
        # The methods may be anyone's, so there is no list of what wrong arrays make them raise.
        raise DclError(f"The model in {path} is damaged ({error!r}). Fit it again.") from error
    return saved


def _try_out(saved: SavedModel) -> None:
    """Predict two samples without values, and check that the parts fit each other."""
    reliance, arrays, recipe = saved.reliance(), saved.arrays, saved.recipe
    fitted, width, size = reliance.fitted, len(reliance.features), len(saved.panel)
    batch = None if recipe.correction is None else arrays["batches"][[0, 0]]
    covariates = np.full((2, len(recipe.covariates)), "") if recipe.covariates else None
    columns = {"covariates": covariates, "clinical": np.full((2, len(saved.include)), "")}
    predicted, scores = fitted.predict(np.full((2, width), np.nan), batch, **columns)
    saved.target.check_model(fitted.classifier, predicted, scores, saved.claim)
    numbers = ("range", "deviation", "gap_share", "most_missing", "thresholds")
    profile = Profile.stored(arrays)
    strata = fitted.outlook.mix_ if fitted.outlook else saved.target.strata_names
    fitting = {
        "numbers": all(arrays[name].dtype.kind == "f" for name in numbers if name in arrays),
        "counts": all(0 <= saved.header[name] < 2**31 for name in ("seed", "samples", "subjects")),
        "claims": saved.claim is None or isinstance(saved.claim["value"], int | float),
        "names": reliance.features.is_unique,
        "symbols": len(saved.header.get("symbols", saved.panel)) == size,
        "digests": arrays["trained_on"].ndim == 1 and arrays["trained_on"].dtype.kind == "U",
        "modalities": ("modality" in arrays) == ("modalities" in saved.header),
        "masks": fitted.used.shape == (width,) and fitted.preprocessor.kept_.shape == (width,),
        "panel": np.array_equal(arrays["panel"], np.flatnonzero(fitted.used)),
        "range": arrays["range"].shape == (2, size) and reliance.deviation.shape == (size,),
        "medians": fitted.medians.shape == (size,) and np.isfinite(fitted.medians).all(),
        "libraries": all(
            (own := fitted.preprocessor.parts[code]).per_ > 0
            and np.isfinite(own.per_ + own.reference_.sum())
            and own.reference_.min() >= 0 < own.reference_.max()
            for code in fitted.libraries
        ),
        "gaps": reliance.gap_share.shape == (width,) and arrays["most_missing"].shape == (),
        "class means": not profile or profile.fits(len(strata), size),
        "calibration digests": arrays.get("calibrated_on", arrays["trained_on"]).dtype.kind == "U",
        "thresholds": arrays.get("thresholds", scores[0]).shape == scores.shape[1:],
    }
    if unfit := [name for name, fits in fitting.items() if not fits]:
        raise ValueError(f"its {unfit[0]} do not fit the rest")
    repr(saved), str(recipe)
