"""Runs the compiled graphs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
import torch

from spacy_aaas.network.batch import Batch
from spacy_aaas.network.building import restore_network
from spacy_aaas.network.checkpoint import Checkpoint
from spacy_aaas.network.heads import trait_logits
from spacy_aaas.network.patterns import Pattern
from spacy_aaas.network.windows import Flags, Floats, Ints, Window
from spacy_aaas.runtime.int8.cache import Compiled, cache_key, cached
from spacy_aaas.runtime.int8.decoding import Arrays, Decoding, EncoderArrays
from spacy_aaas.runtime.int8.padding import PIECE_MULTIPLE, head_padding, piece_mask
from spacy_aaas.runtime.interface import EncodedBatch


class Int8Runtime:
    """Each batch runs on one thread, and several run at once.

    That keeps the cores busier than threads inside each operator do, and sessions that own no
    threads still work after a fork.
    """

    # Larger batches fall out of the processor's cache, and smaller ones fetch weights too often.
    batch_pieces = 512

    def __init__(self, compiled: Compiled, pattern: Pattern) -> None:
        self._sessions = {name: new_session(graph) for name, graph in compiled.graphs.items()}
        self._arrays, self._pattern = compiled.arrays, pattern

    def parallel_batches(self) -> int:
        """As many as torch has threads, which is where users already set their limit."""
        return torch.get_num_threads()

    def encode(self, windows: Sequence[Window]) -> EncodedBatch:
        batch = Batch.of(windows, torch.device("cpu"))
        feed = encoder_feed(batch, self._arrays["embeddings"], int(self._arrays["n_heads"][0]))
        feed["first_piece"] = batch.first_piece.numpy().ravel()
        feed["last_piece"] = batch.last_piece.numpy().ravel()
        outputs = self._run("encoder", feed)
        pieces = outputs.pop("pieces")
        words = {name: x.reshape(*batch.first_piece.shape, -1) for name, x in outputs.items()}
        counts = batch.piece_mask.numpy().sum(axis=1)
        can_be_argument = batch.can_be_argument.numpy()
        traits = words.get("traits")
        return EncodedBatch(
            gate=words["gate"][..., 0],
            classes=words["classes"][..., :-1].argmax(-1),
            joins_next=words["classes"][..., -1] > 0,
            traits=None if traits is None else trait_logits(torch.from_numpy(traits)).numpy(),
            state=EncoderArrays(counts, pieces, words["inputs"], words["syntax"], can_be_argument),
        )

    def describe(self, encoding: EncodedBatch, chosen: Flags, first_pieces: Ints) -> Floats:
        states = encoding.state.inputs[chosen], encoding.state.syntax[chosen]
        return np.concatenate([*states, self._arrays["embeddings"][first_pieces]], axis=1)

    def syntax(self, encoding: EncodedBatch) -> Floats:
        return encoding.state.syntax

    def generate(
        self, encoding: EncodedBatch, chosen: Flags, given: Ints, needs_label: Flags
    ) -> tuple[Ints, Floats]:
        decoding = Decoding(self._run, self._arrays, self._pattern, encoding.state, chosen)
        return decoding.generate(given[chosen], needs_label[chosen])

    def _run(self, graph: str, feed: Arrays) -> Arrays:
        session = self._sessions[graph]
        names = [output.name for output in session.get_outputs()]
        return dict(zip(names, session.run(names, feed), strict=True))


def new_session(graph: bytes | Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # Plans are kept for each input shape, and shapes rarely repeat.
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def encoder_feed(batch: Batch, embeddings: Floats, n_heads: int) -> Arrays:
    counts = batch.piece_mask.numpy().sum(axis=1)
    return {
        "embedded": embeddings[batch.pieces.numpy()],
        "positions": batch.positions.numpy(),
        "mask": piece_mask(counts),
        **head_padding(counts, n_heads, PIECE_MULTIPLE),
    }


def load_int8_runtime(checkpoint: Checkpoint, base_folder: Path, *, use_cache: bool) -> Int8Runtime:
    def build() -> Compiled:
        # Imported late, so that a start from the cache does not wait for the onnx package.
        from spacy_aaas.runtime.int8.compiler import compile_network

        return compile_network(restore_network(checkpoint, base_folder))

    pattern = Pattern.parse(checkpoint.architecture.pattern)
    if not use_cache:
        return Int8Runtime(build(), pattern)
    with cached(cache_key(checkpoint, base_folder, onnxruntime.__version__), build) as compiled:
        return Int8Runtime(compiled, pattern)
