import csv

import numpy as np
import pytest
import spacy
from barts import ROOT
from spacy.training import Example

from spacy_aaas import AaasError
from spacy_aaas.pipeline.supervision import gold_by_token
from spacy_aaas.training import broadening
from spacy_aaas.training.datasets.marked_text import read_fully_marked
from spacy_aaas.training.datasets.model_labelled import (
    read_model_labelled,
    sentence_hash,
    with_grades,
)
from spacy_aaas.training.distillation import scored_text

TEXTS = ["The plot falls flat in a real storm.", "Rents rose and took a toll."]


@pytest.fixture
def folder(tmp_path):
    first, second = map(sentence_hash, TEXTS)
    rows = {
        "phrases": [f"c,{first},[9-19 *9-14 *15-19 =30-35"],
        "words": [f"c,{first},~4-8 ~9-14", f"c,{second},~6-10 ?15-19"],
        "critics": [f"c,{first},[9-19 *9-14 *15-19"],
        "uses": [f"c,{second},9:6-10 0:15-19"],
        "unjudged": [f"forums,{sentence_hash('No, rents rose like smoke')},8:10-14"],
    }
    for name, lines in rows.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.csv").write_text("\n".join(["corpus,sentence,marks", *lines]))
    return tmp_path


def test_phrases_are_judged_and_the_other_content_words_get_opinions(folder):
    read = read_model_labelled(folder, {"c": ["Another one.", *TEXTS]}.get)
    (phrases,), (words,) = read["phrases"], read["words"]
    assert phrases.labels == [(2, True), (3, True), (7, False)]
    assert (2, 4, "PHRASE") in phrases.traits
    assert phrases.soft_labels == {1: 0.89, 6: 0.16}
    assert (words.labels, words.traits) == ([], [])
    assert words.soft_labels == {0: 0.16, 1: 0.89, 3: 0.67, 5: 0.16}


def test_only_the_words_that_were_asked_about_get_a_grade_or_a_critics_mark(folder):
    read = read_model_labelled(folder, lambda _: TEXTS)
    (use,), (critic,) = read["uses"], read["critics"]
    assert (use.labels, use.soft_labels) == ([], {1: 0.92, 3: 0.05})
    assert (critic.labels, critic.soft_labels) == ([(2, True), (3, True)], {})


def test_grades_are_added_to_copies_that_keep_their_own_labels(folder):
    (folder / "a.txt").write_text("No, rents rose [+like ^smoke]\nNo grades here\n")
    sentences = read_fully_marked(folder)
    graded, other = with_grades(folder, sentences)
    assert (graded.labels, graded.soft_labels) == ([(4, False), (5, True)], {3: 0.8})
    assert (other, sentences[0].soft_labels) == (sentences[1], {})


def test_a_corpus_that_lacks_a_sentence_is_named(folder):
    with pytest.raises(AaasError, match=f'"c" lacks the sentence {sentence_hash(TEXTS[1])}'):
        read_model_labelled(folder, lambda _: TEXTS[:1])


def test_an_opinion_is_weighed_with_the_models_own_and_a_judgement_is_not(folder, tiny_bart):
    nlp = spacy.blank("en")
    (sentence,) = read_model_labelled(folder, lambda _: TEXTS)["phrases"]

    def labels(own_logit, **share):
        doc = nlp(TEXTS[0])
        doc.user_data[scored_text.GOLD] = gold_by_token(Example(doc, sentence.to_doc(nlp.vocab)))
        doc.user_data[scored_text.STUDENT] = np.full(len(doc), own_logit, np.float32)
        (each,) = broadening.prepared_windows([doc], broadening.Share(1, 1, **share), tiny_bart)
        return each.labels[[1, 6, 2, 7]].tolist()

    assert labels(0) == pytest.approx([0.89, 0.16, 1, 0])
    assert labels(-4) == pytest.approx([0.31, 0.01, 1, 0], abs=0.01)
    assert labels(-4, own_say_in_opinions=0) == pytest.approx(labels(0))


def test_in_fully_marked_text_an_unmarked_word_is_unnoticed_and_not_literal(tmp_path):
    (tmp_path / "a.txt").write_text("Debt is [+like ^wet ^sand], said my =brother\n\n")
    (sentence,) = read_fully_marked(tmp_path)
    gold = sentence.to_doc(spacy.blank("en").vocab)
    answers = gold_by_token(Example(gold, gold))
    assert gold.text == "Debt is like wet sand, said my brother"
    assert answers[:, 0].tolist() == [-1, -1, 0, 1, 1, -1, -1, -1, 0]
    assert answers[:, 2].tolist() == [0, 0, 0, 1, 1, 0, 0, 0, 0]


def test_every_sentence_with_phrases_has_its_words_labelled_too():
    def sentences(name):
        files = (ROOT / "corpus/model-labelled" / name).glob("*.csv")
        return {tuple(row[:2]) for f in files for row in csv.reader(f.read_text().splitlines())}

    assert len(sentences("phrases")) > 1000
    assert sentences("phrases") < sentences("words")
