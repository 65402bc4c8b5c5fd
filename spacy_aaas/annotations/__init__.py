"""What we read from and write to a Doc. Importing this adds the extension attributes."""

from spacy_aaas.annotations.extensions import add_extensions
from spacy_aaas.annotations.metaphor import Metaphor

__all__ = ["Metaphor"]

add_extensions()
