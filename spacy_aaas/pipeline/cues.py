"""The cues to a hit's topic, and their learnt weights.

Cues come in groups that share their facts. Facts repeat, so each group's weight is summed once.
"""

import json
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from spacy_aaas.lexicon.lemmas import lemma_of
from spacy_aaas.lexicon.topics import target_domain

_WEIGHTS = Path(__file__).parent / "shipped" / "topic-cues.json"
_DISTANCES = ("", "1", "2", "3", "4", "5", "5", *["7"] * 3, *["10"] * 3)

Cue = tuple[str, ...]
# One of the functions below, and then its arguments.
Fact = tuple[Any, ...]


def cues_of(fact: Fact) -> list[Cue]:
    return fact[0](*fact[1:])


@lru_cache(maxsize=50_000)
def weight_of(fact: Fact) -> float:
    return sum(_weights().get(cue, 0.0) for cue in cues_of(fact))


def of_no_topic(pos: str, frame: Cue, rule_says: str, hit: str) -> list[Cue]:
    return [("none", pos), ("none", pos, *frame), ("none, rule", rule_says), ("none, hit", hit)]


def of_role(
    role: str,
    is_ruled: bool,
    kind: str,
    hit_class: str,
    pos: str,
    frame: Cue,
    rule_says: str,
    describes_people: bool,
) -> list[Cue]:
    return [
        ("role", role, pos),
        ("frame", role, hit_class, *frame),
        ("described", role, frame[0], str(describes_people)),
        ("rule", "chose it" if is_ruled else role, rule_says),
        ("kind", role, kind),
    ]


def of_word(text: str, pos: str, worth: str, joins_next: bool, kind: str) -> list[Cue]:
    return [
        ("word", kind, pos, worth),
        ("modifier", kind, str(joins_next)),
        ("lemma", lemma_of(text.lower(), "NOUN")),
        ("domain", str(target_domain(text))),
    ]


def of_place(
    hit_class: str, kind: str, side: str, link: str, distance: int, n_marks: int, n_nouns: int
) -> list[Cue]:
    return [
        ("place", hit_class, side, _DISTANCES[distance]),
        ("link", kind, side, link),
        ("between", kind, side, "marks", str(n_marks)),
        ("between", kind, side, "nouns", str(n_nouns)),
    ]


def of_path(pos: str, side: str, path: str) -> list[Cue]:
    return [("path", pos, side, path)]


def of_hit(hit: str, role: str, side: str, link: str) -> list[Cue]:
    return [("hit", hit, role), ("hit", hit, side, link)]


@cache
def _weights() -> dict[Cue, float]:
    stored = json.loads(_WEIGHTS.read_bytes())["weights"]
    return {tuple(cue.split("|")): weight for cue, weight in stored.items()}
