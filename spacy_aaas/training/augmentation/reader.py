"""The `mlm_augmenter` corpus reader."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Corpus, Example
from spacy.util import dot_to_object, registry

from spacy_aaas.errors import AaasError
from spacy_aaas.training.augmentation.copies import changes_of
from spacy_aaas.training.augmentation.labelling import Labelling, judge_of
from spacy_aaas.training.augmentation.substitutes import DEFAULT_MODEL, N_CANDIDATES, Substitutes


@registry.readers("mlm_augmenter")
@registry.readers("spacy_aaas.mlm_augmenter.v1")
def create_mlm_augmenter(
    path: Path | None,
    j: int,
    k: int,
    model: str = DEFAULT_MODEL,
    seed: int = 0,
    batch_size: int = 32,
    device: str = "auto",
    mask_target: bool = False,
    labels: str = "paper",
    judge: str | None = None,
    weight: float = 1.0,
) -> Callable[[Language], Iterator[Example]]:
    """Yield each original, then for `j` words of each sentence the `k` best substitutes."""
    check_amounts(j, k)
    labelling = Labelling(labels, judge, weight)
    if j and k and labelling.needs_judge and judge is None:
        raise AaasError(f'labels = "{labels}" needs a judge: "shipped", or a trained pipeline.')
    if path is None:
        raise AaasError("mlm_augmenter needs a path. Pass one with --paths.train train.spacy")

    def read(nlp: Language) -> Iterator[Example]:
        if not Path(path).exists():
            raise AaasError(f"{path}: no such file or folder.")
        originals = list(Corpus(path)(nlp))
        if not j or not k:
            yield from originals
            return
        _refuse_validation_data(nlp)
        source = Substitutes(model, device=device, batch_size=batch_size)
        # Copies are parsed, so that the originals stay as the stock reader gives them.
        references = [example.reference.copy() for example in originals]
        changes = changes_of(references, nlp, source, j=j, k=k, seed=seed, mask_target=mask_target)
        copies = [[copy for change in each for copy in change.copies()] for each in changes]
        labelling.apply([*chain(*copies)], lambda words: judge_of(str(judge), device)(words))
        for original, its_copies in zip(originals, copies, strict=True):
            yield original
            for copy, _ in its_copies:
                yield Example(Doc(nlp.vocab, [token.text for token in copy]), copy)

    return read


def check_amounts(j: int, k: int) -> None:
    if j < 0 or not 0 <= k <= N_CANDIDATES:
        raise AaasError(f"j must be 0 or more and k from 0 to {N_CANDIDATES}, not {j} and {k}.")


def _refuse_validation_data(nlp: Language) -> None:
    name = nlp.config["training"]["dev_corpus"]
    try:
        reader = dot_to_object(nlp.config, name)
    except KeyError:
        return
    if "mlm_augmenter" in reader.get("@readers", "") and reader["j"] and reader["k"]:
        raise AaasError(
            f"[{name}] is the validation data, which must not be augmented. "
            'Read it with "spacy.Corpus.v1".'
        )
