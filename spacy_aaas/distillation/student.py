"""Goes on training a model, on the teacher's scores and on the gold labels."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from spacy_aaas.distillation.batches import shuffled_batches, with_rates
from spacy_aaas.distillation.resuming import steps_left
from spacy_aaas.distillation.scored import STUDENT, TEACHER, probabilities
from spacy_aaas.network.checkpoint import Calibration, Checkpoint
from spacy_aaas.network.devices import choose_device
from spacy_aaas.network.pieces import PieceSplitter
from spacy_aaas.network.training import Trainer
from spacy_aaas.network.windows import Lesson
from spacy_aaas.pipeline.lessons import lessons_from_scores
from spacy_aaas.pipeline.parsing import SYNTAX

_BATCH_PIECES = 768
_LEARN_RATE = 7e-4
_GAMMA = 0.25
# The decoder doubles the cost of a step, and already knows the arguments.
_DECODE_EVERY = 3
# An empty band of doubt: on validation data the distilled gate does better without the decoder.
_GATE_ALONE = Calibration(doubt_from=1.0, doubt_to=0.0)
# The student's own first opinion has the rest of the say.
_TEACHER_WEIGHT = 0.6
# Users' text is not always in sentence case.
_CASES: dict[Callable[[str], str], float] = {
    str: 0.9,
    str.lower: 0.04,
    str.capitalize: 0.04,
    str.upper: 0.02,
}


def distil(
    start: Checkpoint,
    base: Path,
    gold: Sequence[Lesson],
    scored: Sequence[Doc],
    *,
    epochs: int,
    progress: Path | None = None,
) -> Iterator[tuple[int, Checkpoint]]:
    """Yields each epoch's number and weights. `progress` is a file to resume from."""
    generator, splitter = random.Random(0), PieceSplitter(base)
    by_epoch = []
    for _ in range(epochs):
        soft = [lesson for doc in scored for lesson in _soft_lessons(doc, splitter, generator)]
        batches = [b for s in (gold, soft) for b in shuffled_batches(s, _BATCH_PIECES, generator)]
        by_epoch.append(generator.sample(batches, len(batches)))
    uncalibrated = replace(start, calibration=_GATE_ALONE, novelty={})
    trainer = Trainer(uncalibrated, base, choose_device("auto"), int8=True)
    gold_ids = set(map(id, gold))
    for step in steps_left(with_rates(by_epoch, _LEARN_RATE), trainer.network, "Student", progress):
        # Only the gold sentences are seen often enough to be learnt by heart.
        dropout = 0.1 if id(step.lessons[0]) in gold_ids else 0.0
        decode = step.number % _DECODE_EVERY == 0
        trainer.add_gradients(step.lessons, gamma=_GAMMA, dropout=dropout, decode=decode)
        trainer.step(learn_rate=step.rate, weight_decay=0.01, max_norm=1.0)
        if step.ends_epoch:
            yield step.epoch, replace(trainer.checkpoint(), steps=start.steps + step.number + 1)


def _soft_lessons(doc: Doc, splitter: PieceSplitter, generator: random.Random) -> Iterator[Lesson]:
    teacher, student = doc.user_data[TEACHER], doc.user_data[STUDENT]
    scores = probabilities(_TEACHER_WEIGHT * teacher + (1 - _TEACHER_WEIGHT) * student)
    (case,) = generator.choices(list(_CASES), list(_CASES.values()))
    words, spaces = [case(t.text) for t in doc], [bool(t.whitespace_) for t in doc]
    syntax: Any = doc.to_array(SYNTAX)
    shown = Doc(doc.vocab, words, spaces).from_array(SYNTAX, syntax)
    return lessons_from_scores(shown, scores.tolist(), splitter)
