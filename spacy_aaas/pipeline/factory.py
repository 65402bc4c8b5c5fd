"""Registers `metaphor_generator`. Every spaCy process imports this, so it must stay light."""

from collections.abc import Callable

from spacy.language import Language
from thinc.api import Model

from spacy_aaas.pipeline.component import MetaphorGenerator


@Language.factory(
    "metaphor_generator",
    assigns=[
        "doc._.metaphors",
        "span._.metaphors",
        "token._.is_metaphor",
        "token._.metaphor_score",
    ],
    default_config={
        "model": {"@architectures": "spacy_aaas.AAAS.v1"},
        "words": "content",
        "threshold": None,
        "spans_key": None,
        "base": None,
        "device": "auto",
        "runtime": "auto",
        "beam_width": 1,
        "scorer": {"@scorers": "spacy_aaas.metaphor_scorer.v1"},
    },
    default_score_weights={
        "metaphor_f": 1.0,
        "metaphor_p": 0.0,
        "metaphor_r": 0.0,
        "metaphor_acc": None,
        "metaphor_per_type": None,
    },
)
def make_metaphor_generator(
    nlp: Language,
    name: str,
    model: Model,
    words: str,
    threshold: float | None,
    spans_key: str | None,
    base: str | None,
    device: str,
    runtime: str,
    beam_width: int,
    scorer: Callable | None,
) -> MetaphorGenerator:
    return MetaphorGenerator(
        nlp.vocab,
        model,
        name,
        words=words,
        threshold=threshold,
        spans_key=spans_key,
        base=base,
        device=device,
        runtime=runtime,
        beam_width=beam_width,
        scorer=scorer,
    )
