"""The stored form of a model: a safetensors file of all that differs from plain BART."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError
from torch import Tensor

from spacy_aaas.errors import AaasError, later_format

FORMAT_VERSION = 5
# The version that brought each setting. Weights are written in the lowest that holds theirs.
_SINCE_VERSION = {
    **{"traits": 2, "plain_text": 2, "decoder_layers": 2},
    **{"label_head": 3, "encoder_layers": 4, "deliberateness": 4, "per_lemma": 5},
}
_HEADER_KEY = "spacy_aaas"
# The layers that are fitted after training, whose tensors are stored under their names.
_LAYERS = ("novelty", "domains", "topics")


@dataclass(frozen=True)
class Architecture:
    pattern: str = "T*-S-O-L"
    gate: bool = True
    encoder_rank: int = 16
    decoder_rank: int = 8
    full_finetuning: bool = False
    # Whether it has the head for kind, salience, signal and phrase.
    traits: bool = False
    # Whether capitals, handles and emoji are made plain before it reads a sentence.
    plain_text: bool = False
    # How many of the decoder's lowest layers are kept. None keeps them all.
    decoder_layers: int | None = None
    # Whether a trained layer reads the decoder's label, and not the embeddings of "M" and "L".
    label_head: bool = False
    # Like `decoder_layers`.
    encoder_layers: int | None = None
    # Whether salience also weighs the signs of a deliberate metaphor.
    deliberateness: bool = False
    # Whether the label head also has weights of its own for the target's lemma.
    per_lemma: bool = False


@dataclass(frozen=True)
class Calibration:
    """How logits become a probability, `sigmoid(slope * logit + intercept)`, and a decision."""

    slope: float = 1.0
    intercept: float = 0.0
    threshold: float = 0.5
    # Between these gate logits the decoder has an equal say. A wider band is slower, and gained
    # nothing on validation data.
    doubt_from: float = -1.25
    doubt_to: float = 0.25


# An empty band of doubt: on validation data a distilled gate does better without the decoder.
GATE_ALONE = Calibration(doubt_from=1.0, doubt_to=0.0)


@dataclass(frozen=True)
class Checkpoint:
    architecture: Architecture
    calibration: Calibration
    base: str
    base_sha256: str
    steps: int  # Optimizer steps so far. Zero means untrained.
    tensors: dict[str, Tensor] = field(repr=False, compare=False)
    # The novelty layer, which is fitted after training. A model may have none.
    novelty: dict[str, Tensor] = field(default_factory=dict, repr=False, compare=False)
    # Likewise the layer for source domains, and the domain that each of its classes counts towards.
    domains: dict[str, Tensor] = field(default_factory=dict, repr=False, compare=False)
    domain_of_class: Sequence[str] = ()
    # Likewise the layer that helps to choose a hit's topic.
    topics: dict[str, Tensor] = field(default_factory=dict, repr=False, compare=False)

    def without_layers(self) -> "Checkpoint":
        return replace(self, novelty={}, domains={}, domain_of_class=(), topics={})

    def to_bytes(self) -> bytes:
        architecture = asdict(self.architecture)
        later = {name: value for name in _SINCE_VERSION if (value := architecture.pop(name))}
        for_domains = 4 if "word_keys" in self.domains else 2 if self.domains else 1
        for_layers = 5 if self.topics else for_domains
        header = {
            "format_version": max([for_layers, *(_SINCE_VERSION[name] for name in later)]),
            "architecture": architecture | later,
            "calibration": asdict(self.calibration),
            "base": self.base,
            "base_sha256": self.base_sha256,
            "steps": self.steps,
        }
        header |= {"domain_of_class": list(self.domain_of_class)} if self.domains else {}
        tensors = self.tensors | {
            f"{layer}.{name}": t for layer in _LAYERS for name, t in getattr(self, layer).items()
        }
        return safetensors.torch.save(tensors, {_HEADER_KEY: json.dumps(header)})

    def digest(self) -> str:
        """Identifies these weights and settings."""
        return hashlib.sha256(self.to_bytes()).hexdigest()[:16]

    @classmethod
    def from_bytes(cls, data: bytes, *, source: str) -> "Checkpoint":
        try:
            tensors = safetensors.torch.load(data)
            # safetensors gives its metadata only for files, so read the JSON that leads the data.
            leading = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
            header = json.loads(leading["__metadata__"][_HEADER_KEY])
            version = header.pop("format_version")
            if version in range(1, FORMAT_VERSION + 1):
                architecture = Architecture(**header.pop("architecture"))
                calibration = Calibration(**header.pop("calibration"))
                for layer in _LAYERS:
                    names = [name for name in tensors if name.startswith(f"{layer}.")]
                    header[layer] = {name.partition(".")[2]: tensors.pop(name) for name in names}
                return cls(architecture, calibration, tensors=tensors, **header)
        except (SafetensorError, ValueError, KeyError, TypeError):
            raise AaasError(
                f"{source} is damaged, or is not a spacy-aaas checkpoint. Copy or train it again."
            ) from None
        raise later_format(source, version)

    @classmethod
    def from_file(cls, path: Path) -> "Checkpoint":
        try:
            return cls.from_bytes(path.read_bytes(), source=str(path))
        except OSError as error:
            raise AaasError(f"{path}: cannot read the weights ({error.strerror}).") from None
