"""Low-rank adapters (LoRA): a trained change to BART that is a few MB, not 560."""

import torch
from torch import Tensor, nn

SCALE = 2.0


class AdaptedLinear(nn.Module):
    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Parameter(new_down(rank, frozen.in_features))
        self.up = nn.Parameter(torch.zeros(frozen.out_features, rank))

    def forward(self, states: Tensor) -> Tensor:
        return self.frozen(states) + (states @ self.down.T * SCALE) @ self.up.T

    @torch.no_grad()
    def merged(self) -> nn.Linear:
        self.frozen.weight.addmm_(self.up, self.down, alpha=SCALE)
        return self.frozen


def new_down(rank: int, width: int) -> Tensor:
    return torch.empty(rank, width).uniform_(-(width**-0.5), width**-0.5)


def add_adapters(stack: nn.Module, rank: int) -> None:
    """Freeze all but the layer norms, and give every linear layer an adapter."""
    stack.requires_grad_(False)
    for module in list(stack.modules()):
        if isinstance(module, nn.LayerNorm):
            module.requires_grad_(True)
        for name, child in list(module.named_children()):
            if isinstance(child, nn.Linear):
                setattr(module, name, AdaptedLinear(child, rank))


def merge_adapters(network: nn.Module) -> None:
    """Fold each adapter into its layer, after which it costs nothing to run."""
    for module in list(network.modules()):
        for name, child in list(module.named_children()):
            if isinstance(child, AdaptedLinear):
                setattr(module, name, child.merged())
