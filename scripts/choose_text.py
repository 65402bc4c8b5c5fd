"""Chooses the unlabelled sentences that a trained model is least sure of, and parses them."""

import random
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer
from step import load_without_parser, run

from spacy_aaas.datasets.docbins import read_docs, write_docs
from spacy_aaas.distillation.leaks import HeldOut
from spacy_aaas.distillation.scored import add_student_logits, doubt
from spacy_aaas.distillation.text import unlabelled_sentences
from spacy_aaas.pipeline.loading import generator_in
from spacy_aaas.pipeline.parsing import add_parse, load_parser


def main(
    model: Path,
    corpus: Path,
    output: Path,
    parser: Annotated[str, typer.Option()],
    tokens: Annotated[int, typer.Option(help="How many to read. About half are chosen.")],
) -> None:
    nlp, parsing = load_without_parser(model), load_parser(parser)
    files = [file for file in corpus.rglob("*.spacy") if "train" not in file.stem]
    held_out = HeldOut(doc.text for file in files for doc in read_docs(file, nlp.vocab))
    read = list(unlabelled_sentences(parsing, tokens))
    docs = [doc for doc in read if doc.text not in held_out]
    print(f"Dropped {len(read) - len(docs):,} of {len(read):,} sentences as like held-out ones.")
    # Only the scores are wanted, and a hit would have its arguments decoded.
    generator_in(nlp).cfg["threshold"] = 1.0
    add_student_logits(nlp, docs)
    chosen = sorted(docs, key=doubt)[len(docs) // 2 :]
    random.Random(0).shuffle(chosen)
    add_parse(parsing, chosen)
    write_docs(output, chosen)
    sizes = Counter(doc.user_data["genre"] for doc in chosen for _ in doc)
    print(f"{output}: {len(chosen):,} sentences, {sizes.total():,} tokens: {dict(sizes)}")


if __name__ == "__main__":
    run(main)
