"""What the augmenter's copies teach: the paper's labels, or those that a model has checked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import spacy
from spacy.tokens import Doc, Span

from spacy_aaas.annotations.gold import SOFT_LABELS_KEY, WEIGHT_KEY
from spacy_aaas.errors import AaasError
from spacy_aaas.network.patterns import UNKNOWN
from spacy_aaas.pipeline.judging import score_targets
from spacy_aaas.pipeline.loading import FACTORY
from spacy_aaas.pipeline.storage import read_weights

# Gives each word's probability of being a metaphor.
Judge = Callable[[Sequence[Span]], list[float]]

_RULES = ("paper", "agreed", "soft")


class Copy(NamedTuple):
    doc: Doc
    # The substitute, where it replaced a judged word. The paper takes it to be literal.
    new_target: Span | None


@dataclass(frozen=True)
class Labelling:
    """The reader's settings of these names. The defaults are the paper's rule."""

    labels: str = "paper"
    judge: str | None = None
    weight: float = 1.0

    def __post_init__(self) -> None:
        if self.labels not in _RULES:
            raise AaasError(f'labels must be "paper", "agreed" or "soft", not "{self.labels}".')
        if not isinstance(self.weight, int | float) or not 0 < self.weight <= 1:
            raise AaasError(f"weight must be over 0 and at most 1, not {self.weight}.")

    @property
    def needs_judge(self) -> bool:
        return self.labels != "paper"

    def apply(self, copies: Sequence[Copy], judge: Judge) -> None:
        """Gives each copy its weight, and its substitute a label or none."""
        for copy in copies:
            copy.doc.user_data |= {WEIGHT_KEY: self.weight, SOFT_LABELS_KEY: {}}
        targets = [c.new_target for c in copies if c.new_target is not None and self.needs_judge]
        for target, score in zip(targets, judge(targets) if targets else [], strict=True):
            label = score if self.labels == "soft" else 0.0 if score < 0.5 else UNKNOWN
            target.doc.user_data[SOFT_LABELS_KEY] = {target.start: label}


def judge_of(weights: str, device: str = "auto") -> Judge:
    """`weights` is "shipped", or a path to trained ones."""
    generator: Any = spacy.blank("en").add_pipe(FACTORY, config={"device": device})
    generator.shim.load(read_weights(weights))
    return partial(score_targets, generator.shim)
