"""Adapts a trained model to a few labels, and measures whether that helped."""

import math
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from thinc.api import fix_random_seed
from tqdm import tqdm

from spacy_aaas.annotations.gold import ARGUMENTS_KEY, JUDGED_KEY
from spacy_aaas.annotations.parse_check import has_parse
from spacy_aaas.datasets.labelled import read_gold
from spacy_aaas.errors import AaasError
from spacy_aaas.experiments.folds import deal
from spacy_aaas.experiments.intervals import f1_interval
from spacy_aaas.experiments.training import predict, scores_of, train_steps
from spacy_aaas.files.writing import make_folder
from spacy_aaas.pipeline.loading import Options, generator_in, load_pipeline
from spacy_aaas.pipeline.parsing import add_parse

# One sentence in this many is held back.
_PARTS = 4
_SENTENCES_PER_BATCH = 12
_LEARN_RATE = 1e-4


def finetune(
    labels: str | PathLike[str],
    output: str | PathLike[str],
    *,
    model: str | None = None,
    base: str | None = None,
    epochs: int = 3,
    seed: int = 0,
) -> dict[str, dict[str, Any]]:
    """Save a pipeline in `output`. Gives its scores "before" and "after", on held-back rows."""
    folder = Path(output)
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise AaasError(f"{folder} exists. Name a new folder for the model.")
    nlp = load_pipeline(Options(model, base=base))
    docs = read_gold(Path(labels), nlp.vocab)
    held_back, *rest = deal(docs, _PARTS, seed)
    train = [doc for part in rest for doc in part]
    make_folder(folder)
    add_parse(nlp, docs)
    _keep_own_arguments(nlp, train)
    before = _scores(nlp, held_back)

    fix_random_seed(seed)
    n_steps = epochs * math.ceil(len(train) / _SENTENCES_PER_BATCH)
    rate = {"initial_rate": _LEARN_RATE, "warmup_steps": n_steps // 10, "total_steps": n_steps}
    training = {
        "batcher": {"@batchers": "spacy.batch_by_sequence.v1", "size": _SENTENCES_PER_BATCH},
        "optimizer": {
            "@optimizers": "Adam.v1",
            "learn_rate": {"@schedules": "warmup_linear.v1", **rate},
        },
        "max_steps": n_steps,
        "dropout": 0.1,
    }
    for _ in tqdm(train_steps(nlp, train, training, seed=seed), total=n_steps, disable=None):
        pass
    nlp.to_disk(folder)
    return {"before": before, "after": _scores(nlp, held_back)}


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
                given.append(
                    Span(doc, *((argument.start, argument.end) if argument else (0, 0)), label)
                )
        doc.spans[ARGUMENTS_KEY] = given


def _scores(nlp: Language, docs: Sequence[Doc]) -> dict[str, Any]:
    predictions, threshold = predict(nlp, docs), generator_in(nlp).threshold
    interval = f1_interval(
        [prediction.is_metaphor for prediction in predictions],
        [prediction.score >= threshold for prediction in predictions],
        [prediction.sentence for prediction in predictions],
    )
    return {**scores_of(predictions, threshold), "f1_interval": interval}
