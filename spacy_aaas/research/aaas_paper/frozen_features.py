"""What the label head reads from a BART that does not learn, computed once for all runs."""

import hashlib
from collections.abc import Sequence
from contextlib import closing

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from spacy_aaas.files.cache import open_cache
from spacy_aaas.network.batch import Batch, Targets, word_grid
from spacy_aaas.network.decoding import Decoding
from spacy_aaas.network.model import Network
from spacy_aaas.network.patterns import NULL
from spacy_aaas.network.windows import Window
from spacy_aaas.runtime.predictor import batches_of

_CACHE = "label-features-v1.sqlite", "targets (key BLOB PRIMARY KEY, features BLOB)"
_BATCH_PIECES = 1024

# A window, and which of its words.
Target = tuple[Window, int]


class FrozenFeatures:
    """For a pattern whose slots are all given. `weights` is the digest of any trained ones."""

    def __init__(self, network: Network, weights: str | None) -> None:
        self._network = network
        self._identity = repr((network.base_sha256, weights, network.pattern.slots))

    def of(self, targets: Sequence[Target]) -> Tensor:
        """(targets, features), in float16 as they are stored."""
        keys = [self._key(*target) for target in targets]
        with closing(open_cache(*_CACHE)) as cache:
            query = "SELECT features FROM targets WHERE key = ?"
            found = {key: row[0] for key in keys for row in cache.execute(query, [key])}
            missing = [*{key: i for i, key in enumerate(keys) if key not in found}.values()]
            batches = list(batches_of([targets[i][0] for i in missing], _BATCH_PIECES))
            for batch in tqdm(batches, "Reading", disable=None, leave=False):
                places = [missing[i] for i in batch]
                rows = self._compute([targets[i] for i in places])
                new = {keys[i]: row.tobytes() for i, row in zip(places, rows, strict=True)}
                with cache:
                    cache.executemany("INSERT OR REPLACE INTO targets VALUES (?, ?)", new.items())
                found |= new
        return torch.from_numpy(np.stack([np.frombuffer(found[key], np.float16) for key in keys]))

    def _pointers(self, window: Window) -> np.ndarray:
        pattern = self._network.pattern
        return window.pointers(pattern, len(pattern.slots)).clip(min=NULL)

    def _key(self, window: Window, word: int) -> bytes:
        described = repr((self._identity, window.pieces, self._pointers(window)[word].tolist()))
        return hashlib.sha256(described.encode()).digest()[:16]

    @torch.inference_mode()
    def _compute(self, targets: Sequence[Target]) -> np.ndarray:
        network, windows = self._network, [window for window, _ in targets]
        batch = Batch.of(windows, network.device)
        chosen = word_grid([np.arange(len(w.pieces)) == word for w, word in targets], False)
        pointers = word_grid(list(map(self._pointers, windows)), NULL)
        given = Targets.of(chosen, pointers, network.device)
        decoding = Decoding(network, batch, network.encode(batch)[0], given)
        decoding.feed(list(given.pointers.unbind(1)))
        return decoding.label_features().half().cpu().numpy()
