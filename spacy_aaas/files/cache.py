"""Keeps what is costly to compute in the cache folder, a value for each key."""

import logging
import sqlite3
from pathlib import Path

from spacy_aaas.files.folders import cache_folder

logger = logging.getLogger("spacy_aaas")


def open_cache(name: str, table: str) -> sqlite3.Connection:
    """`table` is its name and columns, in SQL. A cache that cannot be used costs only time."""

    def connect(path: Path | str) -> sqlite3.Connection:
        connection = sqlite3.connect(path, timeout=60)
        connection.execute(f"CREATE TABLE IF NOT EXISTS {table}")
        return connection

    path = cache_folder() / name
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return connect(path)
    except (OSError, sqlite3.Error) as error:
        logger.warning("Cannot use the cache %s (%s). Delete it, or set AAAS_CACHE.", path, error)
        return connect(":memory:")
