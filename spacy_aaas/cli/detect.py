"""`spacy-aaas detect`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from spacy_aaas.annotations.result import Document
from spacy_aaas.cli import options
from spacy_aaas.cli.highlighting import highlighted
from spacy_aaas.errors import AaasError
from spacy_aaas.files.wording import printable
from spacy_aaas.io.inputs import InputOptions, Inputs
from spacy_aaas.io.readers.formats import FORMATS


def detect(
    paths: Annotated[
        list[Path] | None,
        Argument(
            metavar="INPUT...",
            help="Folders, archives, documents, tables, exports of news or social media, "
            "subtitles or corpora; or - for standard input.",
            # Checked later, so that an unreadable file gets one line and stops nothing else.
            readable=False,
        ),
    ] = None,
    text: Annotated[list[str] | None, Option(help="A text to read. May be repeated.")] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help=f"{options.OUTPUT_FORMATS} - is JSONL on standard output."),
    ] = None,
    text_column: Annotated[
        str | None,
        Option(help="A table's column of text, or a path like a.b.", show_default="by its name"),
    ] = None,
    format_name: Annotated[
        str | None,
        Option(
            "--format",
            help=f"How to read the inputs: {', '.join(FORMATS)}. plain recognises no layout.",
            show_default="by suffix and content",
        ),
    ] = None,
    encoding: Annotated[
        str | None,
        Option(help="Such as mac_roman or cp1250.", show_default="Unicode or Windows-1252"),
    ] = None,
    metadata: Annotated[
        Path | None, Option(help="A table with a row for each file name or id.", readable=False)
    ] = None,
    name_pattern: Annotated[
        str | None, Option(help="Metadata in file names, such as {year}_{speaker}_{party}.")
    ] = None,
    words: Annotated[
        str | None,
        Option(help='content, or all to add words like "in" and "this".', show_default="content"),
    ] = None,
    paraphrase: options.Paraphrase = False,
    threshold: options.Threshold = None,
    model: options.Model = None,
    size: options.Size = None,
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
    """Print the metaphors in texts, with their subjects and objects, or write them to a file."""
    if engine not in ("local", "ray"):
        raise AaasError(f'--engine must be "local" or "ray", not "{engine}".')
    if ray_address and engine != "ray":
        raise AaasError("--ray-address needs --engine ray.")
    if not paths and not text and sys.stdin.isatty():
        raise AaasError('Name a file or a folder, or try: --text "Prices soared."')
    file = None if str(output) == "-" else output
    input_options = InputOptions(text_column, metadata, name_pattern, format_name, encoding)
    inputs = Inputs(paths or ([] if text else [Path("-")]), text or [], input_options, file)

    from spacy_aaas.jobs.job import Placement, run_job
    from spacy_aaas.pipeline.loading import ModelOptions

    def show(result: Document) -> None:
        typer.echo(json.dumps(result) if output else highlighted(result))

    settings = ModelOptions(
        model,
        threshold=threshold,
        words=words,
        base=base,
        device=device,
        runtime=runtime,
        paraphrase=paraphrase,
        size=size,
    )
    placement = Placement(engine, workers, ray_address)
    totals = run_job(inputs, settings, placement, file, None if file else show)
    for line in totals.summary(inputs) if totals.documents else ():
        typer.echo(printable(line), err=True)
    raise typer.Exit(1 if totals.failed else 0)
