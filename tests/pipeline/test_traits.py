"""Kind, signal, phrase and salience, and text that is not ordinary prose."""

import csv
import warnings
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pytest
import spacy
from helpers import hit, pipeline, results
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

from spacy_aaas import AaasError, Results

SIMILE = "The rumour spread like a forest fire."


@pytest.mark.parametrize(
    ("text", "word", "kind", "subject", "signal", "phrase"),
    [
        ("Juliet is the sun.", "sun", "direct", "Juliet", None, "sun"),
        ("Immigrants are animals.", "animals", "direct", "Immigrants", None, "animals"),
        ("Cancer is a war.", "war", "direct", "Cancer", None, "war"),
        ("She is a rock.", "rock", "direct", "She", None, "rock"),
        ("He fought like a lion.", "lion", "direct", "He", "like", "like a lion"),
        (
            "Her cheeks were as red as roses.",
            "roses",
            "direct",
            "cheeks",
            "as red as",
            "as red as roses",
        ),
        ("Prices soared.", "soared", "indirect", "Prices", None, "soared"),
        (
            "Immigrants are flooding into the country.",
            "flooding",
            "indirect",
            "Immigrants",
            None,
            "flooding",
        ),
        ("Mayor Slams Budget Plan", "Slams", "indirect", "Mayor", None, "Slams"),
        (
            "The old man kicked the bucket last year.",
            "kicked",
            "indirect",
            "man",
            None,
            "kicked the bucket",
        ),
    ],
)
def test_the_metaphors_that_people_mean(nlp, text, word, kind, subject, signal, phrase):
    found = hit(nlp(text), word)
    spans = [span and span.text for span in (found.subject, found.signal, found.phrase)]
    assert [found.kind, *spans] == [kind, subject, signal, phrase]


def test_a_headlines_verb_is_found_although_it_could_be_a_noun(nlp):
    assert hit(nlp("Senator Grills CEO Over Data Leak"), "Grills").kind == "indirect"


@pytest.mark.parametrize(
    "text",
    [
        "The river flows to the sea.",
        "She looks like her mother.",
        "Dogs are animals.",
        "Whales are animals.",
    ],
)
def test_a_literal_twin_is_no_hit(nlp, text):
    assert nlp(text)._.metaphors == []


def test_a_simile_is_several_hits_and_one_phrase_all_about_one_thing(nlp):
    doc = nlp("She was drawn to him like a moth to a flame.")
    assert [m.subject.text for m in doc._.metaphors if m.kind == "direct"] == ["She", "She"]
    assert doc._.metaphor_phrases[-1].text == "like a moth to a flame"


def test_a_worn_out_metaphor_is_less_salient_than_a_vivid_one(nlp):
    worn, vivid = (
        hit(nlp("I see what you mean."), "see"),
        hit(nlp("Grief gnawed at her."), "gnawed"),
    )
    assert 0 <= worn.salience < 0.5 < vivid.salience <= 1


def test_an_image_is_more_salient_when_the_sentence_extends_it(nlp):
    alone = hit(nlp("The scandal ignited the debate."), "ignited")
    text = (
        "The scandal ignited the debate, the press fanned the flames, and careers went up in smoke."
    )
    assert 0.5 < alone.salience < hit(nlp(text), "ignited").salience - 0.1


def test_weights_from_before_deliberateness_keep_their_salience():
    nlp = pipeline(size="small")
    shim, text = nlp.get_pipe("metaphor_generator").shim, "Grief gnawed at her."
    now, weights = hit(nlp(text), "gnawed").salience, shim.checkpoint
    shim.load(replace(weights, architecture=replace(weights.architecture, deliberateness=False)))
    assert now < 0.8 < hit(nlp(text), "gnawed").salience


@given(
    st.lists(
        st.sampled_from("like as if a wolf storm life is ate - , . \n 😀 @me HOPE well".split(" ")),
        max_size=25,
    )
)
@settings(max_examples=30, derandomize=True, deadline=None)
def test_phrases_hold_their_hits_and_never_overlap(nlp, words):
    doc = nlp(" ".join(words))
    phrases = doc._.metaphor_phrases
    assert all(a.end <= b.start for a, b in pairwise(phrases))
    for m in doc._.metaphors:
        assert m.phrase in phrases
        assert all(token in m.phrase for token in [*m.target, *(m.signal or [])])


def test_capitals_do_not_change_a_score(nlp):
    text = "Rising rents are strangling the old town"
    plain, *others = (results(nlp(form))[1] for form in (text, text.title(), text.upper()))
    assert others == [plain, plain]
    assert results(nlp(text.replace("strangling", "STRANGLING")))[1] == plain


def test_a_post_is_read_but_its_handles_and_links_are_no_hits(nlp):
    doc = nlp("@storm_chaser omg im drowning in emails 😭😭 #mondays https://a.co/flood")
    assert "drowning" in [m.target.text for m in doc._.metaphors]
    assert (doc[0]._.metaphor_score, doc[-1]._.metaphor_score) == (0, 0)


def test_the_new_fields_survive_storage_joining_and_slicing(nlp):
    doc = nlp(SIMILE)
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    assert results(next(DocBin().from_bytes(data).get_docs(nlp.vocab))) == results(doc)
    joined = Doc.from_docs([nlp("Hi."), doc])
    assert hit(joined, "fire").phrase.text == "like a forest fire"
    cut = hit(doc[5:].as_doc(copy_user_data=True), "fire")
    assert (cut.phrase.text, cut.signal) == ("fire", None)


def test_a_model_without_the_head_leaves_the_fields_empty(tiny_model, detect, cli):
    doc = spacy.load(tiny_model)(SIMILE * 3)
    assert {(m.kind, m.signal, m.phrase, m.salience) for m in doc._.metaphors} == {(None,) * 4}
    assert doc._.metaphor_phrases == []
    detect("--text", SIMILE * 3, "-o", "old.jsonl")
    for option in ({"min_salience": 0.5}, {"by_phrase": True}, {"kind": "direct"}):
        with pytest.raises(AaasError, match="their model does not give it"):
            Results.read("old.jsonl").filter(**option)


def test_exports_filter_by_salience_and_kind_and_count_by_phrase(cli):
    def exported(*options):
        assert cli("export", "r.jsonl", "-o", "r.csv", *options)[0] == 0
        return list(csv.DictReader(Path("r.csv").read_text("utf-8-sig").splitlines()))

    cli("detect", "--text", f"I see what you mean. {SIMILE}", "-o", "r.jsonl")
    assert {row["target"] for row in exported()} - {
        row["target"] for row in exported("--min-salience", 0.5)
    } >= {"see"}
    assert [row["target"] for row in exported("--kind", "direct")] == ["forest", "fire"]
    (row,) = exported("--kind", "direct", "--by-phrase")
    assert (row["phrase"], row["signal"], row["phrase_start_char"]) == (
        "like a forest fire",
        "like",
        "39",
    )
    cli("export", "r.jsonl", "-o", "r.spacy")
    (doc,) = DocBin().from_disk("r.spacy").get_docs(spacy.blank("en").vocab)
    assert results(doc)[0] == next(iter(Results.read("r.jsonl")))["metaphors"]


def warnings_of(nlp, *texts):
    with warnings.catch_warnings(record=True, action="always") as caught:
        list(nlp.pipe(texts))
    return [str(warning.message) for warning in caught if "English" in str(warning.message)]


@pytest.mark.parametrize(
    ("text", "language"),
    [("La inflación se come nuestros ahorros.", "es"), ("Die Preise steigen sehr schnell.", "de")],
)
def test_another_language_gets_one_warning(tiny_model, text, language):
    nlp = spacy.load(tiny_model)
    assert warnings_of(nlp, SIMILE, "lol", "Frida Kahlo painted in Coyoacán.", "") == []
    (warning,) = warnings_of(nlp, text, text)
    assert f'seems to be "{language}"' in warning


def test_the_warning_quotes_only_the_start_of_a_text_without_spaces(tiny_model):
    (warning,) = warnings_of(spacy.load(tiny_model), "物价正在迅速上涨" * 500)
    assert '物价正在迅速上涨 ..." seems to be' in warning
    assert len(warning) < 300


def test_a_pipeline_for_another_language_gets_one_warning(tiny_model):
    nlp = spacy.blank("es")
    nlp.add_pipe("metaphor_generator", source=spacy.load(tiny_model))
    (warning,) = warnings_of(nlp, "Come.", "Come.")
    assert 'this pipeline is for "es"' in warning
