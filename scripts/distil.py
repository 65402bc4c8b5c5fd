"""Copies a trained pipeline, and trains it further on the teacher's scores."""

import shutil
from pathlib import Path
from typing import Annotated

import torch
import typer
from step import load_without_parser, run

from spacy_aaas.datasets.labelled import read_gold
from spacy_aaas.distillation.gold import read_lessons
from spacy_aaas.distillation.scored import read_scored
from spacy_aaas.distillation.student import distil
from spacy_aaas.experiments.calibration import best_threshold
from spacy_aaas.experiments.evaluation import predict_outcomes
from spacy_aaas.pipeline.loading import generator_in
from spacy_aaas.pipeline.parsing import load_parser
from spacy_aaas.pipeline.scorer import summarise
from spacy_aaas.pipeline.storage import WEIGHTS_FILE


def main(
    model: Path,
    corpus: Path,
    labelled: Path,
    output: Path,
    parser: Annotated[str, typer.Option()],
    epochs: int = 2,
) -> None:
    nlp, parsing = load_without_parser(model), load_parser(parser)
    generator = generator_in(nlp)
    shim = generator.shim
    gold = read_lessons(corpus / "train.spacy", parsing, shim.splitter)
    parts = sorted(labelled.glob("part-*.spacy"))
    scored = [doc for part in parts for doc in read_scored(part, parsing.vocab)]
    print(f"{len(scored):,} scored sentences, {sum(map(len, scored)):,} tokens.")
    shutil.rmtree(output, ignore_errors=True)
    shutil.copytree(model, output)
    torch.manual_seed(0)
    start, base, progress = shim.checkpoint, shim.base_folder(), output.with_suffix(".progress")
    for epoch, weights in distil(start, base, gold, scored, epochs=epochs, progress=progress):
        (output / generator.name / WEIGHTS_FILE).write_bytes(weights.to_bytes())
        shim.load(weights)
        outcomes = predict_outcomes(nlp, read_gold(corpus / "dev.spacy", nlp.vocab))
        f1 = summarise(outcomes, best_threshold(outcomes))["f1"]
        print(f"Epoch {epoch}: validation F1 {100 * f1:.1f}")


if __name__ == "__main__":
    run(main)
