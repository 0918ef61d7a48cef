"""The Bradley-Terry loss with ties (H26)."""

import torch
from torch import Tensor
from torch.nn import functional


def bradley_terry_loss(
    reward_a: Tensor,
    reward_b: Tensor,
    is_preference: Tensor,
    *,
    tie_weight: float = 1.0,
    temperature: float = 1.0,
) -> Tensor:
    """Return the weighted mean of softplus(g) − y·g, where g = (reward a − reward b) / temperature.

    A pair that prefers a has y = 1 and weight 1; a similar one has y = ½ and weight `tie_weight`.
    """
    gap = (reward_a - reward_b) / temperature
    target = torch.where(is_preference, 1.0, 0.5)
    weight = torch.where(is_preference, 1.0, tie_weight)
    total = (weight * (functional.softplus(gap) - target * gap)).sum()
    return total / weight.sum().clamp_min(torch.finfo(weight.dtype).tiny)  # all ties, at weight 0
