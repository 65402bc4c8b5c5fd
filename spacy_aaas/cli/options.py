"""The options that choose and set up the model, which several commands share."""

from typing import Annotated

from typer import Option

Model = Annotated[
    str | None,
    Option(help="A trained pipeline, by package name or folder.", show_default="shipped weights"),
]
Threshold = Annotated[
    float | None,
    Option(min=0, max=1, help="The lowest score of a metaphor.", show_default="the model's own"),
]
Base = Annotated[str | None, Option(help="Where BART is: a hub name or a folder.")]
Device = Annotated[str | None, Option(help="auto, cpu, cuda or cuda:N.", show_default="auto")]
Runtime = Annotated[
    str | None, Option(help="auto (fast), or torch (float32).", show_default="auto")
]
