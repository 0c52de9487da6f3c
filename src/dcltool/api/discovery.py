"""`discover`: a small panel, a model, and whether to believe them."""

import json
import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import pandas as pd
from anndata import AnnData
from matplotlib.figure import Figure

from dcltool.api import design as designs
from dcltool.api.assessment import PERMUTATIONS, Assessment, assess, clinical_probes
from dcltool.api.fitting import fit_all, with_doubts
from dcltool.api.given_panel import given_panel
from dcltool.api.job import JOBS, Options, prepare, record_of
from dcltool.api.panel import describe_panel
from dcltool.api.plots import held_out_map
from dcltool.api.recipes import DISCOVER, Features, recipe_of
from dcltool.api.result import Evaluation
from dcltool.api.saved_model import SavedModel
from dcltool.engine import portable, provenance
from dcltool.engine.absence import MAX_ABSENT
from dcltool.engine.ledger import Progress, Sharing
from dcltool.engine.panel_stability import BySize
from dcltool.engine.privacy import check_private
from dcltool.engine.shards import Shard, Shards
from dcltool.engine.workers import worker_count
from dcltool.errors import DclError, counted
from dcltool.files.tables import write_table
from dcltool.output.panel_figures import PanelValues, panel_figures
from dcltool.output.verdict import verdict
from dcltool.output.views import Map
from dcltool.output.wording import duration
from dcltool.plugin import Param
from dcltool.selectors.forward import MOST_FEATURES, sizes_up_to

logger = logging.getLogger("dcltool")

_MAX_FEATURES = Param("max_features", "int", 20, "", low=1, high=MOST_FEATURES)


@dataclass(frozen=True, repr=False, kw_only=True)
class Discovery(Evaluation):
    """An evaluation of the whole search, with the `panel` and `model` that all samples give."""

    panel: pd.DataFrame
    model: SavedModel
    test_predictions: pd.DataFrame | None
    values: PanelValues
    embedding: Map

    def figures(self) -> dict[str, Figure]:
        return super().figures() | panel_figures(self.summary, self.values, self.embedding)

    def write_files(self, folder: Path) -> None:
        super().write_files(folder)
        write_table(self.panel, folder / "panel.tsv")
        self.model.write(folder / "model.dcl")
        if self.test_predictions is not None:
            write_table(self.test_predictions, folder / "test_predictions.tsv")


def discover(
    adata: AnnData,
    *,
    max_features: int = 20,
    params: Mapping[str, Any] | None = None,
    features: Features | None = None,
    cv: str | None = None,
    folds: int = 5,
    repeats: int = 3,
    test: AnnData | None = None,
    max_absent: float = MAX_ABSENT.default,
    allow_patient_data: bool = False,
    specificity: float | None = None,
    covariates: Sequence[str] | str | None = None,
    permutations: int = 0,
    jobs: int = 1,
    shard: str | None = None,
    merge: Shards | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Discovery | Shard:
    """Search for a panel and a classifier, and score the search by repeating it in each fold.

    Of the file's recipe, only preprocessing is used. `features` lists the candidates, and `test`
    is a second cohort for the final model. The other keywords are those of `evaluate` and `fit`.

    >>> import dcltool
    >>> found = discover(dcltool.example("iris"), label="label", max_features=1, repeats=1)
    >>> found.panel["feature"].str.startswith("petal").tolist()
    [True]
    """
    permutations, jobs = PERMUTATIONS.parse(permutations), JOBS.parse(jobs) or -1
    sharing = Sharing(shard, merge, progress)
    most = _MAX_FEATURES.parse(max_features)
    for step in record_of(adata).recipe.after("correction"):
        logger.info("discover chooses its own methods, so the file's %s plays no part.", step.kind)
    recipe, judges = recipe_of(adata, **DISCOVER, params={**(params or {}), "max_features": most})
    if recipe.selector and recipe.selector.params["n_features"] > most:
        raise DclError(f"n_features is above --max-features {most}. Raise that, or leave it out.")
    portable.check_portable(recipe)
    job = prepare(adata, recipe, options)
    cohort = job.cohort
    provenance.check_intact(adata, cohort.roles.label)
    if not allow_patient_data:
        check_private(recipe, cohort.samples)
    scored = [adata] if test is None else [adata, test]
    given = None if features is None else given_panel(features, job, adata, scored, test)
    candidates = None if given is None else given.mask
    design = designs.cross_validation(job, designs.Splitting(cv, folds, repeats), candidates)
    probes = clinical_probes(job, design, [(adata, cohort)], specificity, covariates)
    count = len(design.procedure.scheme.split(cohort.samples))

    outside = None
    if test is not None and shard is None:
        frozen = designs.frozen_model(
            job, designs.Splitting(None, 5, 1), candidates, adata, test, max_absent
        )
        files = [(adata, cohort), (test, frozen.scored)]
        asked = clinical_probes(job, frozen, files, specificity, covariates)
        outside = assess(job, frozen, judges, None, probes=asked, panel=given)

    started = time.perf_counter()
    saved, fitted = fit_all(job, design.procedure.model, specificity)
    seconds = (time.perf_counter() - started) / (1 if specificity is None else 6)
    if shard is None and merge is None:
        _announce(seconds, count, permutations, jobs, nested=bool(probes))
    probes["sizes"] = BySize(sizes_up_to(min(most, int(fitted.preprocessor.kept_.sum()))))
    settings: dict[str, Any] = {"permutations": permutations, "jobs": jobs, "panel": given}
    found = assess(job, design, judges, (adata, cohort), probes=probes, sharing=sharing, **settings)
    if isinstance(found, Shard):
        return found
    assert outside is None or isinstance(outside, Assessment)

    panel, summary = describe_panel(adata, job, fitted, found.outcomes), found.result.summary
    accounts = [each.describe() for each in (fitted.selector, fitted.classifier)]
    summary["name"] = "discover"
    summary["discovery"] = json.loads(
        json.dumps({**panel.summary, "max_features": most, "chosen": accounts})
    )
    if outside is not None:
        theirs = outside.result.summary | {"checks": summary["checks"]}
        summary["external"] = {k: theirs[k] for k in ("test", "metrics")}
        summary["external"]["verdict"] = verdict(theirs)
    summary["verdict"] = verdict(summary)
    bsr = {key: summary["metrics"]["bsr"][key] for key in ("value", "ci", "chance", "per_class")}
    return Discovery(
        **vars(found.result),
        panel=panel.table,
        model=with_doubts(
            saved, summary["checks"], bsr=bsr, verdict=summary["verdict"]["headline"]
        ),
        test_predictions=None if outside is None else outside.result.predictions,
        values=panel.values,
        embedding=held_out_map(job, design.procedure.model, "Panel"),
    )


def _announce(seconds: float, folds: int, permutations: int, jobs: int, nested: bool) -> None:
    """`seconds` is the time of one fit. A `nested` validation fits five more in each fold."""
    validating = seconds * (6 if nested else 1) * folds / worker_count(jobs, folds)
    said = f"Validation will take {duration(validating)}"
    if permutations:
        rounds = -(-permutations // worker_count(jobs, permutations))
        shuffling = duration(seconds * folds * rounds)
        said += f", and {counted(permutations, 'permutation')} {shuffling} more"
    logger.info("%s.", said)
