"""How fresh a metaphor is: a small layer that reads the encoder's states and never trains them."""

from collections.abc import Mapping, Sequence

import numpy as np
from torch import Tensor

from spacy_aaas.network.windows import Floats


def novelty_features(states: Floats, pieces: Sequence[tuple[int, ...]]) -> Floats:
    """states: (targets, 3 * width), from `Runtime.describe`. pieces: each target's."""
    # BART numbers its pieces from the commonest, so they also say how rare a word is.
    rarity = [[np.log1p(word[0]), np.log1p(max(word)), min(len(word), 3)] for word in pieces]
    return np.concatenate([states, np.array(rarity, dtype=np.float32)], axis=1)


def syntax_in(features: Floats) -> Floats:
    """The second of the three states in one target's features, which mixes the upper layers."""
    width = len(features) // 3 - 1
    return features[width : 2 * width]


class NoveltyLayer:
    def __init__(self, tensors: Mapping[str, Tensor]) -> None:
        self._weight, self._bias = (tensors[name].float().numpy() for name in ("weight", "bias"))

    def __call__(self, features: Floats) -> Floats:
        """From -1, worn out, to 1. Summed by rows, so that it does not depend on the batch."""
        return ((features * self._weight).sum(axis=1) + self._bias).clip(-1, 1)
