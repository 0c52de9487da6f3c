"""`pathways`: which gene sets the selected features fall in."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Unpack

import pandas as pd
from anndata import AnnData
from matplotlib.figure import Figure

from dcltool.data import provenance
from dcltool.data.classes.selection import pair_sets
from dcltool.data.omics import takes_mudata
from dcltool.data.selection import current_selection
from dcltool.engine.classes.enrichment import Unit, score_sets
from dcltool.errors import DclError, counted, listing, logger, unknown
from dcltool.io import genes as gene_files
from dcltool.io.atomic import PathLike
from dcltool.io.modalities import modality_names, with_modality
from dcltool.options.commands import PATHWAYS
from dcltool.options.keywords import Pathways
from dcltool.report.views import heat_map


def _genes(adata: AnnData, gene_map: PathLike | None, column: str | None) -> dict[str, set[str]]:
    if gene_map is not None:
        if column is not None:
            raise DclError("--map and --gene-column both say where the genes are. Give one.")
        return gene_files.read_gene_map(Path(gene_map), adata.var_names)
    if column is None and (found := gene_files.gene_column(adata.var.columns)) is not None:
        column = adata.var.columns[found]
        logger.info("Taking the genes from the column %r.", column)
    if column is not None and column not in adata.var:
        raise unknown("feature annotation", column, adata.var.columns)
    own = with_modality(pd.DataFrame({"feature": adata.var_names}), modality_names(adata))[
        "feature"
    ]
    cells = zip(adata.var_names, adata.var[column] if column else own, strict=True)
    return {name: gene_files.symbols(str(cell)) for name, cell in cells if pd.notna(cell)}


@PATHWAYS.checks
@takes_mudata
def pathways(
    adata: AnnData, gmt: PathLike | Mapping[str, Iterable[str]], **options: Unpack[Pathways]
) -> pd.DataFrame:
    """Score gene sets against each class pair's features, and sum the scores for each class.

    Genes come from the table `gene_map`, from `var[gene_column]`, from a column named for gene
    symbols, or else are the feature names. A set needs `min_size` measured genes.

    >>> import dcltool
    >>> adata = dcltool.example("simulated", effect=4)
    >>> dcltool.select(adata, "anova", label="label", n_features=30)
    >>> sets = {"planted": adata.var_names[adata.var["true_marker"]]}
    >>> bool(pathways(adata, sets)["fdr"].max() < 1e-6)
    True
    """
    name, _ = current_selection(adata, options["method"])
    if lost := provenance.loss(adata)[0]:
        raise DclError(
            f"This file has lost {counted(lost, 'feature')} since the selection, and the test "
            "needs all measured genes as its background. Use the file from before it was subset."
        )
    if isinstance(gmt, Mapping):
        sets = {key: {str(gene).upper() for gene in members} for key, members in gmt.items()}
    else:
        sets = gene_files.read_gmt(Path(gmt))
    genes = _genes(adata, options["gene_map"], options["gene_column"])
    fewest = max(1, options["min_size"])

    def units_of(features: Iterable[str]) -> set[Unit]:
        return {frozenset(genes[feature]) for feature in features if genes.get(feature)}

    # Only a feature that preprocessing kept could have been selected.
    scores = adata.var[f"score_{name}"]
    background = units_of(adata.var_names[scores.notna() | scores.isna().all()])
    measured = set().union(*background)
    usable = {key: s for key, s in sets.items() if len(s & measured) >= fewest}
    if not usable:
        raise DclError(
            f"No gene set has {counted(fewest, 'measured gene')}. The features stand for "
            f"{listing(sorted(measured), 3) or 'no gene'}, and the sets hold "
            f"{listing(sorted(set().union(*sets.values())), 3)}. Give gene symbols with --map or "
            "--gene-column."
        )
    logger.info(
        f"{sum(map(bool, genes.values())):,} of {counted(adata.n_vars, 'feature')} have a gene. "
        f"Scoring {len(usable):,} of {counted(len(sets), 'gene set')} against "
        f"{counted(len(measured), 'measured gene')}."
    )
    chosen = {pair: units_of(features) for pair, features in pair_sets(adata, name).items()}
    return score_sets(usable, background, chosen)


def plot_pathways(table: pd.DataFrame, top: int = 25) -> Figure:
    """A heat map of the classes' scores, for the gene sets with the smallest p-values."""
    rows = table[table["versus"] == ""]
    best = rows.groupby("gene_set")["p_value"].min().nsmallest(top).index
    scores, fdr = (
        rows.pivot(index="gene_set", columns="class", values=name).loc[best, rows["class"].unique()]
        for name in ("score", "fdr")
    )
    columns = [name or "panel" for name in scores.columns]
    return heat_map(scores.to_numpy(), fdr.to_numpy() < 0.05, list(best), columns)
