"""Writes results so that a killed run can go on and a failed one harms nothing.

Lines of JSON go to NAME.partial, which becomes NAME only when the run has succeeded. Each names its
document, model and settings, so that file is all the state that resuming needs.
"""

import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from spacy_aaas.documents.exports import WRITERS, export
from spacy_aaas.documents.inputs import Input
from spacy_aaas.documents.stored import Result, read_results
from spacy_aaas.errors import AaasError
from spacy_aaas.files.writing import check_output


class ResultsFile:
    def __init__(self, path: Path, partial: Path, stream: BinaryIO) -> None:
        self.path, self.partial, self._stream = path, partial, stream

    def resume(
        self, inputs: Iterable[Input], provenance: Mapping[str, Any]
    ) -> Iterator[tuple[Input, Result | AaasError]]:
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
                expected = {"id": document.id, "text": document.read(), "meta": document.meta}
            except AaasError as error:
                yield document, error
                continue
            result = _parse(line)
            if any(result.get(key) != value for key, value in {**expected, **provenance}.items()):
                break
            kept += len(line)
            yield document, result
            line = self._stream.readline()
        self._stream.truncate(kept)

    def write(self, line: str) -> None:
        self._stream.write(f"{line}\n".encode())
        self._stream.flush()

    def finish(self) -> None:
        os.fsync(self._stream.fileno())
        self._stream.close()
        if self.path.suffix.lower() != ".jsonl":
            export(list(read_results(self.partial)), self.path)
            self.partial.unlink()
            return
        if self.path.exists():
            shutil.copymode(self.path, self.partial)
        self.partial.replace(self.path.resolve())


@contextmanager
def open_results(path: Path) -> Iterator[ResultsFile]:
    check_output(path, list(WRITERS))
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


def _parse(line: bytes) -> dict[str, Any]:
    """A line that was cut short is like one for another document."""
    try:
        result = json.loads(line)
    except ValueError:
        return {}
    return result if isinstance(result, dict) and line.endswith(b"\n") else {}
