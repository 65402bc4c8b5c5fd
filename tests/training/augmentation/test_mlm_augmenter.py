import pytest
import spacy
from helpers import gold_doc
from spacy.tokens import DocBin, Span
from spacy.training import Example
from spacy.util import registry

from spacy_aaas import AaasError
from spacy_aaas.pipeline.supervision import labelled_windows_of
from spacy_aaas.training.augmentation.substitutes import Substitutes

SENTENCE = "U_The U_angry U_critics M_attacked U_the U_new U_tax U_plan U_yesterday U_."


@pytest.fixture
def read(parser, tmp_path):
    def run(docs, nlp=parser, **settings):
        docs = [gold_doc(parser, doc) if isinstance(doc, str) else doc for doc in docs]
        DocBin(docs=docs).to_disk(tmp_path / "train.spacy")
        reader = registry.readers.get("mlm_augmenter")(tmp_path / "train.spacy", **settings)
        return [example.reference for example in reader(nlp)]

    return run


def changes(original, copy):
    return [(a.text, b.text) for a, b in zip(original, copy, strict=True) if a.text != b.text]


def labels(doc):
    return [(span.start, span.label_) for span in doc.spans["metaphors"]]


def test_bert_replaces_one_word_a_copy_and_never_an_argument(read, parser):
    original, *copies = read([SENTENCE], j=20, k=2)
    made = {change: labels(copy) for copy in copies for change in changes(original, copy)}
    assert len(made) == len(copies) == 12
    assert {old for old, _ in made} == {"The", "angry", "attacked", "the", "new", "yesterday"}
    for (old, new), found in made.items():
        assert found == [(3, "LITERAL" if old == "attacked" else "METAPHOR")]
        assert new.isalpha()
    verbs = [parser(copy.text)[3] for copy in copies if copy[3].text != "attacked"]
    assert [(verb.pos_, verb.lemma_ != "attack") for verb in verbs] == [("VERB", True)] * 2


def test_another_form_of_the_target_is_no_substitute(read):
    copies = read(["U_trees M_line U_the U_riverbank U_."], j=9, k=3)[1:]
    substitutes = {copy[1].text for copy in copies} - {"line"}
    assert len(substitutes) == 3
    assert not substitutes & {"lining", "lined", "lines"}


def test_it_is_seeded_and_the_second_time_needs_no_model(read, tiny_roberta, monkeypatch):
    def texts(seed, *before):
        return [
            doc.text
            for doc in read([*before, SENTENCE], j=2, k=2, seed=seed, model=str(tiny_roberta))
        ]

    first = texts(0)
    assert first != texts(1)
    assert texts(0, "Hope M_faded quickly .")[-len(first) :] == first
    monkeypatch.setattr(Substitutes, "_load", lambda _: pytest.fail("the cache was not used"))
    assert texts(0) == first


def test_copies_of_a_fully_judged_text_keep_few_labels_at_the_right_words(
    read, parser, tiny_roberta
):
    doc = gold_doc(parser, "The dog slept well . Then high prices M_strangled the old economy .")
    doc.spans["metaphor_arguments"] = [Span(doc, 10, 12, "OBJECT:8")]
    copies = [copy for copy in read([doc], j=9, k=1, model=str(tiny_roberta))[1:] if len(copy) == 8]
    assert len(copies) >= 3
    for copy in copies:
        assert (3, "METAPHOR" if copy[3].text == "strangled" else "LITERAL") in labels(copy)
        assert len(labels(copy)) <= 2
        assert [(s.text, s.label_) for s in copy.spans["metaphor_arguments"]] == [
            ("old economy", "OBJECT:0")
        ]


def test_a_judge_labels_a_targets_substitutes_where_the_paper_calls_all_literal(read, nlp):
    splitter = nlp.get_pipe("metaphor_generator").shim.splitter

    def taught(**settings):
        texts = "U_The U_news M_shattered U_his U_hopes", "U_The U_boy M_devoured U_his U_books"
        docs = read([f"{text} U_." for text in texts], j=1, k=4, mask_target=True, **settings)
        copies = docs[1:5] + docs[6:]
        windows = [(c, w) for c in copies for w in labelled_windows_of(Example(c, c), splitter)]
        return {copy.text: (each.labels[2], each.weights) for copy, each in windows}

    paper, soft = taught(), taught(labels="soft", judge="shipped", weight=0.5)
    assert (len(paper), set(paper.values())) == (8, {(0, 1)})
    scores = [nlp(text)[2]._.metaphor_score for text in paper]
    assert min(scores) < 0.5 < max(scores)
    assert list(soft.values()) == [(pytest.approx(score, abs=0.05), 0.5) for score in scores]
    agreed = {text: (0, 1) for text, (label, _) in soft.items() if label < 0.5}
    assert taught(labels="agreed", judge="shipped") == agreed


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"labels": "hard"}, "labels must"), ({"labels": "soft"}, "judge"), ({"weight": 0}, "weight")],
)
def test_a_wrong_way_of_labelling_is_named(read, settings, cause):
    with pytest.raises(AaasError, match=cause):
        read([SENTENCE], j=1, k=1, **settings)


def test_with_j_at_zero_nothing_is_loaded_or_parsed(read):
    assert len(read([SENTENCE], spacy.blank("en"), j=0, k=3, model="no/such-model")) == 1


def test_it_refuses_validation_data_and_text_that_it_cannot_parse(read):
    nlp = spacy.blank("en")
    with pytest.raises(AaasError, match="has no dependency parse"):
        read([SENTENCE], nlp, j=1, k=1)
    nlp.config["corpora"]["dev"] = {"@readers": "mlm_augmenter", "path": None, "j": 1, "k": 1}
    with pytest.raises(AaasError, match="validation data"):
        read([SENTENCE], nlp, j=1, k=1)


def test_augment_shows_each_copy_with_its_label(cli, parser, tmp_path):
    (tmp_path / "a.csv").write_text("sentence,word,label\nPrices soared.,soared,1\n")
    code, out, _ = cli("augment", "a.csv", "-j", 1, "-k", 2)
    original, *copies = out.splitlines()
    assert (code, original) == (0, "Prices soared[M] .")
    assert ["[L] .  (soared > " in copy for copy in copies] == [True, True]
