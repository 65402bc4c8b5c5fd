"""The component's folder in a saved pipeline: its weights and, on request, BART."""

import shutil
from pathlib import Path

from spacy_aaas.errors import AaasError
from spacy_aaas.network.base import base_files
from spacy_aaas.network.checkpoint import Checkpoint
from spacy_aaas.pipeline.shim import SHIPPED_WEIGHTS

WEIGHTS_FILE = "weights.safetensors"
BASE_FOLDER = "bart"


def read_weights(weights: str) -> Checkpoint:
    """`weights` is "shipped", a weights file, a component's folder or a pipeline's."""
    path = SHIPPED_WEIGHTS if weights == "shipped" else Path(weights).expanduser()
    if path.is_dir():
        found = [*path.glob(WEIGHTS_FILE), *path.glob(f"*/{WEIGHTS_FILE}")]
        if len(found) != 1:
            raise AaasError(
                f"{path} holds {len(found)} files named {WEIGHTS_FILE}. Name a pipeline with one "
                "metaphor_generator, or the file itself."
            )
        path = found[0]
    return Checkpoint.from_file(path)


def bundle_base(base_folder: Path, component_folder: Path) -> None:
    """Copy BART beside the weights, where loading finds it without a network."""
    destination = component_folder / BASE_FOLDER
    if destination.resolve() == base_folder.resolve():
        return
    destination.mkdir(exist_ok=True)
    for file in base_files(base_folder):
        shutil.copyfile(file, destination / file.name)
