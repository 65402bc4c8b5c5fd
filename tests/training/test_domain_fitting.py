import json
from dataclasses import replace

import numpy as np
import pytest
import safetensors
from barts import random_checkpoint

from spacy_aaas.network.checkpoint import Checkpoint
from spacy_aaas.network.word_keys import word_keys
from spacy_aaas.runtime.domain_layer import DomainLayer, entries_with
from spacy_aaas.training.domain_fitting import Uses, adapt_domains, fit_domains, of_domains

CLASSES = ["war", "water", "fire"]


def uses(words, context=0.0):
    return Uses(np.full((len(words), 2), context, np.float32), word_keys(words))


def domains(tensors, of, classes=CLASSES):
    return [classes[i] for i in DomainLayer(tensors, classes).of_domains(*of).argmax(1)]


@pytest.fixture(scope="module")
def fitted():
    labelled = [
        ("fight", 0, "war"),
        ("flood", 0, "water"),
        ("fired", 1, "war"),
        ("fired", -1, "fire"),
    ]
    return fit_domains(
        [of_domains(uses([w] * 50, x), [{name}] * 50, CLASSES, 1) for w, x, name in labelled]
    )


def test_a_word_counts_in_any_form_and_the_context_parts_its_senses(fitted):
    assert domains(fitted, uses(["Fought", "flooding", "floodgate"])) == ["war", "water", "water"]
    assert domains(fitted, uses(["fires"], 1)) + domains(fitted, uses(["fires"], -1)) == [
        "war",
        "fire",
    ]


def test_a_coders_domain_beats_the_words_own_and_the_rest_stay(fitted, tiny_bart):
    earlier = replace(random_checkpoint(tiny_bart), domains=fitted, domain_of_class=CLASSES)
    others = uses(["flood"] * 20)
    adapted = adapt_domains(earlier, earlier, others, others, uses(["fight"] * 3), ["boxing"] * 3)
    found = domains(adapted.domains, uses(["fights", "flood"]), adapted.domain_of_class)
    assert found == ["boxing", "water"]


def test_a_layer_with_no_words_is_stored_and_read_as_before(fitted, tiny_bart, tmp_path):
    versions = []
    for layer in ({name: fitted[name] for name in ("weight", "bias")}, fitted):
        weights = replace(random_checkpoint(tiny_bart), domains=layer, domain_of_class=CLASSES)
        (tmp_path / "weights").write_bytes(weights.to_bytes())
        with safetensors.safe_open(tmp_path / "weights", "pt") as file:
            versions.append(json.loads(file.metadata()["spacy_aaas"])["format_version"])
        read = Checkpoint.from_file(tmp_path / "weights")
        assert domains(read.domains, uses(["fired"], -3)) == ["fire"]
    assert versions == [2, 4]


@pytest.mark.parametrize("seed", range(5))
def test_the_sparse_table_finds_every_match(seed):
    random = np.random.default_rng(seed)
    keys, table = random.integers(0, 9, (7, 2)), np.sort(random.integers(0, 9, 3 * seed))
    rows, _, entries = np.equal.outer(keys, table).nonzero()
    assert np.array_equal(entries_with(keys, table), (rows, entries))
