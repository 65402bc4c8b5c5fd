"""The steps that train on the corpora of today's English: the model, a teacher, its students."""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
import torch
from spacy.language import Language
from spacy.tokens import Doc

from spacy_aaas.errors import AaasError
from spacy_aaas.files.folders import replacing_folder
from spacy_aaas.io.docbins import read_docs, write_docs
from spacy_aaas.network.checkpoint import Checkpoint
from spacy_aaas.network.pretrained import locate_pretrained
from spacy_aaas.network.small_base import SMALL_BASE
from spacy_aaas.network.windows import LabelledWindow
from spacy_aaas.pipeline.loading import ModelOptions, generator_in, load_pipeline
from spacy_aaas.pipeline.parsing import add_parse, load_parser
from spacy_aaas.pipeline.shim import NetworkShim
from spacy_aaas.pipeline.supervision import doc_to_learn_from, gold_by_token
from spacy_aaas.training import broadening
from spacy_aaas.training.broadening import PASSES, UNLABELLED, Pass
from spacy_aaas.training.distillation import scored_text, small_model
from spacy_aaas.training.distillation.leaks import HeldOut
from spacy_aaas.training.distillation.teacher import Teacher
from spacy_aaas.training.distillation.unlabelled_text import TODAYS_SHARES, unlabelled_sentences
from spacy_aaas.training.evaluation import predicted_examples
from spacy_aaas.training.loop import save_trained, train
from spacy_aaas.training.saved_models import copy_with_weights, load_without_parser

FOR_TEACHER, NOT_FOR_TEACHER = "chosen.spacy", "rest.spacy"
_CORPUS = "corpus"
# Of each corpus, the teacher reads this share: what the model is least sure of. It reads all of
# the others. VUA's words are all judged, and so are those that matter in our pairs.
_TAUGHT_SHARES = {UNLABELLED: 0.42, "lcc": 0.25, "vua": 0.0, "model-written": 0.0, "scenes": 0.0}


def broaden(
    model: Path,
    todays: Path,
    output: Path,
    parser: str,
    recipe: str = "wide",
    teacher: Path | None = None,
) -> None:
    """`teacher` is the pipeline that scores the words first, where that is not `model` itself."""
    shim = _shim_to_start_from(model, output)
    scoring = generator_in(load_without_parser(teacher)).shim if teacher else shim
    docs = _scored_gold(scoring, todays, PASSES[recipe], load_parser(parser))
    copy_with_weights(model, _trained(shim, docs, PASSES[recipe], output), output)


def teach(model: Path, todays: Path, output: Path, teacher: str) -> None:
    """Trains a teacher on all the corpora. `model` labels the words that they do not."""
    recipe, shim = PASSES["teacher"], generator_in(load_without_parser(model)).shim
    docs = _scored_gold(shim, todays, recipe, spacy.blank("en"))
    steps = broadening.steps_of(_windows_by_corpus(docs, recipe, shim.base_folder()), recipe)
    torch.manual_seed(0)
    learner = Teacher(teacher, traits=True).learner()
    for _ in train(learner, steps, "Teacher", output.with_suffix(".progress")):
        pass
    save_trained(learner, output)


def choose_text(
    model: Path, corpus: Path, todays: Path, output: Path, parser: str, tokens: int
) -> None:
    """Has the model score the corpora and unlabelled text, and picks what the teacher reads."""
    shim, parsing = generator_in(load_without_parser(model)).shim, load_parser(parser)
    files = [
        f for f in (*corpus.rglob("*.spacy"), *todays.glob("*.spacy")) if "train" not in f.stem
    ]
    held_out = HeldOut(doc.text for file in files for doc in read_docs(file, parsing.vocab))
    read = list(unlabelled_sentences(parsing, tokens, TODAYS_SHARES, seed=1))
    unlabelled = [doc for doc in read if doc.text not in held_out]
    print(f"Dropped {len(read) - len(unlabelled):,} of {len(read):,} as like held-out sentences.")
    add_parse(parsing, unlabelled)
    scored_text.add_student_logits(shim, unlabelled)
    corpora = {UNLABELLED: unlabelled} | _scored_gold(shim, todays, PASSES["taught"], parsing)
    chosen, rest = [], []
    for name, docs in corpora.items():
        docs.sort(key=scored_text.doubt, reverse=True)
        n_chosen = round(_TAUGHT_SHARES.get(name, 1) * len(docs))
        chosen += docs[:n_chosen]
        rest += docs[n_chosen:]
        for doc in docs:
            doc.user_data[_CORPUS] = name
        print(
            f"{name}: chose {sum(map(len, docs[:n_chosen])):,} of {sum(map(len, docs)):,} tokens."
        )
    with replacing_folder(output, inputs=[model, corpus, todays]) as new:
        write_docs(new / FOR_TEACHER, chosen)
        write_docs(new / NOT_FOR_TEACHER, rest)


def distil(model: Path, text: Path, labelled: Path, output: Path) -> None:
    """Text that only the model has scored, and that has few labels or none, is left out."""
    shim, corpora = _shim_to_start_from(model, output), scored_corpora(text, labelled)
    for name in corpora.keys() & {UNLABELLED, "lcc"}:
        corpora[name] = [doc for doc in corpora[name] if scored_text.TEACHER in doc.user_data]
    # On validation data the mean of the two is better than either.
    taught = _trained(shim, corpora, PASSES["taught"], output)
    copy_with_weights(model, broadening.halfway(shim.checkpoint, taught), output)


def distil_small(text: Path, labelled: Path, output: Path, encoder: str) -> None:
    """`encoder` is a narrow BERT to start from. The saved pipeline holds its own base."""
    recipe = PASSES["small"]
    with replacing_folder(output, inputs=[text, labelled]) as new, TemporaryDirectory() as name:
        start, base = Path(name) / "start", Path(name) / "base"
        small_model.write_untrained_base(locate_pretrained(encoder), start)
        windows = _windows_by_corpus(scored_corpora(text, labelled), recipe, start)
        steps = broadening.steps_of(windows, recipe)
        weights = small_model.train_small(start, steps, base, output.with_suffix(".progress"))
        nlp = load_pipeline(ModelOptions(size="small"))
        generator_in(nlp).shim.load(replace(weights, base=SMALL_BASE))
        generator_in(nlp).shim.base = str(base)
        nlp.to_disk(new)


def scored_corpora(text: Path, labelled: Path) -> dict[str, list[Doc]]:
    # The argument rules read `lower_`, which a Vocab without a language leaves empty.
    corpora, vocab = defaultdict(list), spacy.blank("en").vocab
    for file in (text / NOT_FOR_TEACHER, *sorted(labelled.glob("part-*.spacy"))):
        for doc in scored_text.read_scored(file, vocab):
            corpora[doc.user_data[_CORPUS]].append(doc)
    return corpora


def _windows_by_corpus(
    corpora: Mapping[str, list[Doc]], recipe: Pass, base: Path
) -> dict[str, list[LabelledWindow]]:
    return {
        name: broadening.prepared_windows(docs, recipe.shares[name], base)
        for name, docs in corpora.items()
    }


def _shim_to_start_from(model: Path, output: Path) -> NetworkShim:
    if output.resolve() == model.resolve():
        raise AaasError(f"{output} is the model to start from. Name another folder.")
    shim = generator_in(load_without_parser(model)).shim
    # Written now as well, so that a folder that would be refused is refused before training.
    copy_with_weights(model, shim.checkpoint, output)
    return shim


def _trained(
    shim: NetworkShim, corpora: Mapping[str, list[Doc]], recipe: Pass, output: Path
) -> Checkpoint:
    base, progress = shim.base_folder(), output.with_suffix(".progress")
    windows = _windows_by_corpus(corpora, recipe, base)
    return broadening.broaden(shim.checkpoint, base, windows, recipe, progress)


def _scored_gold(
    shim: NetworkShim, todays: Path, recipe: Pass, parsing: Language
) -> dict[str, list[Doc]]:
    """Each corpus as the pipeline tokenises it, with its labels and the model's logits."""
    corpora = {}
    for name, share in recipe.shares.items():
        if (file := todays / f"{name}-train.spacy").exists():
            gold = read_docs(file, parsing.vocab)
            if share.epochs < 1:
                gold = random.Random(0).sample(gold, math.ceil(share.epochs * len(gold)))
            corpora[name] = list(_with_gold(parsing, gold))
            scored_text.add_student_logits(shim, corpora[name])
    return corpora


def _with_gold(parsing: Language, gold: list[Doc]) -> Iterable[Doc]:
    for example in predicted_examples(parsing, gold):
        doc = doc_to_learn_from(example)
        doc.cats, doc.user_data[scored_text.GOLD] = example.reference.cats, gold_by_token(example)
        yield doc
