import logging

import pytest
import spacy
from helpers import PARSER_PIPES, TEXT, example, gold_doc, pipeline, results, triples
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import Adam, Optimizer, fix_random_seed

from spacy_aaas import AaasError
from spacy_aaas.network.checkpoint import Checkpoint
from spacy_aaas.training.evaluation import score_gold_words

MARKED = [
    "Interest rates M_strangled the economy .",
    "The plan was M_attacked by critics .",
    "The dog swallowed a coin .",
    "M_Drop the subject .",
]


def train(nlp, examples, *, steps=60, rate=0.005, weights=None):
    fix_random_seed(0)
    nlp.get_pipe("metaphor_generator").initialize(lambda: examples, nlp=nlp, weights=weights)
    optimizer = Adam(rate)
    return [nlp.update(examples, sgd=optimizer)["metaphor_generator"] for _ in range(steps)]


def tiny(tiny_bart, **model):
    return pipeline(base=str(tiny_bart), model=model)


@pytest.mark.parametrize(
    "model",
    [{}, {"gate": False}, {"gate": False, "label_head": True}, {"full_finetuning": True}],
    ids=str,
)
def test_it_overfits_saves_and_reloads(tiny_bart, parser, tmp_path, model):
    nlp = tiny(tiny_bart, **model)
    examples = [example(nlp, marked, parser) for marked in MARKED]
    train(nlp, examples)
    texts = [eg.text for eg in examples]
    assert [triples(doc) for doc in nlp.pipe(texts)] == [
        [("Interest rates", "strangled", "economy")],
        [("critics", "attacked", "plan")],
        [],
        [(None, "Drop", "subject")],
    ]
    assert nlp.evaluate([example(nlp, marked) for marked in MARKED])["metaphor_f"] == 1
    nlp.to_disk(tmp_path)
    assert list(map(results, spacy.load(tmp_path).pipe(texts))) == list(
        map(results, nlp.pipe(texts))
    )


@pytest.mark.parametrize("extract_given", [False, True])
def test_heads_only_leaves_bart_alone_and_given_slots_teach_the_pointer_if_asked(
    tiny_bart, parser, extract_given
):
    model = {"pattern": "T*-S*-O*-L", "gate": False, "label_head": True, "heads_only": True}
    nlp = tiny(tiny_bart, **model, extract_given=extract_given)
    examples = [example(nlp, marked, parser) for marked in MARKED]

    def weights_after(steps):
        train(nlp, examples, steps=steps)
        return Checkpoint.from_bytes(
            nlp.get_pipe("metaphor_generator").to_bytes(), source=""
        ).tensors

    before, after = weights_after(1), weights_after(3)
    changed = {name.split(".")[0] for name in before if not before[name].equal(after[name])}
    assert changed == {"label_head", "word_classes"} | ({"pointer"} if extract_given else set())


def test_a_lemmas_own_weights_serve_all_its_forms_and_no_other_word(tiny_bart, parser, tmp_path):
    nlp = tiny(tiny_bart, gate=False, label_head=True, heads_only=True, per_lemma=True)
    train(nlp, [example(nlp, "M_Soared", parser)], steps=1)
    nlp.to_disk(tmp_path)
    pipe = spacy.load(tmp_path).get_pipe("metaphor_generator")
    words = [nlp.make_doc(f"Prices {verb}")[1:] for verb in ("soared", "Soars", "sank")]
    with_own = [metaphor.score for metaphor in pipe.judge(words)]
    weights = pipe.shim.checkpoint
    weights.tensors["label_head.of_lemmas"].zero_()
    pipe.shim.load(weights)
    without = [metaphor.score for metaphor in pipe.judge(words)]
    assert [a > b for a, b in zip(with_own, without, strict=True)] == [True, True, False]
    assert with_own[2] == without[2]


def test_per_lemma_needs_a_label_head(tiny_bart):
    with pytest.raises(AaasError, match="set label_head"):
        tiny(tiny_bart, per_lemma=True)


def test_without_a_gate_evaluation_gives_judged_words_the_pipelines_own_scores(tiny_bart, parser):
    nlp = tiny(tiny_bart, gate=False, label_head=True)
    train(nlp, [example(nlp, marked, parser) for marked in MARKED], steps=5)
    gold = gold_doc(nlp, "U_The rates M_strangled U_the economy .")
    expected = [nlp(gold.text)[i]._.metaphor_score for i in (1, 2, 4, 5)]
    assert [word.score for word in score_gold_words(nlp, [gold])] == pytest.approx(expected, 1e-3)


def test_a_model_trained_in_int8_predicts_while_it_learns_and_once_saved(
    tiny_bart, parser, tmp_path
):
    nlp = tiny(tiny_bart, train_in_int8=True)
    examples = [example(nlp, marked, parser) for marked in MARKED]
    train(nlp, examples, steps=1)
    optimizer = Adam(0.005)
    for step in range(60):
        assert step % 20 or results(nlp(TEXT)) == results(nlp(TEXT))
        nlp.update(examples, sgd=optimizer, drop=0.05)
    nlp.to_disk(tmp_path)
    for model in (nlp, spacy.load(tmp_path)):
        assert triples(model(examples[1].text)) == [("critics", "attacked", "plan")]


def test_gold_arguments_win_and_the_parse_fills_the_rest(tiny_bart, parser):
    nlp = tiny(tiny_bart)
    examples = [example(nlp, marked, parser) for marked in MARKED]
    first, second = examples[0].reference, examples[1].reference
    first.spans["metaphor_arguments"] = [Span(first, 3, 5, "OBJECT:2")]
    second.spans["metaphor_arguments"] = [Span(second, 0, 0, "SUBJECT:3")]
    train(nlp, examples)
    assert triples(nlp(first.text)) == [("Interest rates", "strangled", "the economy")]
    assert triples(nlp(second.text)) == [(None, "attacked", "plan")]


def test_a_pattern_that_is_given_arguments_needs_a_parse_to_predict(tiny_bart, parser):
    nlp = tiny(tiny_bart, pattern="S*-S*-T*-T*-O*-O*-L")
    examples = [example(nlp, marked, parser) for marked in MARKED]
    train(nlp, examples, steps=40)
    assert triples(nlp(examples[0].predicted)) == [("Interest rates", "strangled", "economy")]
    with pytest.raises(AaasError, match="has no dependency parse"):
        nlp(TEXT)


def test_a_blank_label_adds_no_loss_and_is_counted(tiny_bart, parser, caplog):
    def first_loss(mark):
        nlp = tiny(tiny_bart)
        return train(nlp, [example(nlp, f"Prices M_soared {mark}today .", parser)], steps=1)

    with caplog.at_level(logging.WARNING, "spacy"):
        blank = first_loss("B_")
    assert "2 judged words, with 1 metaphors. 1 words are not judged" in caplog.text
    assert blank == first_loss("U_") != first_loss("")


def test_the_scorer_ignores_unjudged_words_and_aligns_other_tokens(nlp):
    def scores(marked):
        gold = gold_doc(nlp, marked)
        found = nlp.evaluate([Example(nlp.make_doc(gold.text), gold)])
        return found["metaphor_p"], found["metaphor_r"]

    assert scores("Hope M_faded and wages U_froze .") == (1, 1)
    assert scores("Hope M_faded and wages froze .") == (0.5, 1)
    assert scores("The stock-market M_collapsed and the M_ten-year-old boy slept .") == (1, 0.5)
    assert scores("U_Hope U_faded") == (None, None)


def test_a_missing_parse_is_an_error(tiny_bart):
    nlp = tiny(tiny_bart)
    with pytest.raises(AaasError, match=r"Interest rates.*has no dependency parse.*annotating_"):
        train(nlp, [example(nlp, MARKED[0])], steps=1)


def test_a_parser_whose_tok2vec_is_not_annotating_is_an_error(tiny_bart, parser):
    nlp = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer", "senter"])
    pipe = nlp.add_pipe("metaphor_generator", config={"base": str(tiny_bart)})
    examples = [example(nlp, marked) for marked in MARKED * 2]
    pipe.initialize(lambda: examples)
    assert nlp.update(examples, exclude=PARSER_PIPES, annotates=PARSER_PIPES)["metaphor_generator"]
    pipe.initialize(lambda: examples)
    with pytest.raises(AaasError, match=r"parse is garbage.*tok2vec"):
        nlp.update(examples, exclude=PARSER_PIPES, annotates=PARSER_PIPES[1:])


@pytest.mark.parametrize(
    ("annotations", "message"),
    [
        ({"deps": ["ROOT", "dobj"]}, "no part-of-speech tags"),
        ({"deps": ["root", "obj"], "pos": ["VERB", "PRON"], "tags": ["VB", "PRP"]}, "Universal"),
    ],
)
def test_a_parse_that_the_rules_cannot_read_is_an_error(tiny_bart, annotations, message):
    nlp = tiny(tiny_bart)
    parsed = Doc(nlp.vocab, ["Drop", "it"], heads=[0, 0], **annotations)
    with pytest.raises(AaasError, match=message):
        train(nlp, [Example(parsed, gold_doc(nlp, "M_Drop it"))], steps=1)


@pytest.mark.parametrize(("key", "label"), [("metaphors", "M"), ("metaphor_arguments", "OBJECT:7")])
def test_a_wrong_gold_label_is_refused_with_its_sentence(tiny_bart, parser, key, label):
    nlp = tiny(tiny_bart)
    wrong = example(nlp, MARKED[3], parser)
    wrong.reference.spans[key] = [Span(wrong.reference, 2, 3, label)]
    with pytest.raises(AaasError, match=f'"Drop the subject .": "subject" has the label "{label}"'):
        train(nlp, [wrong], steps=1)


def test_untrained_output_is_never_a_result_even_after_saving(tiny_bart, tmp_path):
    nlp = tiny(tiny_bart)
    nlp.initialize()
    nlp.to_disk(tmp_path)
    for untrained in (nlp, spacy.load(tmp_path), pipeline(model={"pattern": "T*-L"})):
        with pytest.raises(AaasError, match=r'is untrained.*weights = "shipped"'):
            untrained(TEXT)


@pytest.mark.slow
def test_fine_tuning_starts_from_the_shipped_weights_and_changes_them(nlp, parser):
    tuned = pipeline()
    tuned.config["initialize"]["components"]["metaphor_generator"] = {"weights": "shipped"}
    tuned.initialize()
    assert results(tuned(TEXT)) == results(nlp(TEXT))

    examples = [example(tuned, "Inflation is eating our savings .", parser)]
    train(tuned, examples, steps=4, rate=2e-4, weights="shipped")
    assert not tuned(TEXT)[2]._.is_metaphor
    assert triples(tuned("Critics attacked the film.")) == [("Critics", "attacked", "film")]


def test_fine_tuning_from_a_path_needs_no_parse_where_arguments_are_given(tiny_model):
    nlp = pipeline(words="all")
    gold = example(nlp, "U_Prices M_soared")
    gold.reference.spans["metaphor_arguments"] = [Span(gold.reference, 0, 1, "SUBJECT:0")]
    train(nlp, [gold], steps=15, weights=str(tiny_model))
    (metaphor,) = nlp("Prices soared")[1:]._.metaphors
    assert metaphor.subject.text == "Prices"


def test_it_trains_and_saves_beside_a_transformer(tiny_bart, tiny_roberta, parser, tmp_path):
    pytest.importorskip("spacy_transformers", reason="the baseline extra is not installed")
    nlp = spacy.blank("en")
    nlp.add_pipe("transformer", config={"model": {"name": str(tiny_roberta)}})
    nlp.add_pipe("metaphor_generator", config={"base": str(tiny_bart)})
    examples = [example(nlp, marked, parser) for marked in MARKED]
    nlp.get_pipe("transformer").initialize(lambda: examples, nlp=nlp)
    train(nlp, examples)
    nlp.to_disk(tmp_path)
    doc = spacy.load(tmp_path)(examples[1].text)
    assert triples(doc) == [("critics", "attacked", "plan")]
    assert doc._.trf_data.tensors[0].shape[-1] == 32


@pytest.mark.parametrize(
    "setting",
    [
        *({"beta1": 0.5}, {"beta2": 0.5}, {"eps": 0.1}, {"L2": 5.0}, {"grad_clip": 1e-9}),
        *({"L2_is_weight_decay": False}, {"use_radam": True}, {"beta1": 0.0, "beta2": 0.0}),
    ],
    ids=str,
)
def test_every_setting_of_the_optimizer_changes_the_weights(tiny_bart, parser, setting):
    def trained_with(**settings):
        nlp = tiny(tiny_bart)
        examples = [example(nlp, MARKED[0], parser)]
        train(nlp, examples, steps=0)
        optimizer = Optimizer(0.01, **{"L2": 0.1, **settings})
        for _ in range(3):
            nlp.update(examples, sgd=optimizer)
        return nlp.get_pipe("metaphor_generator").to_bytes()

    assert trained_with() == trained_with() != trained_with(**setting)


def test_averaged_weights_hold_only_inside_use_params(tiny_bart, parser):
    nlp, optimizer = tiny(tiny_bart), Adam(0.01, use_averages=True)
    examples, pipe = [example(nlp, MARKED[0], parser)], nlp.get_pipe("metaphor_generator")
    train(nlp, examples, steps=0)
    for _ in range(5):
        nlp.update(examples, sgd=optimizer)
    latest = pipe.to_bytes()
    with nlp.use_params(optimizer.averages):
        assert pipe.to_bytes() != latest
    assert pipe.to_bytes() == latest


def test_the_licence_states_the_weights_terms_unless_they_start_from_plain_bart(tiny_bart):
    nlp = spacy.blank("en", meta={"license": "MIT"})
    nlp.add_pipe("metaphor_generator", config={"base": str(tiny_bart)})
    assert nlp.meta["license"].startswith("MIT. Non-commercial use only")
    nlp.initialize()
    assert nlp.meta["license"] == "MIT"
