"""The data sets of `example`, and the parameters of the simulated one."""

from dcltool.plugin import Param
from dcltool.plugin.declaration import choice

NAMES = ("simulated", "iris", "breast-cancer")

SIMULATION = (
    choice("target", "classes continuous survival", "The kind of outcome."),
    Param("modalities", "int", 1, "Omics. Several give a MuData file.", low=1, high=4),
    Param("subjects", "int", 60, "People, shared evenly among the classes.", low=4, high=100_000),
    Param("visits", "int", 2, "Samples per person.", low=1, high=1000),
    Param("features", "int", 500, "Proteins.", low=1, high=1_000_000),
    Param("classes", "int", 2, "Diagnoses, counting the controls.", low=2, high=100),
    Param("markers", "int", 10, "Proteins that truly differ with the diagnosis.", low=0),
    Param("effect", "float", 1.2, "Shift of a marker, in log2.", low=0, high=20),
    Param("subject_sd", "float", 0.7, "Spread between people, in log2.", low=0, high=20),
    Param("noise_sd", "float", 0.5, "Spread between a person's visits, in log2.", low=0, high=20),
    Param("batches", "int", 3, "Measurement runs, each with every class.", low=1),
    Param("batch_sd", "float", 0.3, "Spread between runs, in log2.", low=0, high=20),
    Param("missing", "float", 0.15, "Share of values missing, mostly low ones.", low=0, high=0.9),
    Param("disease", "int", 0, "Seed of the proteins' levels and of the markers.", low=0),
)
