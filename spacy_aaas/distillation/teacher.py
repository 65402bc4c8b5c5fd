"""The teacher: a RoBERTa with adapters and a gate, which is too slow to ship.

RoBERTa has BART's pieces and the same kind of layer, so it runs in our encoder.
"""

from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, embedding, layer_norm

from spacy_aaas.errors import AaasError
from spacy_aaas.network.adapters import add_adapters
from spacy_aaas.network.bart import Encoder
from spacy_aaas.network.base import quiet_transformers
from spacy_aaas.network.batch import Batch, word_grid
from spacy_aaas.network.devices import choose_device
from spacy_aaas.network.heads import Gate
from spacy_aaas.network.int8 import use_int8
from spacy_aaas.network.patterns import UNKNOWN
from spacy_aaas.network.windows import Lesson, Window

FORMAT_VERSION = 1
_RANK = 16


class Teacher(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        roberta = _load_roberta(name).requires_grad_(False)
        self.embeddings = roberta.embeddings.word_embeddings.weight
        self.token_type = roberta.embeddings.token_type_embeddings.weight
        # Leaving out the top twelfth, and training none of the bottom quarter, saves a fifth.
        n_layers = len(roberta.encoder.layer)
        self.encoder = Encoder(_as_bart(roberta, n_layers - n_layers // 12))
        add_adapters(self.encoder.layers[n_layers // 4 :], _RANK)
        self.gate = Gate(roberta.config.hidden_size)
        use_int8(self.to(choose_device("auto")))

    def forward(self, windows: Sequence[Window]) -> Tensor:
        """Returns the logits of "metaphor", (windows, words). Word 0 is the null."""
        batch = Batch.of(windows, self.embeddings.device)
        embedded = embedding(batch.pieces, self.embeddings) + self.token_type[0]
        layers = self.encoder(embedded, batch)

        def words(pieces: Tensor) -> Tensor:
            ends = embedding(batch.first_piece, pieces) + embedding(batch.last_piece, pieces)
            return layer_norm(ends, ends.shape[-1:])

        return self.gate(words(layers[-1]), words(layers[len(layers) * 2 // 3]), words(embedded))

    def loss(self, lessons: Sequence[Lesson]) -> Tensor:
        logits = self([lesson.window for lesson in lessons])
        labels = torch.from_numpy(word_grid([lesson.labels for lesson in lessons], UNKNOWN))
        known = labels != UNKNOWN
        return binary_cross_entropy_with_logits(logits[known], labels[known].to(logits))

    def to_bytes(self) -> bytes:
        trained = {name: p.detach() for name, p in self.named_parameters() if p.requires_grad}
        return safetensors.torch.save(trained, {"format_version": str(FORMAT_VERSION)})

    def load(self, path: Path) -> None:
        self.load_state_dict(safetensors.torch.load_file(path), strict=False)


def _load_roberta(name: str) -> Any:
    from transformers import RobertaModel

    try:
        with quiet_transformers():
            return RobertaModel.from_pretrained(name, dtype=torch.float32, add_pooling_layer=False)
    except OSError as error:
        raise AaasError(f'Cannot load the teacher "{name}": {error}') from None


def _as_bart(roberta: Any, n_layers: int) -> SimpleNamespace:
    """RoBERTa's modules under the names that BART has for them."""
    layers = [
        SimpleNamespace(
            self_attn=SimpleNamespace(
                q_proj=layer.attention.self.query,
                k_proj=layer.attention.self.key,
                v_proj=layer.attention.self.value,
                out_proj=layer.attention.output.dense,
                num_heads=layer.attention.self.num_attention_heads,
                head_dim=layer.attention.self.attention_head_size,
            ),
            self_attn_layer_norm=layer.attention.output.LayerNorm,
            fc1=layer.intermediate.dense,
            activation_fn=layer.intermediate.intermediate_act_fn,
            fc2=layer.output.dense,
            final_layer_norm=layer.output.LayerNorm,
        )
        for layer in roberta.encoder.layer[:n_layers]
    ]
    return SimpleNamespace(
        embed_positions=roberta.embeddings.position_embeddings,
        layernorm_embedding=roberta.embeddings.LayerNorm,
        layers=layers,
    )
