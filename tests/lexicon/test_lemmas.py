import pytest

from spacy_aaas.lexicon.lemmas import lemma_of

VERBS = """growing:grow fixing:fix developed:develop playing:play building:build cutting:cut
filling:fill serving:serve hoping:hope rated:rate bring:bring won:win changing:change"""


@pytest.mark.parametrize("pair", VERBS.split())
def test_a_verb_gets_todays_dictionary_form(pair):
    word, lemma = pair.split(":")
    assert lemma_of(word, "VERB") == lemma


def test_a_noun_keeps_its_own_lemma():
    assert [lemma_of(word, "NOUN") for word in ("building", "rose", "lives")] == [
        "building",
        "rose",
        "life",
    ]
