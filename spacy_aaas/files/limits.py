"""Refuses, before reading them, files that would not fit in memory."""

import zipfile
import zlib
from pathlib import Path

from spacy_aaas.errors import AaasError

# For files that are read whole. CSV, TSV and JSONL are streamed, so this bounds only their lines.
MAX_FILE_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 500_000_000


def read_bytes(path: Path) -> bytes:
    check_size(path)
    try:
        return path.read_bytes()
    except OSError as error:
        raise AaasError(f"{path}: {error.strerror}.") from None


def check_size(path: Path) -> None:
    try:
        size = path.stat().st_size
    except OSError as error:
        raise AaasError(f"{path}: {error.strerror}.") from None
    if size > MAX_FILE_BYTES:
        raise _too_large(path, f"has {size / 1e6:,.0f} MB", MAX_FILE_BYTES)


def check_archive(path: Path) -> None:
    """For DOCX and XLSX. zipfile never unpacks more than the sizes that are checked here."""
    check_size(path)
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
    except OSError as error:
        raise AaasError(f"{path}: {error.strerror}.") from None
    except zipfile.BadZipFile:
        raise AaasError(
            f"{path}: this is not a {path.suffix} file, or it is damaged or has a password. "
            f"Open it and save it again as {path.suffix}."
        ) from None
    if size > MAX_UNPACKED_BYTES:
        raise _too_large(path, f"unpacks to {size / 1e6:,.0f} MB", MAX_UNPACKED_BYTES)


def check_deflated(path: Path, data: bytes) -> None:
    """For .spacy files. Damage is left for their reader to report."""
    stream, size = zlib.decompressobj(), 0
    try:
        while data and size <= MAX_UNPACKED_BYTES:
            size += len(stream.decompress(data, 1 << 24))
            data = stream.unconsumed_tail
    except zlib.error:
        return
    if size > MAX_UNPACKED_BYTES:
        raise _too_large(path, "unpacks to too much", MAX_UNPACKED_BYTES)


def _too_large(path: Path, fact: str, limit: int) -> AaasError:
    return AaasError(f"{path}: it {fact}, and the limit is {limit / 1e6:,.0f} MB. Split it.")
