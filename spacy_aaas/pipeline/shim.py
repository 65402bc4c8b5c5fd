"""Holds the weights inside a thinc model, and builds from them what training and prediction need.

The checkpoint is the only state that is saved or pickled. Predictions come from it, so they are the
same before and after saving. Only a network that is training in int8 gives its own, to save time.
"""

import multiprocessing
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from thinc.api import Optimizer, Shim

from spacy_aaas.errors import AaasError
from spacy_aaas.lexicon.domains import SourceDomains
from spacy_aaas.network.building import new_network, trained_tensors, with_label_head
from spacy_aaas.network.checkpoint import Architecture, Calibration, Checkpoint
from spacy_aaas.network.devices import choose_device
from spacy_aaas.network.patterns import Pattern
from spacy_aaas.network.pieces import PieceSplitter
from spacy_aaas.network.pretrained import DEFAULT_BASE, locate_pretrained
from spacy_aaas.network.small_base import SMALL_BASE, SMALL_FOLDER
from spacy_aaas.network.trainer import Trainer
from spacy_aaas.network.vectors import WordVectors
from spacy_aaas.pipeline.optimizer import update_of
from spacy_aaas.runtime.interface import Runtime
from spacy_aaas.runtime.loading import load_runtime
from spacy_aaas.runtime.predictor import Predictor
from spacy_aaas.runtime.torch_runtime import TorchRuntime

# By the `size` setting.
SHIPPED_WEIGHTS = {
    "base": Path(__file__).parent / "shipped" / "weights.safetensors",
    "small": SMALL_FOLDER / "weights.safetensors",
}

_IMPORTING_PROCESS = os.getpid()
_INHERITED: list[Predictor] = []


class NetworkShim(Shim):
    # Pickles from releases without these settings lack them.
    train_in_int8 = heads_only = extract_given = False
    # Set by experiments, which score many checkpoints and save none.
    predicts_while_learning = False
    size = "base"

    def __init__(self, architecture: Architecture, *, gamma: float, train_in_int8: bool) -> None:
        super().__init__(None)
        self.architecture, self.gamma, self.train_in_int8 = architecture, gamma, train_in_int8
        # The component sets these from its config.
        self.base: str | None = None
        self.device, self.runtime = "auto", "auto"
        self.beam_width = 1
        self.dropout = 0.0
        self._checkpoint: Checkpoint | None = None
        self._forget_built_parts()

    def _forget_built_parts(self) -> None:
        self._lock = threading.RLock()
        self._process = os.getpid()
        self._trainer: Trainer | None = None
        self._predictor: Predictor | None = None
        self._splitter: PieceSplitter | None = None
        self._domains: SourceDomains | None = None

    @property
    def checkpoint(self) -> Checkpoint:
        """The current weights: the shipped ones if no others were loaded or started."""
        with self._lock_of_this_process():
            trainer = self._trainer
            if trainer and (self._checkpoint is None or self._checkpoint.steps != trainer.steps):
                self._checkpoint, self._predictor = trainer.checkpoint(), None
            if self._checkpoint is None:
                self._checkpoint = self._adapted(Checkpoint.from_file(SHIPPED_WEIGHTS[self.size]))
            return self._checkpoint

    def load(self, checkpoint: Checkpoint) -> None:
        self._forget_built_parts()
        self._checkpoint = checkpoint

    def start_from(self, weights: Checkpoint | None) -> None:
        """Prepare to train from `weights`, or from plain BART."""
        if weights is not None:
            self.load(self._adapted(weights))
            return
        base = self.base or (SMALL_BASE if self.size == "small" else DEFAULT_BASE)
        network = new_network(self.architecture, locate_pretrained(base))
        tensors = trained_tensors(network)
        self.load(
            Checkpoint(self.architecture, Calibration(), base, network.base_sha256, 0, tensors)
        )

    def _adapted(self, weights: Checkpoint) -> Checkpoint:
        """Weights keep their own ranks. For another pattern they are only a place to start."""
        own = self.architecture
        start = with_label_head(weights, per_lemma=own.per_lemma) if own.label_head else weights
        wanted = replace(start.architecture, pattern=own.pattern, gate=own.gate)
        if wanted == weights.architecture:
            return weights
        return replace(start, architecture=wanted, calibration=Calibration(), steps=0)

    def base_folder(self) -> Path:
        return locate_pretrained(self.base or self.checkpoint.base)

    @property
    def splitter(self) -> PieceSplitter:
        with self._lock_of_this_process():
            if self._splitter is None:
                plain_text = self.checkpoint.architecture.plain_text
                self._splitter = PieceSplitter(self.base_folder(), plain_text=plain_text)
            return self._splitter

    @property
    def pattern(self) -> Pattern:
        return Pattern.parse(self.checkpoint.architecture.pattern)

    @property
    def domains(self) -> SourceDomains:
        with self._lock_of_this_process():
            if self._domains is None:
                self._domains = SourceDomains(WordVectors(self.base_folder(), self.splitter))
            return self._domains

    @property
    def predictor(self) -> Predictor:
        with self._lock_of_this_process():
            checkpoint = self.checkpoint
            if self._predictor is None:
                if not checkpoint.steps:
                    raise _untrained(checkpoint)
                self._predictor = Predictor(self._load_runtime(), checkpoint)
            return self._predictor

    def _load_runtime(self) -> Runtime:
        if self._trainer is not None and (self.train_in_int8 or self.predicts_while_learning):
            live = self._trainer.network
            return TorchRuntime(live, live.device, beam_width=self.beam_width, is_learning=True)
        return load_runtime(
            self.checkpoint,
            self.base_folder(),
            device=self.device,
            runtime=self.runtime,
            beam_width=self.beam_width,
            # Weights that are still changing would only fill the cache.
            use_cache=self._trainer is None,
        )

    def __call__(self, inputs: Any, is_train: bool) -> tuple[Any, Callable[..., Any]]:
        """Learn from LabelledWindows and give the loss, or predict for (windows, Selection)."""
        if not is_train:
            return self.predictor.predict(*inputs), lambda _: None
        # The backward pass runs here too, so that a batch that does not fit can be split.
        return self.trainer.add_gradients(inputs, dropout=self.dropout), lambda _: None

    @property
    def trainer(self) -> Trainer:
        if self._trainer is None:
            self._trainer = Trainer(
                self.checkpoint,
                self.base_folder(),
                choose_device(self.device),
                gamma=self.gamma,
                full_finetuning=self.architecture.full_finetuning,
                quantise=self.train_in_int8,
                heads_only=self.heads_only,
                extract_given=self.extract_given,
            )
        return self._trainer

    def finish_update(self, optimizer: Optimizer) -> None:
        stepped = self._trainer is not None and self._trainer.step(update_of(optimizer))
        averages: Any = optimizer.averages
        for name, weights in (
            self.trainer.trained.items() if stepped and averages is not None else ()
        ):
            # thinc's moving average, under thinc's keys.
            key = self.id, name
            optimizer.nr_update[key] += 1
            share = max(9 / (10 + optimizer.nr_update[key]), 1e-4)
            averages[key] = averages.get(key, weights.detach()).lerp(weights.detach(), share)

    @contextmanager
    def use_params(self, params: Mapping[Any, Any]) -> Iterator[None]:
        """Predict and save with the optimizer's averages, inside the block."""
        trained = self._trainer.trained if self._trainer else {}
        own = {name: p.data for name, p in trained.items() if (self.id, name) in params}

        def put(tensors: Mapping[str, torch.Tensor]) -> None:
            for name, tensor in tensors.items():
                trained[name].data, self._checkpoint = tensor, None

        put({name: params[self.id, name] for name in own})
        try:
            yield
        finally:
            put(own)

    def to_device(self, device_type: str, device_id: int) -> None:
        self.device = "cpu" if device_type == "cpu" else f"cuda:{device_id}"
        self.load(self.checkpoint)

    def to_bytes(self) -> bytes:
        return self.checkpoint.to_bytes()

    def from_bytes(self, data: bytes) -> "NetworkShim":
        self.load(Checkpoint.from_bytes(data, source="The saved metaphor_generator"))
        return self

    def _lock_of_this_process(self) -> threading.RLock:
        if self._process != os.getpid():
            # A fork copies locks but not the threads that would release them.
            self._lock, self._process = threading.RLock(), os.getpid()
            if self._predictor is not None and torch.cuda._is_in_bad_fork():
                # Its tensors may be on a GPU that this process can neither use nor free.
                _INHERITED.append(self._predictor)
                self._predictor = None
        if os.getpid() != _IMPORTING_PROCESS:
            # torch hangs in a forked child once the parent has used its thread pool.
            torch.set_num_threads(1)
        return self._lock

    def __getstate__(self) -> dict[str, Any]:
        built = ("_lock", "_process", "_trainer", "_predictor", "_splitter", "_domains")
        state = {name: value for name, value in vars(self).items() if name not in built}
        is_empty = self._checkpoint is None and self._trainer is None
        return {**state, "_checkpoint": None if is_empty else self.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._forget_built_parts()
        if state["_checkpoint"] is not None:
            self.from_bytes(state["_checkpoint"])
        if getattr(multiprocessing.current_process(), "_inheriting", False):
            # This is one of `n_process` spawned workers, which must share the cores.
            torch.set_num_threads(1)


def _untrained(checkpoint: Checkpoint) -> AaasError:
    return AaasError(
        f"This metaphor_generator is untrained (pattern {checkpoint.architecture.pattern}), so its "
        "output would mean nothing. `nlp.initialize()` and `spacy assemble` start it from plain "
        "BART, and the shipped weights fit only the default pattern and gate. Train it, or keep "
        'the shipped weights with: [initialize.components.metaphor_generator] weights = "shipped"'
    )
