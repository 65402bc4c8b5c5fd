"""The AAAS network while it learns."""

from dataclasses import replace
from pathlib import Path

import torch

from spacy_aaas.network.adapters import merge_adapters
from spacy_aaas.network.building import restore_network, trained_tensors
from spacy_aaas.network.checkpoint import Checkpoint
from spacy_aaas.network.loss import compute_loss
from spacy_aaas.network.optimizing import Learner
from spacy_aaas.network.quantised_training import quantise_frozen_layers


class Trainer(Learner):
    def __init__(
        self,
        start: Checkpoint,
        base_folder: Path,
        device: torch.device,
        *,
        gamma: float = 0.25,
        full_finetuning: bool = False,
        quantise: bool = False,
        heads_only: bool = False,
        extract_given: bool = False,
    ) -> None:
        network = restore_network(start, base_folder)
        if full_finetuning and not start.architecture.full_finetuning:
            merge_adapters(network)
            network.requires_grad_(True)
            start = replace(start, architecture=replace(start.architecture, full_finetuning=True))
        network.to(device)
        if quantise:
            quantise_frozen_layers(network)
        super().__init__(
            network,
            lambda labelled, decode: compute_loss(
                network, labelled, gamma, decode, extract_given=extract_given
            ),
            may_round=quantise,
            only=network.heads() if heads_only else None,
        )
        self._start, self.steps = start, start.steps

    def checkpoint(self) -> Checkpoint:
        """Without the scaling and the small layers that were fitted to the earlier weights."""
        return replace(
            self._start.without_layers(),
            steps=self.steps,
            tensors=trained_tensors(self.network),
            calibration=replace(self._start.calibration, slope=1.0, intercept=0.0),
        )
