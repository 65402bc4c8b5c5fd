"""The four steps of distillation: a teacher, text for it to read, its scores, the student."""

import hashlib
import random
from collections import Counter
from pathlib import Path

import numpy as np
import spacy
import torch
from scipy.special import expit
from spacy.language import Language
from tqdm import tqdm

from spacy_aaas.errors import AaasError
from spacy_aaas.files.limits import read_bytes
from spacy_aaas.files.writing import make_folder
from spacy_aaas.io.docbins import read_docs, write_docs
from spacy_aaas.network.patterns import UNKNOWN
from spacy_aaas.network.pieces import PieceSplitter
from spacy_aaas.network.pretrained import locate_pretrained
from spacy_aaas.network.windows import LabelledWindow
from spacy_aaas.pipeline.loading import generator_in
from spacy_aaas.pipeline.metrics import ScoredWord
from spacy_aaas.pipeline.parsing import add_parse, load_parser
from spacy_aaas.pipeline.supervision import labelled_windows_of
from spacy_aaas.training.calibration import best_f1
from spacy_aaas.training.datasets.labelled import read_gold
from spacy_aaas.training.distillation import scored_text
from spacy_aaas.training.distillation.leaks import HeldOut
from spacy_aaas.training.distillation.student import distil
from spacy_aaas.training.distillation.teacher import Teacher, teacher_logits, teacher_steps
from spacy_aaas.training.distillation.unlabelled_text import unlabelled_sentences
from spacy_aaas.training.evaluation import predicted_examples, score_gold_words
from spacy_aaas.training.loop import load_trained, save_trained, train, trained_names
from spacy_aaas.training.saved_models import copy_with_weights, load_without_parser

SENTENCES_PER_PART = 1000


def teach(corpus: Path, output: Path, teacher: str, base: str, epochs: int = 2) -> None:
    splitter, nlp = PieceSplitter(locate_pretrained(base)), spacy.blank("en")
    gold, dev = (_windows(corpus / f"{name}.spacy", nlp, splitter) for name in ("train", "dev"))
    torch.manual_seed(0)
    network = Teacher(teacher)
    learner, progress = network.learner(), output.with_suffix(".progress")
    make_folder(output.parent)
    for _, step in train(learner, teacher_steps(gold, epochs), "Teacher", progress):
        if step.finishes_epoch:
            save_trained(learner, output)
            logits = teacher_logits(network, [each.window for each in dev])
            scores = expit(np.concatenate(logits)[:, 0])
            judged = zip(np.concatenate([each.labels for each in dev]), scores, strict=True)
            words = [ScoredWord(label == 1, score) for label, score in judged if label != UNKNOWN]
            print(f"Epoch {step.finishes_epoch}: validation F1 {100 * best_f1(words):.1f}")


def choose_text(model: Path, corpus: Path, output: Path, parser: str, tokens: int) -> None:
    nlp, parsing = load_without_parser(model), load_parser(parser)
    files = [file for file in corpus.rglob("*.spacy") if "train" not in file.stem]
    held_out = HeldOut(doc.text for file in files for doc in read_docs(file, nlp.vocab))
    read = list(unlabelled_sentences(parsing, tokens))
    docs = [doc for doc in read if doc.text not in held_out]
    print(f"Dropped {len(read) - len(docs):,} of {len(read):,} sentences as like held-out ones.")
    scored_text.add_student_logits(generator_in(nlp).shim, docs)
    chosen = sorted(docs, key=scored_text.doubt)[len(docs) // 2 :]
    random.Random(0).shuffle(chosen)
    add_parse(parsing, chosen)
    write_docs(output, chosen)
    sizes = Counter(doc.user_data["genre"] for doc in chosen for _ in doc)
    print(f"{output}: {len(chosen):,} sentences, {sizes.total():,} tokens: {dict(sizes)}")


def label(text: Path, weights: Path, output: Path, teacher: str, base: str) -> None:
    made_from = hashlib.sha256(read_bytes(text) + read_bytes(weights)).hexdigest()[:8]
    for part in make_folder(output).glob("part-??????-????????.spacy"):
        if made_from not in part.name:
            part.unlink()
    has_traits = "traits.output.bias" in trained_names(weights)
    network = Teacher(teacher, traits=has_traits)
    splitter = PieceSplitter(locate_pretrained(base), plain_text=has_traits)
    load_trained(network.learner(), weights)
    docs = scored_text.read_scored(text, spacy.blank("en").vocab)
    for start in tqdm(range(0, len(docs), SENTENCES_PER_PART), "Labelling"):
        part = output / f"part-{start:06}-{made_from}.spacy"
        if not part.exists():
            its_docs = docs[start : start + SENTENCES_PER_PART]
            scored_text.add_teacher_logits(network, its_docs, splitter)
            write_docs(part, its_docs)


def train_student(
    model: Path, corpus: Path, labelled: Path, output: Path, parser: str, epochs: int = 2
) -> None:
    nlp, parsing = load_without_parser(model), load_parser(parser)
    shim = generator_in(nlp).shim
    gold = _windows(corpus / "train.spacy", parsing, shim.splitter)
    parts = sorted(labelled.glob("part-*.spacy"))
    scored = [doc for part in parts for doc in scored_text.read_scored(part, parsing.vocab)]
    print(f"{len(scored):,} scored sentences, {sum(map(len, scored)):,} tokens.")
    if output.resolve() == model.resolve():
        raise AaasError(f"{output} is the model to start from. Name another folder.")
    # Written now as well, so that a folder that would be refused is refused before training.
    copy_with_weights(model, shim.checkpoint, output, inputs=[corpus, labelled])
    torch.manual_seed(0)
    start, base, progress = shim.checkpoint, shim.base_folder(), output.with_suffix(".progress")
    for epoch, weights in distil(start, base, gold, scored, epochs=epochs, progress=progress):
        copy_with_weights(model, weights, output)
        shim.load(weights)
        f1 = best_f1(score_gold_words(nlp, read_gold(corpus / "dev.spacy", nlp.vocab)))
        print(f"Epoch {epoch}: validation F1 {100 * f1:.1f}")


def _windows(path: Path, nlp: Language, splitter: PieceSplitter) -> list[LabelledWindow]:
    """As `spacy train` would make them, with `nlp` as its annotating components."""
    examples = predicted_examples(nlp, read_docs(path, nlp.vocab))
    return [each for example in examples for each in labelled_windows_of(example, splitter)]
