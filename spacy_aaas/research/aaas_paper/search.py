"""The paper's Algorithm 1: the pattern first, then j and k, on validation data only."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language

from spacy_aaas.errors import AaasError
from spacy_aaas.files.spreadsheets import write_sheet
from spacy_aaas.files.writing import write_text
from spacy_aaas.network.patterns import Pattern
from spacy_aaas.research.aaas_paper.cross_validation import pooled_scores
from spacy_aaas.research.aaas_paper.recipe import GAMMA, PATTERN, J, K, Recipe, trains_pointers
from spacy_aaas.research.aaas_paper.runs import Runs
from spacy_aaas.training.augmentation.reader import check_amounts
from spacy_aaas.training.folds import Split

PAPER_PATTERNS = (
    *("T*-S-O-L", "T-S-O-L", "T*-S*-O-L", "T*-S*-O*-L"),
    *("S-T-O-L", "S*-T-O-L", "S*-T*-O-L", "S*-T*-O*-L"),
)


@dataclass(frozen=True)
class Space:
    patterns: Sequence[str]
    js: Sequence[int]
    ks: Sequence[int]
    gammas: Sequence[float]

    def __post_init__(self) -> None:
        for pattern in self.patterns:
            Pattern.parse(pattern)
        for j, k in product(self.js, self.ks):
            check_amounts(j, k)
        if min(self.gammas, default=0) < 0:
            raise AaasError("gamma must be 0 or more.")


class Setting(NamedTuple):
    pattern: str
    j: int
    k: int
    gamma: float

    def __str__(self) -> str:
        return f"{self.pattern} j={self.j} k={self.k} gamma={self.gamma}"

    def applied_to(self, recipe: Recipe) -> Recipe:
        return recipe.changed(dict(zip((PATTERN, J, K, GAMMA), self, strict=True)))


class Trial(NamedTuple):
    stage: str
    setting: Setting
    scores: dict[str, Any]


def search(
    recipe: Recipe, splits: Sequence[Split], space: Space, parser: Language, output: Path
) -> tuple[Setting, list[Trial]]:
    """Writes best.cfg and search.csv. A tie goes to the setting that was tried first."""
    model = recipe.settings()["component"].get("model", {})
    gamma = model.get("gamma", 0.25)
    patterns = list(dict.fromkeys(space.patterns))
    amounts = [(j, k) for j, k in dict.fromkeys(product(space.js, space.ks)) if j and k]
    # Gamma weighs the pointers' loss, so where there is none its runs cannot differ.
    gammas = {
        pattern: sorted(set(space.gammas) - {gamma})
        if trains_pointers({**model, "pattern": pattern})
        else []
        for pattern in patterns
    }
    n_settings = len(patterns) + len(amounts) + max(map(len, gammas.values()))
    runs = Runs(output, parser, n_settings * len(splits))
    trials: list[Trial] = []

    def best_of(stage: str, settings: Sequence[Setting]) -> Setting:
        for setting in settings:
            # The test folds are withheld, so that no run can see them.
            blind = (split._replace(test=[]) for split in splits)
            made = [runs.get(setting.applied_to(recipe), split, str(setting)) for split in blind]
            predictions = [p for run in made for p in run.dev[run.chosen_step]]
            trials.append(Trial(stage, setting, pooled_scores(predictions)))
        return max(trials[-len(settings) :], key=lambda trial: trial.scores["f1"]).setting

    best = best_of("pattern", [Setting(pattern, 0, 0, gamma) for pattern in patterns])
    best = best_of("j and k", [best, *(best._replace(j=j, k=k) for j, k in amounts)])
    best = best_of("gamma", [best, *(best._replace(gamma=other) for other in gammas[best.pattern])])
    if not gammas[best.pattern] and set(space.gammas) - {gamma}:
        print(f"Gamma was not searched: {best.pattern} generates no slot.", file=sys.stderr)
    config = best.applied_to(recipe).config()
    write_text(output / "best.cfg", config.to_str(interpolate=False) + "\n")
    header = ["stage", *Setting._fields, "targets", "f1", "f1_from", "f1_to", "target_found"]
    rows = [
        (stage, *setting, s["targets"], s["f1"], *s["f1_interval"], s["target_found"])
        for stage, setting, s in trials
    ]
    write_sheet(output / "search.csv", header, rows)
    return best, trials
