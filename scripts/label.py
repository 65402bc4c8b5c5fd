"""Has the teacher score the chosen text, in parts, so that a killed run goes on."""

import hashlib
from pathlib import Path
from typing import Annotated

import typer
from spacy.vocab import Vocab
from step import run
from tqdm import tqdm

from spacy_aaas.datasets.docbins import write_docs
from spacy_aaas.distillation.scored import add_teacher_logits, read_scored
from spacy_aaas.distillation.teacher import Teacher
from spacy_aaas.files.limits import read_bytes
from spacy_aaas.files.writing import make_folder
from spacy_aaas.network.base import locate_base
from spacy_aaas.network.pieces import PieceSplitter

SENTENCES_PER_PART = 1000


def main(
    text: Path,
    weights: Path,
    output: Path,
    teacher: Annotated[str, typer.Option()],
    base: Annotated[str, typer.Option()],
) -> None:
    made_from = hashlib.sha256(read_bytes(text) + read_bytes(weights)).hexdigest()[:8]
    for part in make_folder(output).glob("part-*.spacy"):
        if made_from not in part.name:
            part.unlink()
    network, splitter = Teacher(teacher), PieceSplitter(locate_base(base))
    network.load(weights)
    docs = read_scored(text, Vocab())
    for start in tqdm(range(0, len(docs), SENTENCES_PER_PART), "Labelling"):
        part = output / f"part-{start:06}-{made_from}.spacy"
        if not part.exists():
            its_docs = docs[start : start + SENTENCES_PER_PART]
            add_teacher_logits(network, its_docs, splitter)
            write_docs(part, its_docs)


if __name__ == "__main__":
    run(main)
