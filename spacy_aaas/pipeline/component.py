"""The `metaphor_generator` component."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, cast
from weakref import WeakValueDictionary

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples, validate_get_examples
from thinc.api import Model, Optimizer

from spacy_aaas.annotations.extensions import metaphor_from_record, metaphors_in
from spacy_aaas.annotations.gold import METAPHOR
from spacy_aaas.annotations.metaphor import Metaphor
from spacy_aaas.annotations.records import Record, write_records
from spacy_aaas.errors import AaasError
from spacy_aaas.network.checkpoint import Checkpoint
from spacy_aaas.network.devices import check_device_name
from spacy_aaas.network.small_base import SMALL_BASE
from spacy_aaas.network.windows import LabelledWindow
from spacy_aaas.pipeline import storage
from spacy_aaas.pipeline.judging import predict_records, predict_targets
from spacy_aaas.pipeline.language import language_warning
from spacy_aaas.pipeline.paraphrasing import paraphrases_of
from spacy_aaas.pipeline.passages import passages_of
from spacy_aaas.pipeline.shim import SHIPPED_WEIGHTS, NetworkShim
from spacy_aaas.pipeline.supervision import labelled_windows_of
from spacy_aaas.pipeline.token_records import records_by_word, space_records
from spacy_aaas.pipeline.training_data import TrainingDataCheck, survey_labels
from spacy_aaas.runtime.loading import check_runtime_name
from spacy_aaas.runtime.paraphraser import DEFAULT_PARAPHRASER, load_paraphraser
from spacy_aaas.runtime.predictor import Selection

# Enough to sort sentences by length to good effect, however long the Docs are.
_TOKENS_PER_BATCH = 20_000

# By the id of its Vocab, which is all that a Doc knows of its pipeline.
GENERATORS: "WeakValueDictionary[int, MetaphorGenerator]" = WeakValueDictionary()


class MetaphorGenerator(TrainablePipe):
    """Finds metaphorically used words, with their subjects and objects."""

    # Older pickles lack these.
    _has_warned = False
    _paraphraser: str | None = None

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: Model,
        size: str,
        words: str,
        threshold: float | None,
        spans_key: str | None,
        base: str | None,
        device: str,
        runtime: str,
        beam_width: int,
        paraphraser: str | None,
        scorer: Callable | None,
    ) -> None:
        if size not in SHIPPED_WEIGHTS:
            raise AaasError(f'size must be "base" or "small", not "{size}".')
        if words not in ("content", "all"):
            raise AaasError(f'words must be "content" or "all", not "{words}".')
        if threshold is not None and not 0 <= threshold <= 1:
            raise AaasError(f"threshold must be from 0 to 1, not {threshold}.")
        if beam_width < 1:
            raise AaasError(f"beam_width must be 1 or more, not {beam_width}.")
        check_device_name(device)
        check_runtime_name(runtime)
        storage.state_terms(nlp)
        self.vocab, self.model, self.name, self.scorer = nlp.vocab, model, name, scorer
        self.cfg: dict[str, Any] = {"words": words, "threshold": threshold, "spans_key": spans_key}
        self.shim.base, self.shim.device, self.shim.runtime = base, device, runtime
        self.shim.size, self.shim.beam_width, self._paraphraser = size, beam_width, paraphraser
        GENERATORS[id(nlp.vocab)] = self
        self._has_bundled_base = False
        self._training_data = TrainingDataCheck()

    @property
    def shim(self) -> NetworkShim:
        """The weights and what runs them. Internal to this package."""
        return cast(NetworkShim, self.model.shims[0])

    @property
    def threshold(self) -> float:
        """The score from which a word is a metaphor: the config's, or else the model's own."""
        chosen = self.cfg["threshold"]
        return self.shim.checkpoint.calibration.threshold if chosen is None else chosen

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in _batches(stream, batch_size):
            yield from super().pipe(docs, batch_size=len(docs))

    def predict(self, docs: Iterable[Doc]) -> list[dict[int, Record]]:
        """Give each Doc's records, by the character at which their token starts."""
        docs = list(docs)
        records: dict[int, dict[int, Record]] = {}
        for doc in docs:
            if not self._has_warned and (warning := language_warning(doc)):
                self._has_warned = True
                warnings.warn(warning, stacklevel=1)
            records[id(doc)] = space_records(doc)
        passages = [passage for doc in docs for passage in passages_of(doc, self.shim.splitter)]
        selection = Selection(self.threshold, content_only=self.cfg["words"] == "content")
        found = predict_records(self.shim, passages, selection)
        for passage, its_records in zip(passages, found, strict=True):
            records[id(passage.doc)] |= its_records
        return [records[id(doc)] for doc in docs]

    def set_annotations(self, docs: Iterable[Doc], scores: Sequence[dict[int, Record]]) -> None:
        for doc, records in zip(docs, scores, strict=True):
            write_records(doc, records)
            if self.cfg["spans_key"] is not None:
                doc.spans[self.cfg["spans_key"]] = [
                    Span(doc, m.target.start, m.target.end, METAPHOR) for m in metaphors_in(doc)
                ]

    def judge(self, spans: Iterable[Span]) -> list[Metaphor]:
        """Give a Metaphor for each span, whatever its score. No Doc is changed.

        A span of several words has the score and the arguments of its most metaphorical one.
        """
        spans = list(spans)
        for span in spans:
            if not isinstance(span, Span) or not span.text.strip():
                raise AaasError(f"judge takes Spans of words, such as doc[2:3], not {span!r}.")
        metaphors = []
        for span, (passage, prediction, word) in zip(
            spans, predict_targets(self.shim, spans), strict=True
        ):
            record = records_by_word(passage, prediction, [word], self.shim)[word]
            metaphors.append(metaphor_from_record(span, passage.token(word).idx, record))
        return metaphors

    def paraphrase(self, metaphors: Iterable[Metaphor], k: int = 3) -> list[list[str]]:
        """For each metaphor, up to `k` literal words that could stand for its target, best first.

        It is slow, and its first use downloads a masked language model.
        """
        metaphors = list(metaphors)
        if k < 1 or not all(isinstance(metaphor, Metaphor) for metaphor in metaphors):
            raise AaasError("paraphrase takes Metaphors, such as doc._.metaphors, and k from 1.")
        if not metaphors:
            return []
        paraphraser = load_paraphraser(self._paraphraser or DEFAULT_PARAPHRASER, self.shim.device)
        return paraphrases_of(metaphors, k, paraphraser, self.shim)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        weights: str | None = None,
    ) -> None:
        """Start from plain BART, or from `weights`: "shipped", or a path to trained ones."""
        validate_get_examples(get_examples, "MetaphorGenerator.initialize")
        survey_labels(get_examples())
        size = self.shim.size
        self.shim.start_from(None if weights is None else storage.read_weights(weights, size))
        # The small base was itself trained on our corpora.
        if nlp is not None and weights is None and size == "base":
            storage.withdraw_terms(nlp)
        self._training_data = TrainingDataCheck(knows_word_classes=weights is not None)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, "MetaphorGenerator.update")
        labelled = self.checked_windows(examples)
        if not labelled:
            return losses
        self.shim.dropout = drop
        loss, _ = self.model.begin_update(labelled)
        if sgd:
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses

    def checked_windows(self, examples: Sequence[Example]) -> list[LabelledWindow]:
        """What the examples teach. Internal to this package."""
        self._training_data.check(examples)
        return [each for eg in examples for each in labelled_windows_of(eg, self.shim.splitter)]

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return super().score(examples, **{**kwargs, "threshold": self.threshold})

    # The settings are in the pipeline's config, where users can override them at loading.
    # So only the weights are saved here.

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return b"" if "model" in exclude else self.shim.to_bytes()

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "MetaphorGenerator":
        if "model" not in exclude:
            self.shim.from_bytes(bytes_data)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        if "model" not in exclude:
            self.shim.to_disk(Path(path) / storage.WEIGHTS_FILE)
            # A later release may ship another small base, which these weights would not fit.
            if self._has_bundled_base or self.shim.checkpoint.base == SMALL_BASE:
                storage.bundle_base(self.shim.base_folder(), Path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "MetaphorGenerator":
        if "model" not in exclude:
            self.shim.load(Checkpoint.from_file(Path(path) / storage.WEIGHTS_FILE))
            self._has_bundled_base = (Path(path) / storage.BASE_FOLDER).is_dir()
            if self._has_bundled_base:
                self.shim.base = str((Path(path) / storage.BASE_FOLDER).resolve())
        return self


def _batches(docs: Iterable[Doc], max_docs: int) -> Iterator[list[Doc]]:
    batch, n_tokens = [], 0
    for doc in docs:
        batch.append(doc)
        n_tokens += len(doc)
        if len(batch) >= max_docs or n_tokens >= _TOKENS_PER_BATCH:
            yield batch
            batch, n_tokens = [], 0
    if batch:
        yield batch
