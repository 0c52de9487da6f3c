"""`discover`: a small panel, a model, and whether to believe them."""

import time
from typing import Unpack, overload

from anndata import AnnData

from dcltool.data.analysis import prepare, record_of
from dcltool.engine.recipe_text import recipe_of
from dcltool.engine.tuning import sizes_up_to
from dcltool.engine.workers import worker_count
from dcltool.errors import DclError, counted, duration, logger
from dcltool.options.commands import DISCOVER
from dcltool.options.keywords import Discover
from dcltool.report.evaluation import Discovery
from dcltool.report.views import flat_map
from dcltool.validation import protocols
from dcltool.validation.checks import run_checks
from dcltool.validation.classes.clinical import add_clinical
from dcltool.validation.final_model import check_savable, fit_all, with_doubts
from dcltool.validation.ledger import Sharing
from dcltool.validation.panel import describe_panel
from dcltool.validation.panel_stability import BySize
from dcltool.validation.scoring import score
from dcltool.validation.shards import Shard
from dcltool.validation.summary import prediction_tables, summarize
from dcltool.validation.viewing import held_out_points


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
    analysis = prepare(adata, record, {"discover": recipe}, options, evaluators)
    check_savable(analysis)
    validation = add_clinical(protocols.cross_validation(analysis))
    cohort, (model,), frozen = analysis.cohort, validation.models, None
    if analysis.test and shard is None:
        frozen = add_clinical(protocols.frozen_model(analysis, analysis.test))
    outside = frozen and score(frozen, Sharing())

    started = time.perf_counter()
    saved, fitted = fit_all(analysis, model)
    if shard is None and options["merge"] is None:
        _announce(time.perf_counter() - started, validation, options)
    validation.extras["sizes"] = BySize(
        sizes_up_to(min(most, int(fitted.preprocessor.kept_.sum())))
    )
    if isinstance(scores := score(validation, sharing, options["permutations"]), Shard):
        return scores

    checks, panel = run_checks(cohort, analysis.seed), describe_panel(cohort, fitted, scores[0])
    more, second = {"discovery": panel.summary | {"max_features": most}}, None
    if frozen and isinstance(outside, list):
        theirs = summarize(frozen, outside[0], checks)
        more["external"] = {key: theirs[key] for key in ("test", "metrics", "verdict")}
        second = prediction_tables(frozen, outside[0])[0]
    summary = summarize(validation, scores[0], checks, **more)
    tables, saved = prediction_tables(validation, scores[0]), with_doubts(saved, checks, summary)
    view = flat_map(*held_out_points(analysis, model), cohort.samples.strata, "Panel")
    return Discovery(summary, *tables, saved, second, panel, view)


def _announce(seconds: float, validation: protocols.Validation, options: Discover) -> None:
    """`seconds` is the time of the final model. A further measure takes six fits."""
    folds, jobs, permutations = len(validation.folds), options["jobs"], options["permutations"]
    one_pass = seconds * folds / (1 if options["specificity"] is None else 6)
    validating = one_pass * (6 if validation.extras else 1) / worker_count(jobs, folds)
    said = f"Validation will take {duration(validating)}"
    if permutations:
        shuffling = duration(one_pass * -(-permutations // worker_count(jobs, permutations)))
        said += f", and {counted(permutations, 'permutation')} {shuffling} more"
    logger.info("%s.", said)
