"""Adapts a trained model to a few labels, and measures whether that helped."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from thinc.api import fix_random_seed

from spacy_aaas.annotations.gold import ARGUMENTS_KEY, JUDGED_KEY, domains_of
from spacy_aaas.annotations.parse_check import has_parse
from spacy_aaas.annotations.words import is_word
from spacy_aaas.errors import AaasError
from spacy_aaas.files.writing import make_folder
from spacy_aaas.network.checkpoint import Calibration
from spacy_aaas.pipeline.loading import ModelOptions, generator_in, load_pipeline
from spacy_aaas.pipeline.metrics import scores_with_interval
from spacy_aaas.pipeline.parsing import add_parse
from spacy_aaas.training.calibration import calibrate
from spacy_aaas.training.datasets.labelled import read_gold
from spacy_aaas.training.domain_fitting import adapt_domains, uses_of
from spacy_aaas.training.folds import deal, sentence_key
from spacy_aaas.training.given_targets import as_scored_words, predict_given_targets
from spacy_aaas.training.loop import train
from spacy_aaas.training.novelty_fitting import carry_novelty
from spacy_aaas.training.steps import configured_steps

# One sentence in this many is held back.
_PARTS = 4
_SENTENCES_PER_BATCH = 12
_LEARN_RATE = 1e-4
# Of the rest, one in this many fits the probabilities, if there are enough for that to mean much.
_CALIBRATION_PARTS = 6
_SENTENCES_TO_CALIBRATE = 120
_METAPHORS_TO_CHOOSE_THRESHOLD = 50
_CARRIED_WORDS = 2000


def finetune(
    labels: str | PathLike[str],
    output: str | PathLike[str],
    *,
    model: str | None = None,
    base: str | None = None,
    epochs: int = 3,
    seed: int = 0,
    size: str | None = None,
) -> dict[str, dict[str, Any]]:
    """Save a pipeline in `output`. Gives its scores "before" and "after", on held-back rows."""
    folder = Path(output)
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise AaasError(f"{folder} exists. Name a new folder for the model.")
    nlp = load_pipeline(ModelOptions(model, base=base, size=size))
    docs = read_gold(Path(labels), nlp.vocab)
    held_back, *rest = deal(docs, _PARTS, seed)
    seen = [doc for part in rest for doc in part]
    has_enough = len(set(map(sentence_key, seen))) >= _SENTENCES_TO_CALIBRATE
    dev, *parts = deal(seen, _CALIBRATION_PARTS, seed) if has_enough else ([], seen)
    training_docs, generator = [doc for part in parts for doc in part], generator_in(nlp)
    make_folder(folder)
    add_parse(nlp, docs)
    _keep_own_arguments(nlp, training_docs)
    before, earlier = _scores(nlp, held_back), generator.shim.checkpoint
    coded = [pair for doc in seen for pair in domains_of(doc)]
    coded_words = {span.text.lower() for span, _ in coded}
    tokens = (t for doc in seen for t in doc if is_word(t.text) and t.lower_ not in coded_words)
    words = [token.doc[token.i : token.i + 1] for token in islice(tokens, _CARRIED_WORDS)]
    earlier_uses = uses_of(nlp, words) if words else None

    fix_random_seed(seed)
    settings = _settings(training_docs, epochs, seed)
    steps = configured_steps(generator.checked_windows, training_docs, settings)
    for _ in train(generator.shim.trainer, steps, "Training"):
        pass
    # The layer for topics reads the middle layers, which a short run moves little.
    weights = replace(generator.shim.checkpoint, topics=earlier.topics)
    if earlier_uses:
        # The small layers were fitted to the earlier states, so they are fitted again.
        uses = uses_of(nlp, words)
        if earlier.novelty:
            novelty = carry_novelty(earlier.novelty, earlier_uses.features, uses.features)
            weights = replace(weights, novelty=novelty)
        coded_uses = uses_of(nlp, [span for span, _ in coded]) if coded else None
        names = [name for _, name in coded]
        weights = adapt_domains(earlier, weights, earlier_uses, uses, coded_uses, names)
    generator.shim.load(replace(weights, calibration=_calibrated(nlp, dev, weights.calibration)))
    nlp.to_disk(folder)
    return {"before": before, "after": _scores(nlp, held_back)}


def _settings(docs: Sequence[Doc], epochs: int, seed: int) -> dict[str, Any]:
    n_steps = epochs * math.ceil(len(docs) / _SENTENCES_PER_BATCH)
    rate = {"initial_rate": _LEARN_RATE, "warmup_steps": n_steps // 10, "total_steps": n_steps}
    return {
        "batcher": {"@batchers": "spacy.batch_by_sequence.v1", "size": _SENTENCES_PER_BATCH},
        "optimizer": {
            "@optimizers": "Adam.v1",
            "learn_rate": {"@schedules": "warmup_linear.v1", **rate},
        },
        "max_steps": n_steps,
        "dropout": 0.1,
        "seed": seed,
    }


def _calibrated(nlp: Language, dev: Sequence[Doc], unscaled: Calibration) -> Calibration:
    if not dev:
        return unscaled
    words = as_scored_words(predict_given_targets(nlp, dev))
    fitted = calibrate(words, unscaled)
    if sum(word.is_metaphor for word in words) < _METAPHORS_TO_CHOOSE_THRESHOLD:
        return replace(fitted, threshold=unscaled.threshold)
    return fitted


def _keep_own_arguments(nlp: Language, docs: Sequence[Doc]) -> None:
    """Where nobody gave arguments and no parser ran, teach the model what it already says."""
    bare = [doc for doc in docs if not has_parse(doc)]
    targets = [
        (n, span)
        for doc in bare
        for n, span in enumerate(doc.spans[JUDGED_KEY])
        if span.text.strip()
    ]
    for (n, span), found in zip(
        targets, generator_in(nlp).judge(s for _, s in targets), strict=True
    ):
        doc = span.doc
        given = list(doc.spans.get(ARGUMENTS_KEY, []))
        for label, argument in {f"SUBJECT:{n}": found.subject, f"OBJECT:{n}": found.object}.items():
            if label not in {each.label_ for each in given}:
                start, end = (argument.start, argument.end) if argument else (0, 0)
                given.append(Span(doc, start, end, label))
        doc.spans[ARGUMENTS_KEY] = given


def _scores(nlp: Language, docs: Sequence[Doc]) -> dict[str, Any]:
    words = as_scored_words(predict_given_targets(nlp, docs))
    return scores_with_interval(words, generator_in(nlp).threshold)
