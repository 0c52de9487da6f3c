"""A proteomics-like cohort whose true markers are known."""

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.errors import DclError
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
    seed: int,
) -> AnnData:
    """Raw intensities. `disease` fixes the biology and `seed` draws the people.

    Two seeds therefore give a training and a test cohort of the same disease.
    """
    check_shape(subjects * visits, features)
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
    log2 = (level + shift[label] + personal + run[batch])[person]
    log2 += people.normal(0, noise_sd, log2.shape)
    # A soft detection limit: the lower a value, the likelier it is to be missed.
    signal = log2 + people.logistic(0, 0.7, log2.shape)
    log2[signal < np.quantile(signal, missing)] = np.nan

    subject = [f"C{seed}-P{number + 1:0{len(str(subjects))}}" for number in person]
    visit = np.tile(np.arange(1, visits + 1), subjects)
    obs = pd.DataFrame(
        {
            "label": pd.Categorical(np.array(names, dtype=object)[label[person]]),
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
    return adata
