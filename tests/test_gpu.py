"""Every network on CUDA: against the CPU, against itself, and back on a machine without a GPU."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from cohorts import methods
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from torch import nn

import dcltool
from dcltool.engine.model import Model
from dcltool.plugin.registry import registry

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device"),
]

NETWORKS = [
    method
    for method in methods("selector", "reducer", "classifier")
    if registry().entries[method].package == "dcltool"
    and "device" in registry().build(*method, {}).get_params()
]
each_network = pytest.mark.parametrize(("kind", "name"), NETWORKS)


def data(seed, features=200):
    y = np.arange(60) % 3
    X = np.random.default_rng(seed).normal(size=(60, features))
    return X + 2 * (y[:, None] == np.arange(features) % 30), y


def output(kind, name, device, features=200, seed=0, **params):
    model = registry().build(kind, name, params).set_params(device=device, random_state=seed)
    model.fit(*data(0, features))
    if kind == "selector":
        return model.class_scores_
    return (model.transform if kind == "reducer" else model.predict_proba)(data(1, features)[0])


def allocations():
    return torch.cuda.memory_stats().get("allocation.all.allocated", 0)


def without_a_gpu(*args):
    env = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run([sys.executable, *args], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@each_network
@pytest.mark.parametrize("features", [30, 200])
def test_a_short_training_agrees_with_the_cpu(kind, name, features):
    """A long one magnifies the rounding. DCLDL trains in single precision, the others in double."""
    steps, tolerance = ({"epochs": 20}, 1e-4) if name == "dcldl" else ({"iterations": 10}, 1e-7)
    cpu, cuda = (output(kind, name, device, features, **steps) for device in ("cpu", "cuda"))
    assert_allclose(cuda, cpu, atol=tolerance * np.abs(cpu).max(), rtol=0)


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("dcldl", {"epochs": 20, "output": "relu", "hidden": (16, 8)}),
        ("dcldl", {"epochs": 20, "lam": 0, "hidden": ()}),
        ("ann", {"iterations": 10, "optimizer": "adam"}),
        ("ce", {"iterations": 10, "pretrain": True, "hidden": (32, 16)}),
    ],
)
def test_so_it_does_with_other_settings(name, params):
    cpu, cuda = (output("classifier", name, device, **params) for device in ("cpu", "cuda"))
    assert_allclose(cuda, cpu, atol=1e-4, rtol=0)


@each_network
def test_held_out_predictions_agree_with_the_cpu(cohort, kind, name):
    """Conjugate gradients magnify rounding: two sets of CPU kernels are 0.03 apart for `ann`."""
    options = {"label": "label", "repeats": 1, kind: name}
    cpu, cuda = (dcltool.evaluate(cohort, device=d, **options).predictions for d in ("cpu", "cuda"))
    assert_frame_equal(cuda, cpu, atol=0.01 if name == "dcldl" else 0.1, rtol=0)


def test_the_traceback_selects_the_cpus_panel():
    cpu, cuda = (dcltool.DCLDLSelector(12, device=d).fit(*data(0)) for d in ("cpu", "cuda"))
    assert_array_equal(cuda.get_support(), cpu.get_support())


@each_network
def test_a_seed_gives_one_result_and_auto_gives_that_too(kind, name):
    first = output(kind, name, "cuda")
    assert_array_equal(output(kind, name, "cuda"), first)
    assert_array_equal(output(kind, name, "auto"), first)
    assert not np.array_equal(output(kind, name, "cuda", seed=1), first)


@each_network
def test_training_is_where_the_command_says(cohort, kind, name):
    start = allocations()
    dcltool.fit(cohort, label="label", device="cpu", **{kind: name})
    assert allocations() == start
    dcltool.fit(cohort, label="label", device="cuda", **{kind: name})
    assert allocations() > start + 100  # Far more than it takes to try the GPU.


@pytest.mark.parametrize("classifier", ["dcldl", "ann"])
def test_two_jobs_write_the_same_files(cli, cohort, classifier):
    dcltool.write(cohort, "in.h5ad")
    recipe = f"--selector dcldl --reducer ce --classifier {classifier} --repeats 1 --device cuda"
    for jobs in "12":
        cli(f"evaluate in.h5ad --label label {recipe} --jobs {jobs} -o {jobs}")
    for file in ("metrics.json", "predictions.tsv"):
        assert Path("1", file).read_bytes() == Path("2", file).read_bytes()


@each_network
def test_a_saved_model_predicts_without_a_gpu(cli, cohort, kind, name):
    dcltool.write(cohort, "in.h5ad")
    cli(f"fit in.h5ad --label label --{kind} {name} --device cuda -o model")
    cli("predict model in.h5ad -o here.tsv")
    without_a_gpu("-m", "dcltool", "predict", "model", "in.h5ad", "-o", "there.tsv")
    assert_frame_equal(pd.read_table("there.tsv"), pd.read_table("here.tsv"), check_exact=True)


def test_a_full_gpu_exits_as_full_memory_does(cli, cohort, monkeypatch):
    dcltool.write(cohort, "in.h5ad")
    monkeypatch.setattr(Model, "fit", lambda *_, **__: torch.empty(2**42, device="cuda"))
    assert cli("evaluate in.h5ad --label label -o out", ok=False).exit_code == 137


def images():
    y = np.arange(512) % 4
    return np.random.default_rng(0).normal(size=(512, 1, 16, 16)) + y[:, None, None, None] / 4, y


def convolutional(device, dropout=0.0, epochs=2):
    torch.default_generator.manual_seed(0)
    encoder = nn.Sequential(
        *(nn.Conv2d(1, 32, 5, padding=2), nn.Tanh(), nn.Conv2d(32, 32, 5), nn.Tanh()),
        *(nn.Dropout(dropout), nn.Flatten(), nn.Linear(32 * 12 * 12, 4)),
    )
    settings = {"epochs": epochs, "batch_size": 128, "learning_rate": 2e-4, "device": device}
    return dcltool.DCLDLNetwork(encoder, **settings).fit(*images())


def test_an_encoder_agrees_with_the_cpu():
    cpu, cuda = (convolutional(device).predict_proba(images()[0]) for device in ("cpu", "cuda"))
    assert_allclose(cuda, cpu, atol=1e-3, rtol=0)


def test_a_seed_gives_one_encoder():
    first, second = (convolutional("cuda", 0.2, 10).transform(images()[0]) for _ in range(2))
    assert_array_equal(first, second)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_an_encoder_leaves_pytorch_as_it_was(device, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "benchmark", True)
    torch.cuda.manual_seed(7)
    before = torch.cuda.get_rng_state()
    convolutional(device, dropout=0.2)
    assert torch.equal(torch.cuda.get_rng_state(), before)
    assert torch.backends.cudnn.benchmark and not torch.backends.cudnn.deterministic


def test_a_pickled_encoder_predicts_without_a_gpu(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model, X = convolutional("cuda"), images()[0]
    Path("model").write_bytes(pickle.dumps((model, X)))
    script = "m, X = pickle.load(open('model', 'rb')); numpy.save('p', m.predict_proba(X))"
    without_a_gpu("-c", f"import numpy, pickle; {script}")
    assert_allclose(np.load("p.npy"), model.predict_proba(X), atol=1e-3, rtol=0)
