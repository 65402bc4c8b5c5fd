"""`spacy-aaas detect`."""

import json
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from spacy_aaas.cli import options
from spacy_aaas.cli.highlighting import highlighted
from spacy_aaas.cli.progress import Progress
from spacy_aaas.documents.inputs import find_inputs
from spacy_aaas.errors import AaasError

if TYPE_CHECKING:
    from spacy_aaas.documents.job import Totals


def detect(
    paths: Annotated[
        list[Path] | None,
        Argument(
            metavar="INPUT...",
            help="Text files, folders, or - for standard input.",
            # Checked later, so that an unreadable file gets one line and stops nothing else.
            readable=False,
        ),
    ] = None,
    text: Annotated[list[str] | None, Option(help="A text to read. May be repeated.")] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="A .jsonl file, or - for JSONL on standard output."),
    ] = None,
    words: Annotated[
        str | None,
        Option(help='content, or all to add words like "in" and "this".', show_default="content"),
    ] = None,
    threshold: options.Threshold = None,
    model: options.Model = None,
    base: options.Base = None,
    device: options.Device = None,
    runtime: options.Runtime = None,
    engine: Annotated[str, Option(help="local, or ray (an extra).")] = "local",
    workers: Annotated[
        int | None,
        Option(min=1, help="Processes or Ray actors.", show_default="1, or all that Ray has"),
    ] = None,
    ray_address: Annotated[
        str | None, Option(help="A Ray cluster to use.", show_default="start a local Ray")
    ] = None,
) -> None:
    """Print the metaphors in texts, with their subjects and objects, or write them as JSONL."""
    if engine not in ("local", "ray"):
        raise AaasError(f'--engine must be "local" or "ray", not "{engine}".')
    if ray_address and engine != "ray":
        raise AaasError("--ray-address needs --engine ray.")
    if not paths and not text and sys.stdin.isatty():
        raise AaasError('Name a file or a folder, or try: --text "Prices soared."')
    inputs, n_skipped = find_inputs(paths or ([] if text else [Path("-")]), text or [])

    from spacy_aaas.documents.job import Placement, run_job
    from spacy_aaas.documents.results_file import open_results
    from spacy_aaas.pipeline.loading import Options

    settings = Options(model, threshold, words, base, device, runtime)
    to_file = output is not None and str(output) != "-"
    with (
        open_results(output) if output and to_file else nullcontext() as results,
        Progress(inputs) as progress,
    ):

        def show(line: str) -> None:
            with progress.paused():
                typer.echo(line if output else highlighted(json.loads(line)))

        placement = Placement(engine, workers, ray_address)
        totals = run_job(inputs, settings, placement, results or show, progress)
        summary = _summary(totals, n_skipped)
        if results and totals.failed and (results.path.exists() or not totals.documents):
            summary += f" {results.path} was left as it was."
            summary += f" The results are in {results.partial}." if totals.documents else ""
        elif results:
            results.finish()
            summary += f" Wrote {results.path}."
    if totals.documents:
        typer.echo(summary, err=True)
    raise typer.Exit(1 if totals.failed else 0)


def _summary(totals: "Totals", n_skipped: int) -> str:
    summary = (
        f"{_count(totals.metaphors, 'metaphor')} in {_count(totals.words, 'word')} "
        f"of {_count(totals.documents, 'document')}."
    )
    if totals.resumed:
        summary += f" Kept {totals.resumed:,} from an unfinished run."
    if n_skipped:
        summary += f" Skipped {_count(n_skipped, 'file')} not named .txt, .text or .md."
    if totals.failed:
        summary += f" {_count(totals.failed, 'document')} failed."
    return summary


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
