"""The commands, in the order of `dcltool --help`."""

from dcltool.io import LAYER
from dcltool.io.readers import TABLE
from dcltool.options import keywords
from dcltool.options.declaration import Command, Option, from_params, option
from dcltool.options.import_keywords import Import
from dcltool.options.simulation import NAMES
from dcltool.plugin.declaration import SLOTS
from dcltool.preprocessing import PREPROCESS


def _output(metavar: str, label: str = "File to write") -> dict[str, Option]:
    flags = ("--output", "-o")
    return {"output": option(label, flags=flags, metavar=metavar, file="output", required=True)}


_IN = {"source": "IN.h5ad"}
_FOLDER, _COHORT = _output("DIR", "Folder to write"), _output("OUT.h5ad")
_SHARD = {"shard": option("Do only this share of the work", "-o is then a file.", metavar="I/N")}
_METHOD = {"method": option("Method", "One of those listed below.", metavar="NAME", required=True)}
_PLOT = {"plot": option("Figure to write", "As PNG, or by the name's ending.", file="output")}

# fmt: off
_FORMULA = {"formula": option(
    "Formula of a linear model", "By default, NAME.formula.tsv beside the model NAME.dcl.",
    file="output")}

IMPORT = Command(
    "import", "Make an .h5ad file of tables or of a vendor's output, and say how they were read.",
    {"files": "FILE..."}, Import, open=True, kinds=("reader",),
    last={"quantity": option("Which of a vendor's quantities", "Such as ibaq.", metavar="NAME")}
    | from_params(LAYER, *TABLE.params) | _COHORT)
QC = Command(
    "qc", "Look for failed samples, duplicates, batch effects and confounding before modelling.",
    _IN, keywords.Qc, last=_FOLDER)
DISCOVER = Command(
    "discover", "Find a small panel and its formula, and say whether to believe them.",
    _IN, keywords.Discover, last=_SHARD | _FOLDER, kinds=("selector",))
PREDICT = Command(
    "predict", "Apply a model from fit or discover to new samples.",
    {"model": "MODEL", "source": "NEW.h5ad"}, keywords.Predict, last=_output("OUT.tsv"),
    first={"subject": option(
        "Column that says whose sample it is", "Only for the interval of the score, if the column "
        "has another name here than in training.", metavar="COL|none")})
CALIBRATE = Command(
    "calibrate", "Adapt a model to another laboratory, from samples that were measured there.",
    {"model": "MODEL", "source": "LOCAL.h5ad"}, keywords.Calibrate,
    last=_FORMULA | _output("MODEL"))
PREPROCESSING = Command(
    "preprocess", "Choose how values are prepared. Without this, the defaults apply.",
    _IN, keywords.Preprocess, from_params(*PREPROCESS.params), _COHORT,
    open=True, kinds=("correction",))
SELECT = Command(
    "select", "Rank the features and choose a panel.", _IN, keywords.Select,
    _METHOD | {"n_features": keywords.N_FEATURES},
    _PLOT | {
        "table": option("Table of every feature, from best to worst", file="output"),
        "groups": option(
            "Also list the features that are up and down in each class",
            "Only for methods with signed scores, such as dcldl and ifr-ssvm.", file="output"),
    } | _COHORT, open=True, kinds=("selector",))
REDUCE = Command(
    "reduce", "Embed the samples in a few dimensions.",
    _IN, keywords.Reduce, _METHOD,
    _PLOT | {"color": option(
        "Column to colour the figure by", "Such as the batch or the age. By default, the outcome.",
        metavar="COL")} | _COHORT, open=True, kinds=("reducer",))
EVALUATE = Command(
    "evaluate", "Score the file's recipe on subjects that it has not seen.",
    _IN, keywords.Evaluate, last=_SHARD | _FOLDER, kinds=SLOTS)
COMPARE = Command(
    "compare", "Score several recipes on the same folds, with their paired differences.",
    _IN, keywords.Compare, last=_FOLDER, kinds=SLOTS,
    first={"recipes": option(
        "Recipes to compare", "Such as 'selector=anova n_features=10 classifier=svm', or discover. "
        "By default, five common ones and the file's own.", flags=("--recipe",), repeatable=True)})
COLLECT = Command(
    "collect", "Compare finished folders of evaluate and discover, in one table and report.",
    {"folders": "RESULTS_DIR..."}, last=_FOLDER,
    first={"datasets": option(
        "The data set's name", "Once for each folder, or once for all. By default, its file's.",
        flags=("--dataset",), metavar="NAME", repeatable=True)})
FIT = Command(
    "fit", "Fit the recipe on all samples, and save it for predict.",
    _IN, keywords.Fit, kinds=SLOTS,
    last=_FORMULA | _output("MODEL"))
PATHWAYS = Command(
    "pathways", "Score gene sets against the features that select chose.",
    _IN, keywords.Pathways, last=_PLOT | _output("OUT.tsv"),
    first={"gmt": option(
        "Gene sets", "In GMT format, as MSigDB offers them.", file="txt", required=True)})
EXPORT = Command(
    "export", "Write the data, embeddings and selections for R, as a SummarizedExperiment.",
    _IN, last=_output("OUT.rds"), kinds=("writer",),
    first={"format": option("Format", "One of those listed below.", default="rds", metavar="NAME")})
EXAMPLE = Command(
    "example", "Write a data set to try things on.",
    {"name": "|".join(NAMES)}, keywords.Example, last=_COHORT, open=True)
