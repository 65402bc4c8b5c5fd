import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_aaas.annotations.sentences import sentences_of

BLANK = spacy.blank("en")


def texts(doc):
    return [doc[s[0].i : s[-1].i + 1].text for s in sentences_of(doc)]


@pytest.mark.parametrize(
    "expected",
    [
        ["Hope faded.", "wages froze."],
        ["Mr. Lee left the U.S. in May."],
        ['"Why?" she asked.', '"Go."', "He went!", "Then it rained."],
        ["“It fell.”", "(It did.)", "Well ... no."],
        ["A line that is\nhard wrapped."],
    ],
)
def test_rules_split_where_a_reader_would(expected):
    assert texts(BLANK(" ".join(expected))) == expected


@pytest.mark.parametrize("gap", ["\n\n", "\r\n\r\n", " \n \n "])
def test_a_blank_line_ends_a_heading(gap):
    assert texts(BLANK(f"A heading{gap}Its text")) == ["A heading", "Its text"]


def test_the_docs_own_boundaries_win():
    doc = Doc(BLANK.vocab, ["No", ".", "Yes", "and"], sent_starts=[True, False, False, True])
    assert texts(doc) == ["No . Yes", "and"]


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("aB .?!\"'”)\n\t-…", max_size=40))
def test_every_token_but_whitespace_is_in_one_sentence(text):
    doc = BLANK(text)
    assert [t.i for s in sentences_of(doc) for t in s] == [t.i for t in doc if not t.is_space]
