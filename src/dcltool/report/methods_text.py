"""Prose for a paper's methods section, from the content of metrics.json."""

import re
from typing import Any

from dcltool.engine.targets import target_of
from dcltool.errors import and_list, counted
from dcltool.report.cohorts import methods_sentences
from dcltool.report.modalities import modality_sentences
from dcltool.report.phrases import number, p_text, scale_of
from dcltool.report.result import target_part
from dcltool.report.wording import people, scheme_text
from dcltool.validation.stopping import CLEAR, ENOUGH, MOST

_SCALING = {
    "zscore": "standardised to zero mean and unit variance",
    "minmax": "scaled to 0–1 over the whole matrix",
    "minmax-feature": "scaled to 0–1 per feature",
    "none": "left unscaled",
}
_IMPUTATION = {
    "low": "half the feature's lowest value, as below detection",
    "fading": "half the feature's lowest value in cohorts whose gaps were commonest among the "
    "faintest features, and otherwise with its median",
    "median": "the feature's median",
    "min": "the feature's lowest value",
    "zero": "zero",
}
_WARNINGS = {
    "missingness": "The pattern of missing or zero values alone also predicted the {noun}.",
    "batch": "{noun} was confounded with batch.",
    "depth": "{noun} was confounded with the samples' total counts.",
    "label_copy": "At least one feature followed the outcome almost exactly.",
    "duplicates": "Near-duplicate samples were treated as one subject.",
}
_CHECKED = {
    "missingness": "informative missing values",
    "batch": "confounding with batch",
    "depth": "confounding with the samples' total counts",
    "label_copy": "features that copy the outcome",
    "duplicates": "near-duplicate samples",
}
_STEPS = {
    "correction": "Batch effects were removed by {}.",
    "selector": "Features were selected by {}.",
    "reducer": "Dimensions were reduced by {}.",
    "classifier": "The model was {}.",
}


def methods_paragraphs(summary: dict[str, Any]) -> list[str]:
    """The data, the model, its validation and its performance, in the order of TRIPOD+AI."""
    parts = _data(summary), _model(summary), _validation(summary), _performance(summary)
    return [" ".join(sentences) for sentences in parts]


def _data(summary: dict[str, Any]) -> list[str]:
    size, own = summary["input"], target_part(target_of(summary).kind, "prose")
    missing, sites = size["missing_share"], size.get("cohorts", [])
    sentences = [
        f"The data were {counted(size['features'], 'feature')}, measured in {people(size)}.",
        *(
            f"The analysis left out {counted(count, 'further sample')} {_in_words(reason)}."
            for reason, count in size["left_out"].items()
        ),
        *[f"They came from {counted(len(sites), 'cohort')}: {and_list(sites)}."] * bool(sites),
        *modality_sentences(summary),
        *own.outcome(summary),
        f"Of all values, {100 * missing:.2g}% were missing."
        if missing
        else "No value was recorded as missing.",
    ]
    return [*sentences, _preprocessing(summary)]


def _in_words(reason: str) -> str:
    return reason.replace("outside --only", "outside the subgroup")


def _preprocessing(summary: dict[str, Any]) -> str:
    options, logs = summary["recipe"]["preprocess"]["params"], summary["validation"]["log"]
    impute = options["impute"]
    if impute == "auto":
        impute = "low" if summary["input"]["label_free"] else "median"
    log, cohorts = max(logs, key=logs.get), len(summary["input"].get("cohorts", ()))
    steps = [] if log == "no logarithm" else [f"transformed as {log}"]
    if cohorts > 1 and options["log"] == "auto":
        steps = ["log-transformed in each cohort that had not been"]
    steps += [f"{options['normalize']}-normalised"] * (
        options["normalize"] in ("median", "quantile")
    )
    counts = summary["input"].get("counts")
    said = f"Values were {' and '.join(steps)}. " if steps else ""
    said = said * (not counts or bool(counts["parts"])) + (_counts(summary) if counts else "")
    said += (
        f"Each feature was brought to the same mean and standard deviation within each "
        f"{target_of(summary).stratum} in all training cohorts. A held-out cohort had no part in "
        "that. "
    ) * (cohorts > 1)
    impute = "fading" if cohorts and options["impute"] == "auto" and impute == "median" else impute
    if summary["input"]["missing_share"]:
        said += (
            f"Features missing in more than {options['max_missing']:.0%} of the samples of every "
            f"{target_of(summary).stratum} were removed. "
        ) * (not summary["panel"])
        said += f"Gaps were filled with {_IMPUTATION[impute]}. "
    return f"{said}Features were {_SCALING[options['scale']]}."


def _counts(summary: dict[str, Any]) -> str:
    parts, log = (
        summary["input"]["counts"]["parts"],
        summary["recipe"]["preprocess"]["params"]["log"],
    )
    unit = "counts per million"
    if log != "none":
        unit = f"log{log.replace('auto', '2')} {unit}, with a prior count of 2"
    return (
        f"Read counts{f' of {and_list(parts)}' if parts else ''} were processed as in edgeR. Genes "
        "were filtered by the rule of filterByExpr, with the smallest "
        f"{target_of(summary).stratum} as the group size. Library sizes were corrected by the "
        "trimmed mean of M-values (TMM; Robinson and Oshlack 2010, Genome Biology 11:R25), with "
        f"the mean of the training libraries as the reference. Counts were then converted "
        f"to {unit}. "
    )


def _step(method: dict[str, str], recipe: dict[str, Any]) -> str:
    """A method without a phrase of its own is named, and described in its plugin's words."""
    step = recipe[method["slot"]]
    phrase = method["phrase"] or f"the method {step['method']}. {method['summary'].rstrip('.')}"
    settings = method["name"].removeprefix(step["method"]).strip().removeprefix("(")
    asides = "; ".join(filter(None, [method["citation"], settings.removesuffix(")")]))
    first, stop, rest = phrase.partition(". ")
    return _STEPS[method["slot"]].format(first + f" ({asides})" * bool(asides) + stop + rest)


def _model(summary: dict[str, Any]) -> list[str]:
    recipe, sentences = summary["recipe"], []
    if panel := summary["panel"]:
        sentences.append(
            f"The analysis was held to a list of {counted(len(panel['features']), 'feature')}."
        )
    for method in summary["methods"][1:]:
        sentences.append(_step(method, recipe))
        params = recipe[method["slot"]]["params"]
        if method["slot"] == "selector" and "fdr" in params:
            sentences.append(f"The limit on the false discovery rate was {params['fdr']}.")
    used = {method["name"].split()[0] for method in summary["methods"]}
    if "cohorts" in summary["input"] and "classes" in summary and used & {"forward", "lda"}:
        sentences.append(
            "This was a model for other cohorts: a shift of all of a sample's values together was "
            "added to the covariance as a further source of variation."
        )
    if include := summary.get("include"):
        sentences.append(
            f"The model also had the clinical predictors {and_list(include)}, whose gaps were "
            "filled with the training mean."
            + " Features were selected for what they added to those."
            * bool(recipe["selector"])
        )
    if tuned := [name.replace(".", "'s ") for name in summary["validation"]["tuned"]]:
        sentences.append(f"Cross-validation within each training set chose the {and_list(tuned)}.")
    if discovery := summary.get("discovery"):
        sentences += _final_model(discovery)
    return sentences


def _final_model(discovery: dict[str, Any]) -> list[str]:
    if not (names := [row["name"] for row in discovery["panel"]]):
        return ["Run on all samples, this procedure selected no feature."]
    listed = f": {and_list(names)}" * (len(names) <= 30)
    return [
        f"The final model came from running this procedure on all samples, with a limit of "
        f"{counted(discovery['max_features'], 'feature')}. It selected {len(names):,}{listed}.",
        f"The stability of the selection across the folds was {discovery['stability_index']:.2f} "
        "(Nogueira et al. 2018, JMLR 18(174):1–54).",
        *["The model is given in full as a formula."] * ("formula" in discovery),
    ]


def _validation(summary: dict[str, Any]) -> list[str]:
    validation, versions, test = summary["validation"], summary["versions"], summary["test"]
    if validation["protocol"] == "frozen-model":
        said = f"The model was applied unchanged to a separate cohort of {people(test)}."
    else:
        scheme = re.sub(r", (\d+ repeats?)", r", with \1", scheme_text(validation).rstrip(","))
        said = f"Performance was estimated by {scheme[0].lower()}{scheme[1:]}"
        if carried := validation["carried_features"]:
            said += (
                f", in a separate cohort of {people(test)}. Only the "
                f"{counted(len(carried), 'selected feature')} were carried over to it, and all "
                "other steps were refitted there without the held-out subjects."
            )
        else:
            steps = (
                "preprocessing and selection" if summary["recipe"]["selector"] else "preprocessing"
            )
            said += f". All steps, including {steps}, were refitted without the held-out subjects."
    sentences = [said]
    if validation["scheme"] == "cohort":
        sentences.append(
            "Scores were computed within each cohort, and averaged with equal weights."
        )
    if summary["recipe"]["correction"]:
        sentences.append(
            "A batch that training lacked was corrected with its own held-out samples."
        )
    sentences.append(
        "The 95% intervals are from a Bayesian bootstrap of the subjects (Rubin 1981, "
        "doi:10.1214/aos/1176345338)"
        + (
            ", with allowance for the smaller training sets."
            if validation["scheme"] == "kfold"
            else "."
        )
    )
    what = "labels" if summary["roles"]["label"] else "outcomes"
    if shuffles := validation["permutations"]:
        sentences.append(
            f"The whole procedure was repeated on {counted(shuffles, 'permutation')} of the {what}."
        )
        if summary["metrics"][target_of(summary).primary.name].get("sequential"):
            sentences.append(
                f"This exact sequential test was set to stop once {ENOUGH} permutations had scored "
                f"as well as the true {what}, after {CLEAR} if none had, or else after {MOST}."
            )
    sentences.append(
        f"The analysis used dcltool {versions['dcltool']} (Python {versions['python']}, "
        f"scikit-learn {versions['scikit-learn']}, NumPy {versions['numpy']}; seed "
        f"{summary['seed']})."
    )
    return sentences


def _shown(score: dict[str, Any], like: float | None = None) -> str:
    p = "" if score.get("p_value") is None else f"; permutation p = {p_text(score['p_value'])}"
    value, low, high = (number(each, like) for each in (score["value"], *score["ci"]))
    return f"{value} (95% interval {low} to {high}{p})"


def _performance(summary: dict[str, Any]) -> list[str]:
    metrics, primary = summary["metrics"], (target := target_of(summary)).primary
    main = {
        each.name: _shown(metrics[each.name], scale_of(each.name, metrics[each.name]))
        for each in target.metrics
    }
    sentences = target_part(target.kind, "prose").measures(summary, main)
    found = summary.get("discovery", {})
    if (size := found.get("smallest_within_noise", 0)) < len(found.get("panel", ())):
        sentences += [
            "Smaller panels were scored in the same folds, and the smallest within one standard "
            f"error of the full one had {counted(size, 'feature')}."
        ] * summary["verdict"]["signal"]
    checked = [_CHECKED[c["name"]] for c in summary["checks"] if c["status"] != "skipped"]
    sentences += [f"The data were checked for {and_list(checked)}."] * bool(checked)
    failed = (check["name"] for check in summary["checks"] if check["status"] == "warning")
    sentences += [_WARNINGS[name].format(noun=target.noun).capitalize() for name in failed]
    if external := summary.get("external"):
        sentences.append(
            f"Applied unchanged to a separate cohort of {people(external['test'])}, the final "
            f"model reached {'an' if primary.label == 'R²' else 'a'} {primary.label} of "
            f"{_shown(external['metrics'][primary.name])}."
        )
        sentences += target_part(target.kind, "prose").external(external["metrics"])
    return sentences + methods_sentences(summary)
