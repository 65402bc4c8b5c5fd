"""What the workflow's steps share: the chosen corpus, the trained model, and how to run."""

import json
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from spacy_aaas.errors import AaasError

if TYPE_CHECKING:
    from spacy.language import Language

SAMPLE_NOTICE = (
    "This is the bundled sample corpus, which is tiny and model-labelled. "
    "It shows that the steps work: the model and its scores mean little."
)
SAMPLE_SCHEDULE = {
    "training.max_steps": 120,
    "training.eval_frequency": 40,
    "training.batcher.size": 100,
    "training.optimizer.learn_rate.warmup_steps": 10,
}


@dataclass
class Choice:
    """The corpus in use. Later steps depend on this file, so they rerun when it changes."""

    corpus: str
    notice: str | None
    folder: str
    checksums: dict[str, str]

    def path(self, name: str) -> Path:
        return Path(self.folder) / name

    def write(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=2), encoding="utf-8")

    @classmethod
    def read(cls, path: Path) -> "Choice":
        return cls(**json.loads(path.read_text(encoding="utf-8")))


def load_without_parser(model: Path) -> "Language":
    """The component as most users run it: alone, unless its pattern is given the parse."""
    # Imported late, since several steps are quick without spaCy.
    from spacy_aaas.network.patterns import Pattern
    from spacy_aaas.pipeline.loading import Options, generator_in, load_pipeline

    nlp = load_pipeline(Options(str(model)))
    generator = generator_in(nlp)
    if not Pattern.parse(generator.shim.checkpoint.architecture.pattern).needs_parse:
        nlp.select_pipes(enable=[generator.name])
    return nlp


def run(step: Callable[..., None]) -> None:
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(step)
    try:
        app()
    except AaasError as error:
        sys.exit(str(error))
