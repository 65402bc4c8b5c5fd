import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from barts import PATTERNS, random_checkpoint, random_labelled_windows, random_windows
from transformers import BartModel

from spacy_aaas import AaasError
from spacy_aaas.network.batch import Batch, Padding, Targets, word_grid
from spacy_aaas.network.building import (
    new_network,
    restore_network,
    with_encoder_layers,
    with_encoder_rank,
    with_narrower_encoder,
)
from spacy_aaas.network.checkpoint import Architecture, Checkpoint
from spacy_aaas.network.decoding import Decoding, generate
from spacy_aaas.network.loss import compute_loss
from spacy_aaas.network.optimizing import Update
from spacy_aaas.network.patterns import NULL, UNKNOWN, Pattern, Point, Role
from spacy_aaas.network.pieces import PieceSplitter
from spacy_aaas.network.trainer import Trainer

CPU = torch.device("cpu")


@torch.no_grad()
def test_encoder_and_cached_decoder_match_transformers(tiny_bart):
    network = new_network(Architecture(), tiny_bart).eval()
    reference = BartModel.from_pretrained(tiny_bart).eval()
    batch = Batch.of(random_windows(3), CPU)
    windows = torch.tensor([0, 0, 2])
    steps = torch.randn(3, 4, 32)

    pieces = network.encode(batch)[0].pieces
    memory = network.decoder.remember(pieces, batch.padding, batch.piece_mask)
    padding = Padding.of(np.array([2, 0, 1]), CPU)
    first, past = network.decoder(steps[:, :1], padding, memory, None)
    rest, _ = network.decoder(steps[:, 1:], padding, memory, past)

    expected = reference(
        input_ids=batch.pieces[batch.padding.grid][windows],
        attention_mask=batch.piece_mask[windows],
        decoder_inputs_embeds=steps,
    )
    assert torch.allclose(torch.cat([first, rest], 1), expected.last_hidden_state, atol=1e-4)


@pytest.mark.parametrize("name", PATTERNS)
def test_every_pattern_learns_and_generates_valid_spans(tiny_bart, name):
    trainer = Trainer(random_checkpoint(tiny_bart, pattern=name), tiny_bart, CPU, gamma=0.5)
    labelled, losses = random_labelled_windows(3), []
    for _ in range(8):
        losses.append(trainer.add_gradients(labelled, dropout=0.0))
        trainer.step(Update(learn_rate=0.003, weight_decay=0.0, max_norm=1.0))
    assert losses[-1] < 0.9 * losses[0]

    network, windows = trainer.network.eval(), random_windows(4, seed=5)
    pattern, batch = network.pattern, Batch.of(windows, CPU)
    chosen = word_grid([window.can_be_target for window in windows], False)
    given = word_grid([window.pointers(pattern, pattern.n_given) for window in windows], NULL)
    targets = Targets.of(chosen, given, CPU)
    pointers, _ = generate(Decoding(network, batch, network.encode(batch)[0], targets))
    assert torch.equal(pointers[:, : pattern.n_given], targets.pointers)
    assert batch.can_be_argument[targets.windows[:, None], pointers].all()
    for step, slot in enumerate(pattern.slots):
        if slot.role == Role.TARGET:
            assert (pointers[:, step] != NULL).all()
        if slot.point == Point.END:
            start, end = pointers[:, step - 1], pointers[:, step]
            assert ((start <= end) & ((start == NULL) == (end == NULL))).all()


def test_the_loss_is_classify_plus_gamma_times_extract(tiny_bart):
    network = restore_network(random_checkpoint(tiny_bart, gate=False), tiny_bart)
    none, half, whole = (
        compute_loss(network, random_labelled_windows(3), gamma=g) for g in (0, 0.5, 1)
    )
    assert whole > none + 1
    assert torch.isclose(half, (none + whole) / 2)


@pytest.mark.parametrize("gate", [True, False])
def test_an_unknown_label_adds_no_loss(tiny_bart, gate):
    network = restore_network(random_checkpoint(tiny_bart, gate=gate), tiny_bart)
    (each,) = random_labelled_windows(1)
    nothing = np.full_like(each.labels, UNKNOWN)
    unknown = replace(each, labels=nothing, classes=nothing, joins_next=nothing)
    assert compute_loss(network, [unknown], gamma=0) == 0
    assert compute_loss(network, [replace(unknown, labels=0 * nothing)], gamma=0) > 0


def test_a_training_batch_that_does_not_fit_is_split(tiny_bart, monkeypatch):
    trainer = Trainer(random_checkpoint(tiny_bart), tiny_bart, CPU)
    encode, sizes = trainer.network.encode, []

    def small_memory(batch):
        if len(batch.piece_mask) > 2:
            raise torch.OutOfMemoryError
        sizes.append(len(batch.piece_mask))
        return encode(batch)

    monkeypatch.setattr(trainer.network, "encode", small_memory)
    trainer.add_gradients(random_labelled_windows(7), dropout=0.0)
    assert sum(sizes) == 7
    assert trainer.step(Update(learn_rate=0.001, weight_decay=0.0, max_norm=1.0))


@pytest.mark.parametrize("name", ["T-S-O", "S-O-L", "T-S*-L", "T-X-L", "T-S-T-L", "T*-T-L", ""])
def test_a_wrong_pattern_is_refused_with_examples(name):
    with pytest.raises(AaasError, match=r"is not a pattern.*Examples"):
        Pattern.parse(name)


def test_special_tokens_and_typography_in_users_text_are_plain_text(tiny_bart):
    splitter = PieceSplitter(tiny_bart)
    assert min(splitter.split("<mask>") + splitter.split("</s>")) > 3
    assert splitter.split("’s") == splitter.split("'s")
    assert splitter.split("ﬁ\u00adre") == splitter.split("fire")


def test_network_and_runtime_import_without_spacy():
    code = (
        "import sys, spacy_aaas.network.trainer, spacy_aaas.runtime.loading, "
        "spacy_aaas.runtime.predictor; print({'spacy', 'thinc', 'onnxruntime'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_wider_adapters_start_as_the_same_function_and_can_lose_layers(tiny_bart):
    def gate(weights):
        stored = Checkpoint.from_bytes(weights.to_bytes(), source="weights")
        network = restore_network(stored, tiny_bart).eval()
        logits = network.encode(Batch.of(random_windows(3), CPU))[1].gate
        return len(network.encoder.layers), logits

    start = random_checkpoint(tiny_bart)
    wide = with_encoder_rank(start, 24)
    assert wide.architecture.encoder_rank == 24
    torch.testing.assert_close(gate(wide), gate(start))
    narrowed = with_narrower_encoder(wide, start.architecture.encoder_rank)
    assert narrowed.architecture == start.architecture
    torch.testing.assert_close(gate(narrowed), gate(start), atol=0.01, rtol=0)
    assert (gate(wide)[0], gate(with_encoder_layers(wide, 1))[0]) == (2, 1)
