"""Measures what each way of labelling the augmenter's copies gains, by the number of labels."""

from pathlib import Path
from statistics import fmean
from typing import Any

from wasabi import table

from spacy_aaas.files.wording import percent
from spacy_aaas.files.writing import write_json
from spacy_aaas.pipeline.loading import FACTORY
from spacy_aaas.pipeline.parsing import load_parser
from spacy_aaas.research.aaas_paper.choosing import f1_at_half
from spacy_aaas.research.aaas_paper.cross_validation import (
    chosen_predictions,
    runs_by_seed,
    seeded_splits,
)
from spacy_aaas.research.aaas_paper.recipe import J, K, Recipe
from spacy_aaas.research.aaas_paper.runs import FORMAT_VERSION, Runs
from spacy_aaas.training.datasets.labelled import read_gold
from spacy_aaas.training.folds import folds_of

_N_SEEDS, _N_FOLDS = 3, 10
_STEPS_BY_LABELS = {100: 60, 300: 100, 1000: 240}
# What each changes in the config.
_RULES: dict[str, dict[str, Any]] = {
    "no copies": {J: 0},
    "literal": {"corpora.train.labels": "paper", "corpora.train.weight": 1.0},
    "own judge agrees": {"corpora.train.labels": "agreed", "corpora.train.judge": None},
    "as configured": {},
}


def measure(config: Path, data: Path, output: Path, parser: str, k: str, use_folds: str) -> None:
    """Only the label head learns, since this takes hundreds of runs."""
    changes = {f"components.{FACTORY}.model.heads_only": True, J: 1, K: int(k)}
    recipe, nlp = Recipe(config, changes), load_parser(parser)
    seed, docs = recipe.settings()["training"]["seed"], read_gold(data, nlp.vocab)
    splits = folds_of(docs, _N_FOLDS, seed, own_validation=True)[: int(use_folds)]
    recipes: dict[int | None, Recipe] = {
        n_labels: recipe.changed(_schedule(n_steps))
        for n_labels, n_steps in _STEPS_BY_LABELS.items()
        if n_labels < len(splits[0].train)
    }
    recipes[None] = recipe
    runs = Runs(output, nlp, len(recipes) * len(_RULES) * _N_SEEDS * len(splits))
    f1: dict[str, dict[str, list[float]]] = {}
    for n_labels, sized in recipes.items():
        plans, size = seeded_splits(sized, splits, _N_SEEDS, n_labels), str(n_labels or "all")
        f1[size] = {
            rule: [
                f1_at_half(chosen_predictions(folds))
                for folds in runs_by_seed(runs, sized.changed(change), plans, f"{size}, {rule}")
            ]
            for rule, change in _RULES.items()
        }
    scores = {"settings": recipe.settings(), "folds": len(splits), "f1_by_seed": f1}
    write_json(output / "scores.json", {"format_version": FORMAT_VERSION, **scores})
    rows = [(size, *(percent(fmean(each)) for each in row.values())) for size, row in f1.items()]
    print(table(rows, header=["Labels", *_RULES], divider=True))


def _schedule(n_steps: int) -> dict[str, int]:
    return {
        "training.max_steps": n_steps,
        "training.eval_frequency": n_steps // 4,
        "training.optimizer.learn_rate.warmup_steps": n_steps // 20,
    }
