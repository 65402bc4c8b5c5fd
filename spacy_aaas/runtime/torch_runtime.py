"""Runs the network in torch: in bfloat16 on a GPU, or in float32 as the reference."""

from collections.abc import Sequence

import torch

from spacy_aaas.network.adapters import merge_adapters
from spacy_aaas.network.batch import Batch, Targets
from spacy_aaas.network.decoding import Decoding, generate
from spacy_aaas.network.devices import attention_kernels
from spacy_aaas.network.model import Network
from spacy_aaas.network.windows import Flags, Floats, Ints, Window
from spacy_aaas.runtime.interface import EncodedBatch


class TorchRuntime:
    GPU_BATCH_PIECES = 65_536

    def __init__(
        self,
        network: Network,
        device: torch.device,
        dtype: torch.dtype = torch.float32,
        *,
        beam_width: int = 1,
        is_learning: bool = False,
    ) -> None:
        """A network that is still learning is run as it is. Any other is taken over."""
        self.network, self._beam_width = network, beam_width
        if not is_learning:
            merge_adapters(network)
            network.to(device, dtype).eval().requires_grad_(False)
        self.batch_pieces = self.GPU_BATCH_PIECES if device.type == "cuda" else 2048

    def parallel_batches(self) -> int:
        return 1

    @torch.inference_mode()
    def encode(self, windows: Sequence[Window]) -> EncodedBatch:
        batch = Batch.of(windows, self.network.device)
        with attention_kernels():
            encoded, logits = self.network.encode(batch)
        return EncodedBatch(
            gate=logits.gate.float().cpu().numpy(),
            classes=logits.classes.argmax(-1).cpu().numpy(),
            joins_next=(logits.joins_next > 0).cpu().numpy(),
            traits=None if logits.traits is None else logits.traits.float().cpu().numpy(),
            state=(batch, encoded),
        )

    @torch.inference_mode()
    def describe(self, encoding: EncodedBatch, chosen: Flags, first_pieces: Ints) -> Floats:
        network, (_, encoded) = self.network, encoding.state
        rows, pieces = (torch.from_numpy(x).to(network.device) for x in (chosen, first_pieces))
        alone = network.embeddings[pieces] * network.embedding_scale
        states = torch.cat([encoded.inputs[rows], encoded.syntax[rows], alone], 1)
        return states.float().cpu().numpy()

    def syntax(self, encoding: EncodedBatch) -> Floats:
        _, encoded = encoding.state
        return encoded.syntax.cpu().float().numpy()

    @torch.inference_mode()
    def generate(
        self, encoding: EncodedBatch, chosen: Flags, given: Ints, needs_label: Flags
    ) -> tuple[Ints, Floats]:
        batch, encoded = encoding.state
        targets = Targets.of(chosen, given, self.network.device)
        with attention_kernels():
            decoding = Decoding(self.network, batch, encoded, targets)
            pointers, logits = generate(decoding, beam_width=self._beam_width)
        return pointers.cpu().numpy(), logits.float().cpu().numpy()
