"""Pretrained models in our own layers. Only this module knows their parts' names."""

from typing import Any, NamedTuple

from torch import Tensor, nn
from torch.nn.functional import pad

from spacy_aaas.network.transformer import (
    POSITION_OFFSET,
    Attention,
    Decoder,
    Encoder,
    FeedForward,
    Layer,
)


class Backbone(NamedTuple):
    """An encoder-decoder of any width and depth."""

    embeddings: Tensor  # (vocabulary, width)
    embedding_scale: float
    encoder: Encoder
    decoder: Decoder
    start_piece: int  # The decoder's first input.
    activation: str


def bart_backbone(bart: Any) -> Backbone:
    """Takes over the modules of a `transformers.BartModel`."""

    def attention(module: Any, norm: Any) -> Attention:
        projections = module.q_proj, module.k_proj, module.v_proj, module.out_proj
        return Attention(projections, norm, module.num_heads)

    def layer(module: Any) -> Layer:
        return Layer(
            attention(module.self_attn, module.self_attn_layer_norm),
            FeedForward(module.fc1, module.activation_fn, module.fc2, module.final_layer_norm),
            attention(module.encoder_attn, module.encoder_attn_layer_norm)
            if hasattr(module, "encoder_attn")
            else None,
        )

    def parts(stack: Any) -> tuple[Any, Any, list[Layer]]:
        layers = list(map(layer, stack.layers))
        return stack.embed_positions.weight, stack.layernorm_embedding, layers

    return Backbone(
        embeddings=bart.get_input_embeddings().weight,
        embedding_scale=bart.config.d_model**0.5 if bart.config.scale_embedding else 1.0,
        encoder=Encoder(*parts(bart.encoder)),
        decoder=Decoder(*parts(bart.decoder)),
        start_piece=bart.config.decoder_start_token_id,
        activation=bart.config.activation_function,
    )


def roberta_encoder(roberta: Any, n_layers: int | None = None) -> Encoder:
    """Takes over the lowest layers of a `transformers.RobertaModel` or `BertModel`."""

    def layer(module: Any) -> Layer:
        inner, outer = module.attention.self, module.attention.output
        projections = inner.query, inner.key, inner.value, outer.dense
        up, down = module.intermediate, module.output
        return Layer(
            Attention(projections, outer.LayerNorm, inner.num_attention_heads),
            FeedForward(up.dense, up.intermediate_act_fn, down.dense, down.LayerNorm),
        )

    tables = roberta.embeddings
    # Every piece has token type 0, so that embedding can be part of each position's.
    positions = tables.position_embeddings.weight + tables.token_type_embeddings.weight[0]
    if roberta.config.model_type == "bert":
        positions = pad(positions, (0, 0, POSITION_OFFSET, 0))
    layers = map(layer, roberta.encoder.layer[:n_layers])
    return Encoder(nn.Parameter(positions, requires_grad=False), tables.LayerNorm, layers)
