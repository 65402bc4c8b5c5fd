"""Gets the public files and verifies them. weasel's own `assets` keeps going after a failure."""

import hashlib
import os
import tomllib
from dataclasses import dataclass
from pathlib import Path

import requests

from spacy_aaas.errors import AaasError
from spacy_aaas.files.writing import replacing

DATA_VARIABLE = "AAAS_DATA"
_TIMEOUT_SECONDS = 20


class OutOfReachError(AaasError):
    """A file is not here and could not be downloaded, as opposed to being here and wrong."""


@dataclass(frozen=True)
class Source:
    name: str  # Its path in the data folder.
    url: str
    sha256: str


def sources_in(folder: str) -> list[Source]:
    listed = tomllib.loads(Path(__file__).with_name("sources.toml").read_text("utf-8"))["source"]
    return [
        Source(f"{folder}/{name}", f"{entry['url']}/{name}", sha256)
        for entry in listed
        if entry["folder"] == folder
        for name, sha256 in entry["files"].items()
    ]


def data_folder(downloads: Path) -> Path:
    return Path(os.environ.get(DATA_VARIABLE) or downloads).expanduser()


def fetch(source: Source, downloads: Path) -> Path:
    """Give the verified file. With AAAS_DATA set it must be there, and nothing is downloaded."""
    path = data_folder(downloads) / source.name
    if not path.is_file():
        if os.environ.get(DATA_VARIABLE):
            raise OutOfReachError(f"{path} is missing. Put {source.url} there.")
        _download(source, path)
    if hashlib.sha256(path.read_bytes()).hexdigest() != source.sha256:
        raise AaasError(
            f"{path} is not the published file: its SHA-256 differs. Put {source.url} there."
        )
    return path


def _download(source: Source, path: Path) -> None:
    way_out = f"Put {source.url} there, or set {DATA_VARIABLE} to a folder that has {source.name}."
    try:
        response = requests.get(source.url, timeout=_TIMEOUT_SECONDS)
        response.raise_for_status()
    except requests.RequestException as error:
        raise OutOfReachError(
            f"{path} is missing, and its download failed ({type(error).__name__}). {way_out}"
        ) from None
    if hashlib.sha256(response.content).hexdigest() != source.sha256:
        raise AaasError(f"The download for {path} has the wrong SHA-256. {way_out}")
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as partial:
        partial.write_bytes(response.content)
