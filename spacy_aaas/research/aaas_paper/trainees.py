"""The model of one run: a whole pipeline component, or only its label head."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple, Protocol
from weakref import WeakKeyDictionary

import numpy as np
import spacy
import torch
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab
from torch import Tensor

from spacy_aaas.network.heads import LabelHead
from spacy_aaas.network.loss import binary_loss
from spacy_aaas.network.optimizing import Learner
from spacy_aaas.network.patterns import UNKNOWN
from spacy_aaas.network.windows import LabelledWindow
from spacy_aaas.pipeline.judging import score_targets, windows_to_predict
from spacy_aaas.pipeline.loading import FACTORY, generator_in
from spacy_aaas.pipeline.passages import passages_of
from spacy_aaas.pipeline.storage import read_weights
from spacy_aaas.research.aaas_paper.frozen_features import FrozenFeatures, Target
from spacy_aaas.research.aaas_paper.recipe import trains_pointers
from spacy_aaas.training.given_targets import Prediction, given_targets, predict_given_targets

Settings = Mapping[str, Any]


class Trainee(Protocol):
    learner: Learner

    def windows_of(self, docs: Sequence[Doc]) -> list[list[LabelledWindow]]: ...

    def predict(self, docs: Sequence[Doc]) -> list[Prediction]: ...

    def judge(self, words: Sequence[Span]) -> list[float]: ...


class WholeModel:
    def __init__(self, settings: Settings, vocab: Vocab) -> None:
        self._nlp = _untrained_pipeline(settings, vocab)
        self._generator = generator_in(self._nlp)
        self.learner: Learner = self._generator.shim.trainer

    def windows_of(self, docs: Sequence[Doc]) -> list[list[LabelledWindow]]:
        return [self._generator.checked_windows([Example(doc, doc)]) for doc in docs]

    def predict(self, docs: Sequence[Doc]) -> list[Prediction]:
        return predict_given_targets(self._nlp, docs)

    def judge(self, words: Sequence[Span]) -> list[float]:
        return score_targets(self._generator.shim, words)


class FrozenBart:
    """Where nothing below the label head can learn, all runs share one pass of BART."""

    def __init__(self, settings: Settings, vocab: Vocab) -> None:
        self.generator = generator_in(_untrained_pipeline(settings, vocab))
        digest = settings["weights"] and read_weights(settings["weights"]).digest()
        self.features = FrozenFeatures(self.generator.shim.trainer.network, digest)
        self._windows = WeakKeyDictionary[Doc, list[LabelledWindow]]()

    def windows_of(self, doc: Doc) -> list[LabelledWindow]:
        if doc not in self._windows:
            self._windows[doc] = self.generator.checked_windows([Example(doc, doc)])
        return self._windows[doc]

    @staticmethod
    def suits(settings: Settings) -> bool:
        model = settings["component"].get("model", {})
        is_frozen = model.get("heads_only") and not model.get("full_finetuning")
        has_one_loss = not model.get("gate", True) and not trains_pointers(model)
        if not (is_frozen and has_one_loss):
            return False
        # `HeadAlone` starts with a new head.
        start = settings["weights"]
        return start is None or not read_weights(start).architecture.label_head


class _Rows(NamedTuple):
    """A window's labelled words."""

    texts: list[str]
    features: Tensor
    labels: Tensor
    weights: Tensor


class HeadAlone:
    def __init__(self, bart: FrozenBart) -> None:
        self._bart, self._shim = bart, bart.generator.shim
        width = self._shim.trainer.network.embeddings.shape[1]
        self._head = LabelHead(width, per_lemma=self._shim.architecture.per_lemma)
        self.learner = Learner(self._head, self._loss)
        self._rows: dict[int, _Rows] = {}  # By the window's id.

    def windows_of(self, docs: Sequence[Doc]) -> list[list[LabelledWindow]]:
        by_doc = list(map(self._bart.windows_of, docs))
        known = [(w, np.flatnonzero(w.labels != UNKNOWN)) for windows in by_doc for w in windows]
        features = self._bart.features.of([(w.window, int(i)) for w, words in known for i in words])
        by_window = features.split([len(words) for _, words in known])
        for (each, words), rows in zip(known, by_window, strict=True):
            gold = each.labels, np.ones_like(each.labels) * each.weights
            labels, weights = (torch.from_numpy(column[words]) for column in gold)
            texts = [each.window.texts[word] for word in words.tolist()]
            self._rows[id(each)] = _Rows(texts, rows, labels, weights)
        return by_doc

    def _loss(self, labelled: Sequence[LabelledWindow], _: bool) -> Tensor:
        texts, *columns = zip(*(self._rows[id(each)] for each in labelled), strict=True)
        features, labels, weights = map(torch.cat, columns)
        return binary_loss(self._head(features.float(), [*chain(*texts)]), labels, weights)

    def predict(self, docs: Sequence[Doc]) -> list[Prediction]:
        judgements = given_targets(docs)
        scores = self.judge([judgement.target for judgement in judgements])
        return list(map(Prediction.of, judgements, scores))

    @torch.inference_mode()
    def judge(self, words: Sequence[Span]) -> list[float]:
        """As in the whole model, a span has its highest score, and punctuation scores 0."""
        by_span = list(map(self._targets_in, words))
        if not any(by_span):
            return [0.0] * len(words)
        targets = [*chain(*by_span)]
        texts = [window.texts[word] for window, word in targets]
        logits = self._head(self._bart.features.of(targets).float(), texts)
        scores = logits.sigmoid().split(list(map(len, by_span)))
        return [max(its_scores.tolist(), default=0.0) for its_scores in scores]

    def _targets_in(self, span: Span) -> list[Target]:
        passages = list(passages_of(span.doc, self._shim.splitter))
        return [
            (window, word)
            for passage, window in zip(
                passages, windows_to_predict(self._shim, passages), strict=True
            )
            for word in passage.own
            if span.start <= passage.token_ids[word] < span.end and window.can_be_target[word]
        ]


def _untrained_pipeline(settings: Settings, vocab: Vocab) -> Language:
    nlp = spacy.blank("en", vocab=vocab)
    # Compiling each checkpoint to int8 would take longer than scoring it does.
    generator: Any = nlp.add_pipe(FACTORY, config={**settings["component"], "runtime": "torch"})
    blank = Example.from_dict(nlp.make_doc(""), {})
    generator.initialize(lambda: [blank], nlp=nlp, weights=settings["weights"])
    generator.shim.predicts_while_learning = True
    return nlp
