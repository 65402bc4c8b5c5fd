"""Chooses the corpus, and gets and verifies its files."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from wasabi import msg

from spacy_aaas.errors import AaasError
from spacy_aaas.files.writing import write_json
from spacy_aaas.training.datasets.published_files import DataFolder, OutOfReachError, published_in

SAMPLE_NOTICE = (
    "This is the bundled sample corpus, which is tiny and model-labelled. "
    "It shows that the steps work: the model and its scores mean little."
)
SAMPLE_SCHEDULE = {
    "training.max_steps": 120,
    "training.eval_frequency": 40,
    "training.batcher.size": 100,
    "training.optimizer.learn_rate.warmup_steps": 10,
}


@dataclass
class CorpusChoice:
    """The corpus in use. Later steps depend on this file, so they rerun when it changes."""

    corpus: str
    notice: str | None
    folder: str
    checksums: dict[str, str]

    def path(self, name: str) -> Path:
        return Path(self.folder) / name

    def write(self, path: Path) -> None:
        write_json(path, asdict(self))

    @classmethod
    def read(cls, path: Path) -> "CorpusChoice":
        return cls(**json.loads(path.read_text(encoding="utf-8")))


DATA = DataFolder.choose(downloads=Path("assets"))
SAMPLE = Path("corpus/sample-source")
# These only add test sets, sub-classes and novelty, so training does not wait for them.
TODAYS_FOLDERS = ("reddit", "film-reviews", "lcc", "newsmet", "munch", "sotu")
OPTIONAL_FOLDERS = ("moh-x", "trofi", "gum", "vuamc-fine", "vuamc-novelty", "brysbaert")


def fetch(corpus: str, output: Path) -> None:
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


def _vua() -> CorpusChoice:
    checksums = _fetch_folder("vua")
    for folder in OPTIONAL_FOLDERS + TODAYS_FOLDERS:
        try:
            checksums |= _fetch_folder(folder)
        except OutOfReachError as error:
            print(f"The scores will leave out {folder}. {error}")
    return CorpusChoice("vua", None, str(DATA.path), checksums)


def _fetch_folder(folder: str) -> dict[str, str]:
    DATA.files_in(folder)
    return {source.name: source.checksums[0] for source in published_in(folder)}


def _sample(notice: str) -> CorpusChoice:
    files = sorted(SAMPLE.glob("*.csv"))
    checksums = {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files}
    return CorpusChoice("sample", notice, str(SAMPLE), checksums)
