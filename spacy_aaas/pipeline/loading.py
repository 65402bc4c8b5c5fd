"""Builds the pipeline that a command runs, from the command's options."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.util import is_package

from spacy_aaas.about import __version__
from spacy_aaas.annotations.result import Document
from spacy_aaas.errors import AaasError
from spacy_aaas.network.devices import choose_device
from spacy_aaas.pipeline.component import MetaphorGenerator
from spacy_aaas.runtime.loading import precision_of

FACTORY = "metaphor_generator"
# What results call the shipped models, by size.
SHIPPED_NAMES = {"base": "shipped", "small": "shipped-small"}


@dataclass(frozen=True)
class ModelOptions:
    """`model` is a trained pipeline, or None for the shipped one. The rest override its config."""

    model: str | None = None
    threshold: float | None = None
    words: str | None = None
    base: str | None = None
    device: str | None = None
    runtime: str | None = None
    paraphrase: bool = False  # Not config: whether `detect` adds a paraphrase to each hit.
    size: str | None = None


def load_pipeline(options: ModelOptions) -> Language:
    given = asdict(replace(options, model=None)).items()
    settings = {key: value for key, value in given if value is not None and key != "paraphrase"}
    if options.model is None:
        nlp = spacy.blank("en")
        nlp.add_pipe(FACTORY, config=settings)
        return nlp
    if options.size is not None:
        raise AaasError("--size chooses between the shipped models, so it cannot go with --model.")
    if not is_package(options.model) and not (Path(options.model) / "config.cfg").is_file():
        raise AaasError(
            f"{options.model} is neither an installed pipeline nor a folder with a config.cfg."
        )
    nlp = spacy.load(options.model)
    names = [name for name, pipe in nlp.pipeline if isinstance(pipe, MetaphorGenerator)]
    if len(names) != 1:
        raise AaasError(f"{options.model} has {len(names)} {FACTORY} components, and needs one.")
    if not settings:
        return nlp
    # Loaded again, because overrides need the component's name.
    return spacy.load(options.model, config={"components": {names[0]: settings}})


def size_that_made(document: Document) -> str | None:
    """Whoever chose the small model may have no BART, so later steps keep to it."""
    return "small" if document.get("model", {}).get("name") == SHIPPED_NAMES["small"] else None


def generator_in(nlp: Language) -> MetaphorGenerator:
    return next(pipe for _, pipe in nlp.pipeline if isinstance(pipe, MetaphorGenerator))


def describe(nlp: Language, options: ModelOptions) -> dict[str, Any]:
    """The model and the settings that decide the results, to be stored beside them."""
    generator = generator_in(nlp)
    shim, device = generator.shim, choose_device(generator.shim.device)
    return {
        "model": {
            "name": options.model or SHIPPED_NAMES[shim.size],
            "weights": shim.checkpoint.digest(),
            "spacy_aaas": __version__,
        },
        "settings": {
            "threshold": generator.threshold,
            "words": generator.cfg["words"],
            "runtime": shim.runtime,
            "device": device.type,
            "precision": precision_of(device, shim.runtime, shim.beam_width, shim.checkpoint),
        },
    }
