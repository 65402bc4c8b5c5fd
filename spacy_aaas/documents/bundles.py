"""Files that hold many documents: tables, JSONL, CoNLL-U and .spacy."""

import json
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import Any, NamedTuple

from spacy_aaas.errors import AaasError
from spacy_aaas.files.tables import TABLE_SUFFIXES, Row, Table, column_name, json_rows
from spacy_aaas.files.text import read_lines

BUNDLE_SUFFIXES = (*TABLE_SUFFIXES, ".jsonl", ".conllu", ".spacy")
META_PREFIX = "meta::"

_TEXT_COLUMNS = (
    *("text", "body", "content", "full_text", "sentence", "transcript", "article"),
    *("speech", "message", "comment", "post", "tweet"),
)


class Entry(NamedTuple):
    """One document of a bundle. `id` is None where the file gives none."""

    id: str | None
    text: str
    meta: dict[str, Any]
    fault: str | None = None


def read_bundle(path: Path, text_column: str | None) -> Iterator[Entry]:
    suffix = path.suffix.lower()
    if suffix == ".conllu":
        return _from_conllu(path)
    if suffix == ".spacy":
        return _from_docbin(path)
    wanted = [column_name(text_column)] if text_column else _TEXT_COLUMNS
    if suffix != ".jsonl":
        table = Table(path, wanted)
        return _from_rows(table, _text_column(path, table.columns, wanted))
    first = next((row for row in json_rows(path) if not row.fault), None)
    column = _text_column(path, first.cells, wanted) if first else wanted[0]
    return _from_rows(json_rows(path), column)


def unread_sheets(path: Path, text_column: str | None) -> list[str]:
    wanted = [column_name(text_column)] if text_column else _TEXT_COLUMNS
    return Table(path, wanted).other_sheets if path.suffix.lower() == ".xlsx" else []


def _text_column(path: Path, columns: Collection[str], wanted: Collection[str]) -> str:
    found = [column for column in columns if column in wanted]
    if len(found) == 1 or "text" in found:
        return "text" if "text" in found else found[0]
    cause = (
        f'there is no column "{next(iter(wanted))}"'
        if len(wanted) == 1
        else "the text column is unclear"
    )
    names = ", ".join(column[:40] for column in columns)
    raise AaasError(f"{path}: {cause}. Name one of these with --text-column: {names}.")


def _from_rows(rows: Iterable[Row], column: str) -> Iterator[Entry]:
    for row in rows:
        meta = dict(row.cells)
        if row.fault or column not in meta or isinstance(meta[column], list | dict):
            yield Entry(
                None, "", {}, str(row.error(row.fault or f'there is no text in "{column}".'))
            )
            continue
        text, name = meta.pop(column), meta.pop("id", None)
        if isinstance(meta.get("meta"), dict):
            # In our own results, the other keys are what an earlier run found.
            nested = meta.pop("meta")
            meta = nested if "format_version" in meta else meta | nested
        plain = {
            key: value.strip() if isinstance(value, str) else value for key, value in meta.items()
        }
        name = None if name is None else str(name).strip() or None
        yield Entry(name, "" if text is None else str(text), plain)


def _from_conllu(path: Path) -> Iterator[Entry]:
    """Only the text is read. Its sentences stay apart, and it is tokenised again."""
    name, meta, sentences = None, dict[str, Any](), list[str]()
    for sentence in chain(_conllu_sentences(path), [None]):
        starts = sentence is None or any(key.startswith("newdoc") for key in sentence.metadata)
        if starts and sentences:
            yield Entry(name, "\n\n".join(sentences), meta)
            name, meta, sentences = None, {}, []
        if sentence is not None:
            comments = sentence.metadata
            name = comments.get("newdoc id", name)
            meta |= {
                column_name(key.removeprefix(META_PREFIX)): value or ""
                for key, value in comments.items()
                if key.startswith(META_PREFIX)
            }
            sentences.append(comments.get("text") or _surface(sentence))


def _conllu_sentences(path: Path) -> Iterator[Any]:
    import conllu

    for is_blank, group in groupby(enumerate(read_lines(path), 1), lambda line: line[1].isspace()):
        lines = list(group)
        if is_blank:
            continue
        try:
            yield from conllu.parse("".join(line for _, line in lines))
        except conllu.exceptions.ParseException as error:
            raise AaasError(
                f"{path}, line {lines[0][0]}: this sentence is not CoNLL-U ({error})."
            ) from None


def _surface(sentence: Any) -> str:
    """A range such as "2-3 can't" stands for the words that it covers."""
    text, covered_until = "", 0
    for token in sentence:
        if isinstance(token["id"], tuple) and token["id"][1] == "-":
            covered_until = token["id"][2]
        elif not isinstance(token["id"], int) or token["id"] <= covered_until:
            continue
        unspaced = (token.get("misc") or {}).get("SpaceAfter") == "No"
        text += token["form"] + ("" if unspaced else " ")
    return text.rstrip()


def _from_docbin(path: Path) -> Iterator[Entry]:
    from spacy.vocab import Vocab

    from spacy_aaas.datasets.docbins import read_docs

    for doc in read_docs(path, Vocab()):
        own = {key: value for key, value in doc.user_data.items() if isinstance(key, str)}
        plain = json.loads(
            json.dumps(own, default=str, skipkeys=True), parse_constant=lambda _: None
        )
        yield from _from_rows([Row(str(path), plain | {"text": doc.text})], "text")
