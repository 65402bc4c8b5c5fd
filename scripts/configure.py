"""Fills in a training config, since only the fetch step knows which corpus `auto` means."""

from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.util import load_config
from step import Choice, run

from spacy_aaas.network.base import DEFAULT_BASE, locate_base

SAMPLE_SCHEDULE = {
    "training.max_steps": 120,
    "training.eval_frequency": 40,
    "training.batcher.size": 100,
    "training.optimizer.learn_rate.warmup_steps": 10,
}


def main(
    choice_file: Path,
    config: Path,
    corpus: Path,
    output: Path,
    parser: Annotated[str, typer.Option()],
    base: Annotated[str, typer.Option()],
) -> None:
    locate_base(base)
    overrides: dict[str, object] = {
        "paths.train": str(corpus / "train.spacy"),
        "paths.dev": str(corpus / "dev.spacy"),
        "paths.parser": parser,
    }
    if len(spacy.load(parser).vocab.vectors):
        overrides["paths.vectors"] = parser
    if base != DEFAULT_BASE:
        overrides["paths.base"] = str(Path(base).resolve()) if Path(base).is_dir() else base
    if Choice.read(choice_file).corpus == "sample":
        overrides |= SAMPLE_SCHEDULE
    output.parent.mkdir(parents=True, exist_ok=True)
    load_config(config, overrides=overrides).to_disk(output, interpolate=False)


if __name__ == "__main__":
    run(main)
