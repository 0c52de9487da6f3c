import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.utils.estimator_checks import parametrize_with_checks

import dcltool
from dcltool.plugin import Method, Param, hookimpl
from dcltool.testing import contract


@pytest.mark.parametrize("check", contract(), ids=str)
def test_every_registered_method_keeps_the_contract(check):
    check()


@pytest.mark.filterwarnings("ignore:.*(may be noise|used no feature|too small to give)")
@parametrize_with_checks(
    [
        dcltool.Preprocessor(),
        dcltool.DCLDL(n_models=2, epochs=60),
        dcltool.DCLDLSelector(n_models=2, epochs=20),
        dcltool.ANN(hidden=8, iterations=15),
        dcltool.CentroidEncoder(hidden=8, iterations=5),
        dcltool.CentroidEncoderClassifier(4, hidden=8, iterations=10),
        dcltool.SparseSVM(),
        dcltool.IFR(repeats=1, folds=2),
        dcltool.ANOVA(),
        dcltool.SVMRFE(),
        dcltool.Forward(max_features=3),
        dcltool.Gaussian(),
        dcltool.Stability(decoy_sets=10, subsamples=5),
        dcltool.RFMDG(n_trees=5),
        dcltool.RFRFE(n_trees=5),
        dcltool.Logistic(),
        dcltool.LinearSVM(),
        dcltool.RandomForest(n_trees=10),
        dcltool.PCA(),
        dcltool.MDS(),
        dcltool.Isomap(),
        dcltool.LLE(),
        dcltool.TSNE(),
        dcltool.UMAP(),
    ]
)
def test_scikit_learn_accepts_the_estimators(estimator, check, monkeypatch):
    if check.func.__name__ == "check_array_api_input":
        monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


class Faulty(BaseEstimator):
    def __init__(self, size=1):
        self.size = size

    def fit(self, X, y):
        self.noise_, self.source_ = np.random.default_rng().normal(size=X.shape[1]), object()
        return self

    def transform(self, X):
        return (X - X.mean(axis=0)) * self.noise_


def test_the_contract_catches_faulty_methods(plug_in):
    size = Param("size", "int", 2, "Not the constructor's default.")
    method = Method("faulty", "Faulty.", f"{__name__}:Faulty", (size,), portable=True)
    plug_in(dcltool_reducers=hookimpl(lambda: [method]))
    checks = {check.rule.__name__: check for check in contract("test-plugin")}
    for rule, message in {
        "matches_its_declaration": "defaults differ",
        "rows_are_independent": "depends on other rows",
        "is_reproducible_and_leaves_input_alone": "same seed",
        "state_is_plain_arrays": "not a plain array",
    }.items():
        with pytest.raises((AssertionError, TypeError), match=message):
            checks[rule]()
