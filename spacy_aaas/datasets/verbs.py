"""Reads tables with one judged verb a row: MOH-X, TroFi and VUA's verb splits."""

from collections.abc import Mapping
from pathlib import Path

from spacy_aaas.datasets.sentences import LabelledSentence, split_words
from spacy_aaas.files.tables import read_rows


def read_verbs(path: Path, genres: Mapping[str, str] | None = None) -> list[LabelledSentence]:
    """Rows with the same sentence share one, and every row stays a target."""
    sentences: dict[tuple[str, str], LabelledSentence] = {}
    for row in read_rows(path, ["sentence", "verb_idx", "label"]):
        words, text_id = split_words(row["sentence"]), row.cells.get("text_idx", "")
        if not row["verb_idx"].isdecimal() or int(row["verb_idx"]) >= len(words):
            raise row.error(f'verb_idx is "{row["verb_idx"]}" in a sentence of {len(words)} words.')
        if row["label"] not in ("0", "1", ""):
            raise row.error(f'label is "{row["label"]}". Use 1, 0, or a blank for not judged.')
        new = LabelledSentence(words, tags=[""] * len(words), genre=(genres or {}).get(text_id))
        sentence = sentences.setdefault((text_id, row["sentence"]), new)
        if row["label"] and sentence.tags:
            sentence.labels.append((int(row["verb_idx"]), row["label"] == "1"))
            sentence.tags[int(row["verb_idx"])] = "VERB"
    return list(sentences.values())
