"""Holds a network while it learns."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from spacy_aaas.network.adapters import merge_adapters
from spacy_aaas.network.building import restore_network, trained_tensors
from spacy_aaas.network.checkpoint import Checkpoint
from spacy_aaas.network.devices import prefers_bfloat16
from spacy_aaas.network.dropout import set_dropout
from spacy_aaas.network.int8 import use_int8
from spacy_aaas.network.loss import compute_loss
from spacy_aaas.network.windows import Lesson

_Loss = Callable[[Sequence[Lesson]], Tensor]


class Trainer:
    def __init__(
        self,
        start: Checkpoint,
        base_folder: Path,
        device: torch.device,
        *,
        full_finetuning: bool = False,
        int8: bool = False,
    ) -> None:
        self.network = restore_network(start, base_folder)
        if full_finetuning and not start.architecture.full_finetuning:
            merge_adapters(self.network)
            self.network.requires_grad_(True)
            start = replace(start, architecture=replace(start.architecture, full_finetuning=True))
        self.network.to(device).eval()
        if int8:
            use_int8(self.network)
        self._start = start
        self._steps = start.steps
        self._parameters = [p for p in self.network.parameters() if p.requires_grad]
        # Several times faster than thinc's optimizer, which would also decay the layer norms.
        groups: list[dict[str, Any]] = [
            {"params": [p for p in self._parameters if p.ndim > 1]},
            {"params": [p for p in self._parameters if p.ndim <= 1], "weight_decay": 0.0},
        ]
        self._optimizer = torch.optim.AdamW(groups, fused=True)

    def add_gradients(
        self, lessons: Sequence[Lesson], *, gamma: float, dropout: float, decode: bool = True
    ) -> float:
        """Returns the loss. A batch that does not fit in memory is taken in parts."""
        set_dropout(self.network.train(), dropout)
        try:
            loss_of = partial(compute_loss, self.network, gamma=gamma, decode=decode)
            return self._add_gradients(lessons, loss_of, weight=1.0)
        finally:
            self.network.eval()

    def _add_gradients(self, lessons: Sequence[Lesson], loss_of: _Loss, weight: float) -> float:
        try:
            loss, gradients = self._gradients(lessons, loss_of, weight)
        except torch.OutOfMemoryError:
            if len(lessons) == 1:
                raise
        else:
            for parameter, gradient in zip(self._parameters, gradients, strict=True):
                if gradient is not None:
                    earlier = parameter.grad
                    parameter.grad = (
                        gradient.contiguous() if earlier is None else earlier + gradient
                    )
            return loss
        half = len(lessons) // 2
        return sum(
            self._add_gradients(part, loss_of, weight * len(part) / len(lessons))
            for part in (lessons[:half], lessons[half:])
        )

    def _gradients(
        self, lessons: Sequence[Lesson], loss_of: _Loss, weight: float
    ) -> tuple[float, Sequence[Tensor | None]]:
        """Kept apart from the parameters' own, so that a pass that fails leaves no trace."""
        device = self.network.device
        with torch.enable_grad():
            with torch.autocast(device.type, torch.bfloat16, enabled=prefers_bfloat16(device)):
                loss = weight * loss_of(lessons)
            return loss.item(), torch.autograd.grad(loss, self._parameters, allow_unused=True)

    def step(self, *, learn_rate: float, weight_decay: float, max_norm: float) -> bool:
        """Apply the gradients gathered since the last step. Returns whether there were any."""
        if all(parameter.grad is None for parameter in self._parameters):
            return False
        if max_norm:
            torch.nn.utils.clip_grad_norm_(self._parameters, max_norm)
        for group in self._optimizer.param_groups:
            group["lr"] = learn_rate
        self._optimizer.param_groups[0]["weight_decay"] = weight_decay
        self._optimizer.step()
        self._optimizer.zero_grad()
        self._steps += 1
        return True

    def checkpoint(self) -> Checkpoint:
        return replace(self._start, steps=self._steps, tensors=trained_tensors(self.network))
