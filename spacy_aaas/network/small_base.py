"""The small model's base: a narrow encoder-decoder that we trained, in our own stored form.

Its folder has the three files of a BART's, so adapters, the cache and bundling treat the two alike.
Reading it needs no transformers.
"""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from spacy_aaas.errors import later_format
from spacy_aaas.network.backbone import Backbone
from spacy_aaas.network.batch import END
from spacy_aaas.network.transformer import Attention, Decoder, Encoder, FeedForward, Layer

# What a checkpoint calls it, and where the package has it.
SMALL_BASE = "spacy_aaas:small"
SMALL_FOLDER = Path(__file__).parents[1] / "pipeline" / "shipped" / "small"
FORMAT_VERSION = 1
_MODEL_TYPE = "spacy_aaas"
# Matrices are stored as the int8 runtime would round them, so it loses nothing further.
_LARGEST_WEIGHT, _LARGEST_EMBEDDING = 63, 127
_SCALES = ".scales"


@dataclass(frozen=True)
class Sizes:
    vocabulary: int
    positions: int
    width: int
    inner_width: int
    n_heads: int
    encoder_layers: int
    norm_epsilon: float


def is_small_base(folder: Path) -> bool:
    return json.loads((folder / "config.json").read_bytes()).get("model_type") == _MODEL_TYPE


def load_small_base(folder: Path) -> Backbone:
    config = json.loads((folder / "config.json").read_bytes())
    if config["format_version"] != FORMAT_VERSION:
        raise later_format(folder, config["format_version"])
    stored = safetensors.torch.load_file(folder / "model.safetensors")
    tensors = {
        name: tensor * stored[name + _SCALES] if name + _SCALES in stored else tensor
        for name, tensor in stored.items()
        if not name.endswith(_SCALES)
    }
    with torch.device("meta"):
        parts = _parts(new_backbone(Sizes(**config["sizes"])))
    parts.load_state_dict(tensors, assign=True)
    return Backbone(parts.embeddings, 1.0, parts.encoder, parts.decoder, END, "gelu")


def small_embeddings(folder: Path) -> tuple[Tensor, Tensor]:
    """As they are stored: int8 rows, and each row's scale."""
    with safetensors.safe_open(folder / "model.safetensors", "pt") as stored:
        return stored.get_tensor("embeddings"), stored.get_tensor("embeddings" + _SCALES)


def save_small_base(backbone: Backbone, sizes: Sizes, tokenizer: str, folder: Path) -> None:
    def stored() -> Iterator[tuple[str, Tensor]]:
        for name, tensor in _parts(backbone).state_dict().items():
            if tensor.ndim == 2 and not name.endswith("positions"):
                top = _LARGEST_EMBEDDING if name == "embeddings" else _LARGEST_WEIGHT
                scales = tensor.abs().amax(1, keepdim=True).clamp(min=1e-12) / top
                yield name + _SCALES, scales
                tensor = (tensor / scales).round().to(torch.int8)
            yield name, tensor.contiguous()

    config = {"model_type": _MODEL_TYPE, "format_version": FORMAT_VERSION, "sizes": asdict(sizes)}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config, indent=1) + "\n", encoding="utf-8")
    (folder / "tokenizer.json").write_text(tokenizer, encoding="utf-8")
    (folder / "model.safetensors").write_bytes(safetensors.torch.save(dict(stored())))


def new_backbone(sizes: Sizes) -> Backbone:
    """Untrained, with one decoder layer."""
    width = sizes.width

    def table(n_rows: int) -> nn.Parameter:
        return nn.Parameter(torch.zeros(n_rows, width))

    def norm() -> nn.LayerNorm:
        return nn.LayerNorm(width, sizes.norm_epsilon)

    def attention() -> Attention:
        return Attention([nn.Linear(width, width) for _ in range(4)], norm(), sizes.n_heads)

    def feed_forward() -> FeedForward:
        up, down = nn.Linear(width, sizes.inner_width), nn.Linear(sizes.inner_width, width)
        return FeedForward(up, gelu, down, norm())

    layers = [Layer(attention(), feed_forward()) for _ in range(sizes.encoder_layers)]
    encoder = Encoder(table(sizes.positions), norm(), layers)
    decoder = Decoder(table(16), norm(), [Layer(attention(), feed_forward(), attention())])
    return Backbone(table(sizes.vocabulary), 1.0, encoder, decoder, END, "gelu")


def _parts(backbone: Backbone) -> Any:
    parts = nn.ModuleDict({"encoder": backbone.encoder, "decoder": backbone.decoder})
    parts.embeddings = backbone.embeddings
    return parts
