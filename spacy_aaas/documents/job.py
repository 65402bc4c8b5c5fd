"""One run of `detect`: documents in, results out, on whichever engine."""

import json
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Protocol

from spacy_aaas.documents.detector import Detector, Outcome
from spacy_aaas.documents.inputs import Input, tasks_of
from spacy_aaas.documents.ray_engine import run_on_ray
from spacy_aaas.documents.results_file import ResultsFile
from spacy_aaas.documents.workers import run_in_workers
from spacy_aaas.errors import AaasError
from spacy_aaas.pipeline.loading import Options


class Watcher(Protocol):
    def scored(self, n_characters: int) -> None:
        """Part of a document is done."""

    def finished(self, size: int) -> None: ...

    def failed(self, message: str) -> None: ...


@dataclass(frozen=True)
class Placement:
    """Where the documents are scored."""

    engine: str = "local"
    workers: int | None = None
    ray_address: str | None = None


@dataclass
class Totals:
    documents: int = 0
    words: int = 0
    metaphors: int = 0
    resumed: int = 0
    failed: int = 0

    def add(self, result: dict[str, Any]) -> None:
        self.documents += 1
        self.words += result["n_words"]
        self.metaphors += len(result["metaphors"])


def run_job(
    inputs: Sequence[Input],
    options: Options,
    placement: Placement,
    output: ResultsFile | Callable[[str], None],
    watcher: Watcher,
) -> Totals:
    """`output` is a file to resume and add to, or a function that takes each line."""
    # Loaded here for every engine: its errors are clearer, and the cache is built only once.
    detector = Detector(options)
    totals = Totals()

    def count(size: int, result: dict[str, Any] | str) -> None:
        if isinstance(result, str):
            totals.failed += 1
            watcher.failed(result)
        else:
            totals.add(result)
        watcher.finished(size)

    if isinstance(output, ResultsFile):
        for i, earlier in enumerate(output.resume(inputs, detector.provenance)):
            count(inputs[i].size, str(earlier) if isinstance(earlier, AaasError) else earlier)
        totals.resumed = totals.documents
    write = output.write if isinstance(output, ResultsFile) else output

    tasks = tasks_of(inputs[totals.documents + totals.failed :])
    if placement.engine == "ray":
        outcomes = run_on_ray(tasks, options, placement.workers, placement.ray_address)
    elif placement.workers and placement.workers > 1:
        outcomes = run_in_workers(tasks, options, placement.workers)
    else:
        outcomes = _run_here(tasks, detector, watcher)
    del detector  # Workers need its memory, above all on a GPU.
    with closing(outcomes):
        for outcome in outcomes:
            if outcome.line is None:
                count(outcome.size, str(outcome.error))
            else:
                write(outcome.line)
                count(outcome.size, json.loads(outcome.line))
    return totals


def _run_here(
    tasks: Iterable[list[Input]], detector: Detector, watcher: Watcher
) -> Generator[Outcome, None, None]:
    for task in tasks:
        yield from detector.run(task, watcher.scored)
