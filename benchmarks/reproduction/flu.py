"""Sharma et al.: time of exposure, on the symptomatic subjects of one H3N2 challenge study."""

import numpy as np
from real_data import DATA, load
from sklearn.metrics import balanced_accuracy_score, r2_score

import dcltool
from dcltool.data.classes.labels import bin_names
from dcltool.engine.classes.metrics import BSR
from dcltool.engine.continuous.metrics import MAE
from dcltool.engine.continuous.target import Continuous
from dcltool.engine.recipe import Recipe, Step
from dcltool.validation.classes.phases import EarlyLate
from reproduction import table
from reproduction.shared_folds import held_out

BINS = [0, 8, 16, 24, 32, 40, 48, 72, 96, 120]
ROLES = {"label": "hours", "bins": BINS, "only": "symptomatic=yes", "subject": "subject"}
CLASSIFIERS: dict[str, dict] = {"svm": {}, "ssvm": {}, "ann": {}, "ce": {}}
RECIPES = (
    *((False, name) for name in ("discover", "classifier=ridge", "classifier=lasso")),
    *((True, name) for name in ("discover", "classifier=svm")),
)
INTERFERON = {
    "hallmark.v7.0.symbols.gmt": (
        "HALLMARK_INTERFERON_ALPHA_RESPONSE",
        "HALLMARK_INTERFERON_GAMMA_RESPONSE",
    ),
    "reactome.gmt": ("Interferon alpha/beta signaling", "Interferon gamma signaling"),
}


def scores(centred: bool) -> list[list[object]]:
    recipe = Recipe(selector=Step.of("selector", "ifr-ssvm", {}))
    options: dict = dict(ROLES)
    if centred:
        recipe, options["batch"] = recipe.with_steps(Step.of("correction", "center", {})), "subject"
    rows = []
    for name, held in held_out(load("flu_h3n2"), recipe, CLASSIFIERS, "loso", **options).items():
        phases = EarlyLate(48, held.classes, np.array(BINS[:-1]) >= 48).evaluate(held)["early_late"]
        interval = "{:.2f}–{:.2f}".format(*phases["ci"])
        nine = BSR.value(held)
        rows.append([f"`{name}`", "yes" if centred else "no", nine, phases["value"], interval])
    return rows


def hours() -> list[list[object]]:
    """The time as a number, beside the middle of the predicted bin, in the same folds."""
    adata = load("flu_h3n2")
    adata, rows = adata[adata.obs["hours"] > 0].copy(), []
    common = {"only": "symptomatic=yes", "subject": "subject", "cv": "loso"}
    middles = dict(zip(bin_names(BINS), np.convolve(BINS, [0.5, 0.5], "valid"), strict=True))
    for binned, recipe in RECIPES:
        target = {"label": "hours", "bins": BINS} if binned else {"outcome": "hours"}
        table = dcltool.evaluate(adata, recipe=recipe, **target, **common).predictions
        true = adata.obs["hours"][table["sample"]].to_numpy(float)
        said = (table["predicted"].map(middles) if binned else table["predicted"]).to_numpy(float)
        people = adata.obs["subject"][table["sample"]].to_numpy()
        error = MAE.estimate(Continuous(true, "hours").held_out(people, 0, said[None]))
        bins = [np.searchsorted(BINS[1:-1], each) for each in (true, said)]
        rows.append(
            [
                *("nine bins" if binned else "a number", f"`{recipe}`"),
                "{value:.1f} ({ci[0]:.1f}–{ci[1]:.1f})".format(**error),
                *(f"{np.sqrt(np.mean((said - true) ** 2)):.1f}", r2_score(true, said)),
                balanced_accuracy_score(*bins),
                balanced_accuracy_score(true > 48, said > 48),
            ]
        )
    return rows


def interferon_ranks() -> list[list[object]]:
    adata = load("flu_h3n2")
    dcltool.select(adata, "ifr-ssvm", **ROLES)
    rows = []
    for file, names in INTERFERON.items():
        found = dcltool.pathways(adata, DATA / "genesets" / file, min_size=10).query("versus == ''")
        by_set = found.groupby("gene_set").agg({"score": "sum", "p_value": "min", "fdr": "min"})
        by_score = by_set["score"].rank(ascending=False, method="min").astype(int)
        by_p = by_set["p_value"].rank(method="min").astype(int)
        rows += [
            [name, len(by_set), by_score[name], by_p[name], f"{by_set['fdr'][name]:.1g}"]
            for name in names
        ]
    return rows


def tables() -> list[str]:
    return [
        table(
            "Held-out BSR. Chance is 0.11 for nine bins and 0.50 for two phases",
            ["Classifier", "Subjects centred", "Nine bins", "Early against late", "95% interval"],
            scores(False) + scores(True),
        ),
        table(
            "The error in hours, leaving out one subject at a time",
            [
                "Time as",
                "Recipe",
                "Mean absolute error (95% interval)",
                "RMSE",
                "R²",
                "BSR of nine bins",
                "Early against late",
            ],
            hours(),
        ),
        table(
            "Interferon sets among those with ten or more measured genes, with IFR on all subjects",
            ["Gene set", "Sets", "Rank by summed score", "Rank by smallest p", "Smallest FDR"],
            interferon_ranks(),
        ),
    ]
