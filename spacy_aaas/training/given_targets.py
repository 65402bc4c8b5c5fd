"""The paper's task: score the given targets, and no other word."""

from collections.abc import Sequence
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from spacy_aaas.annotations.gold import Judgement, judgements_of
from spacy_aaas.pipeline.judging import predict_targets
from spacy_aaas.pipeline.loading import generator_in
from spacy_aaas.pipeline.metrics import ScoredWord
from spacy_aaas.training.datasets.labelled_sentence import letters_of


class Prediction(NamedTuple):
    """As it is stored in a run."""

    sentence: str
    word: str
    start_char: int
    is_metaphor: bool
    score: float
    # False where a pattern that is not told its target generated another word.
    found_target: bool

    @classmethod
    def of(cls, judgement: Judgement, score: float, found_target: bool = True) -> "Prediction":
        target = judgement.target
        place = target.doc.text.strip(), target.text, target.start_char
        return cls(*place, judgement.is_metaphor, round(float(score), 4), found_target)


def given_targets(docs: Sequence[Doc]) -> list[Judgement]:
    return [j for doc in docs for j in judgements_of(doc) if j.target.text.strip()]


def predict_given_targets(nlp: Language, docs: Sequence[Doc]) -> list[Prediction]:
    generator, judgements = generator_in(nlp), given_targets(docs)
    words = predict_targets(generator.shim, [judgement.target for judgement in judgements])
    step = generator.shim.pattern.target_step
    # Judged punctuation is never decoded, so its pointers say nothing.
    is_given = generator.shim.pattern.slots[step].given
    return [
        Prediction.of(
            judgement,
            prediction.scores[word],
            found_target=is_given or bool(prediction.pointers[word, step] == word + 1),
        )
        for judgement, (_, prediction, word) in zip(judgements, words, strict=True)
    ]


def as_scored_words(predictions: Sequence[Prediction]) -> list[ScoredWord]:
    return [
        ScoredWord(p.is_metaphor, p.score, sentence=letters_of([p.sentence])) for p in predictions
    ]
