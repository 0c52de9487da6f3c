"""The meaning of `--device`."""

import torch

from dcltool.errors import DclError


def pick_device(name: str) -> torch.device:
    if name not in ("auto", "cpu", "cuda"):
        raise DclError(f"device cannot be {name!r}. It takes auto | cpu | cuda.")
    if name != "cpu" and torch.cuda.is_available():
        return torch.device("cuda")
    if name == "cuda":
        raise DclError("PyTorch finds no CUDA device on this machine. Use --device cpu.")
    return torch.device("cpu")
