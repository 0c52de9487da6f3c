"""MNIST with LeNet-5: Table 2 of Tsai et al."""

import numpy as np
import torch
from real_data import DATA
from sklearn.metrics import recall_score
from torch import nn

import dcltool
from reproduction import table

EPOCHS = 4
# Test accuracy of each digit, plain and with the center loss.
PAPER = (
    (98.8, 99.1, 95.1, 93.4, 98.1, 88.3, 97.2, 93.2, 93.7, 87.5),
    (99.2, 99.2, 98.5, 98.2, 97.1, 97.4, 97.8, 96.7, 94.6, 96.0),
)


def lenet() -> nn.Module:
    torch.manual_seed(0)
    return nn.Sequential(
        *(nn.Conv2d(1, 6, 5, padding=2), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(6, 16, 5), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten()),
        *(nn.Linear(400, 120), nn.ReLU(), nn.Linear(120, 84), nn.ReLU(), nn.Linear(84, 10)),
    )


def tables() -> list[str]:
    data = np.load(DATA / "mnist.npz")
    train, test = (
        np.float32(data[key].reshape(-1, 1, 28, 28) / 255) for key in ("x_train", "x_test")
    )
    y, columns, spreads = data["y_test"], [], []
    for lam in (0, 5e-4, 0.1):
        settings = {
            "epochs": EPOCHS,
            "batch_size": 128,
            "learning_rate": 1e-2,
            "weight_decay": 1e-2,
        }
        model = dcltool.DCLDLNetwork(lenet(), lam=lam, **settings).fit(train, data["y_train"])
        z = model.transform(test)
        columns.append(100 * recall_score(y, z.argmax(axis=1), average=None))
        spreads.append(float(np.mean([z[y == c].var(0).sum() for c in range(10)]) / z.var(0).sum()))
    cells = np.array([PAPER[0], PAPER[1], *columns]).T
    rows: list[list] = [[digit, *(f"{v:.1f}" for v in row)] for digit, row in enumerate(cells)]
    rows.append(["mean", *(f"{v:.1f}" for v in cells.mean(axis=0))])
    rows.append(["variance within classes / all", "", "", *spreads])
    header = ["Digit", "Paper, plain", "Paper, λ = 0.0005", "Plain", "λ = 0.0005", "λ = 0.1"]
    return [table(f"Test accuracy in percent, after {EPOCHS} epochs", header, rows)]
