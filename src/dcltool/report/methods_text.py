"""A paragraph for a paper's methods section, from the content of metrics.json."""

from typing import Any

from dcltool.engine.targets import target_of
from dcltool.errors import counted
from dcltool.report.result import target_part
from dcltool.report.wording import people

_SCALING = {
    "zscore": "standardised to zero mean and unit variance",
    "minmax": "scaled to 0–1 over the whole matrix",
    "minmax-feature": "scaled to 0–1 per feature",
    "none": "left unscaled",
}
_IMPUTATION = {
    "low": "half the feature's lowest value",
    "median": "the feature's median",
    "min": "the feature's lowest value",
    "zero": "zero",
}
_WARNINGS = {
    "missingness": "The pattern of missing values alone also predicted the {noun}.",
    "batch": "{noun} was confounded with batch.",
    "label_copy": "At least one feature followed the label almost exactly.",
    "duplicates": "Near-duplicate samples were treated as one subject.",
}


def methods_paragraph(summary: dict[str, Any], protocol: str) -> str:
    versions, size = summary["versions"], summary["input"]
    sentences = [
        f"Data on {counted(size['features'], 'feature')} in {people(size)} were analysed with "
        f"dcltool {versions['dcltool']} (Python {versions['python']}, scikit-learn "
        f"{versions['scikit-learn']}, NumPy {versions['numpy']}; seed {summary['seed']}).",
        _preprocessing(summary),
        *(_step(method) for method in summary["methods"] if method["slot"] != "preprocess"),
        *_search(summary),
        f"Performance was estimated as follows. {protocol}",
        *_measures(summary),
    ]
    return " ".join(sentences)


def _preprocessing(summary: dict[str, Any]) -> str:
    options, logs = summary["recipe"]["preprocess"]["params"], summary["validation"]["log"]
    impute = options["impute"]
    if impute == "auto":
        impute = "low" if summary["input"]["label_free"] else "median"
    log = max(logs, key=logs.get)
    steps = [] if log == "no logarithm" else [f"transformed as {log}"]
    steps += [] if options["normalize"] == "none" else [f"{options['normalize']}-normalised"]
    said = f"Values were {' and '.join(steps)}. " if steps else ""
    if summary["input"]["missing_share"]:
        said += (
            f"Features missing in more than {options['max_missing']:.0%} of the samples of every "
            f"{target_of(summary).stratum} were removed, and gaps were filled with "
            f"{_IMPUTATION[impute]}. "
        )
    return f"{said}Features were {_SCALING[options['scale']]}."


def _step(method: dict[str, str]) -> str:
    cited = f" ({method['citation']})" if method["citation"] else ""
    about = method["summary"].rstrip(".")
    return f"The {method['slot']} was {method['name']}: {about[0].lower()}{about[1:]}{cited}."


def _search(summary: dict[str, Any]) -> list[str]:
    sentences = []
    if tuned := summary["validation"]["tuned"]:
        sentences.append(f"Cross-validation within each training set chose {', '.join(tuned)}.")
    if discovery := summary.get("discovery"):
        sentences.append(
            f"The final panel of {counted(len(discovery['panel']), 'feature')} (of at most "
            f"{discovery['max_features']}) came from running this search on all samples. Its "
            f"stability across the folds was {discovery['stability_index']:.2f} (Nogueira et al. "
            "2018, JMLR 18(174):1–54)."
        )
    return sentences


def _measures(summary: dict[str, Any]) -> list[str]:
    metrics, shuffles = summary["metrics"], summary["validation"]["permutations"]

    def shown(score: dict[str, Any]) -> str:
        return "{:.2f} (95% interval {:.2f}–{:.2f})".format(score["value"], *score["ci"])

    primary = (target := target_of(summary)).primary
    main = {each.name: shown(metrics[each.name]) for each in target.metrics}
    sentences = [
        target_part(target.kind, "wording").measures(metrics, main),
        "Intervals are from a Bayesian bootstrap of the subjects (Rubin 1981, "
        "doi:10.1214/aos/1176345338).",
    ]
    if shuffles:
        sentences.append(
            f"The whole procedure was repeated on {counted(shuffles, 'permutation')} of the labels "
            f"(p = {metrics[primary.name]['p_value']:.3g})."
        )
    failed = (check["name"] for check in summary["checks"] if check["status"] == "warning")
    sentences += [_WARNINGS[name].format(noun=target.noun).capitalize() for name in failed]
    if external := summary.get("external"):
        sentences.append(
            "Applied unchanged to a separate cohort of "
            f"{counted(external['test']['subjects'], 'subject')}, the final model reached a "
            f"{primary.label} of {shown(external['metrics'][primary.name])}."
        )
    return sentences
