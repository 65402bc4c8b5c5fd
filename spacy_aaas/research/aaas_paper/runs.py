"""One training run on one split. Finished runs are kept, so that a killed experiment goes on."""

import hashlib
import json
import sys
import time
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import fix_random_seed

from spacy_aaas.errors import later_format
from spacy_aaas.files.writing import make_folder, write_text
from spacy_aaas.network.devices import choose_device
from spacy_aaas.network.windows import LabelledWindow
from spacy_aaas.pipeline.parsing import add_parse
from spacy_aaas.pipeline.storage import read_weights
from spacy_aaas.research.aaas_paper.augmenting import Copies
from spacy_aaas.research.aaas_paper.choosing import FittedRun, Run, f1_at_half
from spacy_aaas.research.aaas_paper.recipe import Recipe
from spacy_aaas.research.aaas_paper.trainees import FrozenBart, HeadAlone, Trainee, WholeModel
from spacy_aaas.training.augmentation.labelling import Judge
from spacy_aaas.training.folds import Split
from spacy_aaas.training.given_targets import Prediction
from spacy_aaas.training.loop import train
from spacy_aaas.training.steps import configured_steps

FORMAT_VERSION = 1


class _Plan(NamedTuple):
    split: Split
    described: dict[str, Any]  # What the run's file is named for.
    path: Path


class Runs:
    """The runs of one experiment. `n_planned` is only for showing progress."""

    def __init__(self, folder: Path, parser: Language, n_planned: int) -> None:
        self._folder, self._parser = make_folder(folder / "runs"), parser
        self._n_planned, self._seen = n_planned, set[Path]()
        self._copies, self._frozen = Copies(parser), dict[str, FrozenBart]()
        print(f"{n_planned} runs. Each is saved in {self._folder} when done.", file=sys.stderr)

    def get(self, recipe: Recipe, split: Split, name: str, *, refit: bool = False) -> Run:
        """With `refit`, the test data is scored by a second model, which learns `dev` too."""
        settings, start = recipe.settings(), time.monotonic()
        plan = self._plan(settings, split)
        is_new = plan.path not in self._seen
        self._seen.add(plan.path)
        label = f"[{len(self._seen)}/{self._n_planned}] {name}, {split.name}"
        run, was_kept = self._run(plan, label)
        if refit:
            whole = Split(f"{split.name}-refit", [*split.train, *split.dev], [], split.test)
            second, was_kept_too = self._run(self._plan(settings, whole), label)
            run, was_kept = Run(run.dev, second.test), was_kept and was_kept_too
        if recipe.procedure().fit_threshold:
            run = FittedRun.of(run)
        if is_new:
            f1 = f1_at_half(run.dev[run.chosen_step])
            outcome = "kept from before" if was_kept else f"{time.monotonic() - start:.0f} s"
            print(f"{label}: validation F1 {100 * f1:.1f} ({outcome})", file=sys.stderr)
        return run

    def _plan(self, settings: Mapping[str, Any], split: Split) -> _Plan:
        described = {"settings": settings, "split": split.name, "data": split.digest()}
        return _Plan(split, described, self._path(described))

    def _run(self, plan: _Plan, label: str) -> tuple[Run, bool]:
        """Also says whether it was kept from before."""
        split, described, path = plan
        if run := _read(path):
            return run, True
        run = self._train(described["settings"], split, label)
        device = choose_device(described["settings"]["component"].get("device", "auto")).type
        stored = {"format_version": FORMAT_VERSION, **described, "device": device, **vars(run)}
        write_text(path, json.dumps(stored))
        return run, False

    def _path(self, described: Mapping[str, Any]) -> Path:
        def named_for(facts: Mapping[str, Any]) -> Path:
            key = hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:16]
            return self._folder / f"{described['split']}-{key}.json"

        settings = described["settings"]
        judge = settings.get("augmentation", {}).get("judge")
        if judge is not None:
            described = {**described, "judge": read_weights(judge).digest()}
        weights, by_name = settings["weights"], named_for(described)
        # Earlier releases knew starting weights by name alone, and shipped other ones.
        if weights is None or (weights != "shipped" and by_name.exists()):
            return by_name
        return named_for({**described, "weights": read_weights(weights).digest()})

    def _train(self, settings: Mapping[str, Any], split: Split, label: str) -> Run:
        add_parse(self._parser, [*split.train, *split.dev, *split.test])
        run = Run({}, {})
        for step, trainee in self._checkpoints(settings, split.train, label):
            run.dev[step], run.test[step] = trainee.predict(split.dev), trainee.predict(split.test)
        return run

    def _checkpoints(
        self, settings: Mapping[str, Any], originals: list[Doc], label: str
    ) -> Iterator[tuple[int, Trainee]]:
        def train_judge() -> Judge:
            plain = {name: value for name, value in settings.items() if name != "augmentation"}
            *_, (_, judge) = self._checkpoints(plain, originals, f"{label}, its judge")
            return judge.judge

        # What a batch takes or leaves as a whole, by its first Doc.
        groups = {doc: [doc] for doc in originals}
        if augmentation := settings.get("augmentation"):
            by_doc = self._copies.of(originals, augmentation, train_judge)
            if augmentation.get("equal_epochs"):
                groups = {doc: [doc, *copies] for doc, copies in zip(groups, by_doc, strict=True)}
            else:
                groups |= {copy: [copy] for copy in chain(*by_doc)}
        trainee, training = self._trainee(settings), settings["training"]
        docs = [*chain(*groups.values())]
        windows = dict(zip(docs, trainee.windows_of(docs), strict=True))

        def windows_of(batch: list[Example]) -> list[LabelledWindow]:
            return [w for eg in batch for doc in groups[eg.reference] for w in windows[doc]]

        steps = configured_steps(windows_of, list(groups), training)
        for step, _ in train(trainee.learner, steps, label):
            if step % training["eval_frequency"] == 0 or step == len(steps):
                yield step, trainee

    def _trainee(self, settings: Mapping[str, Any]) -> Trainee:
        is_frozen = FrozenBart.suits(settings)
        key = repr((settings["component"], settings["weights"]))
        if is_frozen and key not in self._frozen:
            self._frozen = {key: FrozenBart(settings, self._parser.vocab)}
        fix_random_seed(settings["training"]["seed"])
        if is_frozen:
            return HeadAlone(self._frozen[key])
        return WholeModel(settings, self._parser.vocab)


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
    raise later_format(path, stored["format_version"])
