"""Results as a table, with a metaphor a row."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any

from spacy_aaas.documents.stored import Result

_CONTEXT_CHARACTERS = 70
_MAX_SENTENCE_CHARACTERS = 2000
_COLUMNS = (
    *("document", "left", "target", "right", "subject", "object", "lemma", "pos", "score"),
    *("novelty", "source_domain", "start_char", "end_char", "subject_lemma", "object_lemma"),
    *("subject_start_char", "subject_end_char", "object_start_char", "object_end_char"),
)


def hit_table(results: Sequence[Result]) -> tuple[list[str], Iterator[list[Any]]]:
    """The header and the rows."""
    keys = list(dict.fromkeys(key for result in results for key in result["meta"]))
    header = [*_COLUMNS, *(f"meta_{key}" if key in _COLUMNS else key for key in keys)]
    rows = (
        [*_row(result, metaphor), *(plain_value(result["meta"].get(key)) for key in keys)]
        for result in results
        for metaphor in result["metaphors"]
    )
    return header, rows


def plain_value(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def context_of(
    text: str, start: int, end: int, width: int = _CONTEXT_CHARACTERS
) -> tuple[str, str]:
    """Whole words on each side, on one line."""
    left, right = text[max(0, start - width) : start], text[end : end + width]
    if start > width:
        left = re.sub(r"^\S*\s", "", left)
    if end + width < len(text):
        right = re.sub(r"\s\S*$", "", right)
    return " ".join(left.split()), " ".join(right.split())


def sentence_around(result: Result, start: int, end: int) -> tuple[int, int]:
    """The offsets of a word's sentence, or of the near part of an endless one."""
    sentences = result["sentences"]
    first, last = sentences[bisect_right(sentences, start, key=lambda bounds: bounds[0]) - 1]
    reach = _MAX_SENTENCE_CHARACTERS // 2
    return max(first, start - reach), min(last, end + reach)


def _row(result: Result, metaphor: dict[str, Any]) -> list[Any]:
    target, arguments = metaphor["target"], [metaphor["subject"] or {}, metaphor["object"] or {}]
    left, right = context_of(result["text"], target["start_char"], target["end_char"])
    novelty = metaphor["novelty"]
    return [
        *(result["id"], left, target["text"], right),
        *((argument and " ".join(argument["text"].split())) or None for argument in arguments),
        *(target["lemma"], metaphor["pos"], round(metaphor["score"], 4)),
        *(novelty and round(novelty, 4), metaphor["source_domain"]),
        *(target["start_char"], target["end_char"]),
        *(argument.get("lemma") for argument in arguments),
        *(argument.get(edge) for argument in arguments for edge in ("start_char", "end_char")),
    ]
