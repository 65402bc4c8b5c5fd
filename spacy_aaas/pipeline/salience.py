"""How much each word would stand out as a metaphor, by two standards that differ.

The film reviews mark any phrase that a reader notices, however conventional, and the network learns
that. Reddit's deliberate metaphors are mostly direct, or part of an image that runs through the
sentence. The weights below were chosen on the validation parts of both.
"""

import numpy as np

from spacy_aaas.network.windows import Floats, Trait
from spacy_aaas.runtime.predictor import sigmoid

# On the logit of being direct, on the log of the sentence's other noticed metaphors, and alone.
_DIRECT, _OTHERS, _BIAS = 0.45, 0.7, 1.8
_MIN_OTHERS = 0.3
# Being noticed is sharpened, so that it is enough for a salience of one half.
_SHARPNESS = 3.0


def noticed(traits: Floats) -> Floats:
    """traits: (words, traits), as logits."""
    return sigmoid(traits[:, Trait.SALIENT].astype(np.float64))


def noticed_and_deliberate(traits: Floats, scores: Floats) -> Floats:
    """The mean of the two chances."""
    logits, each = traits.astype(np.float64).T, scores * noticed(traits)
    others = np.log(_MIN_OTHERS + each.sum() - each)
    deliberate = sigmoid(_DIRECT * logits[Trait.DIRECT] + _OTHERS * others + _BIAS)
    return (sigmoid(_SHARPNESS * logits[Trait.SALIENT]) + deliberate) / 2
