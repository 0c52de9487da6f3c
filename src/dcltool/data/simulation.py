"""A proteomics-like cohort whose true markers are known."""

from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.errors import DclError
from dcltool.io.h5mu import new_mudata
from dcltool.io.uns import LABEL_FREE, remember
from dcltool.limits import check_shape


def simulate(
    *,
    subjects: int,
    visits: int,
    features: int,
    classes: int,
    markers: int,
    effect: float,
    subject_sd: float,
    noise_sd: float,
    batches: int,
    batch_sd: float,
    missing: float,
    disease: int,
    target: str,
    modalities: int,
    seed: int,
) -> Any:
    """Raw intensities. `disease` fixes the biology and `seed` draws the people.

    Two seeds therefore give a training and a test cohort of the same disease.
    """
    check_shape(subjects * visits, features)
    classes = classes if target == "classes" else 2
    if markers > features or subjects < classes * max(2, batches):
        raise DclError(
            "The simulation needs no more markers than features, and in each class two subjects "
            "and one for every batch. Raise -p features or -p subjects."
        )
    names = ["control", *(["case"] if classes == 2 else [f"type{c}" for c in range(1, classes)])]
    biology, people = np.random.default_rng([0, disease]), np.random.default_rng([1, seed])

    level = biology.normal(22, 2.5, features)
    chosen = biology.choice(features, markers, replace=False)
    marked_class = 1 + np.arange(markers) % (classes - 1)
    shift = np.zeros((classes, features))
    shift[marked_class, chosen] = effect * biology.choice([-1, 1], markers)
    # Proteins move together in modules, which carry a quarter of the variance between people.
    module = biology.integers(max(1, features // 25), size=features)

    order = people.permutation(subjects)
    label, batch = order % classes, order // classes % batches
    together = people.normal(size=(subjects, module.max() + 1))[:, module]
    personal = subject_sd * (together + np.sqrt(3) * people.normal(size=together.shape)) / 2
    run = people.normal(0, batch_sd, (batches, features))
    person = np.repeat(np.arange(subjects), visits)
    if target == "classes":
        log2 = (level + shift[label] + personal + run[batch])[person]
        outcome = {"label": pd.Categorical(np.array(names, dtype=object)[label[person]])}
    else:
        severity, outcome = _ordered_outcome(target, person, np.random.default_rng([2, seed]))
        log2 = (level + personal + run[batch])[person] + np.outer(severity / 2, shift[1])
    log2 += people.normal(0, noise_sd, log2.shape)
    # A soft detection limit: the lower a value, the likelier it is to be missed.
    signal = log2 + people.logistic(0, 0.7, log2.shape)
    complete, log2 = log2, np.where(signal < np.quantile(signal, missing), np.nan, log2)

    subject = [f"C{seed}-P{number + 1:0{len(str(subjects))}}" for number in person]
    visit = np.tile(np.arange(1, visits + 1), subjects)
    obs = pd.DataFrame(
        {
            **outcome,
            "subject": pd.Categorical(subject),
            "visit": visit,
            "batch": pd.Categorical([f"C{seed}-B{number + 1}" for number in batch[person]]),
        },
        index=[f"{name}-V{number}" for name, number in zip(subject, visit, strict=True)],
    )
    marker_of = np.full(features, "", dtype=object)
    marker_of[chosen] = np.array(names, dtype=object)[marked_class]
    var = pd.DataFrame(
        {"true_marker": marker_of != "", "marker_of": marker_of, "true_effect": shift.sum(axis=0)},
        index=[f"PROT{number + 1:0{len(str(features))}}" for number in range(features)],
    )
    adata = AnnData(np.exp2(log2), obs=obs, var=var)
    remember(adata, assay=LABEL_FREE)
    return adata if modalities == 1 else _split(adata, complete, chosen, modalities, person)


def _ordered_outcome(
    target: str, person: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, dict[str, Any]]:
    """Each sample's severity, in standard deviations, and the columns that follow from it."""
    severity = rng.normal(size=(count := person.max() + 1))
    if target == "continuous":  # A tenth of its variance is between a person's visits.
        own = np.sqrt(0.9) * severity[person] + rng.normal(0, np.sqrt(0.1), len(person))
        return own, {"outcome": (50 + 10 * own).round(2)}
    age, sex = rng.normal(62, 10, count).round(), rng.choice(["female", "male"], count)
    years = rng.exponential(4 * np.exp(-severity - 0.04 * (age - 62)))
    followed = rng.uniform(2, 10, count)
    columns = {"time": np.minimum(years, followed).round(2), "event": 1 * (years <= followed)}
    columns |= {"age": age, "sex": sex}
    return severity[person], {name: values[person] for name, values in columns.items()}


def _split(
    adata: AnnData, log2: np.ndarray, markers: np.ndarray, count: int, person: np.ndarray
) -> Any:
    """A MuData. The first modality is narrow, label-free and lacks every tenth person. The others
    are logged and have no gaps. All have equally many markers."""
    if adata.n_vars - len(markers) < 10 * count:
        raise DclError("Each modality needs ten features that are no markers. Raise -p features.")
    places = np.arange(adata.n_vars)
    codes = np.where(places % 10, 1 + places // 10 % (count - 1), 0)
    codes[markers] = np.arange(len(markers)) % count
    parts = {"protein": adata[person % 10 < 9, codes == 0].copy()}
    for code, name in zip(range(1, count), ("rna", "metabolite", "lipid"), strict=False):
        var = adata.var[codes == code].rename(
            lambda n, name=name: n.replace("PROT", name[:3].upper())
        )
        parts[name] = AnnData(log2[:, codes == code], adata.obs.copy(), var)
    data = new_mudata(parts)
    data.obs = adata.obs.reindex(data.obs_names)
    return data
