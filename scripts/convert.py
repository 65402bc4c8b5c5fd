"""Writes the chosen corpus as train.spacy, dev.spacy and a folder of test sets."""

import shutil
from collections.abc import Iterable
from pathlib import Path

import spacy
from spacy.tokens import Doc, DocBin
from step import Choice, run

from spacy_aaas.datasets import gum, vua
from spacy_aaas.datasets.sentences import LabelledSentence, without_overlap
from spacy_aaas.datasets.verbs import read_verbs

Splits = dict[str, list[LabelledSentence]]

ZERO_SHOT_SETS = {
    "test/moh-x": "moh-x/MOH-X_formatted_svo_cleaned.csv",
    "test/trofi": "trofi/TroFi_formatted_all3737.csv",
}


def main(choice_file: Path, output: Path) -> None:
    choice, vocab = Choice.read(choice_file), spacy.blank("en").vocab
    splits = _read_vua(choice) if choice.corpus == "vua" else _read_sample(choice)
    trees: dict[str, list[Doc]] = {}
    for path in (choice.path(name) for name in choice.checksums if name.startswith("gum/")):
        split = "dev" if gum.genre_of(path) in gum.DEVELOPMENT_GENRES else "test"
        trees.setdefault(f"trees/gum-{split}", []).extend(gum.read_trees(path, vocab))

    # Short sentences such as "I know." recur in unrelated texts.
    held_out = [s for name, sentences in splits.items() if name != "train" for s in sentences]
    held_out += [LabelledSentence([t.text for t in doc]) for docs in trees.values() for doc in docs]
    published = splits.pop("train")
    train = without_overlap(published, held_out)
    print(f"Dropped {len(published) - len(train)} training sentences that match held-out ones.")

    shutil.rmtree(output, ignore_errors=True)
    # spaCy tokenises every other sentence again, so the model meets "laid-back" whole and split.
    _write(output, "train", (s.to_doc(vocab, keep_tokens=i % 2 == 0) for i, s in enumerate(train)))
    for name, sentences in splits.items():
        _write(output, name, (sentence.to_doc(vocab) for sentence in sentences))
    for name, docs in trees.items():
        _write(output, name, docs)


def _read_vua(choice: Choice) -> Splits:
    folder = choice.path("vua")
    genres = vua.read_genres(folder / "VUA_seq_formatted_test.csv")
    genres |= vua.read_genres(folder / "VUA_seq_formatted_train.csv")
    train, dev = vua.read_training_texts(folder / "vuamc_corpus_train.csv", genres)
    splits = {
        "train": train,
        "dev": dev,
        "test/vua-all-pos": vua.read_all_pos(folder / "VUA_seq_formatted_test.csv"),
        "test/vua-verb": read_verbs(folder / "VUA_formatted_test.csv", genres),
        "test/vua-content": vua.read_content_words(
            folder / "vuamc_corpus_test.csv", folder / "all_pos_tokens_test_gold_labels.csv", genres
        ),
    }
    for name, file in ZERO_SHOT_SETS.items():
        if file in choice.checksums:
            splits[name] = read_verbs(choice.path(file))
    return splits


def _read_sample(choice: Choice) -> Splits:
    files = {"train": "train.csv", "dev": "dev.csv", "test/sample": "test.csv"}
    return {name: list(vua.read_marked(choice.path(file)).values()) for name, file in files.items()}


def _write(output: Path, name: str, docs: Iterable[Doc]) -> None:
    path = output / f"{name}.spacy"
    path.parent.mkdir(parents=True, exist_ok=True)
    written = DocBin(docs=docs, store_user_data=True)
    written.to_disk(path)
    print(f"{path}: {len(written):,} sentences")


if __name__ == "__main__":
    run(main)
