"""Refuses to train on a parse that is missing, meaningless or in another scheme."""

from spacy.tokens import Doc

from spacy_aaas.annotations.gold import quote
from spacy_aaas.errors import AaasError

_ARTICLES = ("the", "a", "an")
_UNIVERSAL_ONLY_LABELS = ("obj", "obl", "nsubj:pass", "cop", "acl:relcl")
_ENOUGH_ARTICLES = 6
_ENOUGH_WORDS = 40

_WAY_OUT = (
    'Put the "tok2vec", "tagger", "parser" and "attribute_ruler" of en_core_web_sm before this '
    "component, and list all four in [training] frozen_components and annotating_components. "
    "Or train on Docs that such a pipeline has parsed."
)


def has_parse(doc: Doc) -> bool:
    return doc.has_annotation("DEP")


def missing_parse(doc: Doc) -> AaasError:
    return AaasError(
        f"{quote(doc)} has no dependency parse, which training reads subjects and objects from. "
        + _WAY_OUT
    )


class ParseCheck:
    """Keeps counts across Docs, since one sentence cannot show that a parser is broken.

    A parser whose tok2vec is not running raises no error, and gives every word much the same label.
    """

    def __init__(self) -> None:
        self._articles = self._articles_right = self._words = 0
        self._labels: set[str] = set()

    def add(self, doc: Doc) -> None:
        if not (doc.has_annotation("POS") and doc.has_annotation("TAG")):
            raise AaasError(f"{quote(doc)} has a parse but no part-of-speech tags. {_WAY_OUT}")
        for token in doc:
            if token.dep_ in _UNIVERSAL_ONLY_LABELS:
                raise AaasError(
                    f'{quote(doc)} is parsed in Universal Dependencies ("{token.dep_}"), and '
                    f"training needs the labels of spaCy's English pipelines. {_WAY_OUT}"
                )
            self._words += 1
            self._labels.add(token.dep_)
            if token.lower_ in _ARTICLES:
                self._articles += 1
                self._articles_right += token.dep_ == "det" and token.tag_ == "DT"

    def check(self) -> None:
        if self._articles >= _ENOUGH_ARTICLES and self._articles_right < self._articles / 2:
            cause = f"only {self._articles_right} of {self._articles} articles are determiners"
        elif self._words >= _ENOUGH_WORDS and not self._labels & {"nsubj", "dobj", "det", "amod"}:
            cause = f"{self._words} words have no subject, object, determiner or modifier"
        else:
            return
        raise AaasError(f"The dependency parse is garbage: {cause}. {_WAY_OUT}")
