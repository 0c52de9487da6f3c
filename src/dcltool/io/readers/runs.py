"""Samples that are named for their files."""

import re
from collections import Counter

import pandas as pd

RAW_FILE = re.compile(r"(?i)(\.(raw|mzml|mzxml|d|wiff2?|dia|htrms|mgf|gz))+$")
READS_FILE = re.compile(
    r"(?i)([._]?(ReadsPerGene|Aligned)(?=\.)|\.(bam|sam|out|sorted\w*|markdup|tab|txt|tsv|csv|sf|gz|"
    r"counts?|htseq|featurecounts|genes|isoforms|results))+$"
)


def named_runs(runs: list[str], ending: re.Pattern[str] = RAW_FILE) -> pd.DataFrame:
    """A run is named for its file, with as many folders as it takes to tell namesakes apart.

    Where every file has the same name, the folders alone are the names.

    >>> list(named_runs(["D:/a/1.raw", "D:/b/1.raw", "/b/2.d", "BCR/ABL"]).index)
    ['a/1', 'b/1', '2', 'BCR/ABL']
    >>> list(named_runs(["a/salmon/quant.sf", "b/salmon/quant.sf"], READS_FILE).index)
    ['a', 'b']
    """
    rooted = re.compile(r"[A-Za-z]:[\\/]|[\\/]")
    paths = [
        re.split(r"[\\/]", run) if ending.search(run) or rooted.match(run) else [run]
        for run in runs
    ]
    stems = [[*path[:-1], ending.sub("", path[-1])] for path in paths]
    while len({*runs}) > 1 == len({stem[-1] for stem in stems}) < min(map(len, stems)):
        stems = [stem[:-1] for stem in stems]
    stems = [stem[:-1] if len(stem) > 1 and not stem[-1] else stem for stem in stems]
    names = [stem[-1] for stem in stems]
    for depth in range(2, max(map(len, stems)) + 1):
        count = Counter(names)
        names = [
            name if count[name] == 1 else "/".join(stem[-depth:])
            for name, stem in zip(names, stems, strict=True)
        ]
    columns = {"file": [path[-1] for path in paths], "path": runs}
    distinct = {
        k: v for k, v in columns.items() if v != names and (k == "file" or v != columns["file"])
    }
    return pd.DataFrame(distinct, index=pd.Index(names, dtype=object))
