"""Saves a run's weights as it goes, so that a killed run goes on. Adam's moments start afresh."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import safetensors.torch
from torch import nn
from tqdm import tqdm

from spacy_aaas.distillation.batches import Step
from spacy_aaas.files.writing import replacing

FORMAT_VERSION = 1
_SAVE_EVERY = 25


def steps_left(
    steps: Sequence[Step], network: nn.Module, label: str, saved: Path | None
) -> Iterator[Step]:
    """Loads the file `saved` into the network if it is from this same run. Shows progress."""
    run = {"format_version": str(FORMAT_VERSION), "run": _digest(steps, network)}
    n_done = _restore(network, saved, run) if saved and saved.exists() else 0
    for step in tqdm(steps[n_done:], label, len(steps), initial=n_done, mininterval=10):
        if saved and step.number > n_done and step.number % _SAVE_EVERY == 0:
            with replacing(saved) as partial:
                partial.write_bytes(_trained_bytes(network, run | {"n_done": str(step.number)}))
        yield step
    if saved:
        saved.unlink(missing_ok=True)


def _restore(network: nn.Module, saved: Path, run: dict[str, str]) -> int:
    """Returns how many steps are done."""
    with safetensors.safe_open(saved, "pt") as file:
        metadata = file.metadata()
    if not run.items() <= metadata.items():
        return 0
    network.load_state_dict(safetensors.torch.load_file(saved), strict=False)
    return int(metadata["n_done"])


def _digest(steps: Sequence[Step], network: nn.Module) -> str:
    digest = hashlib.sha256(_trained_bytes(network))
    for step in steps:
        for lesson in step.lessons:
            digest.update(f"{step.rate} {lesson.window.pieces}".encode() + lesson.labels.tobytes())
    return digest.hexdigest()


def _trained_bytes(network: nn.Module, metadata: dict[str, str] | None = None) -> bytes:
    trained = {name: p.detach() for name, p in network.named_parameters() if p.requires_grad}
    return safetensors.torch.save(trained, metadata)
