import pytest

from spacy_aaas.lexicon.plain_words import is_plain_word_for


@pytest.mark.parametrize(
    ("word", "target", "is_listed"),
    [
        ("rose", "Soared", True),
        ("understands", "grasps", True),
        ("fell", "soared", False),
        ("rise", "zzz", False),
    ],
)
def test_a_plain_word_is_found_in_any_inflection(word, target, is_listed):
    assert is_plain_word_for(word, target) == is_listed
