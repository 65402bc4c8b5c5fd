"""Batches windows, chooses the words that the decoder sees, and joins the two scores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar

import numpy as np
import torch

from spacy_aaas.network.batch import word_grid
from spacy_aaas.network.checkpoint import Checkpoint
from spacy_aaas.network.patterns import NULL, Pattern
from spacy_aaas.network.windows import OTHER, Flags, Floats, Ints, Trait, Window
from spacy_aaas.network.word_keys import word_keys
from spacy_aaas.runtime.domain_layer import DomainLayer
from spacy_aaas.runtime.interface import Runtime
from spacy_aaas.runtime.novelty_layer import NoveltyLayer, novelty_features
from spacy_aaas.runtime.topic_layer import TopicLayer

# In pieces. A smaller batch spends its time fetching weights.
_MIN_BATCH = 96
_NEVER = -10.0  # As a logit.

Result = TypeVar("Result")


@dataclass(frozen=True)
class Selection:
    """Which words are reported, and so need arguments. A threshold of 0 reports all."""

    threshold: float
    content_only: bool
    with_features: bool = False


@dataclass
class WindowPrediction:
    """What the network makes of a window, one entry a word."""

    scores: Floats
    gate: Floats  # Its logits, which a word has even if it cannot be a target.
    classes: Ints
    joins_next: Flags
    reported: Flags
    pointers: Ints  # (words, slots); meaningful where the word is reported
    novelty: Floats  # NaN unless the word is reported and the model has a novelty layer
    features: Floats  # (words, features): that layer's input, if it was asked for
    domains: Ints  # Into `Predictor.domain_names`. Like the next, only where the word is reported.
    domain_scores: Floats
    traits: Floats | None = None  # (words, traits): logits
    syntax: Floats | None = None  # (words, width): for topics, so only beside a source domain


class Predictor:
    def __init__(self, runtime: Runtime, checkpoint: Checkpoint) -> None:
        self._runtime = runtime
        self._pattern = Pattern.parse(checkpoint.architecture.pattern)
        self._has_gate = checkpoint.architecture.gate
        self._calibration = checkpoint.calibration
        self._novelty = NoveltyLayer(checkpoint.novelty) if checkpoint.novelty else None
        self._domains, self.domain_names = None, list[str]()
        if checkpoint.domains:
            self._domains = DomainLayer(checkpoint.domains, checkpoint.domain_of_class)
            self.domain_names = self._domains.names
        self.topics = TopicLayer(checkpoint.topics) if checkpoint.topics else None

    def predict(self, windows: Sequence[Window], selection: Selection) -> list[WindowPrediction]:
        return self.predict_and(windows, selection, lambda _, prediction: prediction)

    def predict_and(
        self,
        windows: Sequence[Window],
        selection: Selection,
        finish: Callable[[int, WindowPrediction], Result],
    ) -> list[Result]:
        """`finish` gets each window's number and prediction, while other batches still run."""

        def predict_indices(indices: list[int]) -> list[Result]:
            predictions = self._predict_within_memory([windows[i] for i in indices], selection)
            return list(map(finish, indices, predictions))

        n_threads = self._runtime.parallel_batches()
        share = sum(window.n_pieces for window in windows) // n_threads
        batches = list(batches_of(windows, min(self._runtime.batch_pieces, max(share, _MIN_BATCH))))
        if n_threads == 1 or len(batches) <= 1:
            results = list(map(predict_indices, batches))
        else:
            # A pool for each call leaves no threads behind for a fork to lose.
            with ThreadPoolExecutor(n_threads) as pool:
                results = list(pool.map(predict_indices, batches))
        by_index = dict(zip(chain(*batches), chain(*results), strict=True))
        return [by_index[i] for i in range(len(windows))]

    def _predict_within_memory(
        self, windows: Sequence[Window], selection: Selection
    ) -> list[WindowPrediction]:
        try:
            return self._predict_batch(windows, selection)
        except torch.OutOfMemoryError:
            if len(windows) == 1:
                raise
        # Past the handler, whose traceback would keep the failed batch in memory.
        half = len(windows) // 2
        n_pieces = sum(window.n_pieces for window in windows)
        self._runtime.batch_pieces = min(self._runtime.batch_pieces, n_pieces // 2)
        return [
            *self._predict_within_memory(windows[:half], selection),
            *self._predict_within_memory(windows[half:], selection),
        ]

    def _predict_batch(
        self, windows: Sequence[Window], selection: Selection
    ) -> list[WindowPrediction]:
        encoding = self._runtime.encode(windows)
        can_be_target = word_grid([window.can_be_target for window in windows], False)
        wanted = can_be_target & ((encoding.classes != OTHER) | (not selection.content_only))
        logits = encoding.gate.astype(np.float64)
        # Doubt depends on the encoder alone, so a word's score is the same under every selection.
        doubtful = can_be_target.copy()
        if self._has_gate:
            # The gate is at its best on function words, so only content words get a second say.
            doubtful &= encoding.classes != OTHER
            doubtful &= logits >= self._calibration.doubt_from
            doubtful &= logits <= self._calibration.doubt_to
        chosen = doubtful | (wanted & (self._probabilities(logits) >= selection.threshold))

        pointers = np.full((*chosen.shape, len(self._pattern.slots)), NULL, dtype=np.int64)
        if chosen.any():
            given = [window.pointers(self._pattern, self._pattern.n_given) for window in windows]
            decoded = np.zeros_like(logits)
            pointers[chosen], decoded[chosen] = self._runtime.generate(
                encoding, chosen, word_grid(given, NULL).clip(min=NULL), doubtful
            )
            joined = (logits + decoded) / 2 if self._has_gate else decoded
            logits = np.where(doubtful, joined, logits)

        scores = np.where(can_be_target, self._probabilities(logits), 0.0)
        reported = wanted & (scores >= selection.threshold)
        novelty, kept = np.full(scores.shape, np.nan), np.zeros((*scores.shape, 0), np.float32)
        domains, domain_scores = np.zeros(scores.shape, np.int64), np.zeros(scores.shape)
        if reported.any() and (self._novelty or self._domains or selection.with_features):
            hits = np.argwhere(reported).tolist()
            pieces = [windows[i].pieces[word - 1] for i, word in hits]
            states = self._runtime.describe(encoding, reported, np.array([p[0] for p in pieces]))
            features = novelty_features(states, pieces)
            if self._novelty:
                novelty[reported] = self._novelty(features)
            if self._domains:
                keys = word_keys(
                    windows[i].texts[w - 1] if windows[i].texts else "" for i, w in hits
                )
                found = self._domains.of_domains(features, keys)
                domains[reported], domain_scores[reported] = found.argmax(1), found.max(1)
            if selection.with_features:
                kept = np.zeros((*scores.shape, features.shape[1]), np.float32)
                kept[reported] = features
        grids: dict[str, np.ndarray]
        grids = {"scores": scores, "reported": reported, "pointers": pointers, "novelty": novelty}
        grids |= {"classes": encoding.classes, "joins_next": encoding.joins_next, "features": kept}
        grids |= {"domains": domains, "domain_scores": domain_scores, "gate": encoding.gate}
        if self._domains and reported.any():
            grids["syntax"] = self._runtime.syntax(encoding)
        if encoding.traits is not None:
            grids["traits"] = encoding.traits
            # What follows a window's last word is padding, which depends on the batch.
            lasts = [len(window.pieces) for window in windows]
            encoding.traits[range(len(windows)), lasts, Trait.IN_PHRASE_WITH_NEXT] = _NEVER
        return [
            WindowPrediction(
                **{name: grid[i, 1 : 1 + len(w.pieces)] for name, grid in grids.items()}
            )
            for i, w in enumerate(windows)
        ]

    def _probabilities(self, logits: Floats) -> Floats:
        return sigmoid(self._calibration.slope * logits + self._calibration.intercept)


def sigmoid(logits: Floats) -> Floats:
    """Not scipy's, whose import would slow every start."""
    return 1 / (1 + np.exp(-logits.clip(-30, 30)))


def batches_of(windows: Sequence[Window], max_pieces: int) -> Iterator[list[int]]:
    """Group windows of similar length, so that attention wastes little on padding."""
    lengths = [window.n_pieces for window in windows]
    batch: list[int] = []
    for i in sorted(range(len(windows)), key=lengths.__getitem__, reverse=True):
        if batch and (len(batch) + 1) * lengths[batch[0]] > max_pieces:
            yield batch
            batch = []
        batch.append(i)
    if batch:
        yield batch
