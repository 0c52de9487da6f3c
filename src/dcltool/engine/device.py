"""The meaning of `--device`."""

import warnings

import torch

from dcltool.errors import DclError


def pick_device(name: str) -> torch.device:
    if name not in ("auto", "cpu", "cuda"):
        raise DclError(f"device cannot be {name!r}. It takes auto | cpu | cuda.")
    if name == "cpu":
        return torch.device("cpu")
    if (obstacle := _cuda_obstacle()) and name == "cuda":
        raise DclError(f"{obstacle} Use --device cpu.")
    return torch.device("cpu" if obstacle else "cuda")


def _cuda_obstacle() -> str:
    """PyTorch calls a GPU available even if it has no kernels for it, so a small sum is tried."""
    with warnings.catch_warnings(action="ignore"):
        if not torch.cuda.is_available():
            return "PyTorch finds no CUDA device on this machine."
        try:
            ones = torch.ones(2, 2, device="cuda")
            (ones @ ones).sum().item()
        except (RuntimeError, AssertionError) as error:
            reason = str(error).partition("\n")[0].rstrip(".")
            return f"The installed PyTorch cannot compute on this machine's GPU ({reason})."
    return ""
