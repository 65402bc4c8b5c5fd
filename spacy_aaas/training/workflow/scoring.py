"""Scores the workflow's model on every test set, and its arguments on gold trees."""

import json
from pathlib import Path

from wasabi import msg

from spacy_aaas.files.writing import write_json
from spacy_aaas.io.docbins import read_docs
from spacy_aaas.pipeline.loading import ModelOptions, generator_in
from spacy_aaas.pipeline.metrics import scores_of
from spacy_aaas.training.argument_accuracy import score_arguments
from spacy_aaas.training.datasets.labelled import read_gold
from spacy_aaas.training.evaluation import evaluate, score_gold_words
from spacy_aaas.training.paraphrase_accuracy import score_paraphrases
from spacy_aaas.training.rewriting import FORMS, as_a_post, rewritten
from spacy_aaas.training.saved_models import load_without_parser
from spacy_aaas.training.score_display import score_table
from spacy_aaas.training.workflow.corpus_choice import CorpusChoice
from spacy_aaas.training.workflow.source_domains import measure_domains
from spacy_aaas.training.workflow.todays_english import measure

MUNCH = "munch/for_generation.csv"


def score(choice_file: Path, model: Path, corpus: Path, todays: Path, output: Path) -> None:
    choice, nlp = CorpusChoice.read(choice_file), load_without_parser(model)
    files = [corpus / "dev.spacy", *sorted(corpus.glob("test/*.spacy"))]
    metrics = evaluate(nlp, ModelOptions(model.as_posix()), {file.stem: file for file in files})
    dev, by_form = read_gold(corpus / "dev.spacy", nlp.vocab), {}
    forms = {name: [rewritten(doc, case) for doc in dev] for name, case in FORMS.items()}
    for name, docs in (forms | {"post": list(map(as_a_post, dev))}).items():
        by_form[name] = scores_of(score_gold_words(nlp, docs), generator_in(nlp).threshold)["f1"]
    trees = {file.stem: read_docs(file, nlp.vocab) for file in sorted(corpus.glob("trees/*.spacy"))}
    metrics["arguments"] = {name: score_arguments(nlp, docs) for name, docs in trees.items()}
    metrics |= {"corpus": choice.corpus, "notice": choice.notice, "validation_f1_by_form": by_form}
    metrics["todays_english"] = {split: measure(nlp, todays, split) for split in ("dev", "test")}
    if generator_in(nlp).shim.checkpoint.domains and choice.corpus == "vua":
        metrics["source_domains"] = measure_domains(nlp, choice.path("lcc"))
        # The ranking is mostly the paraphraser's, which is the same for the small model.
        if MUNCH in choice.checksums and generator_in(nlp).shim.size == "base":
            metrics["paraphrases"] = score_paraphrases(nlp, choice.path(MUNCH))
    write_json(output, metrics)


def summary(metrics_file: Path) -> None:
    metrics = json.loads(metrics_file.read_text(encoding="utf-8"))
    print(score_table(metrics["sets"]))
    for name, roles in metrics["arguments"].items():
        for role, row in roles.items():
            print(f"{name}: {row['accuracy']:.1%} of {row['with_gold']:,} {role}s are right")
    for name, scores in metrics.get("todays_english", {}).get("test", {}).items():
        figures = (
            f"{key} {value:.3f}" for key, value in scores.items() if isinstance(value, float)
        )
        print(f"{name}: {', '.join(figures)}")
    msg.good(f"Trained on {metrics['corpus']}: {metrics['model']['name']}")
    if metrics["notice"]:
        msg.warn(metrics["notice"])
