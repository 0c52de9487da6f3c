"""What each of several omics adds, in rows and sentences."""

from typing import Any

from dcltool.engine.targets import target_of
from dcltool.errors import and_list, counted, short
from dcltool.report.phrases import percent, with_interval


def modality_views(summary: dict[str, Any]) -> list[dict[str, Any]]:
    """For the main score and for any separate cohort: a `title`, a `finding`, and `rows` of which
    the first is the heading."""
    if "by_modality" not in summary["metrics"]:
        return []
    views = [_view(summary, summary["metrics"], summary["test"] or summary["input"], "")]
    if theirs := summary.get("external"):
        views.append(_view(summary, theirs["metrics"], theirs["test"], " in the separate cohort"))
    return views


def _view(
    summary: dict[str, Any], metrics: dict[str, Any], size: dict[str, Any], where: str
) -> dict[str, Any]:
    metric, found = target_of(summary).primary, metrics["by_modality"]
    panel = summary.get("discovery", {}).get("modalities")
    heads = [
        f"Modality{where}",
        "Samples",
        "Features",
        *["In the panel", "Share of the score"] * bool(panel),
    ]
    rows = [[*heads, f"{metric.short} alone", "It adds to the rest"]]
    for name, own in found.items():
        sizes = size.get("modalities", {}).get(name, {"samples": 0, "features": 0})
        chosen = [f"{panel[name]['features']:,}", percent(panel[name]["share"])] if panel else []
        scores = (with_interval(own[part][metric.name]) for part in ("alone", "added"))
        rows.append(
            [short(name), f"{sizes['samples']:,}", f"{sizes['features']:,}", *chosen, *scores]
        )
    gains = {short(name): own["added"][metric.name]["ci"] for name, own in found.items()}
    adding, harming = (
        [n for n, ci in gains.items() if ci[0] > 0],
        [n for n, ci in gains.items() if ci[1] < 0],
    )
    said = [
        f"Together, the modalities gave {metric.called} of "
        f"{with_interval(metrics[metric.name])}{where}."
    ]
    said.append(
        f"The score is clearly lower without {' or '.join(adding)}."
        if adding
        else "No single modality is shown to add to the rest."
    )
    said += [f"It is clearly higher without {' or '.join(harming)}."] * bool(harming)
    best = max(found, key=lambda name: found[name]["alone"][metric.name]["value"])
    said.append(
        f"The best on its own was {short(best)}, and the rest added "
        f"{with_interval(found[best]['others_add'][metric.name])} to that."
    )
    return {"title": f"What each modality adds{where}", "finding": " ".join(said), "rows": rows}


def modality_sentences(summary: dict[str, Any]) -> list[str]:
    """For a methods section."""
    if len(sizes := summary["input"].get("modalities", {})) < 2:
        return []
    each = (
        f"{name} ({counted(own['features'], 'feature')} in {counted(own['samples'], 'sample')})"
        for name, own in sizes.items()
    )
    return [
        f"The modalities were {and_list([*each])}. Each was preprocessed on its own, and scaled "
        "down according to its number of features. A sample that lacked one was given the training "
        "medians. What each added was measured by refitting without it, in the same folds."
    ]
