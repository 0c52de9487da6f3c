"""`evaluate`: how well a recipe predicts for subjects that it has not seen."""

from typing import Unpack, overload

from anndata import AnnData

from dcltool.data.analysis import prepare, record_of
from dcltool.data.omics import takes_mudata
from dcltool.engine.recipe_text import chosen_recipe
from dcltool.errors import DclError
from dcltool.options.commands import EVALUATE
from dcltool.options.keywords import Evaluate
from dcltool.report.evaluation import Evaluation
from dcltool.validation import protocols
from dcltool.validation.checks import run_checks
from dcltool.validation.ledger import Sharing
from dcltool.validation.scoring import score
from dcltool.validation.shards import Shard
from dcltool.validation.summary import calibrated_table, prediction_tables, summarize
from dcltool.validation.transfer import explain, with_measures, within_cohorts


@overload
def evaluate(adata: AnnData, *, shard: None = None, **options: Unpack[Evaluate]) -> Evaluation: ...
@overload
def evaluate(adata: AnnData, *, shard: str, **options: Unpack[Evaluate]) -> Shard: ...
@EVALUATE.checks
@takes_mudata
def evaluate(
    adata: AnnData, *, shard: str | None = None, **options: Unpack[Evaluate]
) -> Evaluation | Shard:
    """Replay the file's recipe from `X` inside each training fold. `adata` is not changed.

    `params` and `tune` are dictionaries, with a list of candidates for each parameter to tune.
    `features` takes names, a table, or the path of a list. `shard="2/4"` returns that share of the
    work, and `merge` takes all such shares, or their files.

    >>> import dcltool
    >>> result = dcltool.evaluate(dcltool.example("iris"), label="label", reducer="pca")
    >>> result.summary["verdict"]["headline"]
    'Better than chance'
    """
    sharing = Sharing(options["jobs"], options["progress"], shard, options["merge"])
    record, retrain = record_of(adata, options), options["retrain"]
    tested = options["test"] is not None or bool(options["test_cohort"])
    name, recipe, evaluators = chosen_recipe(record.recipe, record.roles.target, options)
    if retrain and not tested:
        raise DclError("--retrain needs a second study. Name it with --test.")
    if tested and not retrain and options["cv"] is not None:
        raise DclError(
            "--test scores one frozen model, so --cv has no part. Leave it out, or add --retrain "
            "to carry only the features over and cross-validate in the test cohort."
        )
    analysis = prepare(adata, record, {name: recipe}, options, evaluators, scored=not tested)
    protocol = protocols.carried_features if retrain else protocols.frozen_model
    test = analysis.test
    validation = protocol(analysis, test) if test else protocols.headline(analysis)
    scores = score(with_measures(validation), sharing, options["permutations"] or 0)
    if isinstance(scores, Shard):
        return scores
    (found,), checks = scores, run_checks(validation.cohorts[0], analysis.seed)
    within = within_cohorts(validation, found)
    more = explain(validation, found, within)
    summary = summarize(validation, found, checks, **more)
    return Evaluation(
        summary, *prediction_tables(validation, found), calibrated_table((validation, found))
    )
