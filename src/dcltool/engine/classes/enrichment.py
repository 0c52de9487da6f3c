"""Sharma et al.'s gene-set score, and a hypergeometric test beside it."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control, hypergeom

# The genes that one feature stands for. They are selected together, so the test counts them once.
Unit = frozenset[str]

COLUMNS = [
    *("gene_set", "class", "versus", "score", "overlap", "set_size", "measured", "selected"),
    *("p_value", "fdr", "genes"),
]


def _contrast(
    sets: Mapping[str, set[str]], members: Mapping[str, set[Unit]], total: int, chosen: set[Unit]
) -> pd.DataFrame:
    genes = set().union(*chosen)
    shared = [sorted(own & genes) for own in sets.values()]
    table = pd.DataFrame(
        {
            "gene_set": list(sets),
            "score": [len(a) / len(b) for a, b in zip(shared, sets.values(), strict=True)],
            "overlap": [len(units & chosen) for units in members.values()],
            "set_size": [len(own) for own in sets.values()],
            "measured": [len(units) for units in members.values()],
            "selected": len(chosen),
            "genes": [",".join(names) for names in shared],
        }
    )
    tail = hypergeom.sf(table["overlap"] - 1, total, table["measured"], len(chosen))
    table["p_value"] = np.clip(tail, 0, 1)
    table["fdr"] = false_discovery_control(table["p_value"])
    return table


def score_sets(
    sets: Mapping[str, set[str]], measured: set[Unit], pairs: Mapping[tuple[str, str], set[Unit]]
) -> pd.DataFrame:
    """Rows for each class, and then for each pair.

    A pair's score is the share of the gene set that its features cover. A class's score is the
    sum over its pairs, and its test is of the union of their genes.
    """
    units_of = defaultdict(set)
    for unit in measured:
        for gene in unit:
            units_of[gene].add(unit)
    members = {key: set().union(*(units_of[gene] for gene in own)) for key, own in sets.items()}
    by_pair = {
        pair: _contrast(sets, members, len(measured), genes) for pair, genes in pairs.items()
    }
    by_class = {}
    for name in dict.fromkeys(name for pair in pairs for name in pair if name):
        own = [pair for pair in pairs if name in pair]
        table = _contrast(sets, members, len(measured), set().union(*(pairs[pair] for pair in own)))
        by_class[name, ""] = table.assign(score=sum(by_pair[pair]["score"] for pair in own))
    tables = [
        table.assign(**{"class": first, "versus": second}).sort_values(
            ["score", "p_value", "gene_set"], ascending=[False, True, True]
        )
        for (first, second), table in (by_class | by_pair).items()
    ]
    return pd.concat(tables, ignore_index=True)[COLUMNS]
