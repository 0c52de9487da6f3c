"""`compare`: several recipes on the same folds."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Unpack

import pandas as pd
from anndata import AnnData

from dcltool.api.assessment import checks_of, identity_of
from dcltool.api.design import Splitting, cross_validation
from dcltool.api.job import JOBS, Options, prepare, record_of
from dcltool.api.recipes import parse_recipe, recipe_name, recipe_of
from dcltool.api.result import write_json
from dcltool.api.summary import describe_cohort, prediction_tables, versions
from dcltool.engine import provenance
from dcltool.engine.ledger import Progress, Sharing
from dcltool.engine.recipe import Recipe
from dcltool.engine.validation import Procedure, run_folds
from dcltool.errors import DclError, counted
from dcltool.evaluators.paired import differences, main_scores
from dcltool.files.atomic import PathLike
from dcltool.files.folder import staged_folder
from dcltool.files.tables import write_table
from dcltool.output.comparison import comparison_text, score_columns, write_comparison

logger = logging.getLogger("dcltool")

FORMAT = 1
MAX_RECIPES = 30
DEFAULTS = (
    "classifier=logistic",
    "classifier=rf",
    "selector=anova",
    "selector=svm-rfe",
    "reducer=dcldl",
)


@dataclass(frozen=True, repr=False)
class Comparison:
    """`summary` is the content of comparison.json. Recipes are listed from the highest BSR down."""

    summary: dict[str, Any]
    predictions: pd.DataFrame

    @property
    def table(self) -> pd.DataFrame:
        rows = self.summary["recipes"]
        return pd.DataFrame(
            [score_columns(row, recipe=row["name"], features=row["features"]) for row in rows]
        )

    @property
    def differences(self) -> pd.DataFrame:
        """For each pair, the first's score minus the second's."""
        rows = self.summary["differences"]
        return pd.DataFrame(
            [score_columns(row, first=row["first"], second=row["second"]) for row in rows]
        )

    def __repr__(self) -> str:
        return comparison_text(self.summary)

    def write(self, folder: PathLike) -> None:
        with staged_folder(folder) as stand_in:
            write_json(self.summary, stand_in / "comparison.json")
            write_table(self.table, stand_in / "comparison.tsv")
            write_table(self.differences, stand_in / "differences.tsv")
            write_table(self.predictions, stand_in / "predictions.tsv")
            write_comparison(self.summary, stand_in)


def compare(
    adata: AnnData,
    recipes: Sequence[str] = (),
    *,
    cv: str | None = None,
    folds: int = 5,
    repeats: int = 3,
    jobs: int = 1,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Comparison:
    """Score each recipe as `evaluate` would, and each pair's difference with its interval.

    A recipe is text such as `"selector=anova n_features=10 classifier=svm"`, or `"discover"`.

    >>> import dcltool
    >>> recipes = ["selector=anova n_features=1", "classifier=svm"]
    >>> found = compare(dcltool.example("iris"), recipes, label="label")
    >>> found.differences.columns[:5].tolist()
    ['first', 'second', 'bsr', 'bsr_low', 'bsr_high']
    """
    jobs, named = JOBS.parse(jobs) or -1, _named_recipes(adata, recipes)
    procedures: list[Procedure] = []
    for number, recipe in enumerate(reversed(named.values()), start=1):
        # All get the same samples, so only the last of these is kept, and speaks.
        job = prepare(adata, recipe, options, quiet=number < len(named))
        design = cross_validation(job, Splitting(cv, folds, repeats), None)
        procedures.insert(0, design.procedure)
    cohort, scheme = job.cohort, procedures[0].scheme
    provenance.check_intact(adata, cohort.roles.label)
    split = scheme.split(cohort.samples)
    ledger = Sharing(progress=progress).ledger(lambda: identity_of(job, design, [*named.values()]))
    logger.info("Refitting %s in %s.", counted(len(named), "recipe"), counted(len(split), "fold"))
    outcomes = run_folds(procedures, cohort.samples, ledger, jobs, job.notes)

    rows: list[dict[str, Any]] = []
    pooled, tables = {}, []
    for (name, recipe), procedure, own in zip(named.items(), procedures, outcomes, strict=True):
        pooled[name] = procedure.pool(cohort.samples, own)
        size = int(pd.Series([len(outcome.used) for outcome in own]).median())
        rows.append(
            {
                "name": name,
                "recipe": recipe.to_dict(),
                "features": size,
                **main_scores(pooled[name]),
            }
        )
        tables.append(prediction_tables(pooled[name], cohort, None)[0].assign(recipe=name))
    rows.sort(key=lambda row: -row["bsr"]["value"])
    pairs = [
        {
            "first": a["name"],
            "second": b["name"],
            **differences(pooled[a["name"]], pooled[b["name"]]),
        }
        for a, b in combinations(rows, 2)
    ]
    for row, pair in zip(rows[1:], pairs, strict=False):
        row["behind_best"] = pair["bsr"]
    summary = {
        "format": FORMAT,
        "recipes": rows,
        "differences": pairs,
        "chance": 1 / len(cohort.classes),
        "label": cohort.roles.label,
        "validation": {
            "scheme": scheme.name,
            "folds": max(f.number for f in split),
            "repeats": scheme.repeats,
        },
        "input": describe_cohort(cohort),
        "checks": checks_of(adata, job, cohort),
        "notes": job.notes.texts,
        "seed": job.record.seed,
        "versions": versions(),
    }
    return Comparison(json.loads(json.dumps(summary)), pd.concat(tables, ignore_index=True))


def _named_recipes(adata: AnnData, texts: Sequence[str]) -> dict[str, Recipe]:
    own = record_of(adata).recipe
    parsed = [
        parse_recipe(adata, text)[:2]
        for text in ([texts] if isinstance(texts, str) else texts or DEFAULTS)
    ]
    if not texts and (own.selector or own.reducer):
        replayed = recipe_of(adata)[0]
        parsed = [
            (recipe_name(replayed, own), replayed),
            *(each for each in parsed if each[1] != replayed),
        ]
    if not 2 <= len(parsed) <= MAX_RECIPES:
        raise DclError(f"compare takes 2 to {MAX_RECIPES} recipes. Give --recipe once for each.")
    if len({recipe.covariates for _, recipe in parsed}) > 1:
        raise DclError("The recipes must correct for the same covariates. Set those by preprocess.")
    named: dict[str, Recipe] = {}
    for name, recipe in parsed:
        if named.setdefault(name, recipe) is not recipe:
            raise DclError(f"Two recipes are both {name!r}. Leave one out, or give each a name=.")
    return named
