"""spaCy is imported inside fixtures, because tests/cuda must run on a machine without it."""

import os
import sys
from pathlib import Path

import pytest
from barts import random_checkpoint, save_bart, save_roberta


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AAAS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def tiny_bart(tmp_path_factory):
    return save_bart(tmp_path_factory.mktemp("tiny-bart"))


@pytest.fixture(scope="session")
def tiny_roberta(tiny_bart, tmp_path_factory):
    return save_roberta(tmp_path_factory.mktemp("tiny-roberta"), tiny_bart)


@pytest.fixture(scope="session")
def tiny_model(tiny_bart, tmp_path_factory):
    """A saved pipeline that loads at once and flags words at random."""
    from helpers import pipeline

    nlp = pipeline(words="all", threshold=0.12)
    nlp.get_pipe("metaphor_generator").from_bytes(random_checkpoint(tiny_bart).to_bytes())
    folder = tmp_path_factory.mktemp("tiny-model")
    nlp.to_disk(folder)
    return folder


@pytest.fixture(scope="session")
def nlp():
    """The shipped weights on a blank pipeline."""
    from helpers import pipeline

    return pipeline()


@pytest.fixture(scope="session")
def parser():
    import spacy

    if not spacy.util.is_package("en_core_web_sm"):
        pytest.skip("en_core_web_sm is not installed: run `bash install.sh dev`")
    return spacy.load("en_core_web_sm")


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("AAAS_DATA"):
        pytest.skip("the public corpora are not here: set AAAS_DATA to their folder")
    return Path(os.environ["AAAS_DATA"]).resolve()


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Runs `spacy-aaas` in tmp_path, and gives its exit status, output and error output."""
    from spacy_aaas.cli.app import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["spacy-aaas", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capsys.readouterr()
        code = stopped.value.code
        return (1, out, f"{err}{code}\n") if isinstance(code, str) else (code or 0, out, err)

    return run


@pytest.fixture
def detect(cli, tiny_model):
    return lambda *arguments: cli("detect", "--model", tiny_model, *arguments)
