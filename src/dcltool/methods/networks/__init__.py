"""Dense networks for `ann` and `ce`: their shared parameters, layers and optimisers."""

from dcltool.plugin import Param
from dcltool.plugin.declaration import choice

TRAINING = (
    choice("optimizer", "scg adam", "Scaled conjugate gradient, as in the paper, or Adam."),
    Param("iterations", "int", 60, "Full-batch steps in each stage.", low=1, high=1_000_000),
    Param("weight_decay", "float", 0.001, "L2 penalty on the weights.", low=0, advanced=True),
    Param("learning_rate", "float", 0.003, "Adam's step size.", positive=True, advanced=True),
)
HIDDEN = Param("hidden", "layers", (500,), "Units in each ReLU layer.")
BOTTLENECK = Param("n_components", "int", 2, "Units in the bottleneck.", low=1, high=10_000)
PRETRAIN = Param("pretrain", "bool", False, "First train layer by layer.", advanced=True)
SHARMA = "Sharma et al. 2023, doi:10.1038/s41598-023-30306-7"
CE_CITATION = f"Ghosh and Kirby, JMLR 23; {SHARMA}"
