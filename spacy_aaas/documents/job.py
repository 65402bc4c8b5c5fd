"""One run of `detect`: documents in, results out, on whichever engine."""

import json
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from spacy_aaas.documents.detector import Detector, Outcome
from spacy_aaas.documents.inputs import Input, Inputs, tasks_of
from spacy_aaas.documents.progress import Progress
from spacy_aaas.documents.ray_engine import run_on_ray
from spacy_aaas.documents.results_file import ResultsFile, open_results
from spacy_aaas.documents.stored import Result
from spacy_aaas.documents.totals import Totals
from spacy_aaas.documents.workers import run_in_workers
from spacy_aaas.errors import AaasError
from spacy_aaas.pipeline.loading import Options


@dataclass(frozen=True)
class Placement:
    """Where the documents are scored."""

    engine: str = "local"
    workers: int | None = None
    ray_address: str | None = None


def run_job(
    inputs: Inputs,
    options: Options,
    placement: Placement,
    output: Path | None,
    on_result: Callable[[Result], object] | None = None,
) -> Totals:
    """`output` is resumed if a run to it was cut short. `on_result` is given every document's."""
    with Progress(inputs) as progress:
        job = _Job(progress, on_result)
        if output is None:
            job.run(inputs, options, placement, None)
            return job.totals
        with open_results(output) as results:
            job.run(inputs, options, placement, results)
            job.totals.outcome = _finish(results, job.totals)
    return job.totals


class _Job:
    def __init__(self, progress: Progress, on_result: Callable[[Result], object] | None) -> None:
        self.totals, self._progress, self._on_result = Totals(), progress, on_result

    def run(
        self, inputs: Inputs, options: Options, placement: Placement, results: ResultsFile | None
    ) -> None:
        # Loaded here for every engine: its errors are clearer, and the cache is built only once.
        detector = Detector(options)
        for document, earlier in results.resume(inputs, detector.provenance) if results else ():
            self._count(document.size, str(earlier) if isinstance(earlier, AaasError) else earlier)
        self.totals.resumed = self.totals.documents

        tasks = tasks_of(islice(inputs, self.totals.documents + self.totals.failed, None))
        if placement.engine == "ray":
            outcomes = run_on_ray(tasks, options, placement.workers, placement.ray_address)
        elif placement.workers and placement.workers > 1:
            outcomes = run_in_workers(tasks, options, placement.workers)
        else:
            outcomes = self._run_here(tasks, detector)
        del detector  # Workers need its memory, above all on a GPU.
        with closing(outcomes):
            for size, line, error in outcomes:
                if results and line:
                    results.write(line)
                self._count(size, json.loads(line) if line else str(error))

    def _run_here(
        self, tasks: Iterable[list[Input]], detector: Detector
    ) -> Generator[Outcome, None, None]:
        for task in tasks:
            yield from detector.run(task, self._progress.scored)

    def _count(self, size: int, result: Result | str) -> None:
        if isinstance(result, str):
            self.totals.failed += 1
            self._progress.failed(result)
        else:
            self.totals.add(result)
            if self._on_result:
                with self._progress.paused():
                    self._on_result(result)
        self._progress.finished(size)


def _finish(results: ResultsFile, totals: Totals) -> str:
    """Results with a document missing do not replace a file that may have it."""
    if totals.failed and (results.path.exists() or not totals.documents):
        return f"{results.path} was left as it was. The results are in {results.partial}."
    results.finish()
    return f"Wrote {results.path}."
