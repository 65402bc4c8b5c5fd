"""The augmenter's copies for each run of an experiment."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_aaas.research.aaas_paper.recipe import labelling_of
from spacy_aaas.training.augmentation.copies import Change, changes_of
from spacy_aaas.training.augmentation.labelling import Judge, judge_of
from spacy_aaas.training.augmentation.substitutes import Substitutes


class Copies:
    """A sentence's copies do not depend on its fold, so folds and seeds share them."""

    def __init__(self, parser: Language) -> None:
        self._parser, self._judge_of = parser, cache(judge_of)
        # By the settings, then by the original.
        self._changes: dict[str, dict[Doc, list[Change]]] = defaultdict(dict)
        self._labelled: dict[str, dict[Doc, list[Doc]]] = defaultdict(dict)

    def of(
        self, docs: Sequence[Doc], augmentation: Mapping[str, Any], train_judge: Callable[[], Judge]
    ) -> list[list[Doc]]:
        """Each Doc's copies. Where the settings name no judge, the run trains its own."""
        labelling, key = labelling_of(augmentation), repr(augmentation)
        amounts = {n: v for n, v in augmentation.items() if n in ("j", "k", "seed", "mask_target")}
        changes = self._changes[repr((amounts, augmentation["model"]))]
        if new := [doc for doc in docs if doc not in changes]:
            source = Substitutes(augmentation["model"])
            changes.update(zip(new, changes_of(new, self._parser, source, **amounts), strict=True))
        is_own = labelling.needs_judge and labelling.judge is None
        labelled = {} if is_own else self._labelled[key]
        made = {
            doc: [copy for change in changes[doc] for copy in change.copies()]
            for doc in docs
            if doc not in labelled
        }
        labelling.apply(
            [*chain(*made.values())],
            lambda words: (train_judge() if is_own else self._judge_of(labelling.judge))(words),
        )
        labelled |= {doc: [copy.doc for copy in copies] for doc, copies in made.items()}
        return [labelled[doc] for doc in docs]
