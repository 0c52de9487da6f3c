"""Each cohort of the studies in cohorts/, held out in turn, beside `cv.glmnet`.

python benchmarks/cohorts.py [next] [screening] [shifts] [noise] [rules] [home]

Means are over a study's cohorts that have two classes or more, and then over the studies.
`next` needs R and its package glmnet: on Debian, r-cran-glmnet.
"""

import logging
import sys
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

import anndata
import numpy as np
import pandas as pd
from ablation import one_set
from anndata import AnnData
from glmnet_peer import glmnet_scores
from joblib import Parallel, delayed
from real_data import further, studies, ten, validation_of
from sklearn.metrics import recall_score, roc_auc_score

import dcltool
from dcltool.data.classes.positive import only_control
from dcltool.engine.splits import Fold
from dcltool.io.saved_model import SavedModel

ROLES: dict[str, Any] = {"label": "label", "cohort": "cohort"}
SEARCH: dict[str, Any] = {"selector": "forward", "classifier": "lda"}
DRAWS = 10
Row = dict[str, float]


def each_cohort(job: Callable[..., Row], *args: Any) -> pd.DataFrame:
    """`job(whole, name, *args)` for each cohort of two or more classes."""
    every = studies()
    held = [
        (study, name)
        for study, whole in every.items()
        for name, labels in whole.obs.groupby("cohort", observed=True)["label"]
        if labels.nunique() > 1
    ]
    rows = Parallel(-1)(delayed(_quietly)(job, every[study], name, *args) for study, name in held)
    return pd.DataFrame(rows, pd.MultiIndex.from_tuples(held))


def _quietly(job: Callable[..., Row], *args: Any) -> Row:
    logging.disable(logging.WARNING)
    return job(*args)


def apart(whole: AnnData, name: str) -> tuple[AnnData, AnnData]:
    return whole[whole.obs["cohort"] != name].copy(), whole[whole.obs["cohort"] == name].copy()


def measures(name: str, labels: Any, classes: list[str], scores: np.ndarray) -> Row:
    """By scikit-learn. A sample that got no prediction counts as wrong."""
    labels, called = np.array(labels, str), np.array(classes)[np.nan_to_num(scores).argmax(axis=1)]
    called[np.isnan(scores).any(axis=1)] = ""
    present, ranked = np.unique(labels), np.nan_to_num(scores, nan=1 / len(classes))
    areas = [roc_auc_score(labels == c, ranked[:, classes.index(c)]) for c in present]
    bsr = recall_score(labels, called, labels=present, average="macro")
    return {f"{name}|BSR": bsr, f"{name}|AUC": float(np.mean(areas))}


def scored(name: str, model: SavedModel, new: AnnData) -> Row:
    table = dcltool.predict(model, new, max_absent=1)
    scores = table[[f"score_{c}" for c in model.classes]].to_numpy(float)
    return measures(name, new.obs["label"], model.classes, scores)


def unlabelled(adata: AnnData) -> AnnData:
    return AnnData(adata.X, adata.obs.drop(columns="label"), adata.var)


def by_mix(model: SavedModel, new: AnnData) -> SavedModel:
    mix = new.obs["label"].value_counts(normalize=True).to_dict()
    return dcltool.calibrate(model, unlabelled(new), mix=mix, max_absent=1)


def control_of(model: SavedModel) -> str:
    """Where no class is named like a control, it is the first."""
    return model.classes[only_control(model.classes) or 0]


def on_controls(model: SavedModel, new: AnnData, count: int, seed: int) -> tuple[Any, Any]:
    """The model as calibrated on so many controls, and the other subjects' samples. Both are None
    unless five controls are left to score."""
    people, control = new.obs.get("subject", new.obs_names.to_series()), control_of(model)
    if len(controls := people[new.obs["label"] == control].unique()) < count + 5:
        return None, None
    drawn = people.isin(np.random.default_rng(seed).permutation(np.array(controls))[:count])
    local = unlabelled(new[drawn & (new.obs["label"] == control)])
    return dcltool.calibrate(model, local, mix={control: 1}, max_absent=1), new[~drawn]


def adapted(model: SavedModel, new: AnnData, counts: tuple[int, ...]) -> Row:
    row = scored("Frozen", model, new) | scored("Class mix", by_mix(model, new), new)
    for count in counts:
        draws = (on_controls(model, new, count, seed) for seed in range(DRAWS))
        each = [scored(f"{count} controls", local, rest) for local, rest in draws if local]
        row |= pd.DataFrame(each).mean().to_dict()
    return row


def peers(whole: AnnData, name: str) -> Row:
    """On dcltool's plain preprocessing, of the training cohorts together or of each apart."""
    cohort = validation_of((whole, {"label": "label"}), 0).analysis.cohort
    samples, sites = cohort.samples, cohort.obs["cohort"].to_numpy()
    fold = Fold(1, 1, np.flatnonzero(sites != name), np.flatnonzero(sites == name))
    train, own = samples.take(fold.train), np.zeros(samples.X.shape)
    pooled = dcltool.Preprocessor().fit(train.X, train.strata)
    for rows in (np.flatnonzero(sites == site) for site in set(sites)):
        one = dcltool.Preprocessor(max_missing=1, normalize="none")
        values = one.fit_transform(samples.X[rows])
        own[np.ix_(rows, one.kept_)] = values
    both = pooled.transform(samples.X), np.ascontiguousarray(own[:, pooled.kept_])
    found, classes = glmnet_scores(samples, [(fold, X) for X in both]), samples.target.strata_names
    labels = np.array(classes)[samples.strata[fold.test]]
    plain = measures("cv.glmnet", labels, classes, found[0])
    return plain | measures("cv.glmnet, standardised", labels, classes, found[1])


def one_cohort(whole: AnnData, name: str) -> Row:
    found = dcltool.discover(whole, **ROLES, test_cohort=name, permutations=0, max_absent=1)
    (training, new), metrics = apart(whole, name), found.metrics
    row = adapted(found.model, new, (10, 20)) | peers(whole, name)
    row |= scored("Without --cohort", dcltool.fit(training, label="label", **SEARCH), new)
    within, theirs = metrics.get("within_cohorts", metrics), found.summary["external"]["metrics"]
    for title, own in (("Claimed", within), ("Other patients", theirs["calibrated"])):
        row |= {f"{title}|{key.upper()}": own[key]["value"] for key in ("bsr", "auc")}
    if "within_cohorts" in metrics:
        for title, (own, new) in {
            "frozen": (metrics, theirs),
            "calibrated": (metrics["calibrated"], theirs["calibrated"]),
        }.items():
            row |= {f"Headline|{title}": own["bsr"]["value"], f"Next|{title}": new["bsr"]["value"]}
    return row


def by_study(table: pd.DataFrame) -> pd.DataFrame:
    means = table.groupby(level=0).mean().dropna(how="all")
    return pd.concat([means, means.mean().to_frame("Mean").T])


def show(title: str, table: pd.DataFrame, form: str = "{:.3f}") -> None:
    print(f"\n| {title} |", " | ".join(table), "|\n" + "|---" * (table.shape[1] + 1) + "|")
    for name, row in table.iterrows():
        cells = ("" if np.isnan(value) else form.format(value) for value in row)
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


def next_cohort() -> None:
    table = each_cohort(one_cohort)
    ways = ["Claimed", "Frozen", "Class mix", "Other patients", "10 controls", "20 controls"]
    ways += ["Without --cohort", "cv.glmnet", "cv.glmnet, standardised"]
    for metric in ("BSR", "AUC"):
        own = table[[f"{way}|{metric}" for way in ways]].set_axis(ways, axis=1)
        show(metric, by_study(own))
        for way in ("10 controls", "20 controls"):
            same = by_study(own[own[way].notna()]).loc["Mean"]
            print(
                f"In the {own[way].count()} cohorts with {way}: {same['Frozen']:.3f} frozen, and "
                f"{same['Class mix']:.3f} by the class mix."
            )
    names = [f"{a}|{b}" for b in ("frozen", "calibrated") for a in ("Headline", "Next")]
    pairs = table[names].dropna()
    show("BSR", by_study(pairs).rename(columns=lambda name: name.replace("|", ", ")))
    errors = (pairs.iloc[:, ::2] - pairs.iloc[:, 1::2].to_numpy()).abs().mean()
    print("A single cohort is off by {:.3f} frozen, and {:.3f} calibrated.".format(*errors))


def one_screening(whole: AnnData, name: str) -> Row:
    """The specificity among the same controls, with 5% or 50% of cases around them."""
    training, new = apart(whole, name)
    model, rows = dcltool.fit(training, **ROLES, **SEARCH), []
    control, rng = control_of(model), np.random.default_rng(0)
    for seed in range(DRAWS):
        local, rest = on_controls(model, new, 10, seed)
        if not local or len(model.classes) > 2 or (rest.obs["label"] == control).sum() < 19:
            return {}
        well, ill = (np.flatnonzero((rest.obs["label"] == control) == is_) for is_ in (1, 0))
        well, row = rng.permutation(well)[: len(ill)], {}
        for share in (0.5, 0.05):
            cases = rng.permutation(ill)[: max(1, round(len(well) * share / (1 - share)))]
            cohort = rest[np.append(well, cases)]
            even = {"mix": {control: 0.5}, "max_absent": 1, "subject": "none"}
            centred = dcltool.calibrate(model, unlabelled(cohort), **even)
            for way, each in (("10 controls", local), ("Taken as balanced", centred)):
                called = dcltool.predict(each, cohort, max_absent=1)["predicted"][: len(well)]
                row[f"{way}, {share:.0%} cases"] = (called == control).mean()
        rows.append(row)
    return pd.DataFrame(rows).mean().sort_index().to_dict()


def one_shift(whole: AnnData, name: str) -> Row:
    """How often `predict` calls samples shifted: a new cohort's, and the training cohort's own."""
    training, new = apart(whole, name)

    def flagged(model: SavedModel, adata: AnnData) -> bool:
        return bool(dcltool.predict(model, adata, max_absent=1)["cohort_shifted"].any())

    model = dcltool.fit(training, **ROLES, **SEARCH)
    lost = scored("", by_mix(model, new), new)["|BSR"] - scored("", model, new)["|BSR"] >= 0.05
    which = "New cohort, calibration gains 0.05 or more" if lost else "New cohort, it gains less"
    row, same = {which: float(flagged(model, new))}, []
    people = pd.factorize(new.obs.get("subject", new.obs_names))[0]
    for seed in range(DRAWS) if people.max() >= 50 else ():
        half = np.random.default_rng(seed).permutation(people.max() + 1)[people] % 2 == 0
        own, rest = dcltool.fit(new[half].copy(), **ROLES, **SEARCH, params={"fdr": 1}), new[~half]
        controls = rest[rest.obs["label"] == control_of(own)]
        after = flagged(by_mix(model, new[half]), rest)
        same.append([flagged(own, rest), flagged(own, controls), after])
    names = "Same cohort", "Same cohort, controls only", "New cohort, after calibration"
    return row | (dict(zip(names, np.mean(same, axis=0), strict=True)) if same else {})


def one_simulation(seed: int, count: int, effect: float) -> Row:
    """Cohorts of 60, with 15% and 85% of cases by turns. In each, a protein has its own level."""
    rng, parts = np.random.default_rng(seed), {}
    for number in range(count):
        size = {"subjects": 102, "visits": 1, "features": 200, "effect": effect}
        part = dcltool.example("simulated", seed=count * seed + number, disease=seed, **size)
        rare = (part.obs["label"] == ("case", "control")[number % 2]).to_numpy()
        part = part[~rare | (rare.cumsum() <= 9)].copy()
        part.X *= np.exp2(rng.normal(0, 1, part.n_vars))
        parts[str(number)] = part
    whole = anndata.concat(parts, label="cohort", uns_merge="first")
    del whole.obs["batch"]
    found = dcltool.discover(whole, **ROLES, repeats=1, seed=seed)
    metrics, verdict = found.metrics, found.summary["verdict"]
    plain = dcltool.evaluate(whole, label="label", recipe="discover", repeats=1).metrics
    scores = {"Frozen": metrics, "Calibrated": metrics["calibrated"]}
    scores |= {"Within": metrics["within_cohorts"], "Without --cohort": plain}
    claimed = not verdict["headline"].startswith("Not distinguishable")
    return {name: own["bsr"]["value"] for name, own in scores.items()} | {"Claims markers": claimed}


def noise() -> None:
    rows = {}
    for count, effect, runs in ((2, 0, 300), (4, 0, 300), (4, 1.2, 50)):
        each = (delayed(_quietly)(one_simulation, seed, count, effect) for seed in range(runs))
        rows[f"{count}, {effect}, {runs}"] = pd.DataFrame(Parallel(-1)(each)).mean()
    show("Cohorts, effect, runs", pd.DataFrame(rows).T)


RULES: dict[str, dict[str, Any]] = {
    "Nothing": {},
    "Nothing added to the variances in the search": {"methods.search.FLOOR": 0},
    "No allowance for a sample that reads higher": {"methods.discriminant.moments.DRIFT": 0},
    "Clipping as within one cohort": {"methods.classifiers.lda.WIDE": 1},
    "No need for the cohorts to agree": {"engine.evidence.confirmed_share": lambda *_: 1},
    "Gaps are never taken for low values": {"preprocessing.cohorts.FADING": -2},
    "No logarithm of values with a background": {
        f"preprocessing.{module}.has_background": lambda _: False
        for module in ("cohorts", "calibration")
    },
    "Local spreads are not shrunk": {"preprocessing.calibration.PRIOR": 0.01},
    "The cut-off may be any distance from controls": {"preprocessing.calibration.MARGIN": 100},
}


def one_rule(whole: AnnData, name: str, changes: dict[str, Any]) -> Row:
    training, new = apart(whole, name)
    with ExitStack() as stack:
        for place, value in changes.items():
            stack.enter_context(patch(f"dcltool.{place}", value))
        return adapted(dcltool.fit(training, **ROLES, **SEARCH), new, (10,))


def rules() -> None:
    rows = {name: by_study(each_cohort(one_rule, c)).loc["Mean"] for name, c in RULES.items()}
    table = pd.DataFrame(rows).T
    show("Change", table.rename(columns=lambda name: name.replace("|", ", ")))


def home() -> None:
    """What a model that is built to travel costs within a single cohort."""
    rows = {}
    for name, tasks in {"The ten sets": ten(), "The further sets": further()}.items():
        for adata, _ in tasks.values():
            adata.obs["site"] = "here"
        for way, more in {"Without --cohort": {}, "With --cohort": {"cohort": "site"}}.items():
            runs = (delayed(one_set)((a, roles | more), "", {}) for a, roles in tasks.values())
            rows.setdefault(name, {})[way] = np.mean(Parallel(-1)(runs))
    show("BSR in cross-validation", pd.DataFrame(rows).T)


def shifts() -> None:
    table = each_cohort(one_shift)
    show("Samples", pd.DataFrame({"Cohorts": table.count(), "Flagged": table.mean()}), "{:.3g}")


PARTS = {
    "next": next_cohort,
    "screening": lambda: show("Specificity", by_study(each_cohort(one_screening))),
    "shifts": shifts,
    "noise": noise,
    "rules": rules,
    "home": home,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
