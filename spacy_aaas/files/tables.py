"""Reads CSV files into rows that know where they came from."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from spacy_aaas.errors import AaasError
from spacy_aaas.files.text import read_text


@dataclass(frozen=True)
class Row:
    path: Path
    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells[column]

    def error(self, cause: str) -> AaasError:
        return AaasError(f"{self.path}, line {self.line}: {cause}")


def read_rows(path: Path, columns: Iterable[str]) -> list[Row]:
    """Read a table that must have `columns` and at least one row."""
    reader = csv.DictReader(io.StringIO(read_text(path), newline=""), restval="")
    try:
        missing = [column for column in columns if column not in (reader.fieldnames or [])]
        if missing:
            raise AaasError(f"{path}, line 1: the header has no column {', '.join(missing)}.")
        rows = [Row(path, reader.line_num, cells) for cells in reader]
    except csv.Error as error:
        raise AaasError(f"{path}, line {reader.line_num}: not a CSV table ({error}).") from None
    if not rows:
        raise AaasError(f"{path} has a header and no rows.")
    return rows
