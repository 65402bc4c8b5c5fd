"""Finds the documents that a command was given."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from spacy_aaas.errors import AaasError
from spacy_aaas.files.text import decode, read_text

TEXT_SUFFIXES = (".txt", ".text", ".md")
# Read as text, these would give results for their markup.
_STRUCTURED_SUFFIXES = (
    *(".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".conllu", ".spacy"),
    *(".html", ".htm", ".xml", ".rtf", ".docx", ".pdf"),
)
# Enough text to fill several batches, and little enough to lose when a run is killed.
_BYTES_PER_TASK = 100_000
_DOCUMENTS_PER_TASK = 1000


@dataclass(frozen=True, slots=True)
class Input:
    """A document that is read only when its turn comes, by whichever process scores it."""

    id: str
    size: int
    content: Path | str

    def read(self) -> str:
        return self.content if isinstance(self.content, str) else read_text(self.content)


def find_inputs(paths: Sequence[Path], texts: Sequence[str]) -> tuple[list[Input], int]:
    """Give the documents in order, each once, and the number of other files in the folders."""
    inputs: dict[object, Input] = {}
    n_skipped = 0
    for path in paths:
        if str(path) == "-":
            if "stdin" not in inputs:
                inputs["stdin"] = _inline("stdin", decode(sys.stdin.buffer.read(), source="stdin"))
            continue
        files = [path]
        if path.is_dir():
            everything = list(_walk(path))
            files = [file for file in everything if file.suffix.lower() in TEXT_SUFFIXES]
            n_skipped += len(everything) - len(files)
            if not files:
                raise AaasError(f"{path}: no file here ends in {', '.join(TEXT_SUFFIXES)}.")
        elif not path.exists():
            raise AaasError(f"{path}: no such file or folder.")
        elif path.suffix.lower() in _STRUCTURED_SUFFIXES:
            raise AaasError(f"{path}: only plain text can be read. Save it as a .txt file.")
        for file in files:
            inputs.setdefault(os.path.realpath(file), _from_file(file))
    inline = [_inline(f"text-{number}", text) for number, text in enumerate(texts, 1)]
    return [*inputs.values(), *inline], n_skipped


def tasks_of(inputs: Iterable[Input]) -> Iterator[list[Input]]:
    """Group documents, so that short ones share their batches."""
    task: list[Input] = []
    size = 0
    for document in inputs:
        task.append(document)
        size += document.size
        if size >= _BYTES_PER_TASK or len(task) >= _DOCUMENTS_PER_TASK:
            yield task
            task, size = [], 0
    if task:
        yield task


def _inline(name: str, text: str) -> Input:
    return Input(name, len(text), text)


def _from_file(path: Path) -> Input:
    name = os.fsencode(path.as_posix()).decode("utf-8", "replace")
    if path.is_file():
        return Input(name, path.stat().st_size, path.absolute())
    # A pipe can be read only once, and only here. A broken link fails when its turn comes.
    return _inline(name, read_text(path)) if path.exists() else Input(name, 0, path.absolute())


def _walk(folder: Path) -> Iterator[Path]:
    """Hidden files are left out, among them the "._" twins that macOS leaves in archives."""

    def refuse(error: OSError) -> None:
        raise AaasError(f"{error.filename}: {error.strerror}.")

    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(files) if not name.startswith("."))
