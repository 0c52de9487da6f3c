"""`discover`: a small panel, its formula, and whether to believe them."""

import time
from typing import Unpack, overload

from anndata import AnnData

from dcltool.data.analysis import prepare, record_of
from dcltool.data.omics import takes_mudata
from dcltool.data.record import Record
from dcltool.engine.recipe import Recipe, Step
from dcltool.engine.recipe_text import recipe_of
from dcltool.engine.workers import worker_count
from dcltool.errors import DclError, counted, duration, logger
from dcltool.options.commands import DISCOVER
from dcltool.options.keywords import Discover
from dcltool.report.evaluation import Discovery
from dcltool.report.views import flat_map
from dcltool.validation import protocols
from dcltool.validation.assay import describe_formula
from dcltool.validation.checks import run_checks
from dcltool.validation.final_model import check_savable, fit_all, with_doubts
from dcltool.validation.ladder import BySize, sizes_up_to
from dcltool.validation.ledger import Sharing
from dcltool.validation.panel import describe_panel
from dcltool.validation.scoring import score
from dcltool.validation.shards import Shard
from dcltool.validation.stopping import CLEAR, MOST, luck_matters
from dcltool.validation.summary import calibrated_table, prediction_tables, summarize
from dcltool.validation.transfer import add_external, explain, with_measures, within_cohorts
from dcltool.validation.viewing import held_out_points


@overload
def discover(adata: AnnData, *, shard: None = None, **options: Unpack[Discover]) -> Discovery: ...
@overload
def discover(adata: AnnData, *, shard: str, **options: Unpack[Discover]) -> Shard: ...
@DISCOVER.checks
@takes_mudata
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
    recipe, evaluators = _recipe(record, options)
    analysis = prepare(adata, record, {"discover": recipe}, options, evaluators)
    check_savable(analysis)
    validation = with_measures(protocols.headline(analysis))
    cohort, (model,), frozen = analysis.cohort, validation.models, None
    if analysis.test and shard is None:
        frozen = with_measures(protocols.frozen_model(analysis, analysis.test))
    outside = frozen and score(frozen, Sharing())

    started = time.perf_counter()
    saved, fitted = fit_all(analysis, model)
    permutations = options["permutations"]
    if permutations is None and not luck_matters(cohort.samples):
        permutations = 0
    if shard is None and options["merge"] is None:
        _announce(time.perf_counter() - started, validation, permutations)
    ladder = BySize(sizes_up_to(min(most, int(fitted.preprocessor.kept_.sum()))))
    if validation.splitter.name != "cohort":
        validation.extras["sizes"] = ladder
    if isinstance(scores := score(validation, sharing, permutations), Shard):
        return scores

    (found,), checks = scores, run_checks(cohort, analysis.seed)
    within = within_cohorts(validation, found, sizes=ladder)
    panel = describe_panel(cohort, fitted, within)
    chosen = cohort.features.get_indexer([row["feature"] for row in panel.summary["panel"]])
    more = explain(validation, found, within, chosen)
    formula = describe_formula(saved, cohort, fitted)
    more["discovery"] = panel.summary | {"max_features": most} | formula
    scored, second = [(validation, found)], None
    if frozen and isinstance(outside, list):
        add_external(more, found, within, frozen, outside[0], chosen, checks)
        scored.append((frozen, outside[0]))
        second = prediction_tables(*scored[1])[0]
    summary = summarize(validation, found, checks, **more)
    tables = *prediction_tables(validation, found), calibrated_table(*scored)
    saved = with_doubts(saved, checks, summary)
    view = flat_map(*held_out_points(analysis, model), cohort.samples.strata, "Panel")
    return Discovery(summary, *tables, saved, second, panel, view)


def _recipe(record: Record, options: Discover) -> tuple[Recipe, list[Step]]:
    """The target's search, with any other selector in its place, held to the largest panel."""
    target, most = record.roles.target, options["max_features"]
    slots = target.search | ({"selector": options["selector"]} if options["selector"] else {})
    if (plain := recipe_of(record.recipe.without("selector"), target, slots)[0]).selector is None:
        raise DclError("discover needs a selector. To score a model of all features, use evaluate.")
    limit = [name for name in ("max_features", "n_features") if name in plain.selector.params][:1]
    plain = plain.with_steps(plain.selector.updated(dict.fromkeys(limit, most)))
    recipe, evaluators = recipe_of(plain, target, slots | {"params": options["params"]})
    for name in ("n_features", "max_features"):
        if recipe.selector and recipe.selector.params.get(name, 0) > most:
            raise DclError(f"{name} is above --max-features {most}. Raise that, or leave it out.")
    return recipe, evaluators


def _announce(seconds: float, validation: protocols.Validation, permutations: int | None) -> None:
    """`seconds` is the time of the final model. A further measure takes six fits."""
    folds, options = len(validation.folds), validation.analysis.options
    within = options["folds"] * options["repeats"] * (validation.splitter.name == "cohort")
    one_pass, jobs = seconds * folds / (1 if options["specificity"] is None else 6), options["jobs"]
    inner = options["specificity"] is not None or options["covariates"]
    validating = one_pass * (6 if inner else 1) / worker_count(jobs, folds)
    validating += one_pass * within / folds / worker_count(jobs, max(within, 1))
    said = f"Validation will take {duration(validating)}"
    if permutations:
        shuffling = duration(one_pass * -(-permutations // worker_count(jobs, permutations)))
        said += f", and {counted(permutations, 'permutation')} {shuffling} more"
    elif permutations is None:  # These skip the calibration, which is four fifths of a fit.
        shuffling = duration(one_pass / 5 * CLEAR / worker_count(jobs, MOST))
        said += f", and the permutation test {shuffling} more. --permutations 0 skips that"
    logger.info("%s.", said)
