"""Finds the pretrained BART that our weights are a change to, on the hub or in a folder."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from spacy_aaas.errors import AaasError

DEFAULT_BASE = "facebook/bart-base"

# Each line lists the sets of files that would do, best first.
_NEEDED = (
    (("config.json",),),
    (("tokenizer.json",), ("vocab.json", "merges.txt")),
    (("model.safetensors",), ("pytorch_model.bin",)),
)
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")

logger = logging.getLogger("spacy_aaas")


def locate_base(base: str) -> Path:
    """Give the folder of a BART checkpoint, downloading it if `base` is a new hub name."""
    folder = Path(base).expanduser()
    if folder.is_dir():
        base_files(folder)
        return folder
    if not _HUB_NAME.fullmatch(base):
        raise _unavailable(base, "there is no such folder")
    try:
        # The cache comes first, so that a machine with no network does not wait for one.
        return _from_cache(base)
    except OSError:
        logger.warning("Downloading %s from the Hugging Face hub. This happens once.", base)
    try:
        return _from_hub(base)
    except Exception as error:  # The hub's client has no common base class for its failures.
        cause = f"it is not a folder, and the hub did not supply it ({type(error).__name__})"
        raise _unavailable(base, cause) from None


def base_files(folder: Path) -> list[Path]:
    """The files in a BART folder that we read."""
    try:
        return _collect(lambda name: _existing(folder / name))
    except FileNotFoundError as error:
        raise _unavailable(str(folder), f"the folder has no {error}") from None


def load_bart(folder: Path) -> Any:
    """Load a `transformers.BartModel` in float32."""
    # Importing transformers takes seconds, and every spaCy process imports this package.
    from transformers import BartModel

    try:
        with quiet_transformers():
            loaded: Any = BartModel.from_pretrained(
                folder, dtype=torch.float32, output_loading_info=True
            )
    except Exception as error:  # Damage surfaces as whatever the file's parser raises.
        raise _unavailable(str(folder), f"its files cannot be read ({error})") from None
    bart, report = loaded
    if report["missing_keys"]:
        raise _unavailable(str(folder), "its weights are not those of a BART model")
    return bart


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hide its progress bars and its notes on unused weights, for this block only."""
    from transformers.utils import logging as transformers_logging

    showed_progress = transformers_logging.is_progress_bar_enabled()
    verbosity = transformers_logging.get_verbosity()
    transformers_logging.disable_progress_bar()
    transformers_logging.set_verbosity_error()
    try:
        yield
    finally:
        transformers_logging.set_verbosity(verbosity)
        if showed_progress:
            transformers_logging.enable_progress_bar()


def _from_cache(name: str) -> Path:
    """`hf_hub_download` may call the hub even when it is told to use only local files."""
    from huggingface_hub import try_to_load_from_cache

    def fetch(file: str) -> Path:
        found = try_to_load_from_cache(name, file)
        if not isinstance(found, str):
            raise FileNotFoundError(file)
        return Path(found)

    return _collect(fetch)[0].parent


def _from_hub(name: str) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    def fetch(file: str) -> Path:
        try:
            return Path(hf_hub_download(name, file))
        except RemoteEntryNotFoundError:
            raise FileNotFoundError(file) from None

    return _collect(fetch)[0].parent


def _collect(fetch: Callable[[str], Path]) -> list[Path]:
    files: list[Path] = []
    for choices in _NEEDED:
        for names in choices:
            try:
                files += [fetch(name) for name in names]
                break
            except FileNotFoundError:
                continue
        else:
            raise FileNotFoundError(choices[0][0])
    return files


def _existing(path: Path) -> Path:
    if not path.is_file():
        raise FileNotFoundError(path.name)
    return path


def _unavailable(base: str, cause: str) -> AaasError:
    return AaasError(
        f'Cannot load BART from "{base}": {cause}.\n'
        f"On a machine with a network, run `hf download {DEFAULT_BASE} config.json tokenizer.json "
        "model.safetensors --local-dir bart`. Copy the folder here and name it: "
        'nlp.add_pipe("metaphor_generator", config={"base": "bart"}), or `--base bart`.'
    )
