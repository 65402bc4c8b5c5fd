"""Writes results in the format that a file's suffix names."""

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from spacy_aaas.documents.hits import hit_table
from spacy_aaas.documents.stored import ROLES, Result
from spacy_aaas.files.sheets import write_sheet
from spacy_aaas.files.writing import check_output, replacing, write_text


def export(results: Sequence[Result], path: Path) -> None:
    check_output(path, list(WRITERS))
    WRITERS[path.suffix.lower()](results, path)


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    with (
        replacing(path) as partial,
        partial.open("w", encoding="utf-8", errors="replace", newline="\n") as stream,
    ):
        stream.writelines(lines)


def _write_jsonl(results: Sequence[Result], path: Path) -> None:
    _write_lines(path, (f"{json.dumps(result)}\n" for result in results))


def _write_table(results: Sequence[Result], path: Path) -> None:
    write_sheet(path, *hit_table(results))


def _write_conllu(results: Sequence[Result], path: Path) -> None:
    from spacy_aaas.documents.tokenised import conllu_of

    _write_lines(path, conllu_of(results))


def _write_docbin(results: Sequence[Result], path: Path) -> None:
    from spacy_aaas.datasets.docbins import write_docs
    from spacy_aaas.documents.tokenised import docs_of

    write_docs(path, docs_of(results))


def _write_label_studio(results: Sequence[Result], path: Path) -> None:
    write_text(path, json.dumps(list(map(_label_studio_task, results))))


def _label_studio_task(result: Result) -> dict[str, Any]:
    regions: dict[str, dict[str, Any]] = {}
    relations = []
    for metaphor in result["metaphors"]:
        names = {}
        for role in filter(metaphor.get, ROLES):
            start, end, text = (metaphor[role][key] for key in ("start_char", "end_char", "text"))
            label = "METAPHOR" if role == "target" else role.upper()
            names[role] = name = f"{role}-{start}-{end}"
            regions[name] = {"id": name, "from_name": "label", "to_name": "text", "type": "labels"}
            regions[name]["value"] = {"start": start, "end": end, "text": text, "labels": [label]}
        target = names.pop("target")
        regions[target]["score"] = metaphor["score"]
        relations += [
            {"type": "relation", "from_id": target, "to_id": name, "direction": "right"}
            for name in names.values()
        ]
    version = result.get("model", {}).get("weights", "")
    return {
        "data": {**result["meta"], "document": result["id"], "text": result["text"]},
        "predictions": [{"model_version": version, "result": [*regions.values(), *relations]}],
    }


WRITERS: dict[str, Callable[[Sequence[Result], Path], None]] = {
    ".jsonl": _write_jsonl,
    **dict.fromkeys((".csv", ".tsv", ".xlsx"), _write_table),
    ".conllu": _write_conllu,
    ".spacy": _write_docbin,
    ".json": _write_label_studio,
}
