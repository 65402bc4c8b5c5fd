"""Copies of labelled sentences, each with one word replaced."""

import logging
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from spacy.language import Language
from spacy.tokens import Doc, Span, Token

from spacy_aaas.annotations.arguments import argument_heads, compound_start
from spacy_aaas.annotations.gold import (
    ARGUMENTS_KEY,
    JUDGED_KEY,
    LITERAL,
    METAPHOR,
    Judgement,
    judgements_of,
)
from spacy_aaas.annotations.parse_check import ParseCheck, has_parse, missing_parse
from spacy_aaas.annotations.words import word_class
from spacy_aaas.lexicon.lemmas import lemma_of
from spacy_aaas.pipeline.parsing import add_parse, annotated
from spacy_aaas.training.augmentation.labelling import Copy
from spacy_aaas.training.augmentation.substitutes import Gap, Substitutes

_ARGUMENT_RELATIONS = ("nsubj", "nsubjpass", "csubj", "csubjpass", "dobj", "dative")

logger = logging.getLogger("spacy_aaas")


@dataclass
class Change:
    """A masked word, and its substitutes.

    Copies keep the labels of `kept` only. With them all, a sentence in which every word is judged
    would teach its unchanged words many times over.
    """

    token: Token
    kept: list[Judgement]
    substitutes: list[str] = field(default_factory=list)

    @property
    def is_target(self) -> bool:
        return any(judgement.target.start == self.token.i for judgement in self.kept)

    def copies(self) -> list[Copy]:
        i, docs = self.token.i - self.token.sent.start, map(self.copy_with, self.substitutes)
        return [Copy(doc, doc[i : i + 1] if self.is_target else None) for doc in docs]

    def copy_with(self, word: str) -> Doc:
        """The sentence, with the parse that it had."""
        sentence = self.token.sent
        copy = Doc(
            sentence.doc.vocab,
            words=[word if token == self.token else token.text for token in sentence],
            tags=[token.tag_ for token in sentence],
            pos=[token.pos_ for token in sentence],
            heads=[token.head.i - sentence.start for token in sentence],
            deps=[token.dep_ for token in sentence],
        )

        def moved(span: Span, label: str) -> Span:
            start = span.start - sentence.start if len(span) else 0
            return Span(copy, start, start + len(span), label)

        copy.spans[JUDGED_KEY] = [
            moved(j.target, METAPHOR if j.is_metaphor and self.token not in j.target else LITERAL)
            for j in self.kept
        ]
        copy.spans[ARGUMENTS_KEY] = [
            moved(span, f"{role}:{n}")
            for n, judgement in enumerate(self.kept)
            for role, span in judgement.arguments.items()
            if not len(span) or _is_within(span, sentence)
        ]
        return copy


def changes_of(
    docs: Sequence[Doc],
    nlp: Language,
    source: Substitutes,
    *,
    j: int,
    k: int,
    seed: int,
    mask_target: bool = False,
) -> list[list[Change]]:
    """Each Doc's changes. Docs without a parse are given one by `nlp`."""
    add_parse(nlp, docs)
    check = ParseCheck()
    for doc in filter(judgements_of, docs):
        if not has_parse(doc):
            raise missing_parse(doc)
        check.add(doc)
    check.check()
    by_doc = [list(_choose(doc, j, seed, mask_target)) for doc in docs]
    changes = [change for chosen in by_doc for change in chosen]
    gaps = [Gap.at([t.text for t in c.token.sent], c.token.i - c.token.sent.start) for c in changes]
    for change, words in zip(changes, source.of(gaps), strict=True):
        change.substitutes = _other_words(change.token, words)
    _keep_word_classes([change for change in changes if change.is_target], nlp, k)
    for change in changes:
        del change.substitutes[k:]
    return by_doc


def _choose(doc: Doc, j: int, seed: int, mask_target: bool) -> Iterator[Change]:
    judgements = judgements_of(doc)
    for sentence in doc.sents if judgements else ():
        judged = [each for each in judgements if _is_within(each.target, sentence)]
        if not judged:
            continue
        # Seeded by the sentence, so that its copies are the same whatever comes before it.
        generator = random.Random(f"{seed} {sentence.text}")
        content = [each for each in judged if word_class(each.target.root.pos_) != "OTHER"]
        metaphors = [each for each in content if each.is_metaphor]
        focus = generator.choice(metaphors or content or judged)
        protected = _protected(sentence, focus, judged)
        words = [token for token in sentence if token.is_alpha and token.i not in protected]
        generator.shuffle(words)
        if mask_target:
            words.sort(key=lambda token: token not in focus.target)
        for token in words[:j]:
            own = [each for each in judged if token in each.target and token not in focus.target]
            yield Change(token, [focus, *own[:1]])


def _protected(sentence: Span, focus: Judgement, judged: list[Judgement]) -> set[int]:
    heads = [token for token in sentence if token.dep_ in _ARGUMENT_RELATIONS]
    heads += filter(None, argument_heads(focus.target.root))
    spans = [*focus.arguments.values(), *(each.target for each in judged if len(each.target) > 1)]
    compounds = {i for head in heads for i in range(compound_start(head), head.i + 1)}
    return compounds | {token.i for span in spans for token in span}


def _other_words(token: Token, words: list[str]) -> list[str]:
    """Another form of the same word would be just as metaphorical."""
    seen, others = {token.lower_, lemma_of(token.lower_, token.pos_)}, []
    for word in words:
        is_word = len(word) > 1 or word in ("a", "A", "I")
        if is_word and not seen & {word.lower(), lemma_of(word.lower(), token.pos_)}:
            seen.add(word.lower())
            is_first = token.is_title and token.is_sent_start
            others.append(word[0].upper() + word[1:] if is_first else word)
    return others


def _keep_word_classes(changes: list[Change], nlp: Language, k: int) -> None:
    """Without this, "The truck dumped the garbage" becomes "The truck and the garbage"."""
    if changes and not annotated(nlp, [changes[0].token.doc])[0].has_annotation("POS"):
        logger.warning("The pipeline has no tagger, so a target's substitute may change its class.")
        return
    waiting = [(change, iter(change.substitutes)) for change in changes]
    for change in changes:
        change.substitutes = []
    # In rounds, since tagging is dear and the first few candidates mostly do.
    while tries := [
        (c, w) for c, rest in waiting if len(c.substitutes) < k and (w := next(rest, ""))
    ]:
        tagged = annotated(nlp, (change.copy_with(word) for change, word in tries))
        for (change, word), doc in zip(tries, tagged, strict=True):
            new = doc[change.token.i - change.token.sent.start]
            if word_class(new.pos_) == word_class(change.token.pos_):
                change.substitutes.append(word)


def _is_within(span: Span, sentence: Span) -> bool:
    return sentence.start <= span.start and span.end <= sentence.end
