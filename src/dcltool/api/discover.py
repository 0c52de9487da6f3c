"""`discover`: a small panel, a model, and whether to believe them."""

import logging
import time
from typing import Unpack, overload

from anndata import AnnData

from dcltool.data import provenance
from dcltool.data.analysis import prepare, record_of
from dcltool.data.given_panel import given_panel
from dcltool.data.other_cohort import gather_test
from dcltool.engine import portable
from dcltool.engine.recipe_text import recipe_of
from dcltool.engine.tuning import sizes_up_to
from dcltool.engine.workers import worker_count
from dcltool.errors import DclError, counted, duration
from dcltool.options.commands import DISCOVER
from dcltool.options.keywords import Discover
from dcltool.report.evaluation import Discovery
from dcltool.report.views import flat_map
from dcltool.validation import protocols
from dcltool.validation.checks import run_checks
from dcltool.validation.classes.clinical import clinical_extras
from dcltool.validation.final_model import fit_all, with_doubts
from dcltool.validation.ledger import Sharing
from dcltool.validation.panel import describe_panel
from dcltool.validation.panel_stability import BySize
from dcltool.validation.privacy import check_private
from dcltool.validation.scoring import score
from dcltool.validation.shards import Shard
from dcltool.validation.summary import prediction_tables, summarize
from dcltool.validation.viewing import held_out_points

logger = logging.getLogger("dcltool")


@overload
def discover(adata: AnnData, *, shard: None = None, **options: Unpack[Discover]) -> Discovery: ...
@overload
def discover(adata: AnnData, *, shard: str, **options: Unpack[Discover]) -> Shard: ...
@DISCOVER.checks
def discover(
    adata: AnnData, *, shard: str | None = None, **options: Unpack[Discover]
) -> Discovery | Shard:
    """Search for a panel and a model, and score the search by repeating it in each fold.

    Of the file's recipe, only preprocessing is used. `shard` is as in `evaluate`.

    >>> import dcltool
    >>> found = discover(dcltool.example("iris"), label="label", max_features=1, repeats=1)
    >>> found.panel["feature"].str.startswith("petal").tolist()
    [True]
    """
    sharing = Sharing(options["jobs"], options["progress"], shard, options["merge"])
    record, most = record_of(adata, options), options["max_features"]
    for step in record.recipe.after("correction"):
        logger.info("discover chooses its own methods, so the file's %s plays no part.", step.kind)
    target, params = record.roles.target, {**(options["params"] or {}), "max_features": most}
    recipe, evaluators = recipe_of(record.recipe, target, target.search | {"params": params})
    if recipe.selector and recipe.selector.params["n_features"] > most:
        raise DclError(f"n_features is above --max-features {most}. Raise that, or leave it out.")
    portable.check_portable(recipe)
    cohort = (analysis := prepare(adata, record, {"discover": recipe}, options)).cohort
    provenance.check_intact(adata, record.roles.label)
    if not options["allow_patient_data"]:
        check_private(recipe, cohort.samples)
    test = None if options["test"] is None else gather_test(analysis, options["test"])
    given = given_panel(options["features"], analysis, [*filter(None, (cohort, test))])
    validation = protocols.cross_validation(analysis, options, given)
    extras, (model,) = clinical_extras(validation, options), validation.models
    frozen = outside = None
    if test is not None and shard is None:
        frozen = protocols.frozen_model(analysis, test, options["max_absent"], given)
        outside = score(analysis, frozen, Sharing(), evaluators, clinical_extras(frozen, options))

    started = time.perf_counter()
    saved, fitted = fit_all(analysis, model, options["specificity"])
    seconds = (time.perf_counter() - started) / (1 if options["specificity"] is None else 6)
    if shard is None and options["merge"] is None:
        _announce(
            seconds, len(validation.folds), options["permutations"], sharing.jobs, bool(extras)
        )
    extras["sizes"] = BySize(sizes_up_to(min(most, int(fitted.preprocessor.kept_.sum()))))
    scores = score(analysis, validation, sharing, evaluators, extras, options["permutations"])
    if isinstance(scores, Shard):
        return scores

    checks, panel = run_checks(cohort, analysis.seed), describe_panel(cohort, fitted, scores[0])
    accounts = [each.describe() for each in (fitted.selector, fitted.classifier)]
    more, second = {"discovery": {**panel.summary, "max_features": most, "chosen": accounts}}, None
    if frozen and isinstance(outside, list):
        theirs = summarize(analysis, frozen, outside[0], checks)
        more["external"] = {key: theirs[key] for key in ("test", "metrics", "verdict")}
        second = prediction_tables(frozen, outside[0])[0]
    summary = summarize(analysis, validation, scores[0], checks, **more)
    return Discovery(
        summary,
        *prediction_tables(validation, scores[0]),
        model=with_doubts(saved, checks, summary),
        test_predictions=second,
        chosen=panel,
        embedding=flat_map(*held_out_points(analysis, model), cohort.samples.strata, "Panel"),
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
