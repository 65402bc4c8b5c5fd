"""Cross-validation, with each fold's checkpoint chosen on validation data of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

from spacy.language import Language

from spacy_aaas.files.spreadsheets import write_sheet
from spacy_aaas.files.writing import write_json
from spacy_aaas.pipeline.metrics import scores_with_interval
from spacy_aaas.research.aaas_paper.choosing import THRESHOLD, Run, f1_at_half
from spacy_aaas.research.aaas_paper.recipe import SEED, Recipe
from spacy_aaas.research.aaas_paper.runs import FORMAT_VERSION, Runs
from spacy_aaas.training.folds import Split, few_labels
from spacy_aaas.training.given_targets import Prediction, as_scored_words


def cross_validate(
    recipe: Recipe,
    splits: Sequence[Split],
    parser: Language,
    output: Path,
    *,
    n_seeds: int = 1,
    n_labels: int | None = None,
) -> dict[str, Any]:
    """Writes scores.json and predictions.csv, and gives the scores. Most are the first seed's."""
    # Drawn first, so that too few labels stop it before any run.
    plans = seeded_splits(recipe, splits, n_seeds, n_labels)
    runs = Runs(output, parser, n_seeds * len(splits))
    # A refit would add the validation data to the few labels that were asked for.
    refit = recipe.procedure().refit and not n_labels
    by_seed = runs_by_seed(runs, recipe, plans, recipe.path.stem, refit=refit)
    folds = by_seed[0]
    flattering = [p for run in folds for p in max(run.test.values(), key=f1_at_half)]
    scores = {
        "format_version": FORMAT_VERSION,
        "settings": recipe.settings(),
        "experiment": asdict(recipe.procedure()) | {"refit": refit},
        "folds": len(splits),
        "labels": n_labels,
        **pooled_scores(chosen_predictions(folds)),
        "f1_by_seed": [f1_at_half(chosen_predictions(its_folds)) for its_folds in by_seed],
        # Not a fair score. It is here because most published figures are made this way.
        "f1_of_best_checkpoints_on_test": f1_at_half(flattering),
        "validation_by_step": _learning_curve(folds),
    }
    rows = [
        (s.name, *p)
        for s, run in zip(splits, folds, strict=True)
        for p in chosen_predictions([run])
    ]
    write_sheet(output / "predictions.csv", ["fold", *Prediction._fields], rows)
    write_json(output / "scores.json", scores)
    return scores


def seeded_splits(
    recipe: Recipe, splits: Sequence[Split], n_seeds: int, n_labels: int | None
) -> dict[int, list[Split]]:
    """Each seed draws its own few labels. Validation and test data stay whole."""
    first = recipe.settings()["training"]["seed"]
    return {
        seed: [
            split._replace(train=few_labels(split.train, n_labels, seed + n)) if n_labels else split
            for n, split in enumerate(splits)
        ]
        for seed in range(first, first + n_seeds)
    }


def runs_by_seed(
    runs: Runs,
    recipe: Recipe,
    plans: Mapping[int, Sequence[Split]],
    name: str,
    *,
    refit: bool = False,
) -> list[list[Run]]:
    return [
        [
            runs.get(
                recipe.changed({SEED: seed}),
                split,
                f"{name}, seed {seed}" if len(plans) > 1 else name,
                refit=refit,
            )
            for split in splits
        ]
        for seed, splits in plans.items()
    ]


def chosen_predictions(folds: Sequence[Run]) -> list[Prediction]:
    return [prediction for run in folds for prediction in run.test[run.chosen_step]]


def _learning_curve(folds: Sequence[Run]) -> dict[int, dict[str, float]]:
    return {
        step: {
            "f1": f1_at_half([prediction for run in folds for prediction in run.dev[step]]),
            "log_loss": fmean(run.loss_at(step) for run in folds),
        }
        for step in folds[0].dev
    }


def pooled_scores(predictions: Sequence[Prediction]) -> dict[str, Any]:
    found = sum(prediction.found_target for prediction in predictions) / len(predictions)
    return {**scores_with_interval(as_scored_words(predictions), THRESHOLD), "target_found": found}
