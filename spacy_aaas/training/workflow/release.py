"""Hands a trained pipeline on: as a wheel, or as the package's own weights."""

import json
import tempfile
from importlib.util import find_spec
from pathlib import Path

import spacy
from spacy.cli.package import package

from spacy_aaas.about import __version__
from spacy_aaas.errors import AaasError, missing_extra
from spacy_aaas.files.folders import replacing_folder
from spacy_aaas.files.writing import write_bytes, write_json
from spacy_aaas.network.pretrained import DEFAULT_BASE, pretrained_files
from spacy_aaas.network.small_base import SMALL_BASE
from spacy_aaas.pipeline.loading import generator_in
from spacy_aaas.pipeline.storage import (
    BASE_FOLDER,
    WEIGHTS_FILE,
    bundle_base,
    read_weights,
    weights_file,
)
from spacy_aaas.training.workflow.corpus_choice import CorpusChoice

SHIPPED = Path("spacy_aaas/pipeline/shipped")
VUA_TERMS = "Non-commercial use only: trained on the VU Amsterdam Metaphor Corpus"
LCC_TERMS = ", and share-alike: trained on the LCC corpus, which is CC BY-NC-SA 4.0"


def build_wheel(choice_file: Path, model: Path, output: Path, with_base: str) -> None:
    if with_base.lower() not in ("true", "false"):
        raise AaasError(f'--vars.bundle_base must be true or false, not "{with_base}".')
    if find_spec("build") is None:
        raise missing_extra("Building a wheel", "package")
    choice, nlp = CorpusChoice.read(choice_file), spacy.load(model)
    terms = VUA_TERMS + LCC_TERMS * generator_in(nlp).shim.checkpoint.architecture.traits
    nlp.meta.update(
        name=f"metaphor_{choice.corpus}",
        version=__version__,
        description=f"Finds metaphors in English text. {choice.notice or terms}",
        license=terms if choice.corpus == "vua" else "MIT",
        # No upper bound: later releases open what this one saved.
        requirements=[f"spacy-aaas>={__version__}"],
    )
    with replacing_folder(output, inputs=[model]) as new, tempfile.TemporaryDirectory() as scratch:
        nlp.to_disk(scratch)
        if with_base.lower() == "true":
            generator = generator_in(nlp)
            bundle_base(generator.shim.base_folder(), Path(scratch) / generator.name)
        package(Path(scratch), new, create_sdist=False, create_wheel=True, silent=True)
    print(f"Wrote {next(output.glob('*/dist/*.whl'))}.")


def ship(choice_file: Path, model: Path, metrics: Path, novelty: Path) -> None:
    checkpoint = read_weights(str(model))
    folder = {DEFAULT_BASE: SHIPPED, SMALL_BASE: SHIPPED / "small"}.get(checkpoint.base)
    if CorpusChoice.read(choice_file).corpus != "vua" or folder is None:
        raise AaasError(f"Only weights trained on VUA, from {DEFAULT_BASE} or small, are shipped.")
    if checkpoint.base == SMALL_BASE:
        for file in pretrained_files(weights_file(str(model)).with_name(BASE_FOLDER)):
            write_bytes(folder / file.name, file.read_bytes())
    write_bytes(folder / WEIGHTS_FILE, checkpoint.to_bytes())
    scores = json.loads(metrics.read_bytes()) | {"novelty": json.loads(novelty.read_bytes())}
    write_json(folder / "metrics.json", scores, indent=1)
    print(f"Wrote {folder}. Now bring MODEL_CARD.md up to date.")
