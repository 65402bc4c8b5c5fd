import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_aaas import AaasError
from spacy_aaas.files.text import decode


@pytest.mark.parametrize("text", ["café", "“Prices soared” – it’s €5.\nWages froze.\n"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_a_file_reads_the_same_however_it_was_saved(text, newline, encoding):
    assert decode(text.replace("\n", newline).encode(encoding), source="a.txt") == text


def test_pasted_encodings_are_each_read_as_written():
    assert decode("café ".encode() + "“no”".encode("cp1252"), source="a.txt") == "café “no”"


@settings(derandomize=True, database=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_utf8_is_never_taken_for_something_else(text):
    assert decode(text.encode(), source="a.txt") == text


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", bytes(64), b"\xff\xfeA\0B"])
def test_what_is_not_text_is_refused_by_name(data):
    with pytest.raises(AaasError, match=r"^a\.txt: "):
        decode(data, source="a.txt")
