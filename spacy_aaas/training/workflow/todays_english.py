"""The steps that convert and score the corpora of today's English."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from spacy_aaas.errors import AaasError
from spacy_aaas.files.folders import replacing_folder
from spacy_aaas.io.docbins import read_docs, write_docs
from spacy_aaas.pipeline.loading import generator_in
from spacy_aaas.training.corpus_measures import MEASURES
from spacy_aaas.training.datasets import vua
from spacy_aaas.training.datasets.film_reviews import read_film_reviews
from spacy_aaas.training.datasets.labelled_sentence import LabelledSentence, Splits, letters_of
from spacy_aaas.training.datasets.lcc import read_lcc
from spacy_aaas.training.datasets.marked_text import read_fully_marked
from spacy_aaas.training.datasets.model_labelled import read_model_labelled, with_grades
from spacy_aaas.training.datasets.newsmet import read_newsmet, read_variants
from spacy_aaas.training.datasets.novelty_ratings import add_salience, read_novelty
from spacy_aaas.training.datasets.reddit import read_reddit
from spacy_aaas.training.datasets.subclasses import add_traits, read_units
from spacy_aaas.training.datasets.written_pairs import joined_pairs, read_pairs, read_written_pairs
from spacy_aaas.training.distillation.leaks import HeldOut
from spacy_aaas.training.distillation.unlabelled_text import sentences_in
from spacy_aaas.training.evaluation import predicted_examples
from spacy_aaas.training.workflow.corpus_choice import CorpusChoice

WRITTEN, LABELLED = Path("corpus/model-written"), Path("corpus/model-labelled")
_READERS = {
    "reddit": read_reddit,
    "film-reviews": read_film_reviews,
    "lcc": read_lcc,
    "newsmet": read_newsmet,
}


def convert(choice_file: Path, corpus: Path, output: Path) -> None:
    """Writes NAME-train.spacy and so on. `corpus` holds the other sentences that are held out."""
    choice, nlp = CorpusChoice.read(choice_file), spacy.blank("en")
    vocab = nlp.vocab
    corpora = {"model-written": read_written_pairs(WRITTEN)}
    corpora["scenes"] = _for_training(read_pairs(WRITTEN / "scenes.txt"))
    if choice.corpus == "vua":
        folders = {name.partition("/")[0] for name in choice.checksums}
        if missing := sorted({*_READERS, "vuamc-fine", "vuamc-novelty"} - folders):
            raise AaasError(f"This step needs {', '.join(missing)}, which `fetch` could not get.")
        corpora |= {name: read(choice.path(name)) for name, read in _READERS.items()}
        corpora["vua"] = _vua_with_traits(choice)
        corpora["newsmet-variants"] = _for_training(read_variants(choice.path("newsmet")))
        corpora["forums"] = _for_training(read_fully_marked(WRITTEN / "forums"))
        comments = corpora["forums"]["train"] + read_fully_marked(WRITTEN / "analogies")
        corpora["graded-comments"] = _for_training(with_grades(LABELLED, comments))
        corpora["graded-lcc"] = _for_training(with_grades(LABELLED, corpora["lcc"]["train"]))
        labelled = read_model_labelled(LABELLED, partial(sentences_in, nlp))
        corpora |= {name: _for_training(sentences) for name, sentences in labelled.items()}
    files = [corpus / "dev.spacy", *corpus.glob("test/*.spacy"), *corpus.glob("trees/*.spacy")]
    held_out = [doc.text for file in files for doc in read_docs(file, vocab)]
    held_out += (" ".join(s.words) for c in corpora.values() for s in c["dev"] + c["test"])
    letters, alike = {letters_of([text]) for text in held_out}, HeldOut(held_out)

    def is_held_out(name: str, sentence: LabelledSentence) -> bool:
        # One model wrote all our pairs, so it may have written nearly the same one twice.
        # MOH-X shortened the examples that it took from WordNet.
        text = " ".join(sentence.words)
        return letters_of([text]) in letters or (name not in (*_READERS, "vua") and text in alike)

    with replacing_folder(output, inputs=[choice_file, corpus, Path(choice.folder)]) as new:
        for name, splits in corpora.items():
            n_read = len(splits["train"])
            splits["train"] = [s for s in splits["train"] if not is_held_out(name, s)]
            print(f"{name}: dropped {n_read - len(splits['train'])} sentences that are held out.")
            if name == "model-written":
                splits["train"] += list(joined_pairs(splits["train"]))
            for split in filter(splits.get, splits):
                # Every other training sentence keeps its published tokens.
                docs = (
                    sentence.to_doc(vocab, keep_tokens=split == "train" and i % 2 == 0)
                    for i, sentence in enumerate(splits[split])
                )
                print(f"{name}-{split}: {write_docs(new / f'{name}-{split}.spacy', docs):,}")


def measure(nlp: Language, todays: Path, split: str) -> dict[str, Any]:
    generator, scores = generator_in(nlp), {}
    words, generator.cfg["words"] = generator.cfg["words"], "all"
    for name, of in MEASURES.items():
        if (file := todays / f"{name}-{split}.spacy").exists():
            examples = predicted_examples(nlp, read_docs(file, nlp.vocab))
            scores[name] = of(examples, generator.threshold)
    generator.cfg["words"] = words
    return scores


def _vua_with_traits(choice: CorpusChoice) -> Splits:
    seen = vua.read_marked(choice.path("vua/vuamc_corpus_train.csv"))
    every = seen | vua.read_marked(choice.path("vua/vuamc_corpus_test.csv"))
    units = read_units(choice.path("vuamc-fine"))
    train = [s for s in seen.values() if s.labels and s.id[0] not in vua.VALIDATION_TEXTS]
    add_traits(train, units)
    rated, _ = read_novelty(choice.path("vuamc-novelty/vuamc_novelty.csv"), every.values(), units)
    add_salience(rated)
    return _for_training(train)


def _for_training(sentences: Iterable[LabelledSentence]) -> Splits:
    return {"train": list(sentences), "dev": [], "test": []}
