"""However a model file is damaged, it predicts or is refused in words, in little memory."""

import io
import json
import os
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest

import dcltool

STORED = Path(__file__).with_name("stored")
ROUNDS = int(os.environ.get("DCLTOOL_FUZZ_ROUNDS", 60))
NAMES = ["classifier-rf", "classifier-svm", "classifier-ann", "correction-center", "reducer-isomap"]
VALUES = [None, True, -1, 0, 10**12, 1e308, "", "x", [], ["x"], [1, 2], {}, {"x": 1}]


@pytest.fixture(scope="module")
def new():
    adata = dcltool.read(STORED / "recipe.h5ad")[:12].copy()
    adata.X *= 1.01
    return adata


@pytest.fixture(scope="module", params=[*NAMES, "today"])
def whole(request, tmp_path_factory):
    if request.param != "today":
        return (STORED / f"{request.param}.dcl").read_bytes()
    adata, path = dcltool.read(STORED / "recipe.h5ad"), tmp_path_factory.mktemp("m") / "model"
    adata.obs["plate"] = adata.obs["label"]
    dcltool.discover(adata, repeats=1, specificity=0.8).model.write(path)
    return path.read_bytes()


def packed(arrays):
    np.savez_compressed(file := io.BytesIO(), **arrays)
    return file.getvalue()


def with_bytes_changed(whole, rng):
    content = bytearray(whole)
    # Most of a zip file is checksummed data, so half of the changes go to its directory.
    for at in rng.integers(rng.choice([0, len(whole) - 1500]), len(whole), rng.integers(1, 4)):
        content[at] = rng.integers(256)
    return bytes(content[: rng.choice([len(whole), rng.integers(len(whole))], p=[0.9, 0.1])])


def with_an_array_changed(whole, rng):
    arrays = dict(np.load(io.BytesIO(whole)))
    old = arrays.pop(name := rng.choice(sorted(arrays)))
    changes = [np.zeros_like(old), np.ones_like(old), old.astype(str), old.ravel()[:-1], old[None]]
    changes += [old.T, np.array(7), np.full(old.shape, np.nan), np.full(old.shape, -(10**12))]
    changes += [np.full(old.shape, 10**12), rng.permutation(old.ravel()).reshape(old.shape)]
    pick = rng.integers(len(changes) + 1)
    return packed(arrays | ({name: changes[pick]} if pick < len(changes) else {}))


def with_the_header_changed(whole, rng):
    arrays = dict(np.load(io.BytesIO(whole)))
    place = header = json.loads(arrays["dcltool-model"].tobytes())
    while True:
        keys = list(place) if isinstance(place, dict) else range(len(place))
        key = keys[rng.integers(len(keys))]
        if not (isinstance(place[key], dict | list) and place[key] and rng.random() < 0.8):
            break
        place = place[key]
    place[key] = VALUES[rng.integers(len(VALUES))]
    if rng.random() < 0.1:
        del place[key]
    return packed(arrays | {"dcltool-model": np.frombuffer(json.dumps(header).encode(), np.uint8)})


def refused(content, path, new):
    path.write_bytes(content)
    tracemalloc.start()
    try:
        model = dcltool.load_model(path)
        dcltool.describe_predictions(model, new, dcltool.predict(model, new))
    except dcltool.DclError:
        return True
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 100e6
    return False


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "damage", [with_bytes_changed, with_an_array_changed, with_the_header_changed]
)
def test_random_damage(whole, new, tmp_path, damage):
    (tmp_path / "m").write_bytes(whole)
    dcltool.load_model(tmp_path / "m")  # Imports its methods, whose memory is not the file's.
    assert not refused(whole, tmp_path / "m", new)
    contents = (damage(whole, np.random.default_rng(seed)) for seed in range(ROUNDS))
    assert sum(refused(content, tmp_path / "m", new) for content in contents) > ROUNDS / 5


@pytest.mark.parametrize(
    ("shape", "size"), [((10**11,), 8), ((10**12, 0), 0), ((2 * 10**7,), 16 * 10**7)]
)
def test_a_small_file_cannot_claim_much_memory(new, tmp_path, shape, size):
    about = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(start := io.BytesIO(), about)
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("panel.npy", start.getvalue() + bytes(size))
    assert refused(file.getvalue(), tmp_path / "m", new)
