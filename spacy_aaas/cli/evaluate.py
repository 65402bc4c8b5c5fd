"""`spacy-aaas evaluate`."""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_aaas.cli import options
from spacy_aaas.errors import AaasError
from spacy_aaas.files.writing import replacing


def evaluate(
    paths: Annotated[
        list[Path],
        Argument(
            metavar="DATA...", help="Files of labels, or folders of .spacy files.", readable=False
        ),
    ],
    output: Annotated[
        Path | None, Option("--output", "-o", help="Also write the scores to this .json file.")
    ] = None,
    threshold: options.Threshold = None,
    model: options.Model = None,
    base: options.Base = None,
    device: options.Device = None,
    runtime: options.Runtime = None,
) -> None:
    """Give accuracy, precision, recall, F1 and counts, by word class, genre and sub-class."""
    files = [file for path in paths for file in _files(path)]
    if output is not None and output.suffix.lower() != ".json":
        raise AaasError(f"{output}: scores go to a file whose name ends in .json.")

    from spacy_aaas.datasets.labelled import read_gold
    from spacy_aaas.experiments.evaluation import (
        FORMAT_VERSION,
        predict_outcomes,
        scores_with_interval,
    )
    from spacy_aaas.experiments.tables import breakdown_table
    from spacy_aaas.pipeline.loading import Options, describe, generator_in, load_pipeline

    settings = Options(model, threshold, "all", base, device, runtime)
    nlp = load_pipeline(settings)
    gold = {file: read_gold(file, nlp.vocab) for file in files}
    threshold = generator_in(nlp).threshold
    with replacing(output) if output else nullcontext() as partial:
        sets = {}
        for file, docs in gold.items():
            sets[str(file)] = scores_with_interval(predict_outcomes(nlp, docs), threshold)
            print(f"{file}, at threshold {threshold}", breakdown_table(sets[str(file)]), sep="\n")
        if partial:
            scores = {"format_version": FORMAT_VERSION, **describe(nlp, settings), "sets": sets}
            partial.write_text(json.dumps(scores, indent=2), encoding="utf-8")


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise AaasError(f"{path}: no such file or folder.")
    files = sorted(path.rglob("*.spacy")) if path.is_dir() else [path]
    if not files:
        raise AaasError(f"{path}: no file here ends in .spacy.")
    return files
