"""What every command settles before it fits anything."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypedDict

import numpy as np
from anndata import AnnData

from dcltool.engine.cohort import Cohort, check_batches, check_classes, gather
from dcltool.engine.covariates import check_covariates
from dcltool.engine.matrix import check_matrix
from dcltool.engine.model import Model
from dcltool.engine.notes import Notes
from dcltool.engine.positive import is_guess, positive_class
from dcltool.engine.recipe import Recipe
from dcltool.engine.record import Record, is_label_free
from dcltool.engine.roles import Bins, Only
from dcltool.engine.subjects import check_names, subject_columns
from dcltool.errors import DclError, listing, unknown
from dcltool.plugin import Param

_SEED = Param("seed", "int", 0, "", low=0, high=2**31 - 1)
JOBS = Param("jobs", "int", 1, "", low=-1, high=1024)
_SPECIFICITY = Param("specificity", "float", 0.9, "", low=0.01, high=0.999)
_DEVICE = Param("device", "choice", "auto", "", choices=("auto", "cpu", "cuda"))


class Options(TypedDict, total=False):
    """The keywords that every command takes. All but `device` are remembered in the file."""

    label: str | None
    subject: str | None
    batch: str | None
    positive: str | None
    only: Only | None
    bins: Bins | None
    cut: float | str | None
    seed: int | None
    device: str


def split_keywords(keywords: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Separate the common options from a method's parameters."""
    common = Options.__annotations__
    params = {key: value for key, value in keywords.items() if key not in common}
    return {key: keywords[key] for key in common if key in keywords}, params


def record_of(adata: AnnData) -> Record:
    check_matrix(adata)
    return Record.read(adata)


@dataclass(frozen=True)
class Job:
    record: Record
    cohort: Cohort
    positive: int | None
    notes: Notes
    label_free: bool
    device: str

    def check_specificity(self, given: float) -> float:
        """The target, unless the class that it would protect is only a guess."""
        classes = self.cohort.classes
        if is_guess(classes, self.cohort.roles.positive):
            first, second = (f"--positive {shlex.quote(name)}" for name in classes)
            raise DclError(
                f"--specificity needs the class to detect, and the names {listing(classes)} do "
                f"not tell which that is. Add {first} or {second}."
            )
        return float(_SPECIFICITY.parse(given))

    def model(self, panel: np.ndarray | None = None, threads: int = 1) -> Model:
        return Model.build(
            self.record.recipe,
            self.cohort.samples,
            label_free=self.label_free,
            panel=panel,
            device=self.device,
            threads=threads,
        )


def prepare(adata: AnnData, recipe: Recipe, options: Options, quiet: bool = False) -> Job:
    """Check the options and the data against each other and against the recipe."""
    for key in options.keys() - Options.__annotations__.keys():
        raise unknown("option", key, [*Options.__annotations__, "params"])
    before, notes = Record.read(adata), Notes(quiet=quiet)
    given: dict[str, Any] = dict(options)
    seed, device = given.pop("seed", None), _DEVICE.parse(given.pop("device", "auto"))
    roles = before.roles.updated(**given)
    labelled = recipe.supervised or recipe.classifier is not None
    if labelled and roles.label is None:
        choices = f"one of {listing(adata.obs.columns, 20)}" if adata.obs.shape[1] else "one in obs"
        raise DclError(f"This needs each sample's class. Name its column with --label: {choices}.")
    covariates = recipe.covariates
    try:
        cohort = gather(adata, roles, notes, covariates=covariates)
        if labelled:
            check_classes(cohort)
            obs, samples = adata.obs.iloc[cohort.rows], cohort.samples
            if cohort.roles.subject is None and not subject_columns(obs, roles):
                check_names(obs, samples.X, samples.labels, samples.subjects)
        check_batches(cohort, recipe.correction is not None, notes)
    except DclError as error:
        unseen = [n for n in ("only", "bins", "batch") if getattr(roles, n) and not given.get(n)]
        hints = (f" The file remembers --{name}; `--{name} none` forgets it." for name in unseen)
        raise DclError(f"{error}{''.join(hints)}") from error
    check_covariates(cohort.samples, covariates, roles.label)
    if recipe.correction is not None:
        columns = listing([roles.batch, *covariates], 20)
        notes.add(
            f"Corrected for {columns} by {recipe.correction.method}. A held-out sample in a "
            "new batch is corrected with the other samples of that batch, though not their labels."
        )
    if "log1p" in adata.uns and recipe.preprocess.params["log"] == "auto":
        notes.add("scanpy has logged this file already, so --log is none.")
        recipe = recipe.with_steps(recipe.preprocess.updated({"log": "none"}))
    record = Record(recipe, cohort.roles, before.seed)
    return Job(
        record if seed is None else replace(record, seed=_SEED.parse(seed)),
        cohort,
        positive_class(cohort.classes, roles.positive),
        notes,
        is_label_free(adata),
        device,
    )
