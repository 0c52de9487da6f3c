"""The options that Python takes as keywords, in the groups that commands share."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, TypedDict

from dcltool.limits import MAX_PANEL
from dcltool.options.declaration import option
from dcltool.plugin.declaration import Estimator

if TYPE_CHECKING:
    from anndata import AnnData

    from dcltool.validation.ledger import Progress
    from dcltool.validation.shards import Shards

File = str | os.PathLike[str]
Names = Sequence[str] | str
_FORGET = "The word none forgets what an earlier step set."
N_FEATURES = option("Size of the panel", "By default, the method's own.", "int", metavar="K")

# fmt: off
GeneMap = Annotated[File | None, option(
    "Table of features and their genes", "Such as a microarray's probe annotation.",
    flags=("--map",), file="txt", section="more")]
MaxAbsent = Annotated[float, option(
    "Share of the model's weight that new samples may lack", "A feature that was not measured gets "
    "its training median. Samples are refused if such features carry more of the model than this.",
    "float", 0.4, low=0, high=1, section="extras")]
BySymbol = Annotated[bool, option(
    "Match features by gene symbol", "For files from different platforms, which name the same "
    "gene or protein differently.", "bool", False, section="extras")]
Only = Annotated[Mapping[str, Any] | Names | None, option(
    "Use only these samples", f"A column and its values, such as stage=mild,severe. {_FORGET}",
    metavar="COL=V1,V2", repeatable=True, section="samples")]
Specificity = Annotated[float | None, option(
    "Specificity to aim for", "Such as 0.9. A threshold is set for it, which takes six times as "
    "long.", "float", low=0.01, high=0.999, section="extras")]
AllowPatientData = Annotated[bool, option(
    "Save the model even if it holds patients' values", "That is so with mds, isomap, lle, tsne or "
    "umap, and with batch correction where a batch holds one patient. Anyone who gets such a model "
    "can read those values.", "bool", False, section="extras")]
Test = Annotated["AnnData | None", option(
    "Second cohort", "Other patients on whom the final model is scored, with the same names for "
    "features, columns and classes.", metavar="OTHER.h5ad", file="h5ad")]
Outcome = Annotated[str | None, option(
    "Column with each sample's number", "In place of a class, such as the age or a dose.",
    metavar="COL", section="outcome")]
Time = Annotated[str | None, option(
    "Column with the time to the event", "For survival: the time from the sampling to the event, "
    "or else to the last contact.", metavar="COL", section="outcome")]
Event = Annotated[str | None, option(
    "Column that says whether the event happened", "With 1 and 0, yes and no, or dead and alive. "
    "For other codes, add the one that means an event, as in status=2.", metavar="COL[=VALUE]",
    section="outcome")]
Bins = Annotated[Sequence[float] | str | None, option(
    "Class edges, for a numeric class column", "0,8,16 gives the classes above 0 up to 8, and "
    f"above 8 up to 16. {_FORGET}", metavar="0,8,16", section="samples")]
Jobs = Annotated[int, option(
    "Cores to use", "-1 takes all. The result is the same.", "int", 1, low=-1, high=1024)]


class People(TypedDict, total=False):
    label: Annotated[str | None, option(
        "Column with each sample's class", "Such as the diagnosis. Needed only once, since the "
        "file remembers it.", metavar="COL")]
    outcome: Outcome
    time: Time
    event: Event
    subject: Annotated[str | None, option(
        "Column that says whose sample it is", "Needed if anyone gave several samples. Without it, "
        "dcltool looks for such a column, and stops to ask where it is unsure. The word none says "
        "that every sample is from another person.", metavar="COL|none", section="samples")]
    batch: Annotated[str | None, option(
        "Column with each sample's batch", f"Such as the plate or run. {_FORGET}",
        metavar="COL", section="samples")]
    cohort: Annotated[str | None, option(
        "Column with each sample's cohort", "Such as the site or study. Each cohort may be on its "
        f"own scale, and each is held out in turn. {_FORGET}", metavar="COL", section="samples")]


class Columns(People, total=False):
    positive: Annotated[str | None, option(
        "Of two classes, the one to detect", "Sensitivity refers to this class. By default, it is "
        "the one that is not named like a control.", metavar="CLASS", section="samples")]
    horizons: Annotated[Sequence[float] | str | None, option(
        "Times at which to predict survival", "Such as 1,3,5, in the units of the time column. By "
        "default, round times by which a quarter, half and three quarters of the events had "
        "happened.", metavar="T1,T2", section="outcome")]
    only: Only
    bins: Bins
    cut: Annotated[float | str | None, option(
        "Edge between early and late", "One of the inner class edges. Early against late is then "
        f"scored too. {_FORGET}", metavar="EDGE", section="samples")]


class Fitting(Columns, total=False):
    seed: Annotated[int | None, option(
        "Random seed", "At first 0, and then remembered. The same seed gives the same result.",
        "int", low=0, high=2**31 - 1, section="samples")]
    device: Annotated[str, option(
        "Where networks train", "", "choice", "auto", choices=("auto", "cpu", "cuda"))]


class Parameters(TypedDict, total=False):
    params: Annotated[Mapping[str, Any] | None, option(
        "A method's parameter", "Such as impute=min, or METHOD.NAME=VALUE where several have it.",
        flags=("--param", "-p"), metavar="NAME=VALUE", repeatable=True, section="extras")]


class Tuning(Parameters, total=False):
    tune: Annotated[Mapping[str, Any] | None, option(
        "Parameter to tune", "Each training fold chooses among the candidates, so the score covers "
        "the choosing.", metavar="NAME=V1,V2", repeatable=True)]


class Methods(TypedDict, total=False):
    selector: Annotated[str | Estimator | None, option(
        "Feature selection", "In place of the file's own.", metavar="NAME|none")]
    n_features: Annotated[int | None, N_FEATURES]
    reducer: Annotated[str | Estimator | None, option(
        "Dimension reduction", "In place of the file's own.", metavar="NAME|none")]
    classifier: Annotated[str | Estimator | None, option(
        "Classifier", "The model. By default, logistic, or ridge for a number or for survival.",
        metavar="NAME")]
    features: Annotated[Iterable[str] | File | None, option(
        "A panel that was chosen elsewhere", "The panel from discover or select, or one feature on "
        "each line. It takes the place of the file's feature selection, and cannot be scored on "
        "the patients that chose it.", file="txt")]


class Including(TypedDict, total=False):
    include: Annotated[Names | None, option(
        "Clinical columns to put into the model", "Such as age,sex. The panel is chosen for what "
        "it adds to them, and new samples need them too.", "columns", section="extras")]


class Splitting(TypedDict, total=False):
    cv: Annotated[str | None, option(
        "What is held out in turn", "By default, a share of the patients. All samples of a patient "
        "stay on one side.", "choice", choices=("kfold", "loso", "batch"), words=(
        "A share of the patients (k-fold)", "One patient (leave one subject out)", "One batch"))]
    folds: Annotated[int, option("Folds", "How many shares there are.", "int", 5, low=2)]
    repeats: Annotated[int, option(
        "Repeats", "How often the shares are drawn anew.", "int", 3, low=1, high=1000)]


class Running(TypedDict, total=False):
    jobs: Jobs
    progress: "Progress | None"


class Scoring(Splitting, total=False):
    test: Test
    test_cohort: Annotated[Names | None, option(
        "Cohort to set aside", "A value of the column of cohorts. Its patients have no part in the "
        "model, which is then scored on them.", metavar="NAME", repeatable=True, section="samples")]
    permutations: Annotated[int | None, option(
        "Runs with shuffled classes", "These give a p-value. Each takes as long as the real run, "
        "and 999 allow p = 0.001. By default, discover shuffles until the answer is settled, "
        "unless the cohort is large, and evaluate does not shuffle.",
        "int", low=0, high=100_000, section="extras")]
    prevalence: Annotated[float | None, option(
        "Share of cases where the test would be used", "Such as 0.05. Predictive values and the "
        "decision curve are given for it. By default, it is the share in this cohort.",
        "float", low=0.000001, high=0.999999, section="extras")]
    specificity: Specificity
    covariates: Annotated[Names | None, option(
        "Clinical columns to compare with", "Such as age,sex. Shows what the measurements add to "
        "these alone, in the patients who have all of them. For survival, the default is any "
        "columns named age, sex, stage or grade, and the word none declines that.",
        "columns", section="extras")]
    max_absent: MaxAbsent
    by_symbol: BySymbol
    merge: Annotated["Shards | None", option(
        "Shards to join", "Take the work from a shard, or from a folder of them.",
        metavar="PATH", file="data", repeatable=True)]


class Evaluate(Fitting, Including, Methods, Tuning, Scoring, Running, total=False):
    recipe: Annotated[str | None, option(
        "All of the methods as one text", "Such as 'selector=anova n_features=10 classifier=svm', "
        "or discover.")]
    retrain: Annotated[bool, option(
        "Carry only the features over", "Cross-validate the rest in the second cohort.",
        "bool", False)]


class Discover(Fitting, Including, Scoring, Parameters, Running, total=False):
    max_features: Annotated[int, option(
        "Largest panel", "The search takes fewer if there is no evidence for more.",
        "int", 20, low=1, high=MAX_PANEL)]
    selector: Annotated[str | None, option(
        "Feature selection", "In place of the search, such as ifr-ssvm or dcldl.", metavar="NAME")]
    features: Annotated[Iterable[str] | File | None, option(
        "Choose only among these features", "One on each line, such as those that both cohorts "
        "measure.", file="txt")]
    allow_patient_data: AllowPatientData


class Compare(Fitting, Including, Splitting, Running, total=False):
    pass


class Fit(Fitting, Including, Methods, Tuning, total=False):
    specificity: Specificity
    allow_patient_data: AllowPatientData


class Predict(TypedDict, total=False):
    batch: Annotated[str | None, option(
        "Column with each sample's batch", "Only for a model with batch correction, if the column "
        "has another name here.", metavar="COL")]
    max_absent: MaxAbsent
    by_symbol: BySymbol


class Calibrate(TypedDict, total=False):
    label: Annotated[str | None, option(
        "Column with each local sample's class", "If the classes are known.", metavar="COL")]
    outcome: Outcome
    time: Time
    event: Event
    controls: Annotated[bool, option(
        "All local samples are controls", "Such as ten or more healthy donors.", "bool", False)]
    mix: Annotated[Mapping[str, float] | Names | None, option(
        "Share of a class among the local samples", "If only the shares are known. Give one for "
        "each class, such as AD=0.3 and control=0.7. For a number or for survival, the word "
        "training says that the patients are like those who trained the model.",
        metavar="CLASS=SHARE", repeatable=True)]
    subject: Annotated[str | None, option(
        "Column that says whose sample it is", "Needed if anyone gave several samples, and the "
        "column has another name here than in training.", metavar="COL|none", section="samples")]
    only: Only
    max_absent: MaxAbsent
    by_symbol: BySymbol


class Qc(People, total=False):
    only: Only
    bins: Bins
    color: Annotated[Names | None, option(
        "Further columns to colour by", "Such as age,sex. The outcome, batch and cohort are always "
        "shown.", "columns")]


class Reduce(Fitting, Tuning, total=False):
    copy: bool


class Select(Reduce, total=False):
    jobs: Jobs


class Preprocess(Reduce, total=False):
    correct: Annotated[str | None, option(
        "Batch correction", "The method that removes the effect of the batch.", metavar="METHOD")]
    covariates: Annotated[Names | None, option(
        "Columns whose effect the correction removes too", "", "columns")]


class Pathways(TypedDict, total=False):
    gene_map: GeneMap
    gene_column: Annotated[str | None, option(
        "Feature column that holds the genes", "By default, one named like symbol or gene, or else "
        "the features' names.", metavar="COL")]
    min_size: Annotated[int, option("Measured genes that a set needs", "", "int", 1, low=0)]
    method: Annotated[str | None, option(
        "An earlier selection, in place of the latest", "The name of its method.", metavar="NAME")]


class Example(Parameters, total=False):
    seed: Annotated[int, option("Random seed", "Draws other simulated people.", "int", 0, low=0)]
