"""Reads saved results: a line of JSON for each document."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacy_aaas.errors import AaasError
from spacy_aaas.files.text import read_lines

FORMAT_VERSION = 1
ROLES = ("target", "subject", "object")

Result = dict[str, Any]

_KINDS = {
    "id": str,
    "text": str,
    "meta": dict,
    "n_words": int,
    "sentences": list,
    "metaphors": list,
}


def read_results(path: Path) -> Iterator[Result]:
    is_empty = True
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            is_empty = False
            yield _parse(line, f"{path}, line {number}")
    if is_empty:
        raise AaasError(f"{path} is empty. Make results with `spacy-aaas detect -o NAME.jsonl`.")


def shifted(metaphor: dict[str, Any], offset: int) -> dict[str, Any]:
    """Move a metaphor that was found in part of a text to its place in the whole."""
    for span in filter(None, (metaphor[role] for role in ROLES)):
        span["start_char"] += offset
        span["end_char"] += offset
    return metaphor


def fingerprint(result: Result) -> bytes | None:
    """The same for documents with the same words. Blank ones repeat nothing."""
    words = " ".join(result["text"].split())
    return (
        hashlib.blake2b(words.encode(errors="replace"), digest_size=10).digest() if words else None
    )


def _parse(line: str, place: str) -> Result:
    try:
        result = json.loads(line)
        if result["format_version"] != FORMAT_VERSION:
            raise AaasError(
                f"{place}: these results have format {result['format_version']}, and this release "
                f"reads format {FORMAT_VERSION}. Upgrade spacy-aaas."
            )
        if all(isinstance(result[key], kind) for key, kind in _KINDS.items()) and all(
            _is_metaphor(metaphor, result["text"]) for metaphor in result["metaphors"]
        ):
            return result
    except AaasError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise AaasError(
        f"{place}: this is not a line of results, or it was cut or edited. "
        "Make results with `spacy-aaas detect -o NAME.jsonl`."
    )


def _is_metaphor(metaphor: Any, text: str) -> bool:
    spans = [metaphor["target"], *filter(None, (metaphor["subject"], metaphor["object"]))]
    return (
        all(text[s["start_char"] : s["end_char"]] == s["text"] and "lemma" in s for s in spans)
        and isinstance(metaphor["score"], int | float)
        and isinstance(metaphor["novelty"], int | float | None)
        and isinstance(metaphor["source_domain"], str | None)
        and isinstance(metaphor["pos"], str)
    )
