"""Saved results as tokens again: Docs, and CoNLL-U."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import spacy
from conllu.models import Metadata, TokenList
from conllu.models import Token as ConlluToken
from spacy.attrs import SENT_START
from spacy.tokens import Doc, Token

from spacy_aaas.annotations.metaphor import Metaphor
from spacy_aaas.annotations.records import Place, Record, write_records
from spacy_aaas.annotations.sentences import sentences_of
from spacy_aaas.documents.bundles import META_PREFIX
from spacy_aaas.documents.hits import plain_value
from spacy_aaas.documents.stored import Result


def docs_of(results: Iterable[Result]) -> Iterator[Doc]:
    """Docs with `doc._.metaphors`. Saved results keep no score for the other words."""
    tokenizer = spacy.blank("en").tokenizer
    for result in results:
        doc = tokenizer(result["text"])
        starts = {start for start, _ in result["sentences"]}
        # Set all at once: each assignment to a token would scan the whole Doc.
        flags: Any = np.array([1 if t.idx in starts or not t.i else -1 for t in doc], np.int64)
        doc.from_array([SENT_START], flags.astype("uint64").reshape(-1, 1))
        doc.user_data.update(id=result["id"], meta=result["meta"])
        write_records(doc, {m["target"]["start_char"]: _record(m) for m in result["metaphors"]})
        yield doc


def conllu_of(results: Iterable[Result]) -> Iterator[str]:
    for doc in docs_of(results):
        name, by_token = (
            _one_line(doc.user_data["id"]),
            {m.target.start: m for m in doc._.metaphors},
        )
        comments = {"newdoc id": name}
        for key, value in doc.user_data["meta"].items():
            if value is not None and str(value).strip():
                comments[META_PREFIX + _one_line(key).replace("=", "_")] = _one_line(
                    plain_value(value)
                )
        for number, sentence in enumerate(sentences_of(doc), 1):
            ids = {token.i: n for n, token in enumerate(sentence, 1)}
            tokens = [_conllu_token(token, ids, by_token.get(token.i)) for token in sentence]
            text = _one_line(doc[sentence[0].i : sentence[-1].i + 1].text)
            comments |= {"sent_id": f"{name.replace(' ', '_')}-{number}", "text": text}
            yield TokenList(tokens, Metadata(comments)).serialize()
            comments = {}


def _record(metaphor: dict[str, Any]) -> Record:
    target = metaphor["target"]

    def place(span: dict[str, Any] | None) -> Place | None:
        return None if span is None else (span["start_char"] - target["start_char"], span["text"])

    return Record(
        *(target["text"], metaphor["score"], metaphor["pos"], True),
        *(place(metaphor["subject"]), place(metaphor["object"])),
        *(metaphor["novelty"], metaphor["source_domain"]),
    )


def _conllu_token(token: Token, ids: dict[int, int], metaphor: Metaphor | None) -> ConlluToken:
    misc = {}
    if metaphor:
        misc = {
            "Metaphor": "Yes",
            "MetaphorPos": metaphor.pos,
            "MetaphorScore": f"{metaphor.score:.4f}",
        }
        for role, span in {"Subject": metaphor.subject, "Object": metaphor.object}.items():
            if numbers := [str(ids[word.i]) for word in span or () if word.i in ids]:
                misc[f"Metaphor{role}"] = ",".join(numbers)
        if metaphor.novelty is not None:
            misc["MetaphorNovelty"] = f"{metaphor.novelty:.4f}"
        if metaphor.source_domain:
            misc["MetaphorSourceDomain"] = re.sub(r"[\s|=]", "_", metaphor.source_domain)
    if not token.whitespace_ and token.i + 1 in ids:
        misc["SpaceAfter"] = "No"
    unknown = dict.fromkeys(("lemma", "upos", "xpos", "feats", "head", "deprel", "deps"))
    return ConlluToken({"id": ids[token.i], "form": token.text, **unknown, "misc": misc or None})


def _one_line(value: object) -> str:
    return " ".join(str(value).split())
