"""Fills in a training config, since only the fetch step knows which corpus `auto` means."""

from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.util import load_config
from step import SAMPLE_SCHEDULE, Choice, run

from spacy_aaas.errors import AaasError
from spacy_aaas.network.base import DEFAULT_BASE, locate_base

SAMPLE_AUGMENTATION = {"corpora.train.j": 2, "corpora.train.k": 1}


def main(
    choice_file: Path,
    config: Path,
    corpus: Path,
    output: Path,
    parser: Annotated[str, typer.Option()],
    base: Annotated[str, typer.Option()],
    mlm: Annotated[str, typer.Option()],
    j: Annotated[str, typer.Option("--j")],
    k: Annotated[str, typer.Option("--k")],
) -> None:
    locate_base(base)
    overrides: dict[str, object] = {
        "paths.train": str(corpus / "train.spacy"),
        "paths.dev": str(corpus / "dev.spacy"),
        "paths.parser": parser,
        "corpora.train.model": mlm,
    }
    if len(spacy.load(parser).vocab.vectors):
        overrides["paths.vectors"] = parser
    if base != DEFAULT_BASE:
        overrides["paths.base"] = str(Path(base).resolve()) if Path(base).is_dir() else base
    if Choice.read(choice_file).corpus == "sample":
        overrides |= SAMPLE_SCHEDULE | SAMPLE_AUGMENTATION
    for name, value in {"j": j, "k": k}.items():
        if value.isdecimal():
            overrides[f"corpora.train.{name}"] = int(value)
        elif value != "auto":
            raise AaasError(f'--vars.{name} must be "auto" or a whole number, not "{value}".')
    output.parent.mkdir(parents=True, exist_ok=True)
    filled = load_config(config, overrides=overrides)
    reader = filled["corpora"]["train"]
    # Either one at zero would switch off the other without a word.
    for name, other in ("jk", "kj"):
        if {"j": j, "k": k}[name] == "auto" and reader[other] and not reader[name]:
            reader[name] = 1
    filled.to_disk(output, interpolate=False)


if __name__ == "__main__":
    run(main)
