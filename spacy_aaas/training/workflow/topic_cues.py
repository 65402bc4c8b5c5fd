"""Fits the weights of the cues to a hit's topic. They serve every model."""

from pathlib import Path

from spacy_aaas.files.writing import write_json
from spacy_aaas.training.saved_models import load_without_parser
from spacy_aaas.training.topic_fitting import fit_cues
from spacy_aaas.training.workflow.corpus_choice import CorpusChoice
from spacy_aaas.training.workflow.source_domains import topic_choices

FORMAT_VERSION = 1
# A weight under this changes no choice that matters, and most are.
_MIN_WEIGHT = 0.1


def fit_topics(choice_file: Path, model: Path, output: Path) -> None:
    fitted = fit_cues(topic_choices(CorpusChoice.read(choice_file), load_without_parser(model)))
    kept = sorted((cue, weight) for cue, weight in fitted.items() if abs(weight) >= _MIN_WEIGHT)
    weights = {"|".join(cue): round(weight, 2) for cue, weight in kept}
    write_json(output, {"format_version": FORMAT_VERSION, "weights": weights}, indent=0)
