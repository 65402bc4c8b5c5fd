"""Chooses the corpus, and gets and verifies its files."""

import hashlib
from pathlib import Path

from step import SAMPLE_NOTICE, Choice, run
from wasabi import msg

from spacy_aaas.datasets.sources import DataFolder, OutOfReachError, sources_in
from spacy_aaas.errors import AaasError

DATA = DataFolder.choose(downloads=Path("assets"))
SAMPLE = Path("corpus/sample-source")
# These only add test sets, sub-classes and novelty, so training does not wait for them.
OPTIONAL_FOLDERS = ("moh-x", "trofi", "gum", "vuamc-fine", "vuamc-novelty", "brysbaert")


def main(corpus: str, output: Path) -> None:
    if corpus not in ("auto", "vua", "sample"):
        raise AaasError(f'--vars.corpus must be "auto", "vua" or "sample", not "{corpus}".')
    try:
        choice = _sample(SAMPLE_NOTICE) if corpus == "sample" else _vua()
    except OutOfReachError as error:
        if corpus == "vua":
            raise
        print(error)
        choice = _sample(f"VUA is out of reach, so the sample is used. {SAMPLE_NOTICE}")
    if choice.notice:
        msg.warn(choice.notice)
    choice.write(output)
    msg.good(f"Corpus: {choice.corpus}, {len(choice.checksums)} files in {choice.folder}")


def _vua() -> Choice:
    checksums = _fetch_folder("vua")
    for folder in OPTIONAL_FOLDERS:
        try:
            checksums |= _fetch_folder(folder)
        except OutOfReachError as error:
            print(f"The scores will leave out {folder}. {error}")
    return Choice("vua", None, str(DATA.path), checksums)


def _fetch_folder(folder: str) -> dict[str, str]:
    DATA.files_in(folder)
    return {source.name: source.checksums[0] for source in sources_in(folder)}


def _sample(notice: str) -> Choice:
    files = sorted(SAMPLE.glob("*.csv"))
    checksums = {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files}
    return Choice("sample", notice, str(SAMPLE), checksums)


if __name__ == "__main__":
    run(main)
