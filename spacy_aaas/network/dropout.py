"""Dropout that is quick on a CPU, where torch draws a whole random number for each value."""

import torch
from torch import Tensor, nn

_LEVELS = 2**16


class Dropout(nn.Dropout):
    def __init__(self) -> None:
        super().__init__(0.0)

    def forward(self, input: Tensor) -> Tensor:
        if not self.training or not 0 < self.p < 1 or input.device.type != "cpu":
            return super().forward(input)
        bits = torch.empty(input.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
        noise = bits.view(torch.int16)[: input.numel()].view(input.shape)
        kept = noise >= int(self.p * _LEVELS) - _LEVELS // 2
        return input * kept.to(input.dtype).div_(1 - self.p)


def set_dropout(network: nn.Module, rate: float) -> None:
    for module in network.modules():
        if isinstance(module, Dropout):
            module.p = rate
