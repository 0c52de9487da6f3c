"""`evaluate`: how well a recipe diagnoses subjects that it has not seen."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from anndata import AnnData

from dcltool.api import design as designs
from dcltool.api.assessment import PERMUTATIONS, assess, clinical_probes
from dcltool.api.given_panel import given_panel
from dcltool.api.job import JOBS, Options, prepare
from dcltool.api.recipes import Features, parse_recipe, recipe_name, recipe_of
from dcltool.api.result import Evaluation
from dcltool.engine import provenance
from dcltool.engine.absence import MAX_ABSENT
from dcltool.engine.ledger import Progress, Sharing
from dcltool.engine.record import Record
from dcltool.engine.shards import Shard, Shards
from dcltool.errors import DclError


def evaluate(
    adata: AnnData,
    *,
    recipe: str | None = None,
    selector: str | None = None,
    reducer: str | None = None,
    classifier: str | None = None,
    n_features: int | None = None,
    params: Mapping[str, Any] | None = None,
    tune: Mapping[str, Any] | None = None,
    cv: str | None = None,
    folds: int = 5,
    repeats: int = 3,
    test: AnnData | None = None,
    retrain: bool = False,
    max_absent: float = MAX_ABSENT.default,
    features: Features | None = None,
    specificity: float | None = None,
    covariates: Sequence[str] | str | None = None,
    permutations: int = 0,
    jobs: int = 1,
    shard: str | None = None,
    merge: Shards | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Evaluation | Shard:
    """Replay the file's recipe from `X` inside each training fold. `adata` is not changed.

    `selector`, `reducer` and `classifier` replace a slot, and `"none"` empties it. `params` holds
    what `-p` does, and `tune` a list of candidates for each parameter to tune. `features` is a
    panel chosen elsewhere: names, or the path of a list. `retrain` carries only the selected
    features over to `test`, and cross-validates there. `specificity` adds the sensitivity at that
    specificity, and `covariates` what the recipe adds to those columns alone. `recipe` is text as
    `compare` takes it, in place of the keywords for slots and parameters.

    `max_absent` is the share of the model's weight that `test` may lack, as in `predict`.
    `shard="2/4"` returns that share of the work, and `merge` takes all such shares, or their files.

    >>> import dcltool
    >>> result = dcltool.evaluate(dcltool.example("iris"), label="label", reducer="pca")
    >>> low, high = result.metrics["bsr"]["ci"]
    >>> 0.8 < low < result.metrics["bsr"]["value"] < high < 1
    True
    """
    permutations, jobs = PERMUTATIONS.parse(permutations), JOBS.parse(jobs) or -1
    sharing = Sharing(shard, merge, progress)
    parts: dict[str, Any] = {"selector": selector, "reducer": reducer, "classifier": classifier}
    parts |= {"n_features": n_features, "params": params or None, "tune": tune or None}
    if recipe is None:
        steps, judges = recipe_of(adata, **parts, features=features)
        name = recipe_name(steps, Record.read(adata).recipe)
    elif any(part is not None for part in parts.values()):
        raise DclError(
            "--recipe names the methods and their parameters. Move --selector, --reducer, "
            "--classifier, --n-features, -p and --tune into its text, or leave it out."
        )
    else:
        name, steps, judges = parse_recipe(adata, recipe)
    job = prepare(adata, steps, options)
    provenance.check_intact(adata, job.cohort.roles.label)
    scored = [adata if test is None else test]
    given = None if features is None else given_panel(features, job, adata, scored, test)
    panel = None if given is None else given.mask
    splitting, files = designs.Splitting(cv, folds, repeats), [(adata, job.cohort)]
    if test is not None and retrain:
        design = designs.carried_features(job, splitting, panel, adata, test)
        files = [(test, design.scored)]
    elif test is not None:
        design = designs.frozen_model(job, splitting, panel, adata, test, max_absent)
        files.append((test, design.scored))
    elif retrain:
        raise DclError("--retrain needs a second study. Name it with --test.")
    else:
        design = designs.cross_validation(job, splitting, panel)
    probes = clinical_probes(job, design, files, specificity, covariates)
    settings: dict[str, Any] = {"permutations": permutations, "jobs": jobs, "panel": given}
    found = assess(job, design, judges, files[0], probes=probes, sharing=sharing, **settings)
    if isinstance(found, Shard):
        return found
    found.result.summary["name"] = name
    return found.result
