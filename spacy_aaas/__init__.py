"""Metaphor detection for spaCy: `nlp.add_pipe("metaphor_generator")`.

The names in `__all__` are the Python interface. The modules below are internal.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from spacy_aaas.errors import AaasError

if TYPE_CHECKING:
    from spacy_aaas.annotations import Metaphor

__version__ = "0.1.0"
__all__ = ["AaasError", "Metaphor"]

# The network must import without spaCy, so the extensions are added only once spaCy is in use.
if sys.modules.get("spacy") is not None:
    import_module("spacy_aaas.annotations")


def __getattr__(name: str) -> Any:
    if name == "Metaphor":
        return import_module("spacy_aaas.annotations").Metaphor
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
