"""The shipped weights, as a user meets them."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest
import spacy
from barts import ROOT
from helpers import TEXT, pipeline, results, triples
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_aaas import AaasError, Metaphor
from spacy_aaas.pipeline.storage import read_weights

PROSE = (
    "The minister brushed aside the criticism, but a wave of strikes soon swept the country. "
    "Prices soared, wages froze, and the government's majority melted away. "
    "A small boat was tied to the pier, where two men were mending their nets."
)


def test_it_finds_the_metaphor_and_leaves_the_literal_use(nlp):
    doc = nlp(TEXT)
    assert triples(doc) == [("Inflation", "eating", "savings")]
    (metaphor,) = doc._.metaphors
    assert isinstance(metaphor, Metaphor)
    assert (metaphor.pos, metaphor.score) == ("VERB", doc[2]._.metaphor_score)
    assert [token.i for token in doc if token._.is_metaphor] == [2]
    assert (doc[:6]._.metaphors, doc[6:]._.metaphors) == ([metaphor], [])


def test_the_readmes_example_prints_what_the_readme_shows(tmp_path):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    code, shown = re.search(r"```python\n(.*?)```\s*```\n(.*?)```", readme, re.DOTALL).groups()
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert printed.split()[:-1] == shown.split()[:-1]
    assert float(printed.split()[-1]) == pytest.approx(float(shown.split()[-1]), abs=0.03)


def test_a_repeated_word_is_judged_by_its_own_context(nlp):
    doc = nlp("She swallowed her tea and then swallowed her pride.")
    assert [m.target.start for m in doc._.metaphors] == [6]


def test_a_concrete_clause_beside_an_abstract_one_is_literal(nlp):
    doc = nlp("The boy climbed the tree while prices climbed.")
    assert [m.target.start for m in doc._.metaphors] == [7]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("High interest rates strangled the economy.", ("interest rates", "strangled", "economy")),
        ("The proposal was attacked by critics.", ("critics", "attacked", "proposal")),
        ("The minister tried to bury the scandal.", ("minister", "bury", "scandal")),
        ("Her battle with cancer ended in May.", (None, "battle", "cancer")),
    ],
)
def test_arguments_are_logical_with_no_parser(nlp, text, expected):
    assert expected in triples(nlp(text))


def test_a_missing_subject_is_null_in_the_export(nlp):
    (metaphor,) = nlp("Swallow your pride.")._.metaphors
    exported = json.loads(json.dumps(metaphor.to_dict()))
    assert {name: exported[name] for name in ("target", "subject", "object", "pos", "score")} == {
        "target": {"text": "Swallow", "lemma": "swallow", "start_char": 0, "end_char": 7},
        "subject": None,
        "object": {"text": "pride", "lemma": "pride", "start_char": 13, "end_char": 18},
        "pos": "VERB",
        "score": metaphor.score,
    }


def test_a_fresh_metaphor_is_more_novel_than_a_worn_one(nlp):
    worn, fresh = (
        nlp(text)._.metaphors[0] for text in ("I see your point.", "Grief gnawed at her.")
    )
    assert -1 <= worn.novelty < 0 < 0.2 < fresh.novelty <= 1


def test_a_model_with_no_layer_for_domains_goes_by_the_word_and_its_likeness():
    nlp = pipeline()
    pipe = nlp.get_pipe("metaphor_generator")
    pipe.from_bytes(read_weights("shipped").without_layers().to_bytes())
    doc = nlp.make_doc("Critics attacked the tumor of debt and made a decision.")
    found = pipe.judge([doc[1:2], doc[3:4], doc[7:8]])
    assert [metaphor.source_domain for metaphor in found] == ["war", "illness", None]
    assert {(m.source_domain_score, m.topic, m.mapping) for m in found} == {(None, None, None)}


def test_a_beam_finds_the_same_plain_arguments(nlp):
    assert triples(pipeline(beam_width=4)(TEXT)) == triples(nlp(TEXT))


def test_blank_texts_in_a_batch_keep_their_place(nlp):
    texts = ["Hope faded.", "", "\n\n", "Prices soared."]
    docs = list(nlp.pipe(texts))
    assert [doc.text for doc in docs] == texts
    assert [len(doc._.metaphors) for doc in docs] == [1, 0, 0, 1]
    assert [results(doc) for doc in docs] == [results(nlp(text)) for text in texts]


def test_scores_are_identical_alone_and_in_a_batch(nlp):
    words = PROSE.split()
    texts = [" ".join(words[start:stop]) for start in (0, 5, 15) for stop in (16, 23, 31, 45)]
    assert [results(doc) for doc in nlp.pipe(texts)] == [results(nlp(text)) for text in texts]


def test_int8_stays_close_to_float32(nlp):
    fast, exact = nlp(PROSE), pipeline(runtime="torch")(PROSE)
    assert np.abs(np.subtract(results(fast)[1], results(exact)[1])).mean() < 0.02
    assert len(set(triples(fast)) & set(triples(exact))) >= 0.75 * len(triples(exact)) > 3


def test_words_after_blank_lines_and_a_huge_word_are_scored(nlp):
    text = "\n" * 1500 + "a" * 6000 + " The market collapsed."
    target = nlp(text)._.metaphors[-1].target
    assert (target.text, target.start_char) == ("collapsed", text.index("collapsed"))


def test_3000_words_without_a_full_stop_are_all_scored(nlp):
    doc = nlp("the old dog slept and " * 599 + "then the stock market collapsed")
    assert len(doc) == 3000
    assert all(token._.metaphor_score > 0 for token in doc)
    assert doc[-1]._.is_metaphor


def test_wrapping_and_typography_do_not_change_the_scores(nlp):
    def word_scores(text):
        return [token._.metaphor_score for token in nlp(text) if not token.is_space]

    untidy = PROSE.replace(" the ", "\r\nthe  ").replace("'", "’")
    assert word_scores(untidy) == word_scores(PROSE)


def test_pretokenised_docs_keep_their_tokens(nlp):
    doc = nlp(Doc(nlp.vocab, ["New York", "'s", "economy", "collapsed", "."]))
    assert triples(doc) == [("economy", "collapsed", None)]
    assert len(doc) == 5


@pytest.mark.parametrize("parsed", [False, True])
def test_nothing_else_in_the_doc_changes(nlp, parser, parsed):
    doc = parser(TEXT) if parsed else nlp.make_doc(TEXT)
    before = doc.to_json(), [token.is_sent_start for token in doc]
    nlp.get_pipe("metaphor_generator")(doc)
    assert (doc.to_json(), [token.is_sent_start for token in doc]) == before
    assert triples(doc) == [("Inflation", "eating", "savings")]


def test_settings_belong_to_each_pipeline_and_leave_scores_alone(nlp):
    eager, wary = pipeline(threshold=0.3, words="all"), pipeline(threshold=0.8)
    docs = eager(PROSE), wary(PROSE)
    assert results(docs[0])[1] == results(docs[1])[1] == results(nlp(PROSE))[1]
    assert [t._.is_metaphor for t in docs[0]] == [t._.metaphor_score >= 0.3 for t in docs[0]]
    assert min(m.score for m in docs[1]._.metaphors) >= 0.8
    assert len(docs[0]._.metaphors) > len(docs[1]._.metaphors)


def test_function_words_are_reported_only_on_request(nlp):
    text = "She is in trouble."
    assert triples(nlp(text)) == []
    assert triples(pipeline(words="all")(text)) == [("She", "in", "trouble")]


def test_judge_gives_every_target_and_changes_nothing(nlp):
    doc = nlp.make_doc(TEXT)
    literal, figurative = nlp.get_pipe("metaphor_generator").judge([doc[9:10], doc[1:3]])
    assert (literal.subject.text, literal.object.text) == ("rat", "cheese")
    assert figurative.target.text == "is eating"
    assert literal.score < 0.2 < figurative.score == nlp(TEXT)[2]._.metaphor_score
    assert (doc._.metaphors, doc[2]._.metaphor_score) == ([], None)
    with pytest.raises(AaasError, match="Spans of words"):
        nlp.get_pipe("metaphor_generator").judge([doc[2]])


@pytest.fixture(scope="module")
def flags_everything(tiny_model):
    return spacy.load(tiny_model, config={"components.metaphor_generator.threshold": 0.0})


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(st.text() | st.text("ab -.\n'%😀\u200b", max_size=400))
def test_any_text_is_scored_whole_with_valid_spans(flags_everything, text):
    doc = flags_everything(text)
    assert all(0 <= token._.metaphor_score <= 1 for token in doc)
    words = [token.i for token in doc if any(map(str.isalnum, token.text))]
    assert [m.target.start for m in doc._.metaphors] == words
    for metaphor in doc._.metaphors:
        for span in filter(None, (metaphor.subject, metaphor.object)):
            assert span.text == span.text.strip()
            assert not span.start <= metaphor.target.start < span.end


@pytest.mark.parametrize(
    "config",
    [
        {"words": "verbs"},
        {"threshold": 50},
        {"device": "gpu"},
        {"runtime": "onnx"},
        {"beam_width": 0},
    ],
)
def test_a_wrong_setting_is_refused_at_add_pipe(config):
    with pytest.raises(AaasError, match=f"^{next(iter(config))} must be"):
        pipeline(**config)
