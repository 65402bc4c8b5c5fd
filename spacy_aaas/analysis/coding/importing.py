"""Turns a returned file into judgements."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from spacy_aaas.analysis.coding.applying import all_hits, uncoded
from spacy_aaas.analysis.coding.judgements import Judgement, Place, coder_name, document_key
from spacy_aaas.analysis.coding.label_studio import Bounds, read_annotations
from spacy_aaas.analysis.coding.sheet import read_coding_sheet
from spacy_aaas.analysis.coding.store import Saved
from spacy_aaas.annotations.coding import NO, SETTLED, YES
from spacy_aaas.annotations.result import Document, Hit
from spacy_aaas.errors import AaasError
from spacy_aaas.files.wording import counted

# Makes a hit of the characters from one offset to another.
Describe = Callable[[Document, int, int], Hit]


def describer(model: str | None, base: str | None) -> Describe:
    """It loads spaCy and the model only if a word needs them."""

    @cache
    def pipeline(size: str | None) -> Any:
        from spacy_aaas.pipeline.loading import ModelOptions, load_pipeline

        return load_pipeline(ModelOptions(model, base=base, size=size))

    def describe(document: Document, start: int, end: int) -> Hit:
        from spacy_aaas.analysis.coding.missed import described
        from spacy_aaas.pipeline.loading import size_that_made

        return described(
            pipeline(None if model else size_that_made(document)), document, start, end
        )

    return describe


def read_judgements(
    documents: Sequence[Document], path: Path, coder: str | None, describe: Describe
) -> list[Judgement]:
    """From a coding sheet, or from Label Studio, whose annotators are the coders."""
    if path.suffix.lower() != ".json":
        return read_coding_sheet(documents, path, coder)
    annotations = read_annotations(documents, path)
    if coder and len(people := {each.annotator for each in annotations}) > 1:
        raise AaasError(
            f"{path} has {len(people)} annotators. Leave out --coder, to keep them apart."
        )
    by_document: dict[int, dict[str, list[Judgement]]] = defaultdict(dict)
    for number, annotator, verdicts, _ in annotations:
        answers = {bounds: {"verdict": YES if yes else NO} for bounds, yes in verdicts.items()}
        name = coder_name(coder or annotator)
        by_document[number][name] = list(judgements_of(documents[number], answers, name, describe))
    return [each for by_coder in by_document.values() for each in _with_omissions(by_coder)]


def _with_omissions(by_coder: Mapping[str, Sequence[Judgement]]) -> Iterator[Judgement]:
    """Whoever read a text and left a word unmarked has said no to it."""
    hits = {each.place: each.hit for its in by_coder.values() for each in its}
    for coder, its in by_coder.items():
        given = {each.place: each for each in its}
        for place, hit in hits.items():
            yield given.get(place) or Judgement(place, hit, coder, {"verdict": NO})


def judgements_of(
    document: Document, answers: Mapping[Bounds, Mapping[str, str]], coder: str, describe: Describe
) -> Iterator[Judgement]:
    """A no to a word that is no hit is kept too, since another coder may say yes."""
    key, hits = document_key(document), {h["target"]["start_char"]: h for h in all_hits(document)}
    for (start, end), values in answers.items():
        hit = uncoded(hits[start]) if start in hits else describe(document, start, end)
        yield Judgement(Place.of(key, hit), hit, coder_name(coder), values)


def receipt(judgements: Sequence[Judgement], saved: Saved) -> str:
    by_coder = Counter(judgement.coder for judgement in judgements)
    who = (
        f"{counted(n, 'hit')} {'settled' if name == SETTLED else f'coded by {name}'}"
        for name, n in by_coder.items()
    )
    changed = f", and {saved.n_changed:,} in place of earlier ones" if saved.n_changed else ""
    return (
        f"{', '.join(who) or 'no hit coded'}, with {counted(saved.n_new, 'new answer')}{changed}."
    )
