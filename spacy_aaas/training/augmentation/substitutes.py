"""Asks a masked language model which whole words could fill a gap."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import torch

from spacy_aaas.errors import AaasError
from spacy_aaas.files.cache import open_cache
from spacy_aaas.network.devices import choose_device
from spacy_aaas.network.pretrained import from_pretrained

DEFAULT_MODEL = "google-bert/bert-base-cased"
N_CANDIDATES = 40

_CACHE = "substitutes-v1.sqlite", "gaps (key BLOB PRIMARY KEY, words TEXT)"
# Words on each side of the gap. A longer sentence is cut, here only.
_CONTEXT = 60


class Gap(NamedTuple):
    before: str
    after: str

    @classmethod
    def at(cls, words: Sequence[str], i: int) -> "Gap":
        before, after = words[max(0, i - _CONTEXT) : i], words[i + 1 : i + 1 + _CONTEXT]
        return cls(" ".join(before), " ".join(after))


class Substitutes:
    """Answers are cached one gap at a time, so folds and other values of j and k share them."""

    def __init__(self, model: str, *, device: str = "auto", batch_size: int = 32) -> None:
        self._name, self._device, self._batch_size = model, device, batch_size
        self._loaded: tuple[Any, Any] | None = None
        folder = Path(model).expanduser()
        files = sorted(folder.iterdir()) if folder.is_dir() else []
        self._identity = [model, *((f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files)]

    def of(self, gaps: Sequence[Gap]) -> list[list[str]]:
        """The likeliest words for each gap, best first."""
        keys = {gap: self._key(gap) for gap in gaps}
        with closing(open_cache(*_CACHE)) as cache:
            found = {}
            for gap, key in keys.items():
                if row := cache.execute("SELECT words FROM gaps WHERE key = ?", [key]).fetchone():
                    found[gap] = row[0].split()
            missing = sorted(keys.keys() - found.keys(), key=lambda gap: (len("".join(gap)), gap))
            for start in range(0, len(missing), self._batch_size):
                batch = missing[start : start + self._batch_size]
                found.update(zip(batch, self._predict(batch), strict=True))
                with cache:
                    rows = [(keys[gap], " ".join(found[gap])) for gap in batch]
                    cache.executemany("INSERT OR REPLACE INTO gaps VALUES (?, ?)", rows)
        return [found[gap] for gap in gaps]

    def _key(self, gap: Gap) -> bytes:
        return hashlib.sha256(json.dumps([self._identity, gap]).encode()).digest()[:16]

    @torch.inference_mode()
    def _predict(self, gaps: Sequence[Gap]) -> list[list[str]]:
        tokenizer, model = self._load()
        first, last = tokenizer("")["input_ids"]
        room = (min(tokenizer.model_max_length, model.config.max_position_embeddings - 2) - 3) // 2

        def pieces(text: str) -> list[int]:
            # A "[MASK]" in users' text is text.
            plain = {"add_special_tokens": False, "split_special_tokens": True}
            return tokenizer(text, **plain)["input_ids"] if text.strip() else []

        lefts = [[first, *pieces(gap.before)[-room:]] for gap in gaps]
        rows = [
            [*left, tokenizer.mask_token_id, *pieces(f" {gap.after}")[:room], last]
            for left, gap in zip(lefts, gaps, strict=True)
        ]
        batch = tokenizer.pad({"input_ids": rows}, return_tensors="pt").to(model.device)
        logits = model(**batch).logits[range(len(gaps)), list(map(len, lefts))]
        best = logits.topk(min(4 * N_CANDIDATES, logits.shape[1])).indices.tolist()
        return [_whole_words(tokenizer, ids)[:N_CANDIDATES] for ids in best]

    def _load(self) -> tuple[Any, Any]:
        if self._loaded is None:
            try:
                # Loading must not move the random state, or a warm cache would change training.
                with torch.random.fork_rng(devices=[]):
                    tokenizer = from_pretrained("AutoTokenizer", self._name)
                    model = from_pretrained("AutoModelForMaskedLM", self._name)
            except Exception as error:  # The hub's client has no common base class for failures.
                raise AaasError(
                    f'Cannot load the masked language model "{self._name}" '
                    f"({type(error).__name__}). Give a hub name or a folder."
                ) from None
            self._loaded = tokenizer, model.to(choose_device(self._device)).eval()
        return self._loaded


def _whole_words(tokenizer: Any, ids: list[int]) -> list[str]:
    """A piece is a whole word if it is what the tokenizer makes of that word."""
    words = [tokenizer.decode([i]).strip() for i in ids]
    again = tokenizer([f" {word}" for word in words], add_special_tokens=False)["input_ids"]
    return [w for w, i, made in zip(words, ids, again, strict=True) if w.isalpha() and made == [i]]
