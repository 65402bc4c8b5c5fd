"""The small model, which the package holds whole."""

import os
import shutil
import subprocess
import sys

import pytest
import spacy
from helpers import TEXT, pipeline, results, triples

from spacy_aaas import AaasError
from spacy_aaas.network import pretrained
from spacy_aaas.network.pieces import PieceSplitter
from spacy_aaas.network.vectors import WordVectors


@pytest.fixture(scope="module")
def small():
    return pipeline(size="small")


def test_it_needs_no_network_no_bart_and_no_transformers(tmp_path):
    code = """
import sys, spacy
nlp = spacy.blank("en")
# Only now, since spaCy has imported spacy-transformers if that is installed.
sys.modules["transformers"] = sys.modules["huggingface_hub"] = None
nlp.add_pipe("metaphor_generator", config={"size": "small"})
print(*(m.target for m in nlp("Inflation is eating our savings.")._.metaphors))
"""
    empty = {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1", "AAAS_CACHE": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", code], env=os.environ | empty)
    assert output.split() == [b"eating"]


def test_it_gives_every_field(small):
    assert triples(small(TEXT)) == [("Inflation", "eating", "savings")]
    (hit,) = small("The soldier fought like a lion.")._.metaphors
    assert (hit.kind, hit.phrase.text, hit.source_domain) == ("direct", "like a lion", "animal")
    assert [name for name, value in hit.to_dict().items() if value is None] == [
        "object",
        "paraphrase",
    ]


def test_its_scores_do_not_depend_on_the_batch_and_any_word_has_one(small):
    texts = [TEXT, "Hope faded.", "", "\u0301 \x07 夢 😀 " + "x" * 300, "Wages froze, " * 150]
    assert list(map(results, small.pipe(texts))) == [results(small(text)) for text in texts]
    assert None not in results(small(texts[3]))[1]


def test_a_saved_pipeline_does_not_need_the_packages_base(small, tmp_path, monkeypatch):
    small.to_disk(tmp_path / "saved")
    expected = results(small(TEXT))
    monkeypatch.setattr(pretrained, "SMALL_FOLDER", tmp_path / "another release")
    assert results(spacy.load(tmp_path / "saved")(TEXT)) == expected


def test_word_vectors_from_its_base_are_the_embeddings_that_the_model_reads():
    folder = pretrained.SMALL_FOLDER
    (piece,) = PieceSplitter(folder).split("flood")
    read = pretrained.load_backbone(folder).embeddings[piece].tolist()
    assert WordVectors(folder)("flood").tolist() == read


def test_a_base_of_a_later_format_is_refused(tmp_path):
    config = shutil.copytree(pretrained.SMALL_FOLDER, tmp_path / "base") / "config.json"
    config.write_text(config.read_text().replace('version": 1', 'version": 2'))
    with pytest.raises(AaasError, match="format 2 is from a later release"):
        pipeline(size="small", base=str(config.parent))(TEXT)


def test_the_commands_take_a_size_and_a_missing_bart_names_it(cli, tiny_model):
    assert "eating" in cli("detect", "--size", "small", "--text", TEXT)[1]
    assert 'must be "base" or "small"' in cli("detect", "--size", "tiny", "--text", TEXT)[2]
    both = cli("detect", "--size", "small", "--model", tiny_model, "--text", TEXT)
    assert "cannot go with --model" in both[2]
    assert "--size small" in cli("detect", "--base", "./nowhere", "--text", TEXT)[2]
