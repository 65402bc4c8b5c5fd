"""Trains the teacher, and asks for its opinion."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from spacy_aaas.distillation.batches import shuffled_batches, with_rates
from spacy_aaas.distillation.resuming import steps_left
from spacy_aaas.distillation.teacher import Teacher
from spacy_aaas.network.dropout import set_dropout
from spacy_aaas.network.windows import Floats, Lesson, Window
from spacy_aaas.runtime.predictor import batches_of

_BATCH_PIECES = 480
_LEARN_RATE = 4e-4
_DROPOUT = 0.1


def train_teacher(
    teacher: Teacher, lessons: Sequence[Lesson], *, epochs: int, progress: Path | None = None
) -> Iterator[int]:
    """Yields the number of each epoch that it finishes. `progress` is a file to resume from."""
    parameters = [p for p in teacher.parameters() if p.requires_grad]
    optimizer = torch.optim.AdamW(parameters, fused=True)
    generator = random.Random(0)
    by_epoch = [shuffled_batches(lessons, _BATCH_PIECES, generator) for _ in range(epochs)]
    set_dropout(teacher, _DROPOUT)
    for step in steps_left(with_rates(by_epoch, _LEARN_RATE), teacher, "Teacher", progress):
        teacher.train().loss(step.lessons).backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.param_groups[0]["lr"] = step.rate
        optimizer.step()
        optimizer.zero_grad()
        if step.ends_epoch:
            yield step.epoch


@torch.inference_mode()
def teacher_logits(teacher: Teacher, windows: Sequence[Window]) -> list[Floats]:
    """For each window, one logit a word."""
    logits: dict[int, Floats] = {}
    for batch in batches_of(windows, _BATCH_PIECES):
        grid = teacher.eval()([windows[i] for i in batch]).cpu().numpy()
        logits |= {i: grid[row, 1 : 1 + len(windows[i].pieces)] for row, i in enumerate(batch)}
    return [logits[i] for i in range(len(windows))]
