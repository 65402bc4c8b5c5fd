"""Runs a pipeline on a file of gold Docs."""

from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Corpus
from spacy.vocab import Vocab

from spacy_aaas.annotations.gold import JUDGED_KEY, judgements_of
from spacy_aaas.errors import AaasError
from spacy_aaas.pipeline.scorer import Outcome, outcomes_of

# Of the JSON files of scores.
FORMAT_VERSION = 1


def read_docs(path: Path, vocab: Vocab) -> list[Doc]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise AaasError(f"{path}: {error.strerror}.") from None
    try:
        return list(DocBin().from_bytes(data).get_docs(vocab))
    except (ValueError, KeyError, TypeError):
        raise AaasError(f"{path}: this is not a .spacy file, as spaCy's DocBin writes.") from None


def read_gold(path: Path, vocab: Vocab) -> list[Doc]:
    """The Docs that have a judged word."""
    judged = []
    for number, doc in enumerate(read_docs(path, vocab), 1):
        try:
            if judgements_of(doc):
                judged.append(doc)
        except AaasError as error:
            raise AaasError(f"{path}, Doc {number}: {error}") from None
    if not judged:
        raise AaasError(f'{path}: no Doc has a labelled word in doc.spans["{JUDGED_KEY}"].')
    return judged


def predict_outcomes(nlp: Language, gold: list[Doc]) -> list[Outcome]:
    # The same choice of tokens as `spacy evaluate` makes.
    examples = list(Corpus(Path()).make_examples(nlp, gold))
    for example, doc in zip(examples, nlp.pipe(eg.predicted for eg in examples), strict=True):
        example.predicted = doc
    return list(outcomes_of(examples))
