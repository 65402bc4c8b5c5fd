"""Builds a wheel of a trained pipeline, with BART inside on request."""

import shutil
import tempfile
from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.cli.package import package
from step import Choice, run

from spacy_aaas import __version__
from spacy_aaas.errors import AaasError
from spacy_aaas.pipeline.loading import generator_in
from spacy_aaas.pipeline.storage import bundle_base

VUA_TERMS = "Non-commercial use only: trained on the VU Amsterdam Metaphor Corpus"


def main(
    choice_file: Path,
    model: Path,
    output: Path,
    with_base: Annotated[str, typer.Option("--bundle-base")],
) -> None:
    if with_base.lower() not in ("true", "false"):
        raise AaasError(f'--vars.bundle_base must be true or false, not "{with_base}".')
    choice, nlp = Choice.read(choice_file), spacy.load(model)
    nlp.meta.update(
        name=f"metaphor_{choice.corpus}",
        version=__version__,
        description=f"Finds metaphors in English text. {choice.notice or VUA_TERMS}",
        license=VUA_TERMS if choice.corpus == "vua" else "MIT",
        # No upper bound: later releases open what this one saved.
        requirements=[f"spacy-aaas>={__version__}"],
    )
    shutil.rmtree(output, ignore_errors=True)
    output.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        nlp.to_disk(scratch)
        if with_base.lower() == "true":
            generator = generator_in(nlp)
            bundle_base(generator.shim.base_folder(), Path(scratch) / generator.name)
        package(Path(scratch), output, create_sdist=False, create_wheel=True, silent=False)


if __name__ == "__main__":
    run(main)
