"""Reads our model-labelled source domains and topics."""

import re
from collections.abc import Iterator
from itertools import groupby, zip_longest
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Span

from spacy_aaas.files.tables import read_rows
from spacy_aaas.files.text import read_lines, read_text

_LITERAL = "literal"


class Meaning(NamedTuple):
    target: Span
    source_domains: list[str]  # Those that would do, the best first.
    # The tokens that would do, each with its target domains where they were labelled.
    # Empty if the sentence names no topic.
    topics: dict[int, list[str]]


def read_speech_meanings(folder: Path, speeches: Path, nlp: Language) -> Iterator[Meaning]:
    """Less the hits that were no metaphors."""
    columns = ["speech", "start_char", "source_domain"]
    rows = [row for file in sorted(folder.glob("*.csv")) for row in read_rows(file, columns)]
    rows.sort(key=lambda row: (row["speech"], int(row["start_char"])))
    for name, its_rows in groupby(rows, lambda row: row["speech"]):
        doc = nlp.make_doc(read_text(speeches / name))
        token_at = {token.idx + n: token.i for token in doc for n in range(len(token))}
        for row in (row for row in its_rows if row["source_domain"] != _LITERAL):
            i = token_at[int(row["start_char"])]
            starts, domains = row["topic_start_chars"].split(), row["target_domains"].split()
            topics: dict[int, list[str]] = {
                token_at[int(at)]: names.split("/") if names else []
                for at, names in zip_longest(starts, domains)
            }
            yield Meaning(doc[i : i + 1], row["source_domain"].split(), topics)


def read_written_topics(path: Path, nlp: Language) -> Iterator[Meaning]:
    for line in map(str.strip, read_lines(path)):
        doc = nlp.make_doc(re.sub("[*_]", "", line))
        token_at = {token.idx: token.i for token in doc}
        marks = enumerate(re.finditer("[*_]", line))
        marked = {mark[0]: token_at[mark.start() - n] for n, mark in marks}
        i = marked.pop("*")
        yield Meaning(doc[i : i + 1], [], {topic: [] for topic in marked.values()})
