"""`example`: the real data that scikit-learn ships, and the simulator."""

from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.data.simulation import simulate
from dcltool.errors import unknown
from dcltool.options.commands import EXAMPLE
from dcltool.options.simulation import NAMES, SIMULATION
from dcltool.plugin.declaration import resolve

_SOURCES = {
    "iris": "Fisher 1936, doi:10.1111/j.1469-1809.1936.tb02137.x",
    "breast-cancer": "Street, Wolberg and Mangasarian 1993, doi:10.1117/12.148698",
}


@EXAMPLE.checks
def example(name: str, **options: Any) -> Any:
    """A data set with its classes in `obs["label"]`. Only `simulated` takes parameters.

    With `target="continuous"` it has `outcome` instead, and with `"survival"`, `time` and `event`.

    >>> example("simulated", subjects=10, visits=3, features=50).shape
    (30, 50)
    """
    key = name.lower().replace("_", "-")
    if key not in NAMES:
        raise unknown("example", name, NAMES)
    values = resolve(key, SIMULATION if key == "simulated" else (), options["params"])
    if key == "simulated":
        return simulate(seed=options["seed"], **values)

    from sklearn import datasets

    data = datasets.load_iris() if key == "iris" else datasets.load_breast_cancer()
    names = [f"s{number:03}" for number in range(1, len(data.target) + 1)]
    labels = pd.Categorical(data.target_names[data.target].tolist())
    obs = pd.DataFrame({"label": labels}, index=names)
    var = pd.DataFrame(index=np.asarray(data.feature_names).tolist())
    return AnnData(data.data, obs=obs, var=var, uns={"source": _SOURCES[key]})
