"""A hit's source domain from its context: a layer on the states that novelty also reads."""

from collections.abc import Mapping, Sequence

import numpy as np
from torch import Tensor

from spacy_aaas.network.windows import Floats


class DomainLayer:
    """It tells apart finer classes than domains, and a domain has the sum of its classes."""

    def __init__(self, tensors: Mapping[str, Tensor], domain_of_class: Sequence[str]) -> None:
        self._weight, self._bias = (tensors[name].float().numpy() for name in ("weight", "bias"))
        self.names = list(dict.fromkeys(domain_of_class))
        self._members = np.equal.outer(self.names, domain_of_class).astype(np.float64)

    def of_classes(self, features: Floats) -> Floats:
        """Probabilities, (targets, classes)."""
        # Dot products, unlike a matrix product, sum each row alike whatever the batch.
        products = (features[:, None, None] @ self._weight[..., None])[..., 0, 0]
        logits = (products + self._bias).astype(np.float64)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def of_domains(self, features: Floats) -> Floats:
        """Probabilities, (targets, domains), in the order of `names`."""
        return np.einsum("tc,dc->td", self.of_classes(features), self._members).clip(max=1)
