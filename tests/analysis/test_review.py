import csv
import random
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import spacy
import torch
from barts import ROOT, random_checkpoint
from helpers import pipeline, saved_result, write_results
from spacy.tokens import DocBin

from spacy_aaas import Results
from spacy_aaas.analysis.review.sampling import estimate
from spacy_aaas.network.windows import Trait
from spacy_aaas.pipeline.judging import predict_targets
from spacy_aaas.pipeline.storage import read_weights


@pytest.fixture
def drawn(cli):
    """Each text has a right hit, a wrong hit and a miss, so precision and recall are both 1/2."""
    documents = []
    for n in range(30):
        text = f"😀 {n} Prices soared and cats slept while hope faded."
        result = saved_result(str(n), text, ("Prices", "soared", None), ("cats", "slept", None))
        documents.append(result | {"near_misses": [[text.index("faded"), len(text) - 1]]})
    write_results("r.jsonl", documents)
    return lambda name, *more: cli("review", "r.jsonl", "-o", name, *more)


def rows_of(name):
    return [list(row) for row in openpyxl.load_workbook(name).active.values]


def fill_in(name):
    """As in Excel: sorted another way, with a note above and a column added."""
    header, *rows = rows_of(name)
    book = openpyxl.Workbook()
    book.active.append(["Checked in May"])
    book.active.append(["mine", *map(str.title, header)])
    for row in sorted(rows, key=lambda row: row[1]):
        row[3] = None if row[5] == "0" else "Yes " if row[1] in ("soared", "faded") else 0
        book.active.append([None, *row])
    book.save(name)


def test_a_sample_is_seeded_has_unflagged_words_and_never_replaces_answers(drawn):
    for name, seed in {"a.xlsx": 0, "b.xlsx": 0, "c.xlsx": 1}.items():
        drawn(name, "--size", 20, "--seed", seed)
    assert rows_of("a.xlsx") == rows_of("b.xlsx") != rows_of("c.xlsx")
    words = [row[1] for row in rows_of("a.xlsx")[1:]]
    assert (len(words), words.count("faded"), words.count("soared") + words.count("slept")) == (
        20,
        6,
        8,
    )
    assert "may hold your answers" in drawn("a.xlsx")[2]


def test_answers_give_scores_corrections_and_training_data(drawn):
    drawn("a.xlsx", "--size", 500)
    fill_in("a.xlsx")
    before = Path("r.jsonl").read_bytes()
    code, out, _ = drawn("fixed.jsonl", "--read", "a.xlsx", "--training-data", "labels.spacy")
    assert code == 0
    assert [part in out for part in ("Precision: 50.0", "Recall: 50.0", "6 blank rows")] == [
        True
    ] * 3
    untouched, fixed, *_ = Results.read("fixed.jsonl")
    assert [m["target"]["text"] for m in untouched["metaphors"]] == ["soared", "slept"]
    found = [(m["subject"]["text"], m["target"]["text"], m["score"]) for m in fixed["metaphors"]]
    assert found == [("Prices", "soared", 1), ("hope", "faded", 1)]
    assert Path("r.jsonl").read_bytes() == before
    docs = list(DocBin().from_disk("labels.spacy").get_docs(spacy.blank("en").vocab))
    metaphors = [span.text for span in docs[0].spans["metaphors"] if span.label_ == "METAPHOR"]
    assert (len(docs), len(docs[0].spans["metaphors"]), metaphors) == (29, 6, ["soared", "faded"])


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        (3, "maybe", "the label is"),
        (6, "x", "key was changed"),
        (6, "v1-0-000000-4-10", "other results"),
        (1, "Go", "sorted"),
    ],
)
def test_a_spoilt_row_is_named(drawn, column, value, message):
    drawn("a.xlsx", "--size", 3)
    header, row, *_ = rows_of("a.xlsx")
    row[3] = "yes"
    row[column] = value
    with Path("a.csv").open("w", encoding="utf-8") as stream:
        csv.writer(stream).writerows([header, row])
    code, _, err = drawn("fixed.jsonl", "--read", "a.csv")
    assert (code, err[:14], message in err) == (1, "a.csv, row 2: ", True)


def test_recall_is_weighted_for_the_sampling_and_its_interval_covers_the_truth():
    sizes, shares = {"flagged": 1000, "near miss": 800, "other": 9000}, [0.8, 0.25, 0.02]
    truth, generator, found = 800 / (800 + 200 + 180), random.Random(0), []
    for _ in range(100):
        answers = {
            name: [generator.random() < p for _ in range(70)]
            for name, p in zip(sizes, shares, strict=True)
        }
        found.append(estimate(sizes, answers))
    assert np.mean([scores["recall"] for scores in found]) == pytest.approx(truth, abs=0.03)
    assert sum(s["recall_interval"][0] <= truth <= s["recall_interval"][1] for s in found) >= 90
    assert estimate(sizes, answers | {"other": []})["recall"] is None


def test_finetune_needs_no_parser_and_learns_her_labels(cli, tiny_model):
    rows = [
        f"Item {n} {verb} today.,{verb},{label}"
        for n in range(24)
        for verb, label in (("soared", 1), ("slept", 0))
    ]
    Path("labels.csv").write_text("\n".join(["sentence,word,label", *rows]))
    code, out, _ = cli(
        "finetune", "labels.csv", "-o", "mine", "--model", tiny_model, "--epochs", 30
    )
    before, after = (
        line.split()[1:3] for line in out.splitlines() if line.startswith(("before", "after"))
    )
    assert (code, before, after) == (0, ["12", "6"], ["12", "6"])

    def gap(model):
        docs = spacy.load(model).pipe(["Item 99 soared today.", "Item 99 slept today."])
        return next(docs)[2]._.metaphor_score - next(docs)[2]._.metaphor_score

    assert gap("mine") > gap(tiny_model) + 0.1
    assert "exists" in cli("finetune", "labels.csv", "-o", "mine")[2]


def test_finetune_fits_calibration_and_novelty_to_the_new_weights(cli):
    shutil.copytree(ROOT / "tests/released/5cd9b57", ".", dirs_exist_ok=True)
    verbs = {"soared": 1, "slept": 0}
    rows = [f"Item {n} {verb}.,{verb},{verbs[verb]}" for n in range(90) for verb in verbs]
    Path("many.csv").write_text("\n".join(["sentence,word,label", *rows]))
    assert cli("finetune", "many.csv", "-o", "mine", "--model", "pipeline", "--epochs", 8)[0] == 0
    old, new = read_weights("pipeline"), read_weights("mine")
    assert (new.calibration.slope, new.calibration.intercept) != (1, 0)
    assert new.calibration.threshold == old.calibration.threshold

    def novelties(weights):
        nlp = spacy.load("pipeline")
        pipe = nlp.get_pipe("metaphor_generator").from_bytes(weights.to_bytes())
        doc = nlp("Item 99 soared. Item 98 slept.")
        return np.array([m.novelty for m in pipe.judge(doc[i : i + 1] for i in (0, 2, 4, 6))])

    stale, refitted = (
        novelties(w) - novelties(old) for w in (replace(new, novelty=old.novelty), new)
    )
    assert abs(refitted).mean() < abs(stale).mean() / 2


def test_kind_salience_phrase_and_signal_are_corrected_and_become_training_data(cli):
    text = "Her hands were as cold as ice today."
    write_results("r.jsonl", [saved_result("a", text, ("hands", "ice", None))])
    cli("review", "r.jsonl", "-o", "a.xlsx")
    header, *rows = rows_of("a.xlsx")
    row = dict(zip(header, next(row for row in rows if row[1] == "ice"), strict=True))

    def read(**cells):
        with Path("a.csv").open("w", encoding="utf-8") as stream:
            csv.writer(stream).writerows([header, (row | {"metaphor": "yes"} | cells).values()])
        return cli(
            "review", "r.jsonl", "--read", "a.csv", "-o", "b.jsonl", "--training-data", "a.spacy"
        )

    assert 'row 2: the phrase "as cold" is not around "ice"' in read(phrase="as cold")[2]
    assert read(kind="Direct", salient="no", phrase="as cold  as ice", signal="as ... as")[0] == 0
    ((hit,),) = (document["metaphors"] for document in Results.read("b.jsonl"))
    found = hit["kind"], hit["salience"], hit["phrase"]["text"], hit["signal"]["text"]
    assert found == ("direct", 0, "as cold as ice", "as cold as")
    (doc,) = DocBin().from_disk("a.spacy").get_docs(spacy.blank("en").vocab)
    assert {span.label_: span.text for span in doc.spans["metaphor_traits"]} == {
        **{"DIRECT": "ice", "UNNOTICED": "ice"},
        **{"PHRASE": "as cold as ice", "SIGNAL": "as cold as"},
    }


def test_finetune_learns_kind_salience_and_phrase(cli, tiny_bart):
    nlp = pipeline(words="all")
    weights = random_checkpoint(tiny_bart, traits=True)
    weights.tensors["traits.output.bias"][Trait.SIGNAL] = -9
    nlp.get_pipe("metaphor_generator").from_bytes(weights.to_bytes())
    nlp.to_disk("start")
    rows = [f"Item {n} is a rock.,rock,1,direct,yes,a rock" for n in range(12)]
    rows += [f"Item {n} then rose.,rose,1,indirect,no,rose" for n in range(12)]
    Path("labels.csv").write_text("\n".join(["sentence,word,label,kind,salient,phrase", *rows]))
    assert cli("finetune", "labels.csv", "-o", "mine", "--model", "start", "--epochs", 50)[0] == 0
    tuned = spacy.load("mine")
    doc = tuned("Item 99 is a rock. Item 99 then rose.")
    rock, rose = tuned.get_pipe("metaphor_generator").judge([doc[4:5], doc[9:10]])
    assert [(m.kind, m.salience > 0.5, m.phrase.text) for m in (rock, rose)] == [
        ("direct", True, "a rock"),
        ("indirect", False, "rose"),
    ]


def test_a_column_of_her_own_called_kind_is_no_error(cli, caplog):
    Path("labels.csv").write_text("sentence,word,label,kind\nHope faded.,faded,1,light\n")
    assert cli("convert", "labels.csv", "-o", "a.spacy")[0] == 0
    assert 'row 2: the kind is "light"' in caplog.text


def test_finetune_learns_her_own_domains_and_keeps_the_others(cli, tiny_bart):
    nlp, weights = pipeline(words="all"), random_checkpoint(tiny_bart)
    pipe = nlp.get_pipe("metaphor_generator")
    layer = {"weight": torch.zeros(2, 99), "bias": torch.tensor([0.0, 1.0])}
    weights = replace(weights, domains=layer, domain_of_class=["war", "water"])
    topics = {name: torch.ones(32) for name in ("word", "pair", "no_topic")}
    pipe.from_bytes(replace(weights, topics=topics | {"bias": torch.ones(1)}).to_bytes())
    nlp.to_disk("start")
    rows = [f"The plan {n} attacked it.,attacked,1,Sea Battle" for n in range(12)]
    Path("labels.csv").write_text("\n".join(["sentence,word,label,source domain", *rows]))
    assert cli("finetune", "labels.csv", "-o", "mine", "--model", "start")[0] == 0
    shim = spacy.load("mine").get_pipe("metaphor_generator").shim
    doc = nlp.make_doc("The plan 99 attacked it.")
    found = [p.domains[word] for _, p, word in predict_targets(shim, [doc[3:4], doc[1:2]])]
    assert [shim.predictor.domain_names[i] for i in found] == ["sea battle", "water"]
    assert shim.checkpoint.topics["pair"].equal(topics["pair"])
