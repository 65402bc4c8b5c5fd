"""What a saved pipeline holds of ours: the weights, their terms and, on request, BART."""

import shutil
from pathlib import Path

from spacy.language import Language

from spacy_aaas.errors import AaasError
from spacy_aaas.network.checkpoint import Checkpoint
from spacy_aaas.network.pretrained import pretrained_files
from spacy_aaas.pipeline.shim import SHIPPED_WEIGHTS

WEIGHTS_FILE = "weights.safetensors"
BASE_FOLDER = "bart"
TERMS = "Non-commercial use only, and share-alike: see metaphor_generator's model card"


def read_weights(weights: str, size: str = "base") -> Checkpoint:
    return Checkpoint.from_file(weights_file(weights, size))


def weights_file(weights: str, size: str = "base") -> Path:
    """`weights` is "shipped", a weights file, a component's folder or a pipeline's."""
    path = SHIPPED_WEIGHTS[size] if weights == "shipped" else Path(weights).expanduser()
    if path.is_dir():
        found = [*path.glob(WEIGHTS_FILE), *path.glob(f"*/{WEIGHTS_FILE}")]
        if len(found) != 1:
            raise AaasError(
                f"{path} holds {len(found)} files named {WEIGHTS_FILE}. Name a pipeline with one "
                "metaphor_generator, or the file itself."
            )
        path = found[0]
    return path


def bundle_base(base_folder: Path, component_folder: Path) -> None:
    """Copy BART beside the weights, where loading finds it without a network."""
    destination = component_folder / BASE_FOLDER
    if destination.resolve() == base_folder.resolve():
        return
    destination.mkdir(exist_ok=True)
    for file in pretrained_files(base_folder):
        shutil.copyfile(file, destination / file.name)


def state_terms(nlp: Language) -> None:
    """`spacy package` takes its licence from the pipeline's meta."""
    if TERMS not in (own := nlp.meta.get("license") or ""):
        nlp.meta["license"] = f"{own}. {TERMS}" if own else TERMS


def withdraw_terms(nlp: Language) -> None:
    """For a model that starts from plain BART, and so owes nothing to ours."""
    nlp.meta["license"] = (nlp.meta.get("license") or "").removesuffix(TERMS).removesuffix(". ")
