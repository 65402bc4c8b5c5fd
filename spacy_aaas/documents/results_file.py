"""Writes JSONL results so that a killed run can go on and a failed one harms nothing.

Lines go to NAME.partial, which becomes NAME only when the run has succeeded. Each line names its
document, model and settings, so that file is all the state that resuming needs.
"""

import json
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from spacy_aaas.documents.inputs import Input
from spacy_aaas.errors import AaasError


class ResultsFile:
    def __init__(self, path: Path, partial: Path, stream: BinaryIO) -> None:
        self.path, self.partial, self._stream = path, partial, stream

    def resume(
        self, inputs: Sequence[Input], provenance: Mapping[str, Any]
    ) -> Iterator[dict[str, Any] | AaasError]:
        """Yield what an earlier run made of the first inputs, and drop whatever follows.

        A line is kept only if this run would write the same one. An input that still cannot be
        read had no line, and yields its error.
        """
        self._stream.seek(0)
        kept = 0
        line = self._stream.readline()
        for document in inputs:
            if not line:
                break
            try:
                expected = {"id": document.id, "text": document.read(), **provenance}
            except AaasError as error:
                yield error
                continue
            result = _parse(line)
            if any(result.get(key) != value for key, value in expected.items()):
                break
            kept += len(line)
            yield result
            line = self._stream.readline()
        self._stream.truncate(kept)

    def write(self, line: str) -> None:
        self._stream.write(f"{line}\n".encode())
        self._stream.flush()

    def finish(self) -> None:
        os.fsync(self._stream.fileno())
        self._stream.close()
        if self.path.exists():
            shutil.copymode(self.path, self.partial)
        self.partial.replace(self.path.resolve())


@contextmanager
def open_results(path: Path) -> Iterator[ResultsFile]:
    check_results_path(path)
    # Resolved, so that a link keeps pointing at the results.
    final = path.resolve() if path.is_symlink() else path
    partial = final.with_name(f"{final.name}.partial")
    lock_path = final.with_name(f".{final.name}.lock")
    try:
        with FileLock(lock_path, timeout=0):
            try:
                with partial.open("a+b") as stream:
                    yield ResultsFile(path, partial, stream)
            finally:
                if partial.is_file() and not partial.stat().st_size:
                    partial.unlink()
                if os.name == "posix":
                    lock_path.unlink(missing_ok=True)
    except Timeout:
        raise AaasError(f"{path}: another run is writing this file.") from None
    except OSError as error:
        raise AaasError(f"{path}: cannot write there ({error.strerror}).") from None


def check_results_path(path: Path) -> None:
    if path.is_dir() or path.suffix.lower() != ".jsonl":
        raise AaasError(f"{path}: results go to a file whose name ends in .jsonl.")
    if not path.parent.is_dir():
        raise AaasError(f"{path}: there is no folder {path.parent}.")


def _parse(line: bytes) -> dict[str, Any]:
    """A line that was cut short is like one for another document."""
    try:
        result = json.loads(line)
    except ValueError:
        return {}
    return result if isinstance(result, dict) and line.endswith(b"\n") else {}
