"""What the encoder's states say of a hit's topic, beside the cues that its words give."""

from collections.abc import Mapping

from torch import Tensor

from spacy_aaas.network.windows import Floats


class TopicLayer:
    def __init__(self, tensors: Mapping[str, Tensor]) -> None:
        self._word, self._pair, self._no_topic, self._bias = (
            tensors[name].float().numpy() for name in ("word", "pair", "no_topic", "bias")
        )

    def logits(self, hit: Floats, words: Floats) -> list[float]:
        """That the sentence names no topic, and then that each word is it.

        hit: (width,) and words: (words, width), from `WindowPrediction.syntax`.
        """
        no_topic = float(hit @ self._no_topic + self._bias[0])
        return [no_topic, *(words @ (self._word + self._pair * hit)).tolist()]
