"""Discriminative center-loss deep learning: what its reducer, classifier and selector share."""

from dcltool.plugin import Param
from dcltool.plugin.declaration import choice

CITATION = "Tsai et al. 2023, doi:10.1016/j.isci.2023.108006"

NETWORK = (
    Param("hidden", "layers", (32,), "Units in each layer before the one with a unit per class."),
    Param("lam", "float", 0.1, "Weight of the center loss; 0 gives the plain network.", low=0),
    Param("n_models", "int", 20, "Networks in the ensemble.", low=1, high=10_000),
    Param("epochs", "int", 100, "Full-batch Adam steps.", low=1, high=1_000_000, advanced=True),
    Param("learning_rate", "float", 0.02, "Adam's first step size.", positive=True, advanced=True),
    Param("weight_decay", "float", 0.1, "L2 penalty on the weights.", low=0, advanced=True),
    choice(
        "output", "linear relu", "Activation of the last layer; the paper's is relu.", advanced=True
    ),
    Param("balanced", "bool", True, "Give each class the same total weight.", advanced=True),
)
