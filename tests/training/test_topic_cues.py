import csv

import spacy
from barts import ROOT

from spacy_aaas.lexicon.domains import SOURCE_DOMAINS, read_inventory
from spacy_aaas.training.datasets.meanings import read_speech_meanings, read_written_topics
from spacy_aaas.training.workflow.topic_cues import choices_of, fit_cues


def test_the_fitted_cues_follow_the_labels_and_not_the_rule(nlp, tmp_path):
    lines = ["Refugees *flooded the _town.", "Tourists *swamped the _beach.", "Prices *soared."]
    (tmp_path / "topics.txt").write_text("\n".join(lines))
    choices = choices_of(nlp, list(read_written_topics(tmp_path / "topics.txt", nlp)))
    weights = fit_cues(choices, penalty=0.1)
    totals = [[sum(map(weights.get, cues)) for cues in each.options] for each in choices]
    # The options are no topic, then the nouns before the hit, then those after it.
    assert [each.index(max(each)) for each in totals] == [2, 2, 0]


def test_labels_are_placed_by_characters(tmp_path):
    (tmp_path / "a.txt").write_text("Well-paid work is drying up.")
    rows = (
        "speech,start_char,source_domain,topic_start_chars\na.txt,18,water,5 10\na.txt,25,height,"
    )
    (tmp_path / "m.csv").write_text(rows)
    first, second = read_speech_meanings(tmp_path / "m.csv", tmp_path, spacy.blank("en"))
    topics = {first.target.doc[i].text for i in first.topics}
    assert (first.target.text, first.source_domain, topics) == ("drying", "water", {"paid", "work"})
    assert (second.target.text, second.topics) == ("up", set())


def test_the_labelled_speeches_are_not_those_that_test_and_name_known_domains():
    labelled, tested = (
        list(csv.DictReader((ROOT / name).read_text().splitlines()))
        for name in ("corpus/model-labelled/meanings.csv", "docs/mapping-sample.csv")
    )
    assert not {row["speech"] for row in labelled} & {row["speech"] for row in tested}
    assert {row["source_domain"] for row in labelled} <= {*read_inventory(SOURCE_DOMAINS).values()}
