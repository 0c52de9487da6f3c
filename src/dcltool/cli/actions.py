"""For each command that writes files: what it writes, and what it prints."""

from pathlib import Path
from typing import Any

import dcltool
from dcltool.errors import DclError, counted
from dcltool.io.tables import write_table
from dcltool.options.commands import EXPORT
from dcltool.options.spelling import spelt
from dcltool.plugin.registry import registry


def _save(figure: Any, path: Path) -> None:
    from dcltool.report.style import save

    save(figure, path)


def import_data(files: tuple[Path, ...], output: Path, **options: Any) -> str:
    dcltool.write(adata := dcltool.import_data(*files, **options), output)
    return f"{dcltool.describe_import(adata)}\nWrote {output}."


def export(source: Path, output: Path, format: str = EXPORT.options["format"].default) -> str:
    registry().get("writer", format)
    dcltool.write(dcltool.read(source), output, format)
    return f"Wrote {output}."


def example(name: str, output: Path, **options: Any) -> str:
    if {"seed", "name"} & options.get("params", {}).keys():
        raise DclError("Give the name as an argument, and the seed with --seed.")
    dcltool.write(adata := dcltool.example(name, **options), output)
    return (
        f"Wrote {output}: {adata.n_obs:,} samples × {adata.n_vars:,} features, with the columns "
        f"{', '.join(adata.obs.columns)}."
    )


def preprocess(source: Path, output: Path, **options: Any) -> str:
    dcltool.preprocess(adata := dcltool.read(source), **options)
    dcltool.write(adata, output)
    return f"Wrote {output}, with the prepared values in layers['preprocessed']."


def select(source: Path, output: Path, **options: Any) -> str:
    table, groups, plot = (options.pop(name, None) for name in ("table", "groups", "plot"))
    dcltool.select(adata := dcltool.read(source), **options)
    ranked = dcltool.feature_table(adata)
    if table:
        write_table(ranked, table)
    if groups:
        write_table(dcltool.feature_groups(adata), groups)
    if plot:
        _save(dcltool.plot_selection(adata), plot)
    dcltool.write(adata, output)
    panel = ranked[ranked["selected"]].filter(
        ["rank", "symbol", "feature", "modality", "score", "effect", "fdr"]
    )
    lines = [
        f"Selected {len(panel):,} of {counted(len(ranked), 'feature')}. Wrote {output}.",
        dcltool.describe_selection(adata),
        panel.head(20).to_string(index=False, float_format="{:.4g}".format) * bool(len(panel)),
        spelt(f"… and {len(panel) - 20:,} more, which --table lists.") * (len(panel) > 20),
    ]
    return "\n".join(filter(None, lines))


def reduce(
    source: Path, output: Path, plot: Path | None = None, color: str | None = None, **options: Any
) -> str:
    from dcltool.data.omics import flat
    from dcltool.data.roles import column

    if color and not plot:
        raise DclError("--color is for the figure. Name its file with --plot.")
    adata = dcltool.read(source)
    if color:  # The fit may take long.
        column(flat(adata).obs, color)
    dcltool.reduce(adata, **options)
    if plot:
        _save(dcltool.plot_embedding(adata, options.get("device", "auto"), color=color), plot)
    dcltool.write(adata, output)
    key = f"X_{dcltool.get_recipe(adata)['reducer']['method']}"
    size = counted(adata.obsm[key].shape[1], "dimension")
    return f"Wrote {output}, with {size} in obsm[{key!r}]."


def predict(
    model: Path, source: Path, output: Path, subject: str | None = None, **options: Any
) -> str:
    saved, adata = dcltool.load_model(model), dcltool.read(source)
    write_table(table := dcltool.predict(saved, adata, **options), output)
    return f"{dcltool.describe_predictions(saved, adata, table, subject)}\nWrote {output}."


def pathways(source: Path, output: Path, plot: Path | None = None, **options: Any) -> str:
    write_table(table := dcltool.pathways(dcltool.read(source), **options), output)
    if plot:
        _save(dcltool.plot_pathways(table), plot)
    best = table[table["versus"] == ""].nsmallest(10, "p_value")
    shown = best[["gene_set", "class", "score", "overlap", "measured", "fdr"]]
    rows = shown.to_string(index=False, float_format="{:.3g}".format)
    return f"Wrote {output}. The smallest p-values:\n{rows}"
