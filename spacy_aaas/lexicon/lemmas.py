"""Lemmas for pipelines that have no lemmatiser."""


def lemma_of(word: str) -> str:
    # Imported here because every spaCy process imports this package, and few need it.
    import simplemma

    return simplemma.lemmatize(word, lang="en") if word.strip() else word


def is_known(word: str) -> bool:
    import simplemma

    return simplemma.is_known(word, lang="en")
