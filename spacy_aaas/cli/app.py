"""The entry point."""

import io
import sys
from typing import Annotated

import typer

from spacy_aaas import __version__
from spacy_aaas.cli.detect import detect
from spacy_aaas.cli.evaluate import evaluate
from spacy_aaas.cli.highlighting import printable
from spacy_aaas.errors import AaasError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(detect)
app.command()(evaluate)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find metaphors in English text. The shipped weights are for non-commercial use only."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A console with a legacy encoding must not end a run at the first emoji.
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="spacy-aaas")
    except AaasError as error:
        sys.exit("\n".join(map(printable, str(error).split("\n"))))
