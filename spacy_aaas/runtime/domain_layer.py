"""A hit's source domain: a layer on the states that novelty also reads, and on the word itself."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from spacy_aaas.network.windows import Floats, Ints

# A sparse table: each entry adds its weight to one class, for the words with its key.
NO_WORDS = {
    "word_keys": torch.zeros(0, dtype=torch.int64),
    "word_classes": torch.zeros(0, dtype=torch.int64),
    "word_weights": torch.zeros(0),
}


def entries_with(keys: Ints, sorted_keys: Ints) -> tuple[Ints, Ints]:
    """Every match of a row of `keys` with an entry of a table: its row, and its entry."""
    first, stop = (np.searchsorted(sorted_keys, keys.ravel(), side) for side in ("left", "right"))
    counts = stop - first
    entries = np.arange(counts.sum()) + (first - counts.cumsum() + counts).repeat(counts)
    return np.arange(keys.size).repeat(counts) // keys.shape[1], entries


class DomainLayer:
    """It tells apart finer classes than domains, and a domain has the sum of its classes."""

    def __init__(self, tensors: Mapping[str, Tensor], domain_of_class: Sequence[str]) -> None:
        self._weight, self._bias = (tensors[name].float().numpy() for name in ("weight", "bias"))
        self._word_keys, self._word_classes, self._word_weights = (
            tensors.get(name, empty).numpy() for name, empty in NO_WORDS.items()
        )
        self.names = list(dict.fromkeys(domain_of_class))
        self._members = np.equal.outer(self.names, domain_of_class).astype(np.float64)

    def logits(self, features: Floats, keys: Ints) -> Floats:
        """(targets, classes). `keys` are the targets' `word_keys`."""
        # Dot products, unlike a matrix product, sum each row alike whatever the batch.
        products = (features[:, None, None] @ self._weight[..., None])[..., 0, 0]
        logits = (products + self._bias).astype(np.float64)
        rows, entries = entries_with(keys, self._word_keys)
        np.add.at(logits, (rows, self._word_classes[entries]), self._word_weights[entries])
        return logits

    def of_classes(self, features: Floats, keys: Ints) -> Floats:
        """Probabilities, (targets, classes)."""
        logits = self.logits(features, keys)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def of_domains(self, features: Floats, keys: Ints) -> Floats:
        """Probabilities, (targets, domains), in the order of `names`."""
        return np.einsum("tc,dc->td", self.of_classes(features, keys), self._members).clip(max=1)
