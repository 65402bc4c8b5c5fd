import csv
from dataclasses import replace

import numpy as np
import pytest
import spacy
import torch
from barts import ROOT
from helpers import pipeline

from spacy_aaas.lexicon.domains import SOURCE_DOMAINS, read_inventory
from spacy_aaas.runtime.topic_layer import TopicLayer
from spacy_aaas.training.datasets.meanings import read_speech_meanings, read_written_topics
from spacy_aaas.training.topic_fitting import Choice, choices_of, fit_cues, fit_topic_layer


def test_the_fitted_cues_follow_the_labels_and_not_the_rule(nlp, tmp_path):
    lines = ["Refugees *flooded the _town.", "Tourists *swamped the _beach.", "Prices *soared."]
    (tmp_path / "topics.txt").write_text("\n".join(lines))
    choices = choices_of(nlp, list(read_written_topics(tmp_path / "topics.txt", nlp)))
    weights = fit_cues(choices, penalty=0.1)
    totals = [[sum(map(weights.get, cues)) for cues in each.options] for each in choices]
    # The options are no topic, then the nouns before the hit, then those after it.
    assert [each.index(max(each)) for each in totals] == [2, 2, 0]


@pytest.mark.parametrize("seed", range(3))
def test_the_layer_learns_from_states_of_any_mean_and_spread(seed):
    """The topic is the word most like the hit in one place, and another place says "no topic"."""
    random = np.random.default_rng(seed)
    mean, spread = random.normal(0, 5, 4), random.uniform(0.5, 3, 4)

    def choice():
        hit, *words = states = random.normal(size=(random.integers(2, 6), 4))
        right = np.argmax([3 * hit[0], *(hit[1] * word[1] for word in words)])
        hit, *words = (states * spread + mean).astype(np.float32)
        return Choice([[]] * len(states), [i == right for i in range(len(states))], hit, words)

    layer = TopicLayer(fit_topic_layer([choice() for _ in range(500)], penalty=0.1))
    new = [choice() for _ in range(200)]
    assert (
        np.mean([c.is_right[np.argmax(layer.logits(c.hit, np.array(c.words)))] for c in new]) > 0.9
    )


@pytest.mark.parametrize(("bias", "topic"), [(None, "Inflation"), (0.0, "Inflation"), (1e4, None)])
def test_a_stored_layer_has_a_say_and_weights_without_one_go_by_the_cues(bias, topic):
    nlp = pipeline(size="small")
    pipe = nlp.get_pipe("metaphor_generator")
    layer = {name: 0 * tensor for name, tensor in pipe.shim.checkpoint.topics.items()}
    layer = {} if bias is None else layer | {"bias": torch.tensor([bias])}
    stored = replace(pipe.shim.checkpoint, topics=layer).to_bytes()
    assert rb"\"format_version\": %d" % (5 if layer else 4) in stored
    pipe.from_bytes(stored)
    (hit,) = nlp("Inflation soared.")._.metaphors
    assert (hit.topic and hit.topic.text) == topic


def test_labels_are_placed_by_characters(tmp_path):
    (tmp_path / "a.txt").write_text("Well-paid work is drying up.")
    rows = [
        "speech,start_char,source_domain,topic_start_chars,target_domains",
        "a.txt,25,height,,",
        "a.txt,18,water weather,5 10,money work/economy",
        "a.txt,15,literal,,",
    ]
    (tmp_path / "m.csv").write_text("\n".join(rows))
    first, second = read_speech_meanings(tmp_path, tmp_path, spacy.blank("en"))
    topics = {first.target.doc[i].text: names for i, names in first.topics.items()}
    assert (first.target.text, first.source_domains) == ("drying", ["water", "weather"])
    assert topics == {"paid": ["money"], "work": ["work", "economy"]}
    assert (second.target.text, second.topics) == ("up", {})


def test_the_labelled_speeches_are_not_those_that_test_and_name_known_domains():
    def rows(pattern):
        files = ROOT.glob(pattern)
        return [row for file in files for row in csv.DictReader(file.read_text().splitlines())]

    labelled, tested = rows("corpus/model-labelled/meanings/*.csv"), rows("docs/mapping-sample.csv")
    assert not {row["speech"] for row in labelled} & {row["speech"] for row in tested}
    named = {name for row in labelled for name in row["source_domain"].split()}
    assert named - {*read_inventory(SOURCE_DOMAINS).values()} == {"literal"}
