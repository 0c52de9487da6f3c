"""Where the benchmarks find the real data sets."""

import os
from pathlib import Path

from anndata import AnnData

import dcltool

DATA = Path(os.environ.get("DCLTOOL_DATA", Path(__file__).parents[2] / "shared" / "data"))


def path_of(name: str) -> Path:
    path = DATA / "h5ad" / f"{name}.h5ad"
    if not path.exists():
        raise SystemExit(f"{path} is absent. Set DCLTOOL_DATA to the folder that holds h5ad/.")
    return path


def load(name: str) -> AnnData:
    return dcltool.read(path_of(name))
