"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Model = Annotated[
    str | None,
    Option(help="A trained pipeline, by package name or folder.", show_default="shipped weights"),
]
Size = Annotated[
    str | None,
    Option(help="base, or small, which is faster and needs no download.", show_default="base"),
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
ResultsFile = Annotated[Path, Argument(help="A .jsonl file from `detect`.", readable=False)]
Parser = Annotated[str, Option(help="A pipeline with a tagger and a parser: a name or a folder.")]
Paraphrase = Annotated[
    bool, Option("--paraphrase", help="Add a literal word for each hit. This is slow.")
]
Seed = Annotated[int, Option(min=0, help="The seed of every random choice.")]

OUTPUT_FORMATS = "A .jsonl, .csv, .tsv, .xlsx, .conllu, .spacy or .json (Label Studio) file."
