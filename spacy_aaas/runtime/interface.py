"""What any way of running the network provides."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from spacy_aaas.network.windows import Flags, Floats, Ints, Window


class EncodedBatch(NamedTuple):
    """Arrays are (windows, words), and word 0 is the null."""

    gate: Floats
    classes: Ints
    joins_next: Flags
    traits: Floats | None  # (windows, words, traits): logits, if the model has that head
    state: Any  # The runtime's own, for `generate`.


class Runtime(Protocol):
    batch_pieces: int

    def parallel_batches(self) -> int:
        """How many batches to run at once, each in a thread."""
        ...

    def encode(self, windows: Sequence[Window]) -> EncodedBatch: ...

    def describe(self, encoding: EncodedBatch, chosen: Flags, first_pieces: Ints) -> Floats:
        """Each chosen word's two states and its first piece's embedding: (targets, 3 * width)."""
        ...

    def syntax(self, encoding: EncodedBatch) -> Floats:
        """The second of those states, for every word: (windows, words, width)."""
        ...

    def generate(
        self, encoding: EncodedBatch, chosen: Flags, given: Ints, needs_label: Flags
    ) -> tuple[Ints, Floats]:
        """Decode the `chosen` words after their `given` slots. All are (windows, words, ...).

        Returns pointers, (targets, slots), and the logits of "metaphor", (targets,), which mean
        nothing where no label is needed.
        """
        ...
