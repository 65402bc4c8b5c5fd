"""Trains the small model: all of a narrow pretrained encoder, with a new decoder and heads."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from spacy_aaas.network.backbone import roberta_encoder
from spacy_aaas.network.batch import BEGIN, END
from spacy_aaas.network.building import new_network, trained_tensors
from spacy_aaas.network.checkpoint import GATE_ALONE, Architecture, Checkpoint
from spacy_aaas.network.devices import choose_device
from spacy_aaas.network.loss import compute_loss
from spacy_aaas.network.optimizing import Learner
from spacy_aaas.network.pretrained import from_pretrained, load_backbone
from spacy_aaas.network.small_base import Sizes, new_backbone, save_small_base
from spacy_aaas.training.loop import train
from spacy_aaas.training.steps import Step

# The adapters start as no change. They are there for users to train.
_ARCHITECTURE = Architecture(encoder_rank=8, decoder_rank=4, traits=True, plain_text=True)
_POSITIONS = 256
_GAMMA = 0.4


@torch.no_grad()
def write_untrained_base(bert_folder: Path, folder: Path) -> None:
    """From a BERT, whose first and last pieces are given the numbers that BART's have."""
    bert = from_pretrained("BertModel", bert_folder, add_pooling_layer=False)
    config, embeddings = bert.config, bert.get_input_embeddings().weight
    tokenizer = json.loads((bert_folder / "tokenizer.json").read_bytes())
    vocabulary = tokenizer["model"]["vocab"]
    for piece, new in {"[CLS]": BEGIN, "[SEP]": END}.items():
        old, other = vocabulary[piece], next(p for p, i in vocabulary.items() if i == new)
        vocabulary |= {piece: new, other: old}
        embeddings[[old, new]] = embeddings[[new, old]]
    tokenizer |= {"added_tokens": [], "post_processor": None, "padding": None, "truncation": None}
    encoder = roberta_encoder(bert)
    encoder.positions.data = encoder.positions[:_POSITIONS]
    sizes = Sizes(
        vocabulary=len(embeddings),
        positions=len(encoder.positions),
        width=config.hidden_size,
        inner_width=config.intermediate_size,
        n_heads=config.num_attention_heads,
        encoder_layers=config.num_hidden_layers,
        norm_epsilon=config.layer_norm_eps,
    )
    torch.manual_seed(0)
    backbone = new_backbone(sizes)._replace(embeddings=embeddings, encoder=encoder)
    save_small_base(backbone, sizes, json.dumps(tokenizer, separators=(",", ":")), folder)


def train_small(start: Path, steps: Sequence[Step], folder: Path, progress: Path) -> Checkpoint:
    """Writes the trained base to `folder`, and gives the weights that go with it."""
    torch.manual_seed(0)
    network = new_network(replace(_ARCHITECTURE, full_finetuning=True), start)
    network.to(choose_device("auto"))
    learner = Learner(
        network,
        lambda labelled, decode: compute_loss(network, labelled, _GAMMA, decode),
        may_round=True,
    )
    for _ in train(learner, steps, "Small model", progress):
        pass
    network.cpu()
    trained = load_backbone(start)._replace(
        embeddings=network.embeddings, encoder=network.encoder, decoder=network.decoder
    )
    sizes = Sizes(**json.loads((start / "config.json").read_bytes())["sizes"])
    save_small_base(trained, sizes, (start / "tokenizer.json").read_text("utf-8"), folder)
    adapted = new_network(_ARCHITECTURE, folder)
    # The base's layers have other names under adapters, so this takes the heads and the norms.
    shared = network.state_dict().keys() & trained_tensors(adapted).keys()
    adapted.load_state_dict({name: network.get_parameter(name) for name in shared}, strict=False)
    return Checkpoint(
        _ARCHITECTURE,
        GATE_ALONE,
        str(folder),
        adapted.base_sha256,
        learner.steps,
        trained_tensors(adapted),
    )
