"""Scaled conjugate gradient, ANN, Centroid-Encoder, and the center loss on any encoder."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from scipy.optimize import rosen, rosen_der
from sklearn.datasets import load_iris, make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ShuffleSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import dcltool
from dcltool.methods.networks.optimizers import scaled_conjugate_gradient


def test_scg_solves_a_quadratic_in_as_many_steps_as_it_has_dimensions():
    rng = np.random.default_rng(0)
    M, b = rng.normal(size=(8, 8)), torch.tensor(rng.normal(size=8))
    A = torch.tensor(M @ M.T + np.eye(8))
    found = scaled_conjugate_gradient(lambda w: (float(w @ A @ w / 2 - b @ w), A @ w - b), 0 * b, 8)
    assert_allclose(found, np.linalg.solve(A, b), atol=1e-3)  # Damping keeps it from exact.


@pytest.mark.parametrize("start", [(-1.2, 1.0), (0.0, 3.0)])
def test_scg_follows_rosenbrocks_valley_and_never_climbs(start):
    def objective(w):
        return rosen(w.numpy()), torch.tensor(rosen_der(w.numpy()))

    w = torch.tensor(start, dtype=torch.float64)
    values = [objective(scaled_conjugate_gradient(objective, w, n))[0] for n in range(30)]
    assert (np.diff(values) <= 0).all()
    assert_allclose(scaled_conjugate_gradient(objective, w, 300), [1, 1], atol=1e-4)


def wide(seed):
    y = np.arange(30) % 5 % 3
    return (np.random.default_rng(seed).normal(size=(30, 90)) + 2 * np.eye(3, 90)[y]) * 0.9, y


def test_ann_without_hidden_layers_is_full_width_logistic_regression():
    (X, y), new = wide(0), wide(1)[0]
    ours = dcltool.ANN(hidden=(), weight_decay=0.1, iterations=200).fit(X, y)
    theirs = LogisticRegression(C=1 / (0.1 * 30), class_weight="balanced", tol=1e-9).fit(X, y)
    assert_allclose(ours.predict_proba(new), theirs.predict_proba(new), atol=1e-4)


def test_a_linear_centroid_encoder_is_least_squares_onto_the_centroids():
    X, y = load_iris(return_X_y=True)
    X = X - X.mean(axis=0)
    centroids = np.stack([X[y == c].mean(axis=0) for c in range(3)])[y]
    best = X @ np.linalg.lstsq(X, centroids)[0]
    z = dcltool.CentroidEncoder(2, hidden=(), weight_decay=0, iterations=500).fit_transform(X, y)
    z = np.c_[z, np.ones(150)]
    assert_allclose(z @ np.linalg.lstsq(z, centroids)[0], best, atol=0.01)


@pytest.mark.parametrize("optimizer", ["scg", "adam"])
@pytest.mark.parametrize(
    ("model", "more"),
    [
        (dcltool.ANN, {}),
        (dcltool.CentroidEncoderClassifier, {}),
        (dcltool.CentroidEncoderClassifier, {"pretrain": True}),
    ],
)
def test_the_networks_learn_what_no_line_separates(model, more, optimizer):
    train, test = (make_moons(150, noise=0.05, random_state=s) for s in (0, 1))
    fitted = model(hidden=(40, 20), optimizer=optimizer, iterations=150, **more).fit(*train)
    assert fitted.score(*test) > 0.95


def test_the_papers_architectures():
    X, y = load_iris(return_X_y=True)
    assert dcltool.ANN(iterations=1).fit(X, y).shapes_[:, 1].tolist() == [500, 500, 3]
    ce = dcltool.CentroidEncoderClassifier(iterations=1).fit(X, y)
    assert ce.shapes_[:, 1].tolist() == [500, 100, 3] and ce.relu_.tolist() == [True, False, False]


def test_centroid_encoders_iris_error_is_within_the_published_spread():
    model = make_pipeline(
        StandardScaler(), dcltool.CentroidEncoder(hidden=100), KNeighborsClassifier(5)
    )
    splits = ShuffleSplit(25, test_size=0.3, random_state=0)
    error = 100 * (1 - cross_val_score(model, *load_iris(return_X_y=True), cv=splits).mean())
    assert abs(error - 3.29) <= 2.10


def test_any_encoder_at_full_batch_follows_dcldls_own_training():
    X, y = load_iris(return_X_y=True)
    X, y = (X[30:] - X[30:].mean(axis=0)) / 3, y[30:]
    start = dcltool.DCLDL(hidden=5, n_models=1, epochs=1, learning_rate=1e-30).fit(X, y)
    encoder = torch.nn.Sequential(torch.nn.Linear(4, 5), torch.nn.ReLU(), torch.nn.Linear(5, 3))
    for layer, weight, bias in zip(encoder[::2], *start.layers(0), strict=True):
        layer.weight.data, layer.bias.data = torch.tensor(weight), torch.tensor(bias)
    settings = {"epochs": 20, "learning_rate": 0.02, "lam": 0.5}
    expected = dcltool.DCLDL(hidden=5, n_models=1, **settings).fit_transform(X, y)
    assert_allclose(
        dcltool.DCLDLNetwork(encoder, **settings).fit_transform(X, y), expected, atol=1e-3
    )


def test_a_convolutional_encoder_trains_in_mini_batches():
    y = np.arange(200) % 2
    X = np.random.default_rng(0).normal(size=(200, 1, 6, 6)) + y[:, None, None, None]
    torch.manual_seed(0)
    layers = (
        torch.nn.Conv2d(1, 2, 3),
        torch.nn.Dropout(0.1),
        torch.nn.Flatten(),
        torch.nn.Linear(32, 2),
    )
    encoder = torch.nn.Sequential(*layers)
    before = encoder[0].weight.clone()
    first, second = (
        dcltool.DCLDLNetwork(encoder, epochs=10, batch_size=16, learning_rate=0.01).fit(
            X[:150], y[:150]
        )
        for _ in range(2)
    )
    assert first.score(X[150:], y[150:]) > 0.9 and torch.equal(encoder[0].weight, before)
    assert np.array_equal(first.transform(X), second.transform(X))
    with pytest.raises(dcltool.DclError, match="one output per class"):
        dcltool.DCLDLNetwork(encoder).fit(X, np.arange(200) % 3)
