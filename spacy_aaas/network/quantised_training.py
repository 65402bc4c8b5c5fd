"""Multiplies by frozen weights in 8 bits while adapters learn, forwards and backwards.

Only the frozen products are rounded. Adapters, layer norms and heads stay in float32.
The newest CPUs are faster still in bfloat16, so they get that.
"""

import logging
from typing import Any

import torch
from torch import Tensor, nn

from spacy_aaas.network.adapters import SCALE, AdaptedLinear
from spacy_aaas.network.devices import is_bfloat16_cpu

_LARGEST = 127
# Adding this to a float32 rounds it, and leaves the whole number in its lowest byte.
_ROUNDER = 1.5 * 2**23
# AVX2 multiplies unsigned by signed bytes and adds pairs in 16 bits, which 8-bit weights overflow.
_AVX2_LARGEST_WEIGHT = 63
_AVX2_ZERO = 128


def quantise_frozen_layers(network: nn.Module) -> None:
    """Changes nothing on a GPU, or on a CPU without AVX2, where int8 is slower than float32.

    The trained parameters keep their names, so a checkpoint does not show the difference.
    """
    device = next(network.parameters()).device
    if is_bfloat16_cpu(device):
        _replace_layers(network, _InBfloat16, _InBfloat16)
    elif device.type == "cpu" and _kernels_work():
        _replace_layers(network, _Adapted, _Frozen)


def _kernels_work() -> bool:
    """They are private to torch, so any release of it may change them."""
    try:
        weight = torch.eye(32)
        return torch.cpu._is_avx2_supported() and torch.allclose(
            _in_int8(weight).applied_to(weight), weight, atol=0.01
        )
    except (AttributeError, RuntimeError, TypeError) as error:
        logging.getLogger("spacy_aaas").warning("Training in float32: int8 failed (%s).", error)
        return False


def _replace_layers(module: nn.Module, adapted: type, frozen: type) -> None:
    for name, child in list(module.named_children()):
        if isinstance(child, AdaptedLinear):
            setattr(module, name, adapted(child))
        elif isinstance(child, nn.Linear) and not child.weight.requires_grad:
            setattr(module, name, frozen(child))
        else:
            _replace_layers(child, adapted, frozen)


class _InBfloat16(nn.Module):
    def __init__(self, layer: AdaptedLinear | nn.Linear) -> None:
        super().__init__()
        frozen, self.is_adapted = layer, isinstance(layer, AdaptedLinear)
        if isinstance(layer, AdaptedLinear):
            frozen, self.down, self.up = layer.frozen, layer.down, layer.up
        self.frozen = frozen.bfloat16()

    def forward(self, states: Tensor) -> Tensor:
        rows = states.flatten(0, -2).bfloat16()
        output = self.frozen(rows)
        if self.is_adapted:
            output = output.addmm_(rows @ (self.down * SCALE).bfloat16().T, self.up.bfloat16().T)
        output = output.unflatten(0, states.shape[:-1])
        return output if torch.is_autocast_enabled("cpu") else output.float()


def _rounded(rows: Tensor, top: int = _LARGEST, zero: int = 0) -> tuple[Tensor, Tensor]:
    """Each row has its own scale, since words' gradients differ by orders of magnitude."""
    largest = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
    scales = largest.clamp_(min=1e-30) / top
    whole = torch.addcmul(torch.tensor(_ROUNDER + zero), rows, 1 / scales).view(torch.int32)
    return whole.to(torch.uint8 if zero else torch.int8), scales


class _VnniWeights:
    def __init__(self, weight: Tensor) -> None:
        values, scales = _rounded(weight)
        self.values, self.scales = values.T.contiguous(), scales[:, 0]

    def applied_to(self, rows: Tensor) -> Tensor:
        values, scales = _rounded(rows)
        return torch._int_mm(values, self.values).float().mul_(scales).mul_(self.scales)


class _Avx2Weights:
    """Without VNNI, `torch._int_mm` is a plain loop."""

    def __init__(self, weight: Tensor) -> None:
        values, scales = _rounded(weight, _AVX2_LARGEST_WEIGHT)
        zeros = torch.zeros(len(scales), dtype=torch.long)
        self.packed = (torch.ops.onednn.qlinear_prepack(values, None), scales[:, 0], zeros)

    def applied_to(self, rows: Tensor) -> Tensor:
        values, scales = _rounded(rows.contiguous(), zero=_AVX2_ZERO)
        plain_output: tuple[object, ...] = (None, 1.0, 0, torch.float32, "none", [], "")
        multiply = torch.ops.onednn.qlinear_pointwise
        return multiply(values, 1.0, _AVX2_ZERO, *self.packed, *plain_output).mul_(scales)


def _in_int8(weight: Tensor) -> _VnniWeights | _Avx2Weights:
    return (_VnniWeights if torch.cpu._is_vnni_supported() else _Avx2Weights)(weight.contiguous())


class _Frozen(nn.Module):
    """Passes no gradient, so on its own it suits only layers below all that is trained."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.linear, self.weights = linear, _in_int8(linear.weight)

    def forward(self, rows: Tensor) -> Tensor:
        # A few channels are large in every row. Multiplying their mean exactly halves the error.
        centre = rows.mean(0)
        return self.weights.applied_to(rows - centre).add_(self.linear(centre))


class _Adapted(nn.Module):
    def __init__(self, adapted: AdaptedLinear) -> None:
        super().__init__()
        self.down, self.up = adapted.down, adapted.up
        self.frozen = _Frozen(adapted.frozen)
        self.transposed = _in_int8(adapted.frozen.weight.T)

    def forward(self, states: Tensor) -> Tensor:
        rows = _Product.apply(states.flatten(0, -2), self.down, self.up, self)
        return rows.unflatten(0, states.shape[:-1])


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: Tensor, down: Tensor, up: Tensor, layer: _Adapted) -> Tensor:
        narrow = rows @ down.T * SCALE
        ctx.save_for_backward(rows, down, up, narrow)
        ctx.weights = layer.transposed
        return layer.frozen(rows).addmm_(narrow, up.T)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        (d_output,), (rows, down, up, narrow) = gradients, ctx.saved_tensors
        d_narrow = d_output @ up * SCALE
        d_rows = ctx.weights.applied_to(d_output).addmm_(d_narrow, down)
        return d_rows, d_narrow.T @ rows, (narrow.T @ d_output).T, None
