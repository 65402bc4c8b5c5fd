"""Scores the judged words, and no others."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from spacy.training import Example
from spacy.util import registry

from spacy_aaas.annotations.gold import judgements_of, quote
from spacy_aaas.annotations.records import records_of
from spacy_aaas.annotations.words import word_class
from spacy_aaas.errors import AaasError
from spacy_aaas.pipeline.alignment import predicted_span


@dataclass(frozen=True)
class Outcome:
    """One judged word and the model's score for it."""

    is_metaphor: bool
    score: float
    pos: str
    genre: str | None
    subclass: str = ""
    sentence: int = 0  # Tells apart the Docs of one evaluation.


@dataclass
class Counts:
    true_positives: int = 0
    false_positives: int = 0
    false_negatives: int = 0
    true_negatives: int = 0

    def add(self, *, gold: bool, predicted: bool) -> None:
        self.true_positives += gold and predicted
        self.false_positives += predicted and not gold
        self.false_negatives += gold and not predicted
        self.true_negatives += not gold and not predicted

    def to_dict(self) -> dict[str, float]:
        hits = self.true_positives
        metaphors, flagged = hits + self.false_negatives, hits + self.false_positives
        targets = metaphors + self.false_positives + self.true_negatives
        return {
            "targets": targets,
            "metaphors": metaphors,
            "accuracy": (hits + self.true_negatives) / max(targets, 1),
            "precision": hits / max(flagged, 1),
            "recall": hits / max(metaphors, 1),
            "f1": 2 * hits / max(flagged + metaphors, 1),
            **vars(self),
        }


def outcomes_of(examples: Iterable[Example]) -> Iterator[Outcome]:
    """A gold word that the pipeline split has the highest score of its parts."""
    for number, example in enumerate(examples):
        for judgement in judgements_of(example.reference):
            tokens = predicted_span(example, judgement.target)
            records = [record for token in tokens for _, record in records_of(token)]
            if not records and len(tokens):
                raise AaasError(f"{quote(example.predicted)}: metaphor_generator has not run.")
            best = max(records, key=lambda record: record.score, default=None)
            gold_tag = judgement.target[-1].pos_
            yield Outcome(
                is_metaphor=judgement.is_metaphor,
                score=best.score if best else 0.0,
                pos=best.pos if best and not gold_tag else word_class(gold_tag),
                genre=example.reference.user_data.get("genre"),
                subclass=judgement.target.id_,
                sentence=number,
            )


def summarise(outcomes: Iterable[Outcome], threshold: float) -> dict[str, Any]:
    overall = Counts()
    by_class: dict[str, Counts] = defaultdict(Counts)
    by_genre: dict[str, Counts] = defaultdict(Counts)
    by_subclass: dict[str, Counts] = defaultdict(Counts)
    for outcome in outcomes:
        groups = [overall, by_class[outcome.pos]]
        if outcome.genre:
            groups.append(by_genre[outcome.genre])
        if outcome.subclass and outcome.is_metaphor:
            groups.append(by_subclass[outcome.subclass])
        for counts in groups:
            counts.add(gold=outcome.is_metaphor, predicted=outcome.score >= threshold)
    return {
        **overall.to_dict(),
        "by_word_class": {name: by_class[name].to_dict() for name in sorted(by_class)},
        "by_genre": {name: by_genre[name].to_dict() for name in sorted(by_genre)},
        # Only metaphors have a sub-class, so there is no precision to give.
        "by_subclass": {
            name: {key: by_subclass[name].to_dict()[key] for key in ("metaphors", "recall")}
            for name in sorted(by_subclass)
        },
    }


def score_metaphors(
    examples: Iterable[Example], *, threshold: float = 0.5, **_: Any
) -> dict[str, Any]:
    """Every judged word counts, whichever words the component is set to report."""
    summary = summarise(outcomes_of(examples), threshold)
    names = {"p": "precision", "r": "recall", "f": "f1"}
    scores = {
        "metaphor_acc": summary["accuracy"],
        **{f"metaphor_{short}": summary[name] for short, name in names.items()},
        "metaphor_per_type": {
            pos: {short: row[name] for short, name in names.items()}
            for pos, row in summary["by_word_class"].items()
        },
    }
    return scores if summary["targets"] else dict.fromkeys(scores)


@registry.scorers("spacy_aaas.metaphor_scorer.v1")
def make_metaphor_scorer() -> Callable[..., dict[str, Any]]:
    return score_metaphors
