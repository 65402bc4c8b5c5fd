"""Writes results so that a killed run can go on and a failed one harms nothing.

Lines of JSON go to NAME.partial, which becomes NAME only when the run has succeeded. Each names its
document, model and settings, so that file is all the state that resuming needs.
"""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from spacy_aaas.annotations.result import Document
from spacy_aaas.errors import AaasError
from spacy_aaas.files.writing import check_output, replacing
from spacy_aaas.io.inputs import Input
from spacy_aaas.io.results import parse_document, read_results
from spacy_aaas.io.writers.export import EXPORT_SUFFIXES, export
from spacy_aaas.pipeline.loading import SHIPPED_NAMES


class PartialResults:
    def __init__(self, path: Path, partial: Path, stream: BinaryIO) -> None:
        self.path, self.partial, self._stream = path, partial, stream
        # A copy of the unfinished run, if this one could not keep all of it.
        self.set_aside: Path | None = None

    def resume(
        self, inputs: Iterable[Input], provenance: Mapping[str, Any]
    ) -> Iterator[tuple[Input, Document | AaasError]]:
        """Yield what an earlier run made of the first inputs, and set aside whatever follows.

        A line is kept only if this run would write the same one. An input that still cannot be
        read had no line, and yields its error.
        """
        self._stream.seek(0)
        kept = 0
        line = self._stream.readline()
        first: Any = _parse(line) or {}
        # After an upgrade the shipped weights of the earlier run cannot be had, so it starts again.
        then, now = first.get("model", {}), provenance["model"]
        is_upgraded = then != now and then.get("name") == now["name"] in SHIPPED_NAMES.values()
        if not is_upgraded and (changes := _changes(first, provenance)):
            raise AaasError(
                f"{self.partial} is from an unfinished run with other settings: "
                f"{'; '.join(changes)}. Use the same settings to go on with it, "
                "or delete it to start again."
            )
        for document in inputs:
            if not line:
                break
            try:
                expected = {"id": document.id, "text": document.read(), "meta": document.meta}
            except AaasError as error:
                yield document, error
                continue
            result = _parse(line)
            if result is None or _changes(result, provenance) or not _holds(result, expected):
                break
            kept += len(line)
            yield document, result
            line = self._stream.readline()
        if line.endswith(b"\n"):
            self.set_aside = self._copy()
        self._stream.truncate(kept)

    def _copy(self) -> Path:
        names = (self.partial.with_name(f"{self.partial.name}.{n}") for n in count(1))
        copy = next(name for name in names if not name.exists())
        with replacing(copy) as new, new.open("wb") as stream:
            self._stream.seek(0)
            shutil.copyfileobj(self._stream, stream)
        return copy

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
def open_results(path: Path) -> Iterator[PartialResults]:
    check_output(path, EXPORT_SUFFIXES)
    # Resolved, so that a link keeps pointing at the results.
    final = path.resolve() if path.is_symlink() else path
    partial = final.with_name(f"{final.name}.partial")
    lock_path = final.with_name(f".{final.name}.lock")
    try:
        with FileLock(lock_path, timeout=0):
            try:
                with partial.open("a+b") as stream:
                    yield PartialResults(path, partial, stream)
            finally:
                if partial.is_file() and not partial.stat().st_size:
                    partial.unlink()
                # Safe only while it is held, and only because filelock, from 3.24, lets go of a
                # file that was unlinked before it got the lock.
                if os.name == "posix":
                    lock_path.unlink(missing_ok=True)
    except Timeout:
        raise AaasError(f"{path}: another run is writing this file.") from None
    except OSError as error:
        raise AaasError(f"{path}: cannot write there ({error.strerror}).") from None


def _parse(line: bytes) -> Document | None:
    try:
        return parse_document(line, "") if line.endswith(b"\n") else None
    except AaasError:
        return None


def _holds(stored: Mapping[str, Any], expected: Mapping[str, Any]) -> bool:
    return all(stored[key] == value for key, value in expected.items())


def _changes(stored: Mapping[str, Any], provenance: Mapping[str, Any]) -> list[str]:
    """Settings are compared where both runs recorded them, since earlier releases kept fewer."""
    return [
        f"{'model ' * (part == 'model')}{key} was {then}, and is now {now}"
        for part in ("model", "settings")
        for key, now in provenance[part].items()
        if (then := stored.get(part, {}).get(key, now)) != now
    ]
