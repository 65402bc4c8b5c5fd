"""The version, apart from the top-level module so that any other may import it."""

__version__ = "0.1.0"
