"""Bytes to text, for the encodings that English text is saved in."""

import codecs
import io
import re
from collections.abc import Iterator
from pathlib import Path

from spacy_aaas.errors import AaasError
from spacy_aaas.files.limits import MAX_FILE_BYTES, read_bytes

# UTF-32's marks come first, because one of them starts with UTF-16's.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


def read_text(path: Path) -> str:
    return decode(read_bytes(path), source=str(path))


def read_lines(path: Path) -> Iterator[str]:
    """Like `read_text`, in memory that does not grow with the file."""
    try:
        with path.open("rb") as stream:
            wide = _wide_encoding(stream.peek(4096))
            errors = "strict" if wide else "surrogateescape"
            lines = io.TextIOWrapper(stream, wide or "utf-8-sig", errors)
            while line := lines.readline(MAX_FILE_BYTES):
                if len(line) == MAX_FILE_BYTES:
                    raise AaasError(f"{path}: a line has over {len(line):,} characters. Split it.")
                yield _cleaned(line, str(path))
    except OSError as error:
        raise AaasError(f"{path}: {error.strerror}.") from None
    except UnicodeError:
        raise AaasError(f"{path}: part of it is not {wide}. Save it as UTF-8.") from None


def decode(data: bytes, *, source: str) -> str:
    """Read Unicode or Windows-1252, and end every line with "\\n".

    These are rules and not a statistical detector, which misreads short files.
    """
    wide = _wide_encoding(data)
    try:
        text = data.decode(wide) if wide else data.decode("utf-8-sig", "surrogateescape")
    except UnicodeDecodeError as error:
        raise AaasError(f"{source}: byte {error.start} is not {wide}. Save it as UTF-8.") from None
    return _cleaned(text, source)


def _cleaned(text: str, source: str) -> str:
    if "\0" in text:
        raise AaasError(f"{source}: it holds a NUL byte, so it is not text. Save it as UTF-8.")
    # Byte by byte, since files that were pasted together mix the two encodings.
    text = _STRAY_BYTE.sub(_as_windows_1252, text)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    # Without a mark, English in UTF-16 has a zero in most characters, always on the same side.
    even, odd = data[:4096:2].count(0), data[1:4096:2].count(0)
    if max(even, odd) > len(data[:4096]) / 4 and min(even, odd) <= max(even, odd) / 10:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _as_windows_1252(stray: re.Match[str]) -> str:
    return stray[0].encode("utf-8", "surrogateescape").decode("cp1252", "replace")
