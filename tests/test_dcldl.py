from itertools import combinations

import numpy as np
import pytest
import torch
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris
from sklearn.metrics import balanced_accuracy_score
from sklearn.utils.class_weight import compute_sample_weight

from dcltool import DCLDL, DCLDLSelector, DclError
from dcltool.methods import rowspace
from dcltool.methods.dcldl.ensemble import Ensemble, layer_shapes
from dcltool.methods.dcldl.traceback import trace


def equation_9(X, y, weights, biases, lam, relu_output, sample_weight):
    """Eq. 6 to 10 for one network, sample by sample, with the centroids in the graph."""
    Z = torch.tensor(X)
    for m, (W, B) in enumerate(zip(weights, biases, strict=True)):
        Z = Z @ W.T + B
        if m < len(weights) - 1 or relu_output:
            Z = torch.relu(Z)
    loss = 0
    for i, c in enumerate(y):
        centroid = sum(Z[j] for j in range(len(y)) if y[j] == c) / sum(y == c)
        softmax = -torch.log(torch.exp(Z[i, c]) / torch.exp(Z[i]).sum())
        loss = loss + sample_weight[i] * (softmax + lam / 2 * ((Z[i] - centroid) ** 2).sum())
    return loss


def problem(seed, hidden, classes, balanced=False, **settings):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(11, 5)), np.r_[np.arange(classes), rng.integers(2, size=11 - classes)]
    shapes = layer_shapes([5, *hidden, classes])
    weights = [rng.normal(size=(2, *shape)) / 2 for shape in shapes]
    biases = [rng.normal(size=(2, shape[0])) for shape in shapes]
    settings["sample_weight"] = compute_sample_weight("balanced" if balanced else None, y)
    ensemble = Ensemble(X, y, weights, biases, dtype=torch.float64, **settings)

    def single(model):
        W, B = ([torch.tensor(a[model], requires_grad=True) for a in p] for p in (weights, biases))
        return W, B, lambda: equation_9(X, y, W, B, **settings)

    return ensemble, single


@given(
    seed=st.integers(0, 1000),
    hidden=st.lists(st.integers(1, 6), max_size=3),
    classes=st.integers(2, 5),
    lam=st.sampled_from([0, 0.1, 3]),
    relu_output=st.booleans(),
    balanced=st.booleans(),
)
def test_loss_and_gradients_match_equation_9(seed, hidden, classes, lam, relu_output, balanced):
    ensemble, single = problem(seed, hidden, classes, balanced, lam=lam, relu_output=relu_output)
    ensemble.backward()
    for model in range(2):
        W, B, loss = single(model)
        assert_allclose(ensemble.loss()[model], loss().item(), rtol=1e-10)
        loss().backward()
        for ours, theirs in zip(ensemble.weight_grads + ensemble.bias_grads, W + B, strict=True):
            assert_allclose(ours[model].reshape(theirs.shape), theirs.grad, atol=1e-9)


def test_training_follows_torchs_adam():
    ensemble, single = problem(0, [4], 3, lam=0.1, relu_output=False)
    ensemble.train(epochs=30, learning_rate=0.02, weight_decay=0.1)
    W, B, loss = single(1)
    adam = torch.optim.Adam([{"params": W, "weight_decay": 0.1}, {"params": B}])
    for step in range(30):
        for group in adam.param_groups:
            group["lr"] = 0.02 * (1 - step / 30)
        adam.zero_grad()
        loss().backward()
        adam.step()
    expected = torch.cat([p.detach().flatten() for p in W + B])
    assert_allclose(ensemble.export()[1], expected, atol=1e-8)


def wide(seed, sizes=(10, 10, 10), features=200, shift=3.0):
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = np.random.default_rng(seed).normal(size=(len(y), features))
    X[np.arange(len(y)), y] += shift
    return X, y


def test_the_row_space_reaches_the_full_width_optimum(monkeypatch):
    X, y = wide(0, sizes=(8, 8), features=60)
    settings = {"n_models": 5, "epochs": 2000, "weight_decay": 1}
    fast = DCLDL(**settings).fit(X, y)
    monkeypatch.setattr(rowspace, "is_wide", lambda X: False)
    full = DCLDL(**settings).fit(X, y)
    assert (fast.sizes_[0], full.sizes_[0]) == (15, 60)
    assert fast.loss_.mean() == pytest.approx(full.loss_.mean(), rel=0.02)
    new = wide(1, sizes=(30, 30), features=60)[0]
    assert np.corrcoef(fast.transform(new)[:, 0], full.transform(new)[:, 0])[0, 1] > 0.99


def test_the_reported_loss_is_equation_9_of_the_full_width_network():
    X, y = wide(0, sizes=(5, 4, 3), features=40)
    model = DCLDL(n_models=1, hidden=(6, 5), epochs=20, balanced=False).fit(X, y)
    W, B = model.layers(0)
    W[0] = model.to_features(W[0]) / model.scale_
    W, B = ([torch.tensor(a) for a in arrays] for arrays in (W, B))
    expected = equation_9(X - model.mean_, y, W, B, 0.1, False, np.ones(len(y)))
    assert model.loss_[0] == pytest.approx(expected.item(), rel=1e-4)


def test_the_center_loss_tightens_the_classes():
    X, y = load_iris(return_X_y=True)

    def spread(lam):
        z = DCLDL(lam=lam, n_models=3).fit_transform(X, y)
        return np.mean([z[y == c].var(axis=0).sum() for c in range(3)]) / z.var(axis=0).sum()

    assert spread(1) < spread(0) / 2


def test_balancing_protects_a_rare_class():
    train, (X, y) = wide(0, (190, 10), 2, 1.0), wide(1, (500, 500), 2, 1.0)
    plain, balanced = (
        balanced_accuracy_score(y, DCLDL(balanced=b, n_models=3).fit(*train).predict(X))
        for b in (False, True)
    )
    assert balanced > plain + 0.08


def test_no_network_ends_with_a_dead_class(monkeypatch):
    X, y = wide(0, sizes=(6,) * 5)
    train, sizes = Ensemble.train, []

    def kill_three_at_first(self, *settings):
        if not sizes:
            self.biases[-1][:3, 2] = -1000
        sizes.append(len(self.biases[-1]))
        train(self, *settings)

    monkeypatch.setattr(Ensemble, "train", kill_three_at_first)
    model = DCLDL(output="relu", n_models=12).fit(X, y)
    assert sizes == [12, 3]
    assert len(model.networks_) == 12
    for network in model.networks_.copy():
        model.networks_ = network[None]
        z = model.transform(X)
        assert z.min() >= 0 and all(z[y == c, c].max() > 0 for c in range(5))


def test_raw_intensities_train():
    X, y = wide(0, features=10, shift=6)
    assert DCLDL(n_models=2).fit(X * 1e9, y).score(wide(1, features=10, shift=6)[0] * 1e9, y) > 0.9


def test_traceback_follows_the_papers_steps():
    X, y = wide(0, features=50)
    model = DCLDL(n_models=3, hidden=12, epochs=15).fit(X, y)
    expected = np.zeros((3, 50))
    for network in range(3):
        (W1, W2), _ = model.layers(network)
        W1 = model.to_features(W1)
        for c in range(3):
            for unit_sign in (1, -1):
                units = [u for u in np.argsort(-unit_sign * W2[c])[:2] if unit_sign * W2[c, u] > 0]
                for unit in units:
                    for sign in (1, -1):
                        for protein in np.argsort(-sign * W1[unit])[:5]:
                            expected[c, protein] += unit_sign * sign * abs(W1[unit, protein]) / 3
    assert_allclose(trace(model, np.eye(3), 2, 5)[0], expected, atol=1e-12)


@pytest.mark.parametrize("hidden", [(), (32,), (32, 16)])
def test_traceback_finds_each_classs_marker_and_its_direction(hidden):
    X, y = wide(0, sizes=(15, 15, 15), features=60, shift=6)
    X[:, 1] *= -1
    sign = [1, -1, 1]
    selector = DCLDLSelector(n_features=3, hidden=hidden, n_models=5).fit(X, y)
    assert selector.get_support(indices=True).tolist() == [0, 1, 2]
    assert np.sign(selector.class_scores_.diagonal()).tolist() == sign
    for scores, (a, b) in zip(selector.pair_scores_, combinations(range(3), 2), strict=True):
        assert set(np.argsort(-np.abs(scores))[:2]) == {a, b}
        assert (np.sign(scores[a]), np.sign(scores[b])) == (sign[a], -sign[b])


def test_cuda_without_a_gpu_is_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(DclError, match="no CUDA device"):
        DCLDL(device="cuda").fit(*wide(0))


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_cuda_agrees_with_the_cpu():
    cpu, cuda = (DCLDL(device=d, epochs=20).fit(*wide(0)) for d in ("cpu", "cuda"))
    assert_allclose(cuda.transform(wide(1)[0]), cpu.transform(wide(1)[0]), atol=0.02)
