import csv
import json
import shutil
from dataclasses import replace
from itertools import chain, product
from pathlib import Path

import numpy as np
import pytest
import spacy
from barts import ROOT, random_checkpoint
from helpers import gold_doc
from scipy.special import expit
from spacy.util import load_config, registry

from spacy_aaas.network.optimizing import Update
from spacy_aaas.pipeline.metrics import ScoredWord, scores_with_interval
from spacy_aaas.pipeline.parsing import add_parse
from spacy_aaas.research.aaas_paper import runs
from spacy_aaas.research.aaas_paper.choosing import FittedRun, Run, f1_at_half
from spacy_aaas.research.aaas_paper.trainees import FrozenBart, HeadAlone, WholeModel
from spacy_aaas.training.augmentation.substitutes import Substitutes
from spacy_aaas.training.calibration import best_f1
from spacy_aaas.training.folds import folds_of
from spacy_aaas.training.given_targets import Prediction, as_scored_words
from spacy_aaas.training.workflow.configuration import write_variants

MODEL = "components.metaphor_generator.model"
HEAD_ALONE = f"--set={MODEL}.heads_only=true"
NOUNS = [
    "man",
    "woman",
    "dog",
    "cat",
    "child",
    "bird",
    "farmer",
    "teacher",
    "nurse",
    "driver",
    "singer",
    "baker",
]


@pytest.fixture
def experiment(cli, parser, tiny_bart, tiny_roberta):
    """One verb is always a metaphor and the other never, so a tiny BART can learn it."""
    verbs = {"soared": 1, "slept": 0}
    rows = [
        f"The {n} {v} {t}.,{v},{verbs[v]}" for n, v, t in product(NOUNS, verbs, ("today", "again"))
    ]
    Path("labels.csv").write_text("\n".join(["sentence,word,label", *rows]))
    settings = {"paths.base": tiny_bart, "corpora.train.model": tiny_roberta}
    settings |= {"corpora.train.judge": "null"}
    settings |= {"training.max_steps": 30, "training.eval_frequency": 15}
    settings |= {"training.optimizer.learn_rate.initial_rate": 0.01}
    common = [ROOT / "configs/cpu/moh-x.cfg", "labels.csv", "-o", "out", "--folds", 3]
    common += [f"--set={key}={value}" for key, value in settings.items()]
    return lambda command, *more: cli(command, *common, *more)


def table(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


@pytest.mark.slow
def test_cross_validation_predicts_each_item_once_and_resumes(experiment):
    code, _, err = experiment("cross-validate")
    assert (code, err[:7]) == (0, "3 runs.")
    scores, predictions = (
        json.loads(Path("out/scores.json").read_text()),
        table("out/predictions.csv"),
    )
    assert (
        len({row["sentence"] for row in predictions}) == len(predictions) == scores["targets"] == 48
    )
    assert 0.9 < scores["f1"] <= scores["f1_of_best_checkpoints_on_test"]

    lost, damaged, _ = sorted(Path("out/runs").iterdir())
    lost.unlink()
    damaged.write_text(damaged.read_text()[:100])
    assert experiment("cross-validate")[2].count("kept from before") == 1
    assert table("out/predictions.csv") == predictions


def test_a_given_target_counts_as_found_even_if_it_is_punctuation(experiment):
    rows = [f'The {noun} {verb} .,"[0, 0, 1, 0]"' for noun in NOUNS for verb in ("soared", "sank")]
    Path("labels.csv").write_text("\n".join(["sentence,label_seq", *rows]))
    code, out, err = experiment("cross-validate", "--set=training.max_steps=1")
    assert code == 0, err
    assert "." in {row["word"] for row in table("out/predictions.csv")}
    assert "Target found: 100.0%" in out


def test_the_search_goes_by_stages_and_never_sees_a_test_fold(experiment, monkeypatch):
    pytest.importorskip("matplotlib", reason="the research extra is not installed")
    space = ["--patterns", "T*-L,S*-T*-O*-L", "-j", "0,1", "-k", "1", "--gamma", "0.5"]
    space += [f"--set={MODEL}.extract_given=true"]
    code, _, err = experiment("search", *space, "--set=training.max_steps=4")
    assert (code, err[:7]) == (0, "4 runs.")
    rows = table("out/search.csv")
    assert [row["stage"] for row in rows] == ["pattern"] * 2 + ["j and k"] * 2 + ["gamma"] * 2
    assert [row["j"] for row in rows[:4]] == ["0", "0", "0", "1"]
    best, config = max(rows, key=lambda row: float(row["f1"])), load_config("out/best.cfg")
    model = config["components"]["metaphor_generator"]["model"]
    assert (model["pattern"], config["corpora"]["train"]["j"]) == (best["pattern"], int(best["j"]))
    assert Path("out/search.png").read_bytes()[:4] == b"\x89PNG"
    stored = [json.loads(path.read_text()) for path in Path("out/runs").iterdir()]
    assert [run["test"] for run in stored] == [{"4": []}] * 4

    monkeypatch.setattr(runs.Runs, "_train", lambda *_: pytest.fail("a run was repeated"))
    assert experiment("search", *space, "--set=training.max_steps=4")[0] == 0


def test_the_search_skips_gamma_where_every_slot_is_given(experiment):
    pytest.importorskip("matplotlib", reason="the research extra is not installed")
    code, _, err = experiment("search", "--patterns", "T*-L,T*-S*-O*-L", "-j", 0, HEAD_ALONE)
    assert (code, err[:7], len(list(Path("out/runs").iterdir()))) == (0, "2 runs.", 2)
    assert "Gamma was not searched" in err


def test_seeds_share_their_test_folds_and_each_draws_its_own_few_labels(experiment, monkeypatch):
    splits, train = [], runs.Runs._train
    monkeypatch.setattr(runs.Runs, "_train", lambda *a: splits.append(a[2]) or train(*a))
    code, out, err = experiment("cross-validate", HEAD_ALONE, "--seeds", 2, "--labels", 20)
    assert (code, err[:7]) == (0, "6 runs.")
    for first, second in zip(splits[:3], splits[3:], strict=True):
        assert (first.dev, first.test) == (second.dev, second.test)
        assert len(first.train) == len(second.train) == 20
        assert set(first.train) != set(second.train)
    scores = json.loads(Path("out/scores.json").read_text())
    assert scores["f1"] == scores["f1_by_seed"][0] > 0.9
    assert f"Mean of 2 seeds: {50 * sum(scores['f1_by_seed']):.1f}" in out
    assert list(scores["validation_by_step"]) == ["15", "30"]
    assert "which is under 99" in experiment("cross-validate", "--labels", 99)[2]


def test_a_refit_learns_the_validation_data_too_and_alone_scores_the_test_data(
    experiment, monkeypatch
):
    trained, refit = [], (HEAD_ALONE, "--set=experiment.refit=true")

    def train(_, settings, split, label):
        trained.append(split)
        dev, test = (
            [Prediction(doc.text, "w", 0, True, len(split.train) / 100, True) for doc in docs]
            for docs in (split.dev, split.test)
        )
        return Run({1: dev}, {1: test})

    monkeypatch.setattr(runs.Runs, "_train", train)
    assert experiment("cross-validate", *refit, "--set=experiment.fit_threshold=false")[0] == 0
    for first, second in zip(trained[::2], trained[1::2], strict=True):
        assert (second.train, second.test) == (first.train + first.dev, first.test)
    assert {row["score"] for row in table("out/predictions.csv")} == {"0.32"}
    assert experiment("cross-validate", *refit)[2].count("kept from before") == 3

    trained.clear()
    assert experiment("cross-validate", *refit, "--labels", 20)[0] == 0
    assert [len(split.train) for split in trained] == [20] * 3


@pytest.mark.parametrize("start", ["null", "start"])
def test_a_head_on_stored_features_scores_as_it_does_in_the_whole_model(
    tiny_bart, parser, tmp_path, monkeypatch, start
):
    monkeypatch.chdir(tmp_path)
    Path("start").write_bytes(random_checkpoint(tiny_bart).to_bytes())
    paths = {"paths.base": str(tiny_bart), "paths.weights": None if start == "null" else start}
    settings = runs.Recipe(ROOT / "configs/cpu/trofi.cfg", paths).settings()
    docs = [gold_doc(parser, text) for text in ("Prices M_soared again .", "A cat M_ate it")]
    add_parse(parser, docs)
    alone, whole = HeadAlone(FrozenBart(settings, parser.vocab)), WholeModel(settings, parser.vocab)
    whole.learner.network.label_head.load_state_dict(alone.learner.network.state_dict())
    for trainee in (alone, whole):
        for _ in range(5):
            trainee.learner.add_gradients([*chain(*trainee.windows_of(docs))], dropout=0.0)
            trainee.learner.step(Update(learn_rate=0.003, max_norm=0))
    scores = [p.score for p in whole.predict(docs)]
    assert [p.score for p in alone.predict(docs)] == pytest.approx(scores, abs=0.005)
    assert (scores[3], max(scores) - min(scores[:3]) > 0.05) == (0, True)


@pytest.mark.parametrize(("equal_epochs", "n_windows"), [("true", 32), ("false", 16)])
def test_at_equal_epochs_copies_join_their_originals_batch(
    experiment, monkeypatch, equal_epochs, n_windows
):
    sizes, train = set(), runs.train
    monkeypatch.setattr(runs, "train", lambda *a: sizes.add(len(a[1][0].labelled)) or train(*a))
    settings = {"j": 1, "k": 1, "labels": "paper", "mask_target": "false"}
    changes = [f"--set=corpora.train.{name}={value}" for name, value in settings.items()]
    changes.append(f"--set=experiment.equal_epochs={equal_epochs}")
    monkeypatch.setattr(Substitutes, "of", lambda _, gaps: [["walked", "now", "A"]] * len(gaps))
    code, _, err = experiment("cross-validate", HEAD_ALONE, *changes)
    assert (code, sizes) == (0, {n_windows}), err


@pytest.mark.parametrize("seed", range(3))
def test_a_fitted_threshold_recovers_scores_that_run_low(seed):
    random = np.random.default_rng(seed)

    def predictions(n):
        logits = random.normal(0, 2, n)
        pairs = zip(random.random(n) < expit(logits), expit(logits - 3), strict=True)
        return [Prediction(str(i), "w", 0, bool(g), s, True) for i, (g, s) in enumerate(pairs)]

    noise = [p._replace(score=random.random()) for p in predictions(300)]
    run = Run({1: predictions(300), 2: noise}, {1: predictions(2000), 2: noise})
    fitted = FittedRun.of(run)
    assert fitted.chosen_step == 1
    best = best_f1(as_scored_words(run.test[1]))
    assert f1_at_half(run.test[1]) + 0.3 < best < f1_at_half(fitted.test[1]) + 0.02


def test_runs_are_made_again_when_their_starting_weights_change(experiment, tiny_bart):
    def runs_kept():
        quick = "--set=training.max_steps=1", "--set=paths.weights=start"
        code, _, err = experiment("cross-validate", *quick)
        assert code == 0, err
        return err.count("kept from before")

    weights = random_checkpoint(tiny_bart)
    Path("start").write_bytes(weights.to_bytes())
    assert (runs_kept(), runs_kept()) == (0, 3)
    retrained = {name: tensor / 2 for name, tensor in weights.tensors.items()}
    Path("start").write_bytes(replace(weights, tensors=retrained).to_bytes())
    assert runs_kept() == 0


def test_runs_stored_in_format_1_still_open():
    run = runs._read(ROOT / "tests/released/earlier/run-v1.json")
    assert (run.chosen_step, run.test[1][0].word, run.test[1][0].score) == (1, "faded", 0.75)


@pytest.mark.parametrize(
    "setting",
    ["training.max_stepz=1", "max_steps", "corpora.train.k=-1", "experiment.fit_threshold=yes"],
)
def test_a_wrong_setting_stops_before_any_run(experiment, setting):
    code, _, err = experiment("cross-validate", "--set", setting)
    assert (code, len(err.splitlines()), Path("out").exists()) == (1, 1, False)


@pytest.mark.parametrize(("seed", "own_validation"), [(0, False), (1, True), (2, True)])
def test_a_repeated_sentence_stays_in_one_part_of_one_fold(seed, own_validation):
    nlp = spacy.blank("en")
    forms = "Hope {} M_faded", "hope {} faded ."
    docs = [gold_doc(nlp, form.format(n)) for n in range(40) for form in forms]
    splits = folds_of(docs, 10, seed, own_validation=own_validation)
    assert sorted(id(doc) for split in splits for doc in split.test) == sorted(map(id, docs))
    for _, *parts in splits:
        assert sum(len({doc[1].text for doc in part}) for part in parts) == 40


def test_repeating_words_in_their_sentences_does_not_narrow_the_interval():
    def f1_interval(*columns):
        words = [ScoredWord(g, float(p), sentence=s) for g, p, s in zip(*columns, strict=True)]
        return scores_with_interval(words, 0.5)["f1_interval"]

    gold, predicted = [True, True, False, False] * 25, [True, False, True, False] * 25
    low, high = f1_interval(gold, predicted, range(100))
    assert low < 0.42 < 0.58 < high
    assert f1_interval(gold * 9, predicted * 9, [*range(100)] * 9) == pytest.approx((low, high))


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("configs/*/*.cfg")), ids=lambda p: p.parent.name + p.stem
)
def test_every_config_builds_its_component_and_its_optimizer(path):
    settings = runs.Recipe(path, {}).settings()
    spacy.blank("en").add_pipe("metaphor_generator", config=settings["component"])
    optimizer, rates = registry.resolve(settings["training"])["optimizer"], []
    for _ in range(settings["training"]["max_steps"]):
        optimizer.step_schedules()
        rates.append(optimizer.learn_rate)
    given = settings["training"]["optimizer"]["learn_rate"]
    assert max(rates) == pytest.approx(given.get("max_rate") or given["initial_rate"])
    assert rates[-1] == pytest.approx(given.get("min_rate", 0))


def test_the_configs_are_the_default_with_their_listed_changes(tmp_path):
    shutil.copytree(ROOT / "configs", tmp_path, dirs_exist_ok=True)
    for path in tmp_path.glob("*/*.cfg"):
        path.unlink()
    write_variants(tmp_path)
    for path in ROOT.glob("configs/*/*.cfg"):
        assert load_config(tmp_path / path.parent.name / path.name) == load_config(path)
