"""Times every system on the same texts in one process. `cpu.py` runs this."""

import json
import statistics
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import spacy
import torch
from taggers import System, float32_tagger, int8_tagger

from spacy_aaas.annotations.words import is_word

SENTENCE = (
    "The committee said on Monday that rising prices were eating into the savings of most families."
)
# One pass for each word is so slow that it gets only the start of the first text.
PER_TARGET_CHARACTERS = 700
ROUNDS = 3


def ours(**config: str) -> System:
    nlp = spacy.blank("en")
    nlp.add_pipe("metaphor_generator", config={"device": "cpu", **config})
    return lambda texts: [doc._.metaphors for doc in nlp.pipe(texts)]


def seconds(system: System, texts: Sequence[str]) -> float:
    start = time.perf_counter()
    system(texts)
    return time.perf_counter() - start


def count_words(texts: Sequence[str]) -> int:
    return sum(is_word(token.text) for doc in spacy.blank("en").pipe(texts) for token in doc)


def main(folder: Path) -> None:
    texts = [file.read_text(encoding="utf-8") for file in sorted(folder.iterdir())]
    beginning = [texts[0][:PER_TARGET_CHARACTERS]]
    systems = {
        "ours": (ours(), texts),
        "ours, small": (ours(size="small"), texts),
        "RoBERTa tagger, int8": (int8_tagger(), texts),
        "ours, float32": (ours(runtime="torch"), texts),
        "RoBERTa tagger, float32": (float32_tagger(), texts),
        "RoBERTa, a pass a target": (float32_tagger(pass_per_target=True), beginning),
    }
    for system, _ in systems.values():
        system([SENTENCE])
    # The systems take turns, so that a slow minute on the machine falls on them all.
    rounds = [{name: seconds(*entry) for name, entry in systems.items()} for _ in range(ROUNDS)]
    results = {
        name: {
            "words_per_second": count_words(given) / statistics.median(r[name] for r in rounds),
            "latency_ms": 1000 * statistics.median(seconds(system, [SENTENCE]) for _ in range(9)),
        }
        for name, (system, given) in systems.items()
    }
    print(json.dumps({"threads": torch.get_num_threads(), "words": count_words(texts), **results}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
