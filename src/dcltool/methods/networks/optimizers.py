"""The optimisers of all networks."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch.optim.adam import adam as adam_step

_ADAM: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8}

# A function that returns its value and gradient.
Objective = Callable[[torch.Tensor], tuple[float, torch.Tensor]]


def scaled_conjugate_gradient(objective: Objective, w: torch.Tensor, steps: int) -> torch.Tensor:
    """Møller 1993, doi:10.1016/S0893-6080(05)80056-5. A step that raises the value is not taken.

    In place of a line search, the curvature along the direction p comes from a second gradient.
    `damping` (Møller's λ) grows when that quadratic model predicts the value badly.
    """
    value, gradient = objective(w)
    p, damping, curvature = -gradient, 1e-6, None
    for step in range(1, steps + 1):
        if (slope := -float(p @ gradient)) <= 0:
            p, slope, curvature = -gradient, float(gradient @ gradient), None
        if slope < 1e-24:
            break
        length = float(p @ p)
        if curvature is None:
            sigma = 1e-4 / math.sqrt(length)
            curvature = float(p @ (objective(w + sigma * p)[1] - gradient)) / sigma
        if curvature + damping * length <= 0:
            damping = -2 * curvature / length
        delta = curvature + damping * length
        trial = w + slope / delta * p
        new_value, new_gradient = objective(trial)
        quality = 2 * delta * (value - new_value) / slope**2 if math.isfinite(new_value) else -1e3
        if quality >= 0:
            beta = float(new_gradient @ (new_gradient - gradient)) / slope if step % len(w) else 0
            w, value, gradient, curvature = trial, new_value, new_gradient, None
            p = beta * p - gradient
        if quality >= 0.75:
            damping = max(damping / 4, 1e-15)
        elif quality < 0.25:
            # Unbounded, one wild trial would shrink the steps for the rest of a short run.
            damping += delta * min(1 - quality, 10) / length
    return w


def adam(
    parameters: Sequence[tuple[torch.Tensor, float]],
    backward: Callable[[], object],
    steps: int,
    learning_rate: float,
    *,
    annealed: bool,
    fused: bool = False,
) -> None:
    """Train the parameters in place, each with its weight decay.

    `backward` sets their `grad`. If `annealed`, the step size falls linearly to zero.
    """
    # The function, because the class `Adam` takes seconds to import PyTorch's compiler.
    step: Any = partial(adam_step, fused=fused, amsgrad=False, maximize=False, **_ADAM)
    states: list[Any] = [
        (p, decay, *p.new_zeros(2, *p.shape), torch.zeros((), device=p.device if fused else "cpu"))
        for p, decay in parameters
    ]
    for done in range(steps):
        backward()
        size = learning_rate * (1 - annealed * done / steps)
        with torch.no_grad():
            for p, decay, mean, square, count in states:
                if p.grad is not None:
                    step([p], [p.grad], [mean], [square], [], [count], lr=size, weight_decay=decay)
