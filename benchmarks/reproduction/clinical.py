"""COVID-19 and scleroderma, as in Tsai et al., under three protocols.

Two of them fit a step on the test samples' labels. They exist here only, to show what that does.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from anndata import AnnData
from real_data import load
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedShuffleSplit

import dcltool
from dcltool.data.analysis import prepare, record_of
from dcltool.engine.classes.metrics import BSR
from dcltool.engine.model import Model
from dcltool.engine.recipe import Recipe, Step
from dcltool.engine.samples import Samples
from dcltool.engine.workers import as_finished
from reproduction import table
from reproduction.shared_folds import held_out

CLASSIFIERS: dict[str, dict] = {"rf": {"n_trees": 100}, "svm": {}}
DRAWS, SPLITS = 5, 4
LAMBDAS = (1, 0.1, 0.01, 0.001, 0.0001, 0.00001, 0)
# The mean of TPR and TNR in Tables 5 (random forest) and 6 (SVM).
TABLES_5_AND_6 = {
    "all proteins": (0.73, 0.44),
    "pca": (0.855, 0.555),
    "mds": (0.485, 0.38),
    "isomap": (0.535, 0.515),
    "lle": (0.56, 0.59),
    "tsne": (0.48, 0.535),
    "umap": (0.655, 0.495),
    "rf-mdg": (0.77, 0.67),
    "rf-rfe": (0.925, 0.86),
    "svm-rfe": (0.84, 0.90),
    "dcldl": (1.0, 1.0),
}
# Tables 3 and 4, with two misprinted symbols corrected.
PAIRS = {
    (
        "mild",
        "severe",
    ): "IGFBP6 NAP1L1 IGLV4-3 MYL9 CCDC158 APOM IGHV3-30-5 IGFBP4 ORM2 AZGP1 IGLV4-60",
    (
        "fatal",
        "severe",
    ): "MCAM IGLV5-39 LILRA2 CAVIN2 IGKV1-13 FERMT3 IGLV2-8 CCDC158 IGHV1-2 CRP S100A9",
}
SHU = (
    "CETP FETUB AZGP1 ORM1 ORM2 PF4 PPBP LRG1 LGALS3 LAMP1 MT1 ST1 S100A9 S100A8 S100A4 IGLV3-27 "
    "CFP CRP FT1 FT4 COLEC10"
)


def _fitted_on_all(model: Model, samples: Samples, draw: int, shuffle: bool) -> list[float]:
    """Fit the steps to every sample, and only then split 80:20 for the classifiers."""
    target, rng = samples.target, np.random.default_rng(draw)
    target = target.shuffled(samples.subjects, samples.cohort, rng) if shuffle else target
    X, y = model.fit(replace(samples, outcome=target), draw)[1], target.y
    X = (X - X.mean(axis=0)) / np.sqrt(X.var(axis=0).mean()) if model.reducer else X
    splits = list(StratifiedShuffleSplit(SPLITS, test_size=0.2, random_state=draw).split(X, y))
    scores = []
    for name, params in CLASSIFIERS.items():
        classifier = Step.of("classifier", name, params).build()
        predicted = [classifier.fit(X[a], y[a]).predict(X[b]) for a, b in splits]
        truth = np.concatenate([y[b] for _, b in splits])
        scores.append(balanced_accuracy_score(truth, np.concatenate(predicted)))
    return scores


@dataclass(frozen=True)
class Study:
    adata: AnnData
    preprocess: dict[str, Any]
    hidden: int

    def dcldl(self, lam: float) -> Step:
        return Step.of("reducer", "dcldl", {"hidden": self.hidden, "lam": lam})

    def protocols(self, step: Step | None, panel: list[str] | None = None) -> list[str]:
        """ "RF / SVM" when fitted on all samples, the same when shuffled, and inside the fold."""
        recipe = Recipe(Step.of("preprocess", "preprocess", self.preprocess))
        recipe = recipe.with_steps(step) if step else recipe
        record = record_of(self.adata, {"label": "label"})
        analysis = prepare(self.adata, record, {"": recipe}, {"device": "auto", "features": panel})
        model = analysis.model()
        tasks = [
            (model, analysis.cohort.samples, d, s) for s in (False, True) for d in range(DRAWS)
        ]
        leaky = np.reshape(
            [scores for _, (scores, _) in sorted(as_finished(_fitted_on_all, tasks, -1))],
            (2, DRAWS, -1),
        )
        inside = held_out(self.adata, recipe, CLASSIFIERS, "kfold", panel, label="label")
        columns = [*leaky.mean(axis=1), [BSR.value(h) for h in inside.values()]]
        return ["{:.2f} / {:.2f}".format(*column) for column in columns]

    def inputs(self) -> dict[str, list[str]]:
        steps: dict[str, Step | None] = {"all proteins": None}
        for name in ("pca", "mds", "isomap", "lle", "tsne", "umap"):
            steps[name] = Step.of("reducer", name, {"n_components": 3})
        for name in ("rf-mdg", "rf-rfe", "svm-rfe"):
            steps[name] = Step.of("selector", name, {"n_features": 10})
        return {name: self.protocols(s) for name, s in (steps | {"dcldl": self.dcldl(0.1)}).items()}

    def prepared(self) -> AnnData:
        return dcltool.preprocess(self.adata, label="label", copy=True, **self.preprocess)

    def sweep(self) -> str:
        rows, adata = [], self.prepared()
        for lam in LAMBDAS:
            dcltool.reduce(adata, "dcldl", params=self.dcldl(lam).params)
            z, y = adata.obsm["X_dcldl"], adata.obs["label"].to_numpy()
            within = np.mean([z[y == c].var(axis=0).sum() for c in set(y)]) / z.var(axis=0).sum()
            rows.append([f"{lam:g}", f"{np.sqrt(within):.3f}", *self.protocols(self.dcldl(lam))])
        header = ["λ", "Spread within classes / all", *HEADER]
        return table("The λ sweep of Figure 14; BSR as RF / SVM", header, rows)

    def groups(self) -> Any:
        adata = self.prepared()
        dcltool.select(adata, "dcldl", hidden=self.hidden, n_models=100)
        return dcltool.feature_groups(adata)


HEADER = ["Fitted on all samples", "The same, labels shuffled", "Fitted inside the fold"]


def scleroderma() -> list[str]:
    study = Study(load("scleroderma"), {"log": 10, "scale": "minmax"}, hidden=32)
    rows = [
        [n, "{:.2f} / {:.2f}".format(*TABLES_5_AND_6[n]), *r] for n, r in study.inputs().items()
    ]
    top = study.groups().query("`class` == 'ACA+' and versus == '' and rank <= 5")
    paper = {"up": "HV372, KV108, HEG1", "down": "LAMP2, S22AE, SMRC1, SARDH, RHG30"}
    markers = [
        [d, names, ", ".join(top["symbol"][top["direction"] == d])] for d, names in paper.items()
    ]
    return [
        table("BSR as RF / SVM. Chance is 0.50", ["Input", "Paper", *HEADER], rows),
        study.sweep(),
        table("Biomarkers, strongest first", ["In ACA+", "Paper", "dcltool's first five"], markers),
    ]


def covid() -> list[str]:
    adata = load("covid_cohort1")
    study = Study(adata, {"log": 10, "scale": "minmax", "max_missing": 0.3}, hidden=45)
    panel = list(adata.var_names[adata.var["symbol"].isin(SHU.split())])
    rows = study.inputs() | {f"Shu's panel ({len(panel)} found)": study.protocols(None, panel)}
    groups, markers = study.groups(), []
    for (first, second), names in PAIRS.items():
        own = groups[(groups["class"] == first) & (groups["versus"] == second)]
        ours = own.loc[own["score"].abs().nlargest(11).index, "symbol"].astype(str).tolist()
        shared = (", ".join(s for s in ours if s in o.split()) or "none" for o in (names, SHU))
        markers.append([f"{first}, {second}", ", ".join(ours), *shared])
    header = ["Pair", "dcltool's first eleven", "Also in the paper's", "Also in Shu's"]
    return [
        table(
            "BSR as RF / SVM. Chance is 0.25",
            ["Input", *HEADER],
            ([n, *r] for n, r in rows.items()),
        ),
        study.sweep(),
        table("Biomarkers of Tables 3 and 4", header, markers),
    ]
