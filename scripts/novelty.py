"""Fits a calibrated pipeline's novelty layer to people's scores, and measures it."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
from step import Choice, load_without_parser, run

from spacy_aaas.datasets import vua
from spacy_aaas.datasets.novelty import read_novelty
from spacy_aaas.datasets.subclasses import read_units
from spacy_aaas.experiments.evaluation import FORMAT_VERSION
from spacy_aaas.experiments.novelty import features_of, fit_novelty, spearman
from spacy_aaas.files.tables import read_rows
from spacy_aaas.lexicon.lemmas import lemma_of
from spacy_aaas.pipeline.loading import generator_in
from spacy_aaas.pipeline.storage import WEIGHTS_FILE, read_weights
from spacy_aaas.runtime.novelty import NoveltyLayer

SCORES = "vuamc-novelty/vuamc_novelty.csv"
FREQUENCIES = "brysbaert/Concreteness_ratings_Brysbaert_et_al_BRM.txt"


def main(choice_file: Path, model: Path, output: Path, metrics: Path) -> None:
    choice = Choice.read(choice_file)
    shutil.rmtree(output, ignore_errors=True)
    shutil.copytree(model, output)
    scores: dict[str, object] = {"format_version": FORMAT_VERSION}
    if {SCORES, FREQUENCIES, "vuamc-fine/News.csv"} <= choice.checksums.keys():
        scores |= _fit(choice, output)
        print(json.dumps(scores, indent=2))
    else:
        print("This corpus has no novelty scores, so the model will give None for novelty.")
    metrics.write_text(json.dumps(scores, indent=2) + "\n", encoding="utf-8")


def _fit(choice: Choice, model: Path) -> dict[str, object]:
    seen, unseen = (
        vua.read_marked(choice.path(f"vua/vuamc_corpus_{n}.csv")) for n in ("train", "test")
    )
    units = read_units(choice.path("vuamc-fine"))
    rated, n_unjoined = read_novelty(choice.path(SCORES), (seen | unseen).values(), units)
    nlp = load_without_parser(model)
    features, gold = features_of(nlp, rated), np.array([each.novelty for each in rated])
    is_test = np.array([each.sentence.id in unseen for each in rated])
    is_dev = np.array([each.sentence.id[0] in vua.VALIDATION_TEXTS for each in rated])
    tensors = fit_novelty(features[~is_test], gold[~is_test], is_dev[~is_test])
    weights = model / generator_in(nlp).name / WEIGHTS_FILE
    weights.write_bytes(replace(read_weights(str(model)), novelty=tensors).to_bytes())

    rows = read_rows(choice.path(FREQUENCIES), ["word", "subtlex"])
    counts = {row["word"].lower(): int(row["subtlex"]) for row in rows}
    words = [each.sentence.words[each.position].lower() for each in rated]
    rarity = np.array([-max(counts.get(word, 0), counts.get(lemma_of(word), 0)) for word in words])
    return {
        "scores_not_joined": n_unjoined,
        "training_scores": int((~is_test).sum()),
        "test_scores": int(is_test.sum()),
        "spearman": spearman(NoveltyLayer(tensors)(features[is_test]), gold[is_test]),
        "spearman_of_word_frequency": spearman(rarity[is_test], gold[is_test]),
    }


if __name__ == "__main__":
    run(main)
