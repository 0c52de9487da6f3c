"""Built-in selectors."""

from dataclasses import replace

from dcltool.limits import MAX_PANEL
from dcltool.methods import built_in, dcldl, networks
from dcltool.methods.classifiers import CLASS_WEIGHT, FOREST_CITATION, SVM_C, TREES
from dcltool.methods.ordered import variants
from dcltool.plugin import N_FEATURES, Method, Param, hookimpl

_STEP = Param(
    "step",
    "float",
    0.1,
    "Features removed per round: a share of those left if below 1, else a count.",
    positive=True,
    advanced=True,
)
_SEARCH = (
    "a forward search. Candidates had to correlate with the {} in a moderated F test that allowed "
    "for repeated samples, after Benjamini and Hochberg's correction. They were added one at a "
    "time, each for what it explained beyond those before it"
)
_DECOYS = "stability selection with shuffled decoy features"
IFR_PARAMS = (
    Param("n_features", "int", 0, "Size of the whole panel; 0 searches for each pair's.", low=0),
    SVM_C,
    Param("cutoff", "float", 0.75, "Validation BSR that a round must reach.", low=0, high=1),
    Param("folds", "int", 5, "Partitions in each repeat.", low=2, advanced=True),
    Param("repeats", "int", 10, "Times the subjects are partitioned.", low=1, high=1000),
    Param("max_rounds", "int", 20, "Most rounds in a partition.", low=1, high=10_000),
    replace(CLASS_WEIGHT, default="balanced", advanced=True),
)


@hookimpl
def dcltool_selectors() -> list[Method]:
    return [
        built_in(
            "forward",
            "Forward",
            "Among the features that are related to the outcome, add one at a time the one that "
            "adds most to those before it. It may keep nothing.",
            Param("n_features", "int", 0, "Size of the panel; 0 chooses it.", 0, MAX_PANEL),
            Param("max_features", "int", 20, "Largest size to choose.", 1, MAX_PANEL),
            Param(
                "fdr",
                "float",
                0.2,
                "Highest false discovery rate of a candidate; 1 admits all.",
                positive=True,
                high=1,
            ),
            phrase="a forward search. Candidates had to differ between the classes in a "
            "moderated F test, with one value for each subject and class, after Benjamini "
            "and Hochberg's correction. They were added one at a time, each for what it "
            "added to the separation of the classes by those before it",
            variants=variants(
                "OrderedForward", _SEARCH.format("outcome"), _SEARCH.format("martingale residuals")
            ),
        ),
        built_in(
            "ifr-ssvm",
            "IFR",
            "Iterative feature removal with sparse SVMs: one feature set per pair of classes.",
            *IFR_PARAMS,
            citation=networks.SHARMA,
            max_samples=10_000,
            phrase="iterative feature removal with sparse support vector machines",
        ),
        built_in(
            "anova",
            "ANOVA",
            "Rank each feature on its own, by the one-way ANOVA F statistic.",
            N_FEATURES,
            phrase="their one-way ANOVA F statistic",
        ),
        built_in(
            "stability",
            "Stability",
            "Keep what is picked on subsamples more often than decoys are. It may keep nothing.",
            Param("n_features", "int", 0, "Most features to keep; 0 sets no limit.", low=0),
            Param("fdr", "float", 0.1, "Highest estimated false share.", positive=True, high=1),
            Param("decoy_sets", "int", 20, "Shuffled copies of the features.", low=1, high=1000),
            Param("subsamples", "int", 20, "Halves fitted for each set.", low=5, high=1000),
            citation="Meinshausen and Bühlmann 2010, doi:10.1111/j.1467-9868.2010.00740.x; "
            "Hédou et al. 2024, doi:10.1038/s41587-023-02033-x",
            phrase=_DECOYS,
            variants=variants("OrderedStability", _DECOYS),
        ),
        built_in(
            "svm-rfe",
            "SVMRFE",
            "Fit a linear SVM, remove the features with the smallest weights, and repeat.",
            N_FEATURES,
            SVM_C,
            _STEP,
            citation="Guyon et al. 2002, doi:10.1023/A:1012487302797",
            max_samples=10_000,
            phrase="recursive feature elimination with a linear support vector machine",
        ),
        built_in(
            "rf-rfe",
            "RFRFE",
            "Fit a random forest, remove the least important features, and repeat.",
            N_FEATURES,
            replace(TREES, default=200),
            replace(_STEP, default=0.4),
            citation=FOREST_CITATION,
            phrase="recursive feature elimination with a random forest",
        ),
        built_in(
            "rf-mdg",
            "RFMDG",
            "Rank by a random forest's mean decrease in Gini impurity.",
            N_FEATURES,
            replace(TREES, default=500),
            citation=FOREST_CITATION,
            phrase="their mean decrease in Gini impurity in a random forest",
        ),
        built_in(
            "dcldl",
            "DCLDLSelector",
            "Trace the largest weights of center-loss networks from each class back to features.",
            N_FEATURES,
            Param("top_units", "int", 4, "Units followed per sign in each layer.", low=1),
            Param("top_features", "int", 10, "Features taken per sign from a unit.", low=1),
            # Predictions settle early, but the order of the weights needs the optimum.
            *(replace(p, default=300) if p.name == "epochs" else p for p in dcldl.NETWORK),
            citation=dcldl.CITATION,
            phrase="tracing back the weights of an ensemble of center-loss neural networks (DCLDL)",
        ),
    ]
