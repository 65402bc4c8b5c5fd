"""`spacy-aaas serve`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_aaas.cli import options
from spacy_aaas.errors import missing_extra


def serve(
    results: Annotated[
        Path | None,
        Argument(help="The .jsonl file of a study, which need not exist yet.", readable=False),
    ] = None,
    host: Annotated[
        str, Option(help="The address to listen on. Others need a token.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    token: Annotated[
        str | None, Option(envvar="AAAS_TOKEN", help="A secret that every client must give.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, Option(help="A further name that clients reach this server by.")
    ] = None,
    words: Annotated[
        str | None, Option(help="content or all, as in `detect`.", show_default="content")
    ] = None,
    threshold: options.Threshold = None,
    model: options.Model = None,
    size: options.Size = None,
    base: options.Base = None,
    device: options.Device = None,
    runtime: options.Runtime = None,
) -> None:
    """Serve a page to try the model, a workbench for a study, and POST /v1/metaphors."""
    if not all(map(find_spec, ("fastapi", "uvicorn", "python_multipart"))):
        raise missing_extra("serve", "serve")
    from spacy_aaas.server.guard import Access

    access = Access(host, token, allow_host or [])

    from spacy_aaas.pipeline.loading import ModelOptions
    from spacy_aaas.server.running import run

    settings = ModelOptions(
        model,
        threshold=threshold,
        words=words,
        base=base,
        device=device,
        runtime=runtime,
        size=size,
    )
    run(results, settings, access, port)
