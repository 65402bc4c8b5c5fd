import json
from pathlib import Path

import pytest
from helpers import gold_doc
from spacy.tokens import DocBin


def test_it_counts_by_word_class_and_genre(cli, nlp):
    docs = [gold_doc(nlp, "Hope M_faded and wages froze"), gold_doc(nlp, "U_The M_cat slept")]
    docs[0].user_data["genre"], docs[1].user_data["genre"] = "news", "fiction"
    DocBin(docs=docs, store_user_data=True).to_disk("gold.spacy")
    code, out, _ = cli("evaluate", "gold.spacy", "--output", "scores.json")
    rows = {line[:14].strip(): line[14:].split() for line in out.splitlines()}
    assert code == 0
    assert rows["all"] == ["7", "2", "71.4", "50.0", "50.0", "50.0", "1", "1", "1"]
    scores = json.loads(Path("scores.json").read_text())["sets"]["gold.spacy"]
    assert scores["by_word_class"]["VERB"]["targets"] == 3
    assert (scores["by_genre"]["news"]["recall"], scores["by_genre"]["fiction"]["recall"]) == (1, 0)


@pytest.mark.parametrize("name", ["missing.spacy", "header.xml", "unlabelled.spacy", "empty"])
def test_a_bad_file_gets_one_line_and_the_old_output_stays(cli, nlp, name):
    Path("header.xml").write_text("<teiHeader/>")
    Path("empty").mkdir()
    DocBin(docs=[nlp.make_doc("Hope faded.")]).to_disk("unlabelled.spacy")
    Path("scores.json").write_text("precious")
    code, _, err = cli("evaluate", name, "--output", "scores.json")
    assert (code, len(err.splitlines())) == (1, 1)
    assert err.startswith(f"{name}: ")
    assert Path("scores.json").read_text() == "precious"
