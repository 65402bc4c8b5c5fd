"""Goes on training a model on several corpora at once, and teaches it the traits of a hit.

Each corpus judges only some words. For the others the model is held to what it said before, so
no unlabelled word is read as literal, and what distillation taught is not forgotten.
"""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import expit, logit
from spacy.tokens import Doc

from spacy_aaas.annotations.gold import METAPHOR
from spacy_aaas.network.building import (
    with_encoder_layers,
    with_encoder_rank,
    with_light_decoder,
    with_narrower_encoder,
    with_traits,
)
from spacy_aaas.network.checkpoint import GATE_ALONE, Checkpoint
from spacy_aaas.network.devices import choose_device
from spacy_aaas.network.patterns import UNKNOWN
from spacy_aaas.network.pieces import PieceSplitter
from spacy_aaas.network.trainer import Trainer
from spacy_aaas.network.windows import LabelledWindow, Trait
from spacy_aaas.pipeline.supervision import windows_labelled_by_scores
from spacy_aaas.training.distillation.scored_text import GOLD, probabilities
from spacy_aaas.training.loop import train
from spacy_aaas.training.steps import POOL, Step, scheduled_steps, shuffled_batches


class Share(NamedTuple):
    """How much a corpus counts."""

    epochs: float
    weight: float  # Of a judged word.
    salience_weight: float = 1.0
    direct_weight: float = 1.0  # A further factor for direct metaphors, where they are rare.
    own_say: float = 0.0  # The model's earlier score has this share in a judged word's label.
    own_weight: float = 1.0  # Of a word that the model labelled itself.
    # The model and a language model err on different words, so the sum of their logits beats both.
    own_say_in_opinions: float = 0.72


class Pass(NamedTuple):
    shares: dict[str, Share]
    learn_rate: float
    batch_pieces: int = 640
    encoder_rank: int = 0  # Narrower adapters are widened to this.
    encoder_layers: int | None = None  # How many are kept, if not all.
    # Large batches need more windows to choose from, or much of them is padding.
    n_sorted: int = POOL
    kept_rank: int | None = None  # Trained adapters are cut to this, to keep the file under 15 MB.


UNLABELLED = "unlabelled"
_WIDE = {
    "vua": Share(epochs=2.2, weight=1.5, salience_weight=0.5, direct_weight=3, own_say=0.3),
    "reddit": Share(epochs=4, weight=1, salience_weight=3, direct_weight=3),
    "film-reviews": Share(epochs=3, weight=0.7, salience_weight=2),
    "lcc": Share(epochs=1, weight=2),
    "newsmet": Share(epochs=2, weight=1),
    "model-written": Share(epochs=2.5, weight=1.2, salience_weight=0.5),
    "scenes": Share(epochs=4, weight=1.5, salience_weight=0.5),
}


def _for_epochs(*epochs: float, **changes: float) -> dict[str, Share]:
    """`epochs` are in the order of the corpora above, and 0 leaves one out."""
    shares = zip(_WIDE.items(), epochs, strict=True)
    return {name: share._replace(epochs=n, **changes) for (name, share), n in shares if n}


_REFINED = _for_epochs(2, 4, 3, 0.6, 1, 2, 3) | {
    "forums": Share(epochs=2, weight=1, salience_weight=1.5, own_say=0.2),
    "phrases": Share(epochs=2, weight=1.2, salience_weight=1.5, own_say=0.2),
    "words": Share(epochs=2, weight=1.5, salience_weight=0.2),
}
# A grade is much surer than a mark, and leaves our model little to add.
_GRADE = Share(epochs=2.3, weight=2, salience_weight=0.2, own_say_in_opinions=0.2)
_GRADED = _for_epochs(1.9, 4.6, 4.6, 0, 2.3, 1.5, 3) | {
    "phrases": _REFINED["phrases"]._replace(epochs=1.15),
    "newsmet-variants": Share(epochs=2.3, weight=1.5, own_say=0.3),
    "critics": Share(epochs=2.3, weight=1, salience_weight=1.5, own_say=0.3),
    "uses": _GRADE,
    "graded-lcc": _GRADE._replace(epochs=1.9),
    "graded-comments": _GRADE._replace(epochs=3, weight=1.5, salience_weight=1.5, own_say=0.1),
}
PASSES = {
    # A higher rate, or less weight on the model's own labels, costs two points on VUA.
    "wide": Pass(_WIDE, learn_rate=2.5e-4),
    # The teacher is to have opinions of its own, so it hears little of the model's.
    "teacher": Pass(
        _for_epochs(1.6, 2.5, 2, 0.25, 1, 1.5, 2, own_say=0, own_weight=0.4),
        learn_rate=5e-4,
    ),
    "taught": Pass(
        _for_epochs(1, 2, 2, 1.2, 2, 2, 3)
        | {UNLABELLED: Share(epochs=1.2, weight=1, salience_weight=1.5)},
        learn_rate=4e-4,
        batch_pieces=832,
    ),
    "refined": Pass(_REFINED, learn_rate=4e-4, batch_pieces=832, encoder_rank=32),
    # In a short trial, the rate above forgot more than it learnt.
    "graded": Pass(
        _GRADED, learn_rate=1.8e-4, batch_pieces=1536, encoder_rank=64, n_sorted=4096, kept_rank=52
    ),
    # For the small model.
    "shortened": Pass(_REFINED, 1e-3, batch_pieces=1152, encoder_rank=48, encoder_layers=4),
    "small": Pass(
        _for_epochs(3.5, 4, 3, 1, 3, 3, 5)
        | {UNLABELLED: Share(epochs=1.4, weight=1, salience_weight=1.5)},
        learn_rate=3e-4,
        batch_pieces=1152,
    ),
}
# The decoder has only to follow the encoder.
_DECODE_EVERY = 4
_LOWER_CASE_SHARE = 0.1
# One judged word in a longer sentence is not worth its cost.
_MAX_PIECES_PER_LABEL = 56


class _LowerCaseSplitter(PieceSplitter):
    def _split(self, word: str, hyphenated: bool = False) -> tuple[int, ...]:
        return super()._split(word.lower(), hyphenated)


def prepared_windows(docs: Sequence[Doc], share: Share, base: Path) -> list[LabelledWindow]:
    """With a label and a weight for every word, from Docs that models have scored."""
    generator, labelled = random.Random(0), []
    as_is, lowered = (kind(base, plain_text=True) for kind in (PieceSplitter, _LowerCaseSplitter))
    for doc in docs:
        splitter = lowered if generator.random() < _LOWER_CASE_SHARE else as_is
        own, own_traits = probabilities(doc)
        # In a sentence that is literal as a whole, the model's suspicions count for less.
        own = own / (3 if doc.cats.get(METAPHOR) == 0 else 1)
        gold = doc.user_data.get(GOLD, np.full((len(doc), 1 + len(Trait)), UNKNOWN, np.float32))
        judged, traits = gold[:, 0], gold[:, 1:]
        is_judged, is_direct = judged != UNKNOWN, traits[:, Trait.DIRECT] == 1
        labels = np.where(is_judged, judged + share.own_say * ~is_direct * (own - judged), own)
        is_opinion = (judged > 0) & (judged < 1)
        weighed = logit(judged[is_opinion]) + share.own_say_in_opinions * logit(own[is_opinion])
        labels[is_opinion] = expit(weighed)
        weights = share.weight * np.where(is_direct, share.direct_weight, 1)
        weights = np.where(is_judged, weights, share.own_weight).astype(np.float32)
        if own_traits is not None:
            traits = np.where(traits == UNKNOWN, own_traits, traits)
        for each in windows_labelled_by_scores(doc, labels.tolist(), splitter, weights, traits):
            each.salience_weight = share.salience_weight
            if is_judged.sum() != 1 or each.window.n_pieces <= _MAX_PIECES_PER_LABEL:
                labelled.append(each)
    return labelled


def steps_of(corpora: Mapping[str, Sequence[LabelledWindow]], recipe: Pass) -> list[Step]:
    generator, seen = random.Random(0), list[LabelledWindow]()
    for name, labelled in corpora.items():
        whole, part = divmod(max(recipe.shares[name].epochs, 1), 1)
        seen += [*labelled] * int(whole) + generator.sample(labelled, int(part * len(labelled)))
    batches = shuffled_batches(seen, recipe.batch_pieces, generator, recipe.n_sorted)
    steps = scheduled_steps([batches], peak_rate=recipe.learn_rate, dropout=0.0)
    return [step._replace(decode=n % _DECODE_EVERY == 0) for n, step in enumerate(steps)]


def broaden(
    start: Checkpoint,
    base: Path,
    corpora: Mapping[str, Sequence[LabelledWindow]],
    recipe: Pass,
    progress: Path | None = None,
) -> Checkpoint:
    """`corpora` come from `prepared_windows`, and are named as in `recipe`.

    Of a corpus that gets less than an epoch, only that share is to be prepared.
    """
    steps = steps_of(corpora, recipe)
    torch.manual_seed(0)
    start = with_light_decoder(with_traits(replace(start, calibration=GATE_ALONE)))
    if recipe.encoder_layers:
        start = with_encoder_layers(start, recipe.encoder_layers)
    start = with_encoder_rank(start, recipe.encoder_rank)
    trainer = Trainer(start, base, choose_device("auto"), quantise=True)
    for _ in train(trainer, steps, "Broadening", progress):
        pass
    trained = trainer.checkpoint()
    return with_narrower_encoder(trained, recipe.kept_rank) if recipe.kept_rank else trained


def halfway(start: Checkpoint, end: Checkpoint) -> Checkpoint:
    """The mean of some weights and those that were trained from them."""
    means = {
        name: ((start.tensors.get(name, tensor).float() + tensor.float()) / 2).to(tensor.dtype)
        for name, tensor in end.tensors.items()
    }
    return replace(end, tensors=means)
