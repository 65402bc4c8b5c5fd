"""Chooses among saved hits, without running the model."""

import fnmatch
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from spacy_aaas.documents.stored import Result, fingerprint
from spacy_aaas.errors import AaasError
from spacy_aaas.lexicon.domains import NO_DOMAIN
from spacy_aaas.lexicon.lemmas import lemma_of

_WORD_CLASSES = ("VERB", "NOUN", "ADJ", "ADV", "OTHER")


@dataclass(frozen=True)
class Filter:
    about: Sequence[str] = ()
    pos: Sequence[str] = ()
    min_score: float | None = None
    min_novelty: float | None = None
    source_domain: Sequence[str] = ()
    skip_repeats: bool = False

    def __post_init__(self) -> None:
        for name in set(self.pos) - set(_WORD_CLASSES):
            raise AaasError(f'"{name}" is not a word class. Use {", ".join(_WORD_CLASSES)}.')

    def apply(self, results: Iterable[Result]) -> Iterator[Result]:
        """Documents keep their word counts, so that rates stay right, and note the filter."""
        used = {k: v for k, v in asdict(self).items() if v or isinstance(v, float)}
        topic, seen = _Topic(self.about), set[bytes | None]()
        for result in results:
            if self.skip_repeats:
                if (text := fingerprint(result)) and text in seen:
                    continue
                seen.add(text)
            kept = [m for m in result["metaphors"] if self._passes(m) and topic.holds(m)]
            noted = {"filters": [*result.get("filters", []), used]} if used else {}
            yield result | {"metaphors": kept} | noted

    def _passes(self, metaphor: dict[str, Any]) -> bool:
        novelty, domain = metaphor["novelty"], metaphor["source_domain"] or NO_DOMAIN
        if self.min_novelty is not None and novelty is None:
            raise AaasError("These results have no novelty: their model has no novelty layer.")
        return (
            (not self.pos or metaphor["pos"] in self.pos)
            and (self.min_score is None or metaphor["score"] >= self.min_score)
            and (self.min_novelty is None or novelty >= self.min_novelty)
            and (not self.source_domain or domain in self.source_domain)
        )


class _Topic:
    """Words and phrases, found among an argument's words in any of their forms."""

    def __init__(self, phrases: Sequence[str]) -> None:
        self._phrases = [list(map(_matcher, _words(phrase))) for phrase in phrases]
        self._known: dict[tuple[str, str], bool] = {}

    def holds(self, metaphor: dict[str, Any]) -> bool:
        arguments = filter(None, (metaphor["subject"], metaphor["object"]))
        return not self._phrases or any(self._is_in(a["text"], a["lemma"]) for a in arguments)

    def _is_in(self, text: str, lemma: str) -> bool:
        if (text, lemma) not in self._known:
            readings = _words(text), _words(lemma), [lemma_of(w).casefold() for w in _words(text)]
            self._known[text, lemma] = any(
                all(wanted.match(word) for wanted, word in zip(phrase, words[i:], strict=False))
                for phrase in filter(None, self._phrases)
                for words in readings
                for i in range(len(words) - len(phrase) + 1)
            )
        return self._known[text, lemma]


def _words(text: str) -> list[str]:
    return re.findall(r"[\w*]+|[%$£€]", text.casefold())


def _matcher(word: str) -> re.Pattern[str]:
    # Some plurals, such as "savings" and "wages", are their own lemma.
    forms = {word, f"{word}s", word if "*" in word else lemma_of(word).casefold()}
    return re.compile("|".join(map(fnmatch.translate, forms)))
