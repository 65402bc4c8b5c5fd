import re

import pytest
import spacy
from barts import save_bert
from helpers import example
from spacy.tokens import DocBin

from spacy_aaas.pipeline.supervision import gold_by_token
from spacy_aaas.training import broadening
from spacy_aaas.training.datasets.film_reviews import read_film_reviews
from spacy_aaas.training.datasets.reddit import read_reddit
from spacy_aaas.training.datasets.written_pairs import joined_pairs, read_pairs
from spacy_aaas.training.distillation import scored_text
from spacy_aaas.training.saved_models import load_without_parser
from spacy_aaas.training.workflow import broadening_steps as steps
from spacy_aaas.training.workflow import todays_english
from spacy_aaas.training.workflow.corpus_choice import CorpusChoice
from spacy_aaas.training.workflow.distilling import label

PAIRS = [
    "The dog ran [+like a ^river]. | The dog swam in a river.",
    "Prices *soared today. | Eagles soared today.",
]


def test_an_unjudged_word_keeps_the_models_own_score_and_is_not_literal(tiny_bart, tiny_model):
    nlp = spacy.load(tiny_model)
    marked = example(nlp, "U_prices M_soared today .")
    doc = marked.predicted
    doc.user_data[scored_text.GOLD] = gold_by_token(marked)
    scored_text.add_student_logits(nlp.get_pipe("metaphor_generator").shim, [doc])
    (each,) = broadening.prepared_windows([doc], broadening.Share(1, weight=2), tiny_bart)
    assert 0.01 < each.labels[0] < 0.99
    assert (each.labels[1:].tolist(), each.weights[:3].tolist()) == ([1, 0, -1], [1, 2, 2])


@pytest.mark.slow
def test_the_steps_teach_both_sizes_every_trait(
    tiny_bart, tiny_roberta, tiny_model, parser, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    todays_english.WRITTEN.mkdir(parents=True)
    held_out = "A cold *wind of change. | A cold wind blew."
    files = {"direct": [PAIRS[0], held_out], "indirect": PAIRS[1:], "dev": [held_out], "test": []}
    for name, lines in (files | {"scenes": PAIRS}).items():
        (todays_english.WRITTEN / f"{name}.txt").write_text("".join(f"{x}\n" for x in lines))
    (tmp_path / "gold").mkdir()
    DocBin().to_disk("gold/dev.spacy")
    CorpusChoice("sample", None, "data", {}).write(tmp_path / "choice.json")
    today, model = tmp_path / "today", tmp_path / "model"
    todays_english.convert(tmp_path / "choice.json", tmp_path / "gold", today)
    assert len(DocBin().from_disk(today / "model-written-train.spacy")) == 4 + 1

    shares = {"model-written": broadening.Share(80, 1), "unlabelled": broadening.Share(2, 1)}
    for name in broadening.PASSES:
        rate = 0.004 if name == "small" else 0.01
        quick = {"shares": shares, "learn_rate": rate, "batch_pieces": 40}
        quick |= {"encoder_layers": 1} if name == "shortened" else {}
        monkeypatch.setitem(broadening.PASSES, name, broadening.PASSES[name]._replace(**quick))
    unlabelled = ["Hope faded at once.", "A cold wind blew.", "The night was a blanket."]
    monkeypatch.setattr(steps, "unlabelled_sentences", lambda nlp, *_, seed: nlp.pipe(unlabelled))
    wide, teacher, text, labelled, small, short = (
        tmp_path / name for name in ("wide", "teacher", "text", "labelled", "small", "short")
    )
    steps.broaden(tiny_model, today, wide, "en_core_web_sm")
    steps.teach(tiny_model, today, teacher, str(tiny_roberta))
    steps.choose_text(wide, tmp_path / "gold", today, text, "en_core_web_sm", 100)
    label(text / steps.FOR_TEACHER, teacher, labelled, str(tiny_roberta), str(tiny_bart))
    scored = steps.scored_corpora(text, labelled)["unlabelled"]
    assert {doc.text for doc in scored} == {unlabelled[0], unlabelled[2]}
    assert [scored_text.TEACHER in doc.user_data for doc in scored] == [False, True]
    steps.distil(wide, text, labelled, model)
    steps.distil_small(text, labelled, small, str(save_bert(tmp_path / "bert", PAIRS)))
    steps.broaden(small, today, short, "en_core_web_sm", "shortened", teacher=model)

    for nlp in map(load_without_parser, (model, small, short)):
        nlp.get_pipe("metaphor_generator").cfg["threshold"] = 0.5
        (hit,) = nlp("The dog ran like a river.")._.metaphors
        assert hit.subject.text == "dog"
        assert (hit.kind, hit.signal.text, hit.phrase.text) == ("direct", "like", "like a river")
        scores = todays_english.measure(nlp, today, "train")["model-written"]
        assert scores == {"pairs": 3, "found": 1, "twins_flagged": 0, "right_kind": 1}


def test_joined_pairs_keep_each_label_on_its_word(tmp_path):
    (tmp_path / "pairs.txt").write_text("\n".join([PAIRS[1]] * 40))
    joined = list(joined_pairs(read_pairs(tmp_path / "pairs.txt")))
    texts = {sentence.to_doc(spacy.blank("en").vocab).text for sentence in joined}
    form = r"(Prices|Eagles) soared today[,;]? [a-z ]*(prices|eagles) soared today\."
    assert len(texts) > 5
    assert all(re.fullmatch(form, text) for text in texts)
    for each in joined:
        labelled = {(each.words[i - 1].lower(), each.words[i], label) for i, label in each.labels}
        assert labelled == {("prices", "soared", True), ("eagles", "soared", False)}


def test_the_parts_that_are_kept_back_are_never_read(tmp_path):
    rows = [f'{n:02},"review {n} <node type=""x"">fell flat </node>."' for n in range(94)]
    header = "textid,metaphor_tagged_text_with_type"
    (tmp_path / "metaphor_dataset.csv").write_text("\n".join([header, *rows]))
    reviews = [s for split in read_film_reviews(tmp_path).values() for s in split]
    assert sorted(int(s.words[1]) for s in reviews) == list(range(0, 94, 2))
    assert (reviews[0].labels, (2, 4, "PHRASE") in reviews[0].traits) == ([(2, 1), (3, 1)], True)

    header = "index\tlabel\tsentence\tw_index\tdeliberate\treason"
    for name, thread in {"train": "428kaq", "test": "other"}.items():
        row = f'reddit_{thread}_x 1\t1\t" God is light\t3\t1\tdirect|extended'
        (tmp_path / f"{name}_dmip.tsv").write_text(f"{header}\n{row}\n")
    (post,) = (s for split in read_reddit(tmp_path).values() for s in split)
    assert post.traits == [(3, 4, "DIRECT"), (3, 4, "SALIENT")]
