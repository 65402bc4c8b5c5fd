"""Cross-validation, with each fold's checkpoint chosen on validation data of its own."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language

from spacy_aaas.datasets.sentences import letters_of
from spacy_aaas.experiments.folds import Split
from spacy_aaas.experiments.intervals import f1_interval
from spacy_aaas.experiments.runs import FORMAT_VERSION, Recipe, Runs
from spacy_aaas.experiments.training import Prediction, scores_of
from spacy_aaas.files.sheets import write_sheet
from spacy_aaas.files.writing import write_text


def cross_validate(
    recipe: Recipe, splits: Sequence[Split], parser: Language, output: Path
) -> dict[str, Any]:
    """Writes scores.json and predictions.csv, and gives the scores."""
    runs = Runs(output, parser, len(splits))
    chosen, flattering = {}, []
    for split in splits:
        run = runs.get(recipe, split, recipe.path.stem)
        chosen[split.name] = run.test[run.chosen_step]
        flattering += max(run.test.values(), key=lambda predictions: scores_of(predictions)["f1"])
    scores = {
        "format_version": FORMAT_VERSION,
        "settings": recipe.settings(),
        "folds": len(splits),
        **pooled_scores([prediction for fold in chosen.values() for prediction in fold]),
        # Not a fair score. It is here because most published figures are made this way.
        "f1_of_best_checkpoints_on_test": scores_of(flattering)["f1"],
    }
    rows = [(name, *prediction) for name, fold in chosen.items() for prediction in fold]
    write_sheet(output / "predictions.csv", ["fold", *Prediction._fields], rows)
    write_text(output / "scores.json", json.dumps(scores, indent=2) + "\n")
    return scores


def pooled_scores(predictions: Sequence[Prediction]) -> dict[str, Any]:
    interval = f1_interval(
        [prediction.is_metaphor for prediction in predictions],
        [prediction.score >= 0.5 for prediction in predictions],
        [letters_of([prediction.sentence]) for prediction in predictions],
    )
    found = sum(prediction.found_target for prediction in predictions) / len(predictions)
    return {**scores_of(predictions), "f1_interval": interval, "target_found": found}
