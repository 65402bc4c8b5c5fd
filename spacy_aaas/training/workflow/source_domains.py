"""Fits a pipeline's layers for source domains and topics, and measures the first on LCC."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score
from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_aaas.annotations.gold import judgements_of
from spacy_aaas.files.text import read_lines
from spacy_aaas.io.docbins import read_docs
from spacy_aaas.lexicon.domains import SOURCE_DOMAINS, listed_domain, read_inventory
from spacy_aaas.lexicon.lemmas import lemma_of
from spacy_aaas.network.word_keys import word_keys
from spacy_aaas.pipeline.judging import predict_passages
from spacy_aaas.pipeline.loading import generator_in
from spacy_aaas.pipeline.passages import passages_of
from spacy_aaas.runtime.domain_layer import DomainLayer
from spacy_aaas.runtime.predictor import Selection
from spacy_aaas.training.datasets.labelled_sentence import letters_of
from spacy_aaas.training.datasets.lcc_sources import (
    DOMAIN_OF_CONCEPT,
    SourceExample,
    read_source_concepts,
)
from spacy_aaas.training.datasets.meanings import read_speech_meanings, read_written_topics
from spacy_aaas.training.domain_fitting import (
    DomainExamples,
    Uses,
    fit_domains,
    of_domains,
    uses_of,
)
from spacy_aaas.training.saved_models import copy_with_weights, load_without_parser
from spacy_aaas.training.topic_fitting import Choice, choices_of, fit_topic_layer
from spacy_aaas.training.workflow.corpus_choice import CorpusChoice
from spacy_aaas.training.workflow.todays_english import LABELLED, WRITTEN

MEANINGS = LABELLED / "meanings"
# LCC's concepts, then a class for each domain, for the uses that are like none of those.
_INVENTORY = read_inventory(SOURCE_DOMAINS)
CLASSES = [*DOMAIN_OF_CONCEPT, *dict.fromkeys(_INVENTORY.values())]
_USES_OF_A_WORD = 4
_LISTED_WEIGHT, _WRITTEN_WEIGHT, _LABELLED_WEIGHT, _UNMARKED_WEIGHT = 0.5, 6.0, 1.0, 0.7
_SENTENCES_AT_ONCE = 300
# The speeches have few plain sentences, and few similes.
_WRITTEN_TOPIC_TIMES = 4


def add_domains(choice_file: Path, model: Path, todays: Path, output: Path) -> None:
    choice, nlp = CorpusChoice.read(choice_file), load_without_parser(model)
    fitted, shim = fit_domains(domain_examples(choice, nlp, todays)), generator_in(nlp).shim
    weights = replace(shim.checkpoint, domains=fitted, domain_of_class=CLASSES)
    if choice.corpus == "vua":
        shim.load(weights)
        weights = replace(weights, topics=fit_topic_layer(topic_choices(choice, nlp)))
    copy_with_weights(model, weights, output)


def topic_choices(choice: CorpusChoice, nlp: Language) -> list[Choice]:
    """`nlp` must have source domains."""
    spoken = choices_of(nlp, list(read_speech_meanings(MEANINGS, choice.path("sotu"), nlp)))
    written = choices_of(nlp, list(read_written_topics(WRITTEN / "topics.txt", nlp)))
    return spoken + written * _WRITTEN_TOPIC_TIMES


def domain_examples(choice: CorpusChoice, nlp: Language, todays: Path) -> list[DomainExamples]:
    written = list(_written_uses(nlp))
    ambiguous = {lemma_of(word.text.lower(), "VERB") for word, _ in written}
    parts = [
        _examples(nlp, list(_listed_uses(nlp, todays, ambiguous)), _LISTED_WEIGHT),
        _examples(nlp, written, _WRITTEN_WEIGHT),
    ]
    if choice.corpus == "vua":
        meanings = list(read_speech_meanings(MEANINGS, choice.path("sotu"), nlp))
        uses = uses_of(nlp, [each.target for each in meanings])
        domains = (each.source_domains for each in meanings)
        parts.append(of_domains(uses, domains, CLASSES, _LABELLED_WEIGHT))
        marked, unmarked = lcc_training_examples(choice.path("lcc"))
        parts.append(of_concepts(marked_uses(nlp, marked), [e.concept for e in marked], 1.0))
        first = DomainLayer(fit_domains(parts[-1:]), CLASSES)
        parts.append(located(candidates(nlp, unmarked), unmarked, first))
    return parts


def measure_domains(nlp: Language, folder: Path) -> dict[str, Any]:
    """On LCC's development sentences with one metaphor and one concept."""
    weights = generator_in(nlp).shim.checkpoint
    examples = [example for example in read_source_concepts(folder, "dev") if example.place]
    gold, given = [example.concept for example in examples], []
    for example, doc in zip(examples, nlp.pipe(e.text for e in examples), strict=True):
        hits = _marked(doc, example)._.metaphors
        given.append(max(hits, key=lambda hit: hit.score).source_domain if hits else None)
    layer = DomainLayer(weights.domains, weights.domain_of_class)
    concepts = layer.of_classes(*marked_uses(nlp, examples))[:, : len(DOMAIN_OF_CONCEPT)]
    return {
        "sentences": len(examples),
        "accuracy": float(np.mean(concepts.argmax(1) == gold)),
        "adjusted_mutual_information": adjusted_mutual_info_score(gold, list(map(str, given))),
    }


def lcc_training_examples(folder: Path) -> tuple[list[SourceExample], list[SourceExample]]:
    """Those whose metaphor is marked, and the others."""
    held_out = {letters_of([s.text]) for s in read_source_concepts(folder, "dev")}
    kept = [
        s for s in read_source_concepts(folder, "train") if letters_of([s.text]) not in held_out
    ]
    return [s for s in kept if s.place], [s for s in kept if not s.place]


def marked_uses(nlp: Language, examples: Sequence[SourceExample]) -> Uses:
    return uses_of(nlp, [_marked(nlp.make_doc(each.text), each) for each in examples])


def _marked(doc: Doc, example: SourceExample) -> Span:
    assert example.place is not None
    return doc.char_span(*example.place, alignment_mode="expand") or doc[:]


def of_concepts(uses: Uses, concepts: Sequence[int], weight: float) -> DomainExamples:
    allowed = np.eye(len(CLASSES), dtype=bool)[list(concepts)]
    return DomainExamples(*uses, allowed, np.full(len(concepts), weight, np.float32))


def candidates(nlp: Language, examples: Sequence[SourceExample]) -> Iterator[Uses]:
    """Each sentence's hits, and its near misses."""
    shim = generator_in(nlp).shim
    selection = Selection(generator_in(nlp).threshold / 2, content_only=True, with_features=True)
    for start in range(0, len(examples), _SENTENCES_AT_ONCE):
        docs = [nlp.make_doc(each.text) for each in examples[start : start + _SENTENCES_AT_ONCE]]
        found: dict[int, tuple[list[np.ndarray], list[str]]] = {id(doc): ([], []) for doc in docs}
        passages = [passage for doc in docs for passage in passages_of(doc, shim.splitter)]
        for passage, prediction in predict_passages(shim, passages, selection):
            features, texts = found[id(passage.doc)]
            features += list(prediction.features[prediction.reported])
            texts += compress(passage.texts, prediction.reported)
        yield from (
            Uses(np.array(features), word_keys(texts)) for features, texts in found.values()
        )


def located(
    hits: Iterable[Uses], examples: Sequence[SourceExample], layer: DomainLayer
) -> DomainExamples:
    """Where the metaphor is not marked, take the hit that best fits the sentence's concept."""
    chosen = []
    for uses, example in zip(hits, examples, strict=True):
        if len(uses.keys):
            best = layer.of_classes(*uses)[:, example.concept].argmax()
            chosen.append((uses.features[best].copy(), uses.keys[best], example.concept))
    features, keys, concepts = zip(*chosen, strict=True)
    return of_concepts(Uses(np.stack(features), np.stack(keys)), concepts, _UNMARKED_WEIGHT)


def _examples(nlp: Language, uses: Sequence[tuple[Span, str]], weight: float) -> DomainExamples:
    spans, domains = zip(*uses, strict=True)
    return of_domains(uses_of(nlp, spans), ({name} for name in domains), CLASSES, weight)


def _listed_uses(nlp: Language, todays: Path, ambiguous: set[str]) -> Iterator[tuple[Span, str]]:
    """A few uses of each of the inventory's words, and one in a bare frame.

    Metaphors come first. Other uses will do, and keep a sentence's topic from deciding its domains.
    """
    docs = [
        doc for file in sorted(todays.glob("*-train.spacy")) for doc in read_docs(file, nlp.vocab)
    ]
    random.Random(0).shuffle(docs)
    metaphors = (j.target for doc in docs for j in judgements_of(doc) if j.is_metaphor)
    others = (doc[i : i + 1] for doc in docs for i in range(len(doc)))
    seen, uses = Counter[str](), []
    for target in chain(metaphors, others):
        word = lemma_of(target.text.lower(), "VERB")
        if (domain := listed_domain(_INVENTORY, target.text, "VERB")) and word not in ambiguous:
            seen[word] += 1
            if seen[word] <= _USES_OF_A_WORD:
                uses.append((target, domain))
    # The uses in one sentence then share a pass.
    order = {id(doc): number for number, doc in enumerate(docs)}
    yield from sorted(uses, key=lambda use: order[id(use[0].doc)])
    for word, domain in _INVENTORY.items():
        yield nlp.make_doc(f"political {word}")[1:], domain


def _written_uses(nlp: Language) -> Iterator[tuple[Span, str]]:
    for line in read_lines(WRITTEN / "domains.txt"):
        domain, marked = line.strip().split(": ", 1)
        doc = nlp.make_doc(marked.replace("*", ""))
        for n, word in enumerate(re.finditer(r"\*\w+", marked)):
            span: Any = doc.char_span(word.start() - n, word.end() - n - 1, alignment_mode="expand")
            yield span, domain
