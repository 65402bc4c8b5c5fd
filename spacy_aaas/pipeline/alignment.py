"""Finds a gold span among the pipeline's tokens, however differently they are cut."""

from spacy.tokens import Span
from spacy.training import Example


def predicted_span(example: Example, gold: Span) -> Span:
    """Every token that overlaps `gold`. spaCy's own method drops spans that match inexactly."""
    token_ids = example.alignment.y2x[gold.start : gold.end] if len(gold) else []
    if not len(token_ids):
        return example.predicted[0:0]
    return example.predicted[int(min(token_ids)) : int(max(token_ids)) + 1]
