"""Times every system on the same texts in one process. `cpu.py` runs this."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import spacy
import torch
from taggers import System, float32_tagger, int8_tagger

from spacy_aaas.annotations.words import is_word
from spacy_aaas.pipeline.loading import generator_in

SENTENCE = (
    "The committee said on Monday that rising prices were eating into the savings of most families."
)
# One pass for each word is so slow that it gets only the start of the first text.
PER_TARGET_CHARACTERS = 700
ROUNDS = 5
# Each takes most of a minute for a round.
SLOW_ROUNDS = 1
# Runs in another environment, and answers each line of texts when it has their results.
ANSWER_LINES = """
import json, spacy, sys
nlp = spacy.blank("en")
nlp.add_pipe("metaphor_generator", config={"device": "cpu"})
for line in sys.stdin:
    print(sum(len(doc._.metaphors) for doc in nlp.pipe(json.loads(line))), flush=True)
"""


def ours(*, meanings: bool = True, **config: str) -> System:
    """Without `meanings`, a source domain goes by the word alone, and no hit has a topic."""
    nlp = spacy.blank("en")
    nlp.add_pipe("metaphor_generator", config={"device": "cpu", **config})
    if not meanings:
        shim = generator_in(nlp).shim
        shim.load(replace(shim.checkpoint, domains={}, domain_of_class=()))
    return lambda texts: [doc._.metaphors for doc in nlp.pipe(texts)]


def other_release(python: str) -> System:
    pipe = subprocess.PIPE
    child = subprocess.Popen([python, "-I", "-c", ANSWER_LINES], stdin=pipe, stdout=pipe, text=True)

    def count_hits(texts: Sequence[str]) -> int:
        assert child.stdout is not None
        print(json.dumps(texts), file=child.stdin, flush=True)
        return int(child.stdout.readline())

    return count_hits


def seconds(system: System, texts: Sequence[str]) -> float:
    start = time.perf_counter()
    system(texts)
    return time.perf_counter() - start


def count_words(texts: Sequence[str]) -> int:
    return sum(is_word(token.text) for doc in spacy.blank("en").pipe(texts) for token in doc)


def measure(systems: dict[str, tuple[System, list[str]]], n_rounds: int) -> dict[str, object]:
    for system, _ in systems.values():
        system([SENTENCE])
    # The systems take turns, so that a slow minute on the machine falls on them all.
    rounds = [{name: seconds(*entry) for name, entry in systems.items()} for _ in range(n_rounds)]
    return {
        name: {
            "words_per_second": count_words(given) / statistics.median(r[name] for r in rounds),
            "latency_ms": 1000 * statistics.median(seconds(system, [SENTENCE]) for _ in range(9)),
        }
        for name, (system, given) in systems.items()
    }


def cost_of_meanings(whole: System, texts: Sequence[str]) -> float:
    """It is less than the machine's drift, so the two take turns on each text."""
    without = ours(meanings=False)
    without(texts)
    ratios = [seconds(whole, [t]) / seconds(without, [t]) for _ in range(ROUNDS) for t in texts]
    return statistics.median(ratios) - 1


def main(folder: Path, other_python: str | None = None) -> None:
    texts = [file.read_text(encoding="utf-8") for file in sorted(folder.iterdir())]
    beginning = [texts[0][:PER_TARGET_CHARACTERS]]
    quick = {
        "ours": ours(),
        "ours, small": ours(size="small"),
        "RoBERTa tagger, int8": int8_tagger(),
    }
    quick |= {"the other release": other_release(other_python)} if other_python else {}
    slow = {
        "ours, float32": (ours(runtime="torch"), texts),
        "RoBERTa tagger, float32": (float32_tagger(), texts),
        "RoBERTa, a pass a target": (float32_tagger(pass_per_target=True), beginning),
    }
    results = measure({name: (system, texts) for name, system in quick.items()}, ROUNDS)
    results |= measure(slow, SLOW_ROUNDS)
    results |= {"threads": torch.get_num_threads(), "words": count_words(texts)}
    print(json.dumps(results | {"cost_of_meanings": cost_of_meanings(quick["ours"], texts)}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
