"""`spacy-aaas evaluate` and `spacy-aaas calibrate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_aaas.cli import options
from spacy_aaas.errors import AaasError
from spacy_aaas.files.writing import check_output, write_json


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
    size: options.Size = None,
    base: options.Base = None,
    device: options.Device = None,
    runtime: options.Runtime = None,
) -> None:
    """Give accuracy, precision, recall, F1 and counts, by word class, genre and sub-class."""
    files = [file for path in paths for file in _files(path)]
    if output:
        check_output(output, [".json"])

    from spacy_aaas.pipeline.loading import ModelOptions, load_pipeline
    from spacy_aaas.training import evaluation

    settings = ModelOptions(
        model,
        threshold=threshold,
        words="all",
        base=base,
        device=device,
        runtime=runtime,
        size=size,
    )
    scores = evaluation.evaluate(load_pipeline(settings), settings, {str(f): f for f in files})
    if output:
        write_json(output, scores)


def calibrate(
    model: Annotated[Path, Argument(help="A trained pipeline's folder.")],
    dev: Annotated[Path, Argument(help="Validation labels.", readable=False)],
    output: Annotated[
        Path, Option("--output", "-o", help="A folder for the copy, or MODEL itself.")
    ],
) -> None:
    """Fit a model's probabilities and its threshold to labels that it was not trained on."""
    from spacy_aaas.training.calibration import calibrate_model

    fitted = calibrate_model(model, dev, output)
    print(f"Slope {fitted.slope}, intercept {fitted.intercept}, threshold {fitted.threshold}.")
    print(f"Wrote {output}.")


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise AaasError(f"{path}: no such file or folder.")
    files = sorted(path.rglob("*.spacy")) if path.is_dir() else [path]
    if not files:
        raise AaasError(f"{path}: no file here ends in .spacy.")
    return files
