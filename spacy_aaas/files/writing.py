"""Writes that either finish or leave the old file as it was."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from spacy_aaas.errors import AaasError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a new empty file, which takes the place of `path` only if the block succeeds."""
    if path.is_dir():
        raise AaasError(f"{path} is a folder. Name a file to write.")
    # Resolved, so that a link keeps pointing at the result.
    final = path.resolve()
    partial = final.with_name(f".{final.name}.{os.getpid()}.partial")
    try:
        partial.touch()
    except OSError as error:
        raise AaasError(f"{path}: cannot write there ({error.strerror}).") from None
    try:
        yield partial
        if final.exists():
            shutil.copymode(final, partial)
        partial.replace(final)
    finally:
        partial.unlink(missing_ok=True)
