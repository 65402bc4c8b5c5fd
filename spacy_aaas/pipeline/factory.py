"""Registers `metaphor_generator`. Every spaCy process imports this, so it must stay light."""

from spacy.language import Language
from spacy.tokens import Doc

from spacy_aaas.pipeline.component import MetaphorGenerator
from spacy_aaas.pipeline.literal_text import literal_text

make_metaphor_generator = Language.factory(
    "metaphor_generator",
    assigns=[
        "doc._.metaphors",
        "doc._.metaphor_phrases",
        "span._.metaphors",
        "token._.is_metaphor",
        "token._.metaphor_score",
    ],
    default_config={
        "model": {"@architectures": "spacy_aaas.AAAS.v1"},
        "size": "base",
        "words": "content",
        "threshold": None,
        "spans_key": None,
        "base": None,
        "device": "auto",
        "runtime": "auto",
        "beam_width": 1,
        "paraphraser": None,
        "scorer": {"@scorers": "spacy_aaas.metaphor_scorer.v1"},
    },
    default_score_weights={
        "metaphor_f": 1.0,
        "metaphor_p": 0.0,
        "metaphor_r": 0.0,
        "metaphor_acc": None,
        "metaphor_per_type": None,
    },
    func=MetaphorGenerator,
)
Doc.set_extension("literal_text", getter=literal_text, force=True)
