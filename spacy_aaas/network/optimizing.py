"""Gathers gradients and applies them, for any network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from spacy_aaas.network.devices import mixed_precision
from spacy_aaas.network.dropout import set_dropout
from spacy_aaas.network.windows import LabelledWindow

# Of some windows, and whether the decoder learns from them too.
Loss = Callable[[Sequence[LabelledWindow], bool], Tensor]


@dataclass(frozen=True)
class Update:
    """How one step changes the weights."""

    learn_rate: float
    weight_decay: float = 0.01
    max_norm: float = 1.0
    betas: tuple[float, float] = (0.9, 0.999)
    eps: float = 1e-8
    method: str = "Adam"  # Or "RAdam" or "SGD": torch's names.
    decay_is_decoupled: bool = True


class Learner:
    """It steps torch's optimizers, which are several times faster than thinc's."""

    def __init__(
        self,
        network: nn.Module,
        loss: Loss,
        *,
        may_round: bool = False,
        only: nn.Module | None = None,
    ) -> None:
        """`may_round` allows a CPU less than float32's precision.

        With `only`, just those parts of the network learn, and just they have dropout.
        """
        self.network: Any = network.eval()
        self._learning = network if only is None else only
        learns = {id(p) for p in self._learning.parameters() if p.requires_grad}
        self.trained = {name: p for name, p in network.named_parameters() if id(p) in learns}
        self.steps, self._loss, self._may_round = 0, loss, may_round
        self._parameters = list(self.trained.values())
        self._optimizers: dict[str, torch.optim.Optimizer] = {}

    def add_gradients(
        self, labelled: Sequence[LabelledWindow], *, dropout: float, decode: bool = True
    ) -> float:
        """Returns the loss. A batch that does not fit in memory is taken in parts."""
        set_dropout(self._learning.train(), dropout)
        try:
            return self._add_in_parts(labelled, decode, share=1.0)
        finally:
            self.network.eval()

    def _add_in_parts(
        self, labelled: Sequence[LabelledWindow], decode: bool, share: float
    ) -> float:
        try:
            loss, gradients = self._gradients(labelled, decode, share)
        except torch.OutOfMemoryError:
            if len(labelled) == 1:
                raise
        else:
            for p, gradient in zip(self._parameters, gradients, strict=True):
                if gradient is not None:
                    p.grad = gradient.contiguous() if p.grad is None else p.grad + gradient
            return loss
        half = len(labelled) // 2
        return sum(
            self._add_in_parts(part, decode, share * len(part) / len(labelled))
            for part in (labelled[:half], labelled[half:])
        )

    def _gradients(
        self, labelled: Sequence[LabelledWindow], decode: bool, share: float
    ) -> tuple[float, Sequence[Tensor | None]]:
        """Kept apart from the parameters' own, so that a pass that fails leaves no trace."""
        device = self._parameters[0].device
        with torch.enable_grad():
            with mixed_precision(device, on_cpu=self._may_round):
                loss = share * self._loss(labelled, decode)
            return loss.item(), torch.autograd.grad(loss, self._parameters, allow_unused=True)

    @torch.no_grad()
    def step(self, update: Update) -> bool:
        """Apply the gradients gathered since the last step. Returns whether there were any."""
        with_gradients = [(p, p.grad) for p in self._parameters if p.grad is not None]
        if not with_gradients:
            return False
        for parameter, gradient in with_gradients:
            # Biases and layer norms do not decay.
            decay = update.weight_decay if parameter.ndim > 1 else 0.0
            if decay and update.decay_is_decoupled:
                parameter.mul_(1 - update.learn_rate * decay)
            elif decay:
                gradient.add_(parameter, alpha=decay)
        if update.max_norm:
            torch.nn.utils.clip_grad_norm_(self._parameters, update.max_norm)
        if update.method not in self._optimizers:
            fused = {"fused": True} if update.method == "Adam" else {}
            build = getattr(torch.optim, update.method)
            self._optimizers[update.method] = build(self._parameters, **fused)
        optimizer = self._optimizers[update.method]
        optimizer.param_groups[0].update(lr=update.learn_rate, betas=update.betas, eps=update.eps)
        optimizer.step()
        optimizer.zero_grad()
        self.steps += 1
        return True
