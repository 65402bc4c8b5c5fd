import json
from pathlib import Path

import openpyxl
import pytest
import spacy
from spacy.tokens import DocBin

TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><group><text xml:id="a1"><s n="1">
<w>Prices </w><w><seg function="mrw" type="met" subtype="PP">soared</seg> </w>
<w>out of </w><w>ha<seg function="mrw" type="lit">nd</seg></w><w><seg function="mFlag"/></w><c>.</c>
</s></text></group></text></TEI>"""
FORMATS = {
    "seq.csv": 'txt_id,sen_ix,sentence,label_seq\na,1,Prices soared,"[0, 1]"',
    "marked.csv": "txt_id,sentence_id,sentence_txt\na,1,Prices M_soared",
    "verbs.csv": "verb,sentence,verb_idx,label\nx, Prices soared,0,0\nx, Prices soared,1,1",
    "melbert.tsv": "index\tlabel\tsentence\tPOS\tw_index\na\t0\tPrices soared\tNOUN\t0\n"
    "a\t1\tPrices soared\tVERB\t1",
    "own.csv": "Mine;;\n\nSentence;WORD;Label\nPrices soared;prices;no\nPrices soared;soared;M",
    "own.jsonl": '{"text": "Prices soared", "word": "Prices", "label": false}\n'
    '{"sentence": "Prices soared", "word": "soared", "label": 1}',
}


def judged(path="out.spacy"):
    docs = DocBin().from_disk(path).get_docs(spacy.blank("en").vocab)
    return [[(span.text, span.label_) for span in doc.spans["metaphors"]] for doc in docs]


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_labels(cli, name):
    Path(name).write_text(FORMATS[name])
    assert cli("convert", name, "-o", "out.spacy")[0] == 0
    assert judged() == [[("Prices", "LITERAL"), ("soared", "METAPHOR")]]


def test_tei_keeps_subtypes_for_evaluate(cli, tiny_model):
    Path("VUAMC.xml").write_text(TEI)
    cli("convert", "VUAMC.xml", "-o", "out.spacy")
    assert [word for word, label in judged()[0] if label == "METAPHOR"] == ["soared", "hand"]
    assert len(judged()[0]) == 6
    cli("evaluate", "out.spacy", "--model", tiny_model, "--threshold", 0.0001, "-o", "s.json")
    found = json.loads(Path("s.json").read_text())["sets"]["out.spacy"]["by_subclass"]
    assert found == {name: {"metaphors": 1, "recall": 1} for name in ("PP", "lit")}


def test_a_workbook_with_a_blank_label_a_phrase_and_a_position(cli):
    book = openpyxl.Workbook()
    book.active.append(["sentence", "word", "label", "start_char"])
    book.active.append(["😀 They gave  up; it fell, and fell.", "gave up", 1])
    book.active.append(["😀 They gave  up; it fell, and fell.", "fell", 0, 30])
    book.active.append(["Hope faded.", "faded"])
    book.save("a.xlsx")
    out = cli("convert", "a.xlsx", "-o", "out.spacy")[1]
    assert judged() == [[("gave  up", "METAPHOR"), ("fell", "LITERAL")]]
    assert "Not judged: 1 word" in out
    assert "Left out: 1 sentence" in out


@pytest.mark.parametrize("word", ["n't", "'s", ",", "did", "Bo"])
def test_a_token_is_found_although_it_touches_another(cli, word):
    Path("a.csv").write_text(f'sentence,word,label\n"Bo\'s boat didn\'t, alas","{word}",0\n')
    code, _, err = cli("convert", "a.csv", "-o", "out.spacy")
    assert code == 0, err
    assert judged() == [[(word, "LITERAL")]]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Prices soared.,soard,1", '"soard" is not in the sentence'),
        ("Prices soared.,soar,1", '"soar" is not in the sentence'),
        ("It fell and fell.,fell,1", "Give its position, 3 or 12,"),
        ("Hope faded.,faded,0", "the other label"),
        ("Wages froze.,froze,perhaps", 'the label is "perhaps"'),
        ("Wages, it seems, froze.,froze,1", "more cells than the header"),
        ('"Wages froze.,froze,1', "quotation mark"),
    ],
)
def test_a_wrong_row_is_named_and_nothing_is_written(cli, row, message):
    Path("a.csv").write_text(f"sentence,word,label\nHope faded.,faded,1\n{row}\n")
    code, _, err = cli("convert", "a.csv", "-o", "out.spacy")
    assert (code, err[:14], Path("out.spacy").exists()) == (1, "a.csv, row 3: ", False)
    assert message in err


def test_a_header_without_the_corpus_is_not_read_as_empty(cli):
    Path("2541.xml").write_text("<TEI><teiHeader/></TEI>")
    code, _, err = cli("convert", "2541.xml", "-o", "out.spacy")
    assert (code, err[:10]) == (1, "2541.xml: ")
    assert "Put the full VUAMC.xml there" in err


def test_clauses_keep_the_part_between_commas(cli):
    Path("a.csv").write_text('sentence,verb_idx,label\n"In May , prices soared , he said",4,1\n')
    cli("convert", "a.csv", "-o", "out.spacy", "--clauses")
    (doc,) = DocBin().from_disk("out.spacy").get_docs(spacy.blank("en").vocab)
    assert (doc.text.strip(), doc.spans["metaphors"][0].text) == ("prices soared", "soared")
