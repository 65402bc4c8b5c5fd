"""Reads our model-labelled source domains and topics."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Span

from spacy_aaas.files.tables import read_rows
from spacy_aaas.files.text import read_lines, read_text


class Meaning(NamedTuple):
    target: Span
    source_domain: str | None
    topics: set[int]  # The tokens that would do. Empty if the sentence names no topic.


def read_speech_meanings(path: Path, speeches: Path, nlp: Language) -> Iterator[Meaning]:
    rows = read_rows(path, ["speech", "start_char", "source_domain"])
    for name, its_rows in groupby(rows, lambda row: row["speech"]):
        doc = nlp.make_doc(read_text(speeches / name))
        token_at = {token.idx + n: token.i for token in doc for n in range(len(token))}
        for row in its_rows:
            i = token_at[int(row["start_char"])]
            topics = {token_at[int(start)] for start in row["topic_start_chars"].split()}
            yield Meaning(doc[i : i + 1], row["source_domain"], topics)


def read_written_topics(path: Path, nlp: Language) -> Iterator[Meaning]:
    for line in map(str.strip, read_lines(path)):
        doc = nlp.make_doc(re.sub("[*_]", "", line))
        token_at = {token.idx: token.i for token in doc}
        marks = enumerate(re.finditer("[*_]", line))
        marked = {mark[0]: token_at[mark.start() - n] for n, mark in marks}
        i = marked.pop("*")
        yield Meaning(doc[i : i + 1], None, set(marked.values()))
