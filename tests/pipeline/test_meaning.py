"""Source domains in context, topics, mappings and paraphrases, with the shipped weights."""

import csv
import re
from pathlib import Path

import pytest
import spacy
from helpers import hit
from spacy.tokens import DocBin

from spacy_aaas import AaasError, Results
from spacy_aaas.lexicon.topics import target_domain

FLOOD = "A flood of immigrants hit the city."


@pytest.mark.parametrize(
    ("text", "word", "topic", "mapping"),
    [
        (FLOOD, "flood", "immigrants", "IMMIGRATION IS WATER"),
        ("Immigrants flooded the city.", "flooded", "Immigrants", "IMMIGRATION IS WATER"),
        ("Immigrants are a flood.", "flood", "Immigrants", "IMMIGRATION IS WATER"),
        ("Immigrants attacked the plan.", "attacked", "plan", "POLICY IS WAR"),
        ("We must fight inflation.", "fight", "inflation", "INFLATION IS WAR"),
        ("The economy is blossoming.", "blossoming", "economy", "ECONOMY IS PLANT"),
        ("She drowned in debt.", "drowned", "debt", "DEBT IS WATER"),
        ("She is drowning in debt.", "drowning", "debt", "DEBT IS WATER"),
        ("The flow of refugees has subsided.", "subsided", "refugees", "IMMIGRATION IS WATER"),
        ("He is a pig.", "pig", None, None),
        ("She is a viper, said the minister.", "viper", None, None),
    ],
)
def test_the_topic_goes_by_role_and_gives_the_mapping(nlp, text, word, topic, mapping):
    found = hit(nlp(text), word)
    assert (found.topic and found.topic.text, found.mapping) == (topic, mapping)
    assert 0 < found.source_domain_score <= 1


@pytest.mark.parametrize(
    ("text", "word", "domain"),
    [
        ("We must stem the tide of debt.", "stem", "barrier"),
        ("His fear stems from childhood.", "stems", "plant"),
        ("Wages are frozen.", "frozen", "temperature"),
    ],
)
def test_the_source_domain_comes_from_the_context(nlp, text, word, domain):
    assert hit(nlp(text), word).source_domain == domain


def test_a_judged_word_has_the_topic_that_it_has_as_a_hit(nlp):
    doc = nlp("Yes, a mountain of debt has crushed the engine of our economy, and hope is fading.")
    hits = doc._.metaphors
    for found in hits:
        (judged,) = nlp.get_pipe("metaphor_generator").judge([found.target])
        assert (judged.topic, judged.mapping) == (found.topic, found.mapping)
    assert len({found.topic.text for found in hits if found.topic}) >= 3


def test_every_domain_that_the_model_gives_is_listed_with_a_definition(nlp, cli):
    listed = re.findall(r"^(\w+):  # \w", cli("domains")[1], re.MULTILINE)
    assert sorted(listed) == sorted(nlp.get_pipe("metaphor_generator").shim.predictor.domain_names)
    released = "journey war building illness water fire light sight weather plant body life machine"
    assert {*released.split(), *"food game money height force restraint theatre animal".split()} < {
        *listed
    }
    assert "immigration:" in cli("domains", "--topics")[1]


def test_filters_and_her_own_lists_work_on_mappings(cli):
    def exported(*options):
        code, _, err = cli("export", "r.jsonl", "-o", "r.csv", *options)
        assert code == 0, err
        rows = csv.DictReader(Path("r.csv").read_text("utf-8-sig").splitlines())
        return [(row["target"], row["mapping"]) for row in rows]

    cli(
        "detect", "--text", "Immigrants flooded the city. We must fight inflation.", "-o", "r.jsonl"
    )
    assert exported("--mapping", "immigration is water") == [("flooded", "IMMIGRATION IS WATER")]
    assert exported("--target-domain", "Inflation") == [("fight", "INFLATION IS WAR")]
    Path("sources.txt").write_text("threat: flood\n")
    Path("topics.txt").write_text("cost of living: inflation\n")
    assert exported("--domains", "sources.txt", "--topics", "topics.txt") == [
        ("flooded", "IMMIGRATION IS THREAT"),
        ("fight", "COST OF LIVING IS WAR"),
    ]
    err = cli("export", "r.jsonl", "-o", "r.csv", "--mapping", "love is war")[2]
    assert err.startswith('No hit has the mapping "love is war". The commonest are: IMMIGRATION')


def test_paraphrases_are_other_words_inflected_and_cased_to_fit(nlp):
    pipe = nlp.get_pipe("metaphor_generator")
    hits = [
        nlp(text)._.metaphors[0] for text in ("Prices soared in May.", "Crushing debts remain.")
    ]
    soared, crushing = pipe.paraphrase(hits, k=5)
    assert {"rose", "increased"} & set(soared)
    assert (len(soared), [word for word in soared if word.startswith("soar")]) == (5, [])
    assert crushing == [word.capitalize() for word in crushing]
    assert pipe.paraphrase([]) == []
    with pytest.raises(AaasError, match="takes Metaphors"):
        pipe.paraphrase(["soared"])


def test_the_literal_text_and_the_commands_use_the_best_paraphrase(nlp, cli):
    text = "😀 Prices\nsoared  in May."
    doc = nlp(text)
    ((best,),) = nlp.get_pipe("metaphor_generator").paraphrase(doc._.metaphors, k=1)
    assert doc._.literal_text == text.replace("soared", best) != text
    cli("detect", "--text", text, "-o", "plain.jsonl")
    cli("detect", "--text", text, "--paraphrase", "-o", "a.jsonl")
    cli("export", "plain.jsonl", "--paraphrase", "-o", "b.jsonl")
    found = [next(iter(Results.read(f"{name}.jsonl")))["metaphors"] for name in ("plain", "a", "b")]
    assert [hits[0]["paraphrase"] for hits in found] == [None, best, best]
    cli("export", "a.jsonl", "-o", "a.spacy")
    (opened,) = DocBin().from_disk("a.spacy").get_docs(spacy.blank("en").vocab)
    assert opened._.literal_text == doc._.literal_text


def test_a_paraphraser_that_cannot_be_had_names_the_setting(tiny_model, tmp_path):
    nlp = spacy.load(
        tiny_model, config={"components.metaphor_generator.paraphraser": str(tmp_path)}
    )
    pipe = nlp.get_pipe("metaphor_generator")
    with pytest.raises(AaasError, match='set "paraphraser" to a folder'):
        pipe.paraphrase(pipe.judge([nlp("Go")[:1]]))


@pytest.mark.parametrize(
    ("topic", "domain"),
    [("Social Security", "poverty"), ("national security", "war"), ("tax rates", "taxation")],
)
def test_a_listed_name_of_two_words_counts_before_its_last_word(topic, domain):
    assert target_domain(topic) == domain


@pytest.mark.parametrize(
    ("topic", "domain"),
    [("peace-and", "diplomacy"), ("anti-inflation", "inflation"), ("red-tape", "government")],
)
def test_the_parts_of_a_hyphenated_topic_count_where_the_whole_is_not_listed(topic, domain):
    assert target_domain(topic) == domain
