"""Copies a trained pipeline, with probabilities and a threshold fitted to validation data."""

import shutil
from dataclasses import replace
from pathlib import Path

from step import load_without_parser, run

from spacy_aaas.datasets.labelled import read_gold
from spacy_aaas.experiments.calibration import calibrate
from spacy_aaas.experiments.evaluation import predict_outcomes
from spacy_aaas.pipeline.loading import generator_in
from spacy_aaas.pipeline.storage import WEIGHTS_FILE, read_weights


def main(model: Path, dev: Path, output: Path) -> None:
    nlp, checkpoint = load_without_parser(model), read_weights(str(model))
    outcomes = predict_outcomes(nlp, read_gold(dev, nlp.vocab))
    calibration = calibrate(outcomes, checkpoint.calibration)
    print(calibration)
    if output.resolve() != model.resolve():
        shutil.rmtree(output, ignore_errors=True)
        shutil.copytree(model, output)
    weights = output / generator_in(nlp).name / WEIGHTS_FILE
    weights.write_bytes(replace(checkpoint, calibration=calibration).to_bytes())


if __name__ == "__main__":
    run(main)
