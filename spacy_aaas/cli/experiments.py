"""`spacy-aaas cross-validate` and `spacy-aaas search`."""

import json
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from spacy_aaas.errors import AaasError, missing_extra
from spacy_aaas.files.wording import listed, percent

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

    from spacy_aaas.research.aaas_paper.recipe import Recipe
    from spacy_aaas.training.folds import Split

ConfigFile = Annotated[Path, Argument(help="A training config, from configs/.", readable=False)]
Data = Annotated[Path, Argument(help="A .spacy file, or a file of labels.", readable=False)]
Folder = Annotated[Path, Option("--output", "-o", help="A folder for the runs and the results.")]
Folds = Annotated[int, Option(min=2, help="How many folds the data is cut into.")]
Settings = Annotated[
    list[str] | None,
    Option("--set", help="Change the config: training.max_steps=50. May be repeated."),
]


def cross_validate(
    config: ConfigFile,
    data: Data,
    output: Folder,
    folds: Folds = 10,
    settings: Settings = None,
    seeds: Annotated[int, Option(min=1, help="How many times to train on each fold.")] = 1,
    labels: Annotated[
        int | None,
        Option(min=1, help="Train on this many of each fold's labels.", show_default="all"),
    ] = None,
) -> None:
    """Train and test on each fold, and pool the predictions. A killed run resumes."""
    from spacy_aaas.research.aaas_paper import cross_validation
    from spacy_aaas.training.score_display import score_table

    recipe, parser, docs = _prepare(config, settings, data)
    scores = cross_validation.cross_validate(
        recipe, _folds(recipe, docs, folds), parser, output, n_seeds=seeds, n_labels=labels
    )
    print(score_table({f"{data.name}, {folds} folds": scores}))
    print(f"F1: {percent(scores['f1'], scores['f1_interval'])}")
    if seeds > 1:
        by_seed = scores["f1_by_seed"]
        print(
            f"Mean of {seeds} seeds: {percent(fmean(by_seed))} ({', '.join(map(percent, by_seed))})"
        )
    print(f"Target found: {percent(scores['target_found'])}%")
    best = percent(scores["f1_of_best_checkpoints_on_test"])
    print(f"F1 with checkpoints chosen on the test folds, which runs high: {best}")
    print(f"Wrote scores.json and predictions.csv in {output}.")


def search(
    config: ConfigFile,
    data: Data,
    output: Folder,
    dev: Annotated[
        Path | None, Option(help="Validation data.", show_default="parts of DATA, by folds")
    ] = None,
    folds: Folds = 10,
    use_folds: Annotated[int, Option(min=1, help="How many of the folds to train on.")] = 1,
    patterns: Annotated[
        str | None, Option(help="Patterns, between commas.", show_default="the paper's eight")
    ] = None,
    j: Annotated[
        str, Option("--j", "-j", help="Numbers of words to mask. 0 is always tried.")
    ] = "1,2",
    k: Annotated[str, Option("--k", "-k", help="Numbers of substitutes.")] = "1,2",
    gamma: Annotated[str, Option(help="Values of gamma to try last.")] = "0,0.01,0.1,1",
    settings: Settings = None,
) -> None:
    """Choose the pattern, then j and k, then gamma, on validation data. A killed run resumes."""
    from wasabi import table

    from spacy_aaas.research.aaas_paper import search as algorithm
    from spacy_aaas.training.datasets.labelled import read_gold
    from spacy_aaas.training.folds import Split

    try:
        from spacy_aaas.research.aaas_paper.search_plot import plot_search
    except ImportError:
        raise missing_extra("spacy-aaas search", "research") from None

    space = algorithm.Space(
        listed([patterns or ""]) or algorithm.PAPER_PATTERNS,
        js=_numbers("--j", j, int),
        ks=_numbers("--k", k, int),
        gammas=_numbers("--gamma", gamma, float),
    )
    recipe, parser, docs = _prepare(config, settings, data)
    if dev:
        splits = [Split("dev", docs, read_gold(dev, parser.vocab), [])]
    else:
        splits = _folds(recipe, docs, folds)[:use_folds]
    best, trials = algorithm.search(recipe, splits, space, parser, output)
    plot_search(trials, output / "search.png")
    rows = [
        (stage, str(setting), percent(s["f1"], s["f1_interval"]), percent(s["target_found"]))
        for stage, setting, s in trials
    ]
    header = ["Stage", "Setting", f"F1 on {trials[0].scores['targets']:,} targets", "Target found"]
    print(table(rows, header=header, divider=True, max_col=50))
    print(f"Best: {best}. Wrote best.cfg, search.csv and search.png in {output}.")


def _prepare(
    config: Path, settings: list[str] | None, data: Path
) -> tuple["Recipe", "Language", list["Doc"]]:
    from spacy_aaas.pipeline.parsing import load_parser
    from spacy_aaas.research.aaas_paper.recipe import Recipe
    from spacy_aaas.training.datasets.labelled import read_gold

    recipe = Recipe(config, dict(map(_override, settings or ())))
    parser = load_parser(recipe.settings()["parser"])
    return recipe, parser, read_gold(data, parser.vocab)


def _folds(recipe: "Recipe", docs: list["Doc"], n_folds: int) -> list["Split"]:
    from spacy_aaas.training.folds import folds_of

    seed, procedure = recipe.settings()["training"]["seed"], recipe.procedure()
    return folds_of(docs, n_folds, seed, own_validation=procedure.own_validation)


def _override(setting: str) -> tuple[str, Any]:
    key, equals, value = setting.partition("=")
    if not equals or "." not in key:
        raise AaasError(f'--set takes the form section.key=value, not "{setting}".')
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value


def _numbers(option: str, text: str, kind: Callable[[str], Any]) -> list[Any]:
    try:
        return [kind(part) for part in listed([text])]
    except ValueError:
        raise AaasError(f'{option} takes numbers between commas, not "{text}".') from None
