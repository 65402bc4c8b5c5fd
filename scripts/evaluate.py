"""Scores a pipeline on every test set of a corpus, and its arguments on gold trees."""

import json
from pathlib import Path

from step import Choice, load_without_parser, run

from spacy_aaas.datasets.docbins import read_docs
from spacy_aaas.datasets.labelled import read_gold
from spacy_aaas.experiments.arguments import score_arguments
from spacy_aaas.experiments.calibration import reliability
from spacy_aaas.experiments.evaluation import FORMAT_VERSION, predict_outcomes, scores_with_interval
from spacy_aaas.experiments.forms import FORMS, rewritten
from spacy_aaas.experiments.tables import breakdown_table
from spacy_aaas.pipeline.loading import Options, describe, generator_in
from spacy_aaas.pipeline.scorer import summarise


def main(choice_file: Path, model: Path, corpus: Path, output: Path) -> None:
    choice, nlp = Choice.read(choice_file), load_without_parser(model)
    sets, arguments = {}, {}
    for file in [corpus / "dev.spacy", *sorted(corpus.glob("test/*.spacy"))]:
        outcomes = predict_outcomes(nlp, read_gold(file, nlp.vocab))
        sets[file.stem] = scores_with_interval(outcomes, generator_in(nlp).threshold)
        sets[file.stem]["content_words"] = reliability(outcomes)
        print(file, breakdown_table(sets[file.stem]), sep="\n", flush=True)
    dev, forms = read_gold(corpus / "dev.spacy", nlp.vocab), {}
    for name, case in FORMS.items():
        outcomes = predict_outcomes(nlp, [rewritten(doc, case) for doc in dev])
        forms[name] = summarise(outcomes, generator_in(nlp).threshold)["f1"]
    for file in sorted(corpus.glob("trees/*.spacy")):
        arguments[file.stem] = score_arguments(nlp, read_docs(file, nlp.vocab))
    metrics = {
        "format_version": FORMAT_VERSION,
        "corpus": choice.corpus,
        "notice": choice.notice,
        **describe(nlp, Options(model.as_posix())),
        "sets": sets,
        "validation_f1_by_form": forms,
        "arguments": arguments,
    }
    output.write_text(json.dumps(metrics, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    run(main)
