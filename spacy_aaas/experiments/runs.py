"""One training run on one split. Finished runs are kept, so that a killed experiment goes on."""

import hashlib
import json
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import dot_to_object, load_config, set_dot_to_object
from thinc.api import Config, ConfigValidationError, fix_random_seed
from tqdm import tqdm

from spacy_aaas.augmentation.copies import changes_of
from spacy_aaas.augmentation.reader import check_amounts
from spacy_aaas.augmentation.substitutes import DEFAULT_MODEL, Substitutes
from spacy_aaas.errors import AaasError
from spacy_aaas.experiments.folds import Split
from spacy_aaas.experiments.training import Prediction, examples_of, predict, scores_of, train_steps
from spacy_aaas.files.writing import make_folder, write_text
from spacy_aaas.pipeline.loading import FACTORY
from spacy_aaas.pipeline.parsing import add_parse
from spacy_aaas.pipeline.storage import read_weights

FORMAT_VERSION = 1

PATTERN = f"components.{FACTORY}.model.pattern"
GAMMA = f"components.{FACTORY}.model.gamma"
J, K = "corpora.train.j", "corpora.train.k"


@dataclass(frozen=True)
class Recipe:
    """A training config, and changes to it."""

    path: Path
    overrides: Mapping[str, Any]

    def changed(self, overrides: Mapping[str, Any]) -> "Recipe":
        return Recipe(self.path, {**self.overrides, **overrides})

    def config(self) -> Config:
        try:
            config = load_config(self.path)
            for key, value in self.overrides.items():
                dot_to_object(config, key)
                set_dot_to_object(config, key, value)
            return config
        except KeyError:
            raise AaasError(f"{self.path} has no setting {key}.") from None
        except OSError:
            raise AaasError(f"{self.path}: no such config file.") from None
        except (ConfigValidationError, UnicodeError) as error:
            raise AaasError(f"{self.path}: {' '.join(str(error).split())}") from None

    def settings(self) -> dict[str, Any]:
        """All of the config that decides a run's result."""
        config = self.config().interpolate()
        try:
            component, reader = config["components"][FACTORY], config["corpora"]["train"]
            names = ("seed", "dropout", "max_steps", "eval_frequency", "batcher", "optimizer")
            settings = {
                "component": {key: value for key, value in component.items() if key != "factory"},
                "training": {name: config["training"][name] for name in names},
                "parser": config["paths"]["parser"],
                "weights": config["initialize"]["components"][FACTORY]["weights"],
            }
        except KeyError as error:
            raise AaasError(f"{self.path} has no {error}. Start from a file in configs/.") from None
        if min(config["training"]["max_steps"], config["training"]["eval_frequency"]) < 1:
            raise AaasError(f"{self.path}: max_steps and eval_frequency must be 1 or more.")
        j, k = reader.get("j", 0), reader.get("k", 0)
        check_amounts(j, k)
        if j and k:
            model, seed = reader.get("model", DEFAULT_MODEL), reader.get("seed", 0)
            settings["augmentation"] = {"j": j, "k": k, "model": model, "seed": seed}
        return settings


@dataclass(frozen=True)
class Run:
    """Predictions at every checkpoint, by step."""

    dev: dict[int, list[Prediction]]
    test: dict[int, list[Prediction]]

    @property
    def chosen_step(self) -> int:
        """The best on validation data, and the latest of equals."""
        return max(self.dev, key=lambda step: (scores_of(self.dev[step])["f1"], step))


class Runs:
    """The runs of one experiment. `n_planned` is only for showing progress."""

    def __init__(self, folder: Path, parser: Language, n_planned: int) -> None:
        self._folder, self._parser = make_folder(folder / "runs"), parser
        self._n_planned, self._seen = n_planned, set[Path]()
        print(f"{n_planned} runs. Each is saved in {self._folder} when done.", file=sys.stderr)

    def get(self, recipe: Recipe, split: Split, name: str) -> Run:
        settings = recipe.settings()
        described = {"settings": settings, "split": split.name, "data": split.digest()}
        path, start = self._path(described), time.monotonic()
        is_new = path not in self._seen
        self._seen.add(path)
        label = f"[{len(self._seen)}/{self._n_planned}] {name}, {split.name}"
        run, outcome = _read(path), "kept from before"
        if run is None:
            run = self._train(settings, split, label)
            stored = {"format_version": FORMAT_VERSION, **described, **vars(run)}
            write_text(path, json.dumps(stored))
            outcome = f"{time.monotonic() - start:.0f} s"
        if is_new:
            f1 = scores_of(run.dev[run.chosen_step])["f1"]
            print(f"{label}: validation F1 {100 * f1:.1f} ({outcome})", file=sys.stderr)
        return run

    def _path(self, described: Mapping[str, Any]) -> Path:
        def named_for(facts: Mapping[str, Any]) -> Path:
            key = hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:16]
            return self._folder / f"{described['split']}-{key}.json"

        weights, by_name = described["settings"]["weights"], named_for(described)
        # Earlier releases knew starting weights by name alone, and shipped other ones.
        if weights is None or (weights != "shipped" and by_name.exists()):
            return by_name
        return named_for({**described, "weights": read_weights(weights).digest()})

    def _train(self, settings: Mapping[str, Any], split: Split, label: str) -> Run:
        add_parse(self._parser, [*split.train, *split.dev, *split.test])
        docs, training = [*split.train, *self._copies(settings, split.train)], settings["training"]
        fix_random_seed(training["seed"])
        nlp = spacy.blank("en", vocab=self._parser.vocab)
        # Compiling each checkpoint to int8 would take longer than scoring it does.
        generator: Any = nlp.add_pipe(FACTORY, config={**settings["component"], "runtime": "torch"})
        generator.initialize(
            lambda: examples_of([nlp.make_doc("")]), nlp=nlp, weights=settings["weights"]
        )
        run, n_steps = Run({}, {}), training["max_steps"]
        steps = train_steps(nlp, docs, training, seed=training["seed"])
        for step in tqdm(steps, label, n_steps, leave=False, disable=None):
            if step % training["eval_frequency"] == 0 or step == n_steps:
                run.dev[step], run.test[step] = predict(nlp, split.dev), predict(nlp, split.test)
        return run

    def _copies(self, settings: Mapping[str, Any], docs: list[Doc]) -> list[Doc]:
        if "augmentation" not in settings:
            return []
        amounts = dict(settings["augmentation"])
        source = Substitutes(amounts.pop("model"))
        by_doc = changes_of(docs, self._parser, source, **amounts)
        return [c.copy_with(word) for changes in by_doc for c in changes for word in c.substitutes]


def _read(path: Path) -> Run | None:
    """A file that is missing or damaged is a run to make again."""
    try:
        stored = json.loads(path.read_bytes())
        if stored["format_version"] == FORMAT_VERSION:
            dev, test = (
                {int(step): [Prediction(*p) for p in rows] for step, rows in stored[part].items()}
                for part in ("dev", "test")
            )
            return Run(dev, test)
    except (OSError, ValueError, KeyError, TypeError):
        return None
    raise AaasError(f"{path} has format {stored['format_version']}. Upgrade spacy-aaas.")
