"""Gradient descent for small networks, on PyTorch."""

from collections import defaultdict
from collections.abc import Iterator

import torch

Weights = dict[str, torch.Tensor]
RATE, DECAY, MOMENTUM, WARM_UP = 0.007, 0.1, 0.9, 100


def first_weights(cues: torch.Tensor, shapes: dict[str, tuple[int, ...]]) -> Weights:
    weights = {
        name: torch.randn(shape) * (0.1 if name.startswith(("add", "out")) else 1) / shape[0] ** 0.5
        for name, shape in shapes.items()
    }
    for one in weights.values():
        one.requires_grad_()
    return weights | {"mean": cues.mean(0), "scale": 1 / (cues.std(0) + 0.05)}


def _orthogonal(matrices: torch.Tensor) -> torch.Tensor:
    """Bring all singular values near 1, by the iteration of Jordan et al.'s (2024) Muon."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonal(matrices.mT).mT
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(4):
        gram = matrices @ matrices.mT
        factor = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrices = torch.baddbmm(matrices, factor, matrices, beta=3.4445)
    return matrices


def descend(weights: Weights, losses: Iterator[torch.Tensor], steps: int) -> Weights:
    """Muon moves the inner matrices, and Adam the rest. PyTorch's own Muon is slow on a CPU."""
    alike, others = defaultdict(list), []
    for name, one in weights.items():
        if one.requires_grad:
            (alike[one.shape] if one.ndim == 2 and name != "out" else others).append(one)
    adam = torch.optim.Adam(others, betas=(0.9, 0.99), fused=True)
    momenta = {shape: torch.zeros(len(members), *shape) for shape, members in alike.items()}
    for step, loss in zip(range(steps), losses, strict=False):
        rate = adam.param_groups[0]["lr"] = RATE * min((step + 1) / WARM_UP, 1 - step / steps)
        loss.backward()
        adam.step()
        for shape, members in alike.items():
            gradients = torch.stack([one.grad for one in members])
            ahead = gradients.lerp(momenta[shape].lerp_(gradients, 1 - MOMENTUM), MOMENTUM)
            for one, move in zip(members, _orthogonal(ahead), strict=True):
                one.data.mul_(1 - rate * DECAY).sub_(move, alpha=0.2 * rate * max(shape) ** 0.5)
        for one in weights.values():
            one.grad = None
    return {name: one.detach() for name, one in weights.items()}
