from pathlib import Path

import pytest
from helpers import TEXT, saved_result, write_results

import spacy_aaas
from spacy_aaas import AaasError, Results

DOCUMENTS = [
    saved_result(
        "a", "Interest rates strangled Economies.", ("Interest rates", "strangled", "Economies")
    ),
    saved_result(
        "b", "An economic storm.", (None, "storm", "economic", {"pos": "NOUN", "novelty": 0.4})
    ),
    saved_result(
        "c", "We fight taxis.", ("We", "fight", "taxis", {"score": 0.5, "source_domain": "war"})
    ),
]


def targets(results):
    return [m["target"]["text"] for result in results for m in result["metaphors"]]


@pytest.mark.parametrize(
    ("tests", "expected"),
    [
        ({"about": "economy,tax"}, ["strangled"]),
        ({"about": ["ECONOM*"]}, ["strangled", "storm"]),
        ({"about": "interest rate"}, ["strangled"]),
        ({"about": "interest"}, ["strangled"]),
        ({"about": "storm, rate interest"}, []),
        ({"pos": "noun"}, ["storm"]),
        ({"min_score": 0.6, "min_novelty": 0}, ["strangled", "storm"]),
        ({"min_novelty": 0.1}, ["storm"]),
        ({"source_domain": "War"}, ["fight"]),
    ],
)
def test_filters_choose_hits_and_keep_every_document(tests, expected):
    kept = Results(DOCUMENTS).filter(**tests)
    assert (targets(kept), len(kept)) == (expected, 3)


def test_repeats_can_be_left_out_and_a_wrong_class_is_refused():
    assert len(Results(DOCUMENTS * 2).filter(skip_repeats=True)) == 3
    with pytest.raises(AaasError, match='"VERBS" is not a word class'):
        Results(DOCUMENTS).filter(pos="verbs")


def test_an_edited_word_list_changes_the_domains(cli):
    write_results("r.jsonl", DOCUMENTS)
    Path("mine.txt").write_text(
        cli("domains")[1].replace("strangle, ", "") + "Murder: strangle\n", "utf-16"
    )
    Path("topics.txt").write_text("economy\r\n\r\ninflation\r\n")
    options = ["--domains", "mine.txt", "--source-domain", "murder", "--about", "topics.txt"]
    assert cli("export", "r.jsonl", *options, "-o", "b.jsonl")[1].startswith("Kept 1 of 3 hits")
    assert targets(Results.read("b.jsonl")) == ["strangled"]

    Path("mine.txt").write_text("war: fight\nsport: race, fight\n")
    assert cli("export", "r.jsonl", *options, "-o", "b.jsonl")[2].startswith(
        'mine.txt, line 2: "fight"'
    )


def test_the_python_interface_goes_from_a_folder_to_rates(tmp_path):
    for year in (1990, 2001):
        (tmp_path / f"{year}.txt").write_text(TEXT if year == 1990 else "The cat slept.")
    results = spacy_aaas.detect(tmp_path, name_pattern="{year}").filter(about="inflation")
    rates = [(row["group"], row["hits"], row["words"]) for row in results.rates("decade")]
    assert rates == [("1990s", 1, 11), ("2000s", 0, 3)]
    with pytest.raises(AaasError, match=r'no "party"\. Use one of: year, decade'):
        results.rates("party")


def test_render_marks_a_doc_and_escapes_its_text(nlp):
    html = spacy_aaas.render(nlp(f"{TEXT} <script>"))._repr_html_()
    assert [part.split('"')[1] for part in html.split("<mark class=")[1:4]] == [
        "subject",
        "target",
        "object",
    ]
    assert "<script" not in html
    with pytest.raises(AaasError, match="has not run"):
        spacy_aaas.render(nlp.make_doc(TEXT))
