"""Trains the teacher on the gold labels."""

from pathlib import Path
from typing import Annotated

import spacy
import torch
import typer
from step import run

from spacy_aaas.distillation.gold import best_f1, read_lessons
from spacy_aaas.distillation.teacher import Teacher
from spacy_aaas.distillation.teaching import teacher_logits, train_teacher
from spacy_aaas.files.writing import make_folder
from spacy_aaas.network.base import locate_base
from spacy_aaas.network.pieces import PieceSplitter


def main(
    corpus: Path,
    output: Path,
    teacher: Annotated[str, typer.Option()],
    base: Annotated[str, typer.Option()],
    epochs: int = 2,
) -> None:
    splitter, nlp = PieceSplitter(locate_base(base)), spacy.blank("en")
    train, dev = (read_lessons(corpus / f"{n}.spacy", nlp, splitter) for n in ("train", "dev"))
    torch.manual_seed(0)
    network = Teacher(teacher)
    make_folder(output.parent)
    progress = output.with_suffix(".progress")
    for epoch in train_teacher(network, train, epochs=epochs, progress=progress):
        output.write_bytes(network.to_bytes())
        f1 = best_f1(teacher_logits(network, [lesson.window for lesson in dev]), dev)
        print(f"Epoch {epoch}: validation F1 {100 * f1:.1f}")


if __name__ == "__main__":
    run(main)
