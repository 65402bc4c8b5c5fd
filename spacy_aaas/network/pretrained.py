"""Finds the pretrained BART that our weights are a change to, on the hub or in a folder."""

import logging
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from spacy_aaas.errors import AaasError
from spacy_aaas.network.backbone import Backbone, bart_backbone
from spacy_aaas.network.small_base import SMALL_BASE, SMALL_FOLDER, is_small_base, load_small_base

DEFAULT_BASE = "facebook/bart-base"
# The shipped weights fit exactly this commit of it.
_REVISIONS = {DEFAULT_BASE: "aadd2ab0ae0c8268c7c9693540e9904811f36177"}

# Each line lists the sets of files that would do, best first.
_NEEDED = (
    (("config.json",),),
    (("tokenizer.json",), ("vocab.json", "merges.txt")),
    (("model.safetensors",), ("pytorch_model.bin",)),
)
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")

logger = logging.getLogger("spacy_aaas")


def locate_pretrained(base: str) -> Path:
    """Give the folder of a BART checkpoint, downloading it if `base` is a new hub name."""
    folder = SMALL_FOLDER if base == SMALL_BASE else Path(base).expanduser()
    if folder.is_dir():
        pretrained_files(folder)
        return folder
    if not _HUB_NAME.fullmatch(base):
        raise _unavailable(base, "there is no such folder")
    from huggingface_hub import try_to_load_from_cache

    # A mirror may hold only "main". The weights check the hash of whichever is found.
    revisions = list(dict.fromkeys([_REVISIONS.get(base, "main"), "main"]))
    # The cache comes first, so that a machine with no network does not wait for one.
    for revision in revisions:
        config = try_to_load_from_cache(base, "config.json", revision=revision)
        with suppress(AaasError):
            if isinstance(config, str):
                return pretrained_files(Path(config).parent)[0].parent
    logger.warning("Downloading %s from the Hugging Face hub. This happens once.", base)
    for revision in revisions:
        try:
            return pretrained_files(_download(base, revision))[0].parent
        except AaasError:
            raise
        except Exception as error:  # The hub's client has no common base class for its failures.
            cause = _hub_failure(error)
    raise _unavailable(base, f"it is not a folder, and {cause}")


def pretrained_files(folder: Path) -> list[Path]:
    """The files in a BART folder that we read."""
    files = []
    for choices in _NEEDED:
        present = [names for names in choices if all((folder / n).is_file() for n in names)]
        if not present:
            raise _unavailable(str(folder), f"the folder has no {choices[0][0]}")
        files += [folder / name for name in present[0]]
    return files


def load_backbone(folder: Path) -> Backbone:
    """Load a BART of any size, or the small model's base, in float32."""
    try:
        if is_small_base(folder):
            return load_small_base(folder)
        bart, report = from_pretrained("BartModel", folder, output_loading_info=True)
    except AaasError:
        raise
    except Exception as error:  # Damage surfaces as whatever the file's parser raises.
        raise _unavailable(str(folder), f"its files cannot be read ({error})") from None
    if report["missing_keys"]:
        raise _unavailable(str(folder), "its weights are not those of a BART model")
    return bart_backbone(bart)


def from_pretrained(class_name: str, source: str | Path, **options: Any) -> Any:
    """Load one of transformers' classes in float32, without its progress bars and notes."""
    # Importing transformers takes seconds, and every spaCy process imports this package.
    import transformers

    logs = transformers.logging
    showed_progress, verbosity = logs.is_progress_bar_enabled(), logs.get_verbosity()
    logs.disable_progress_bar()
    logs.set_verbosity_error()
    try:
        loader = getattr(transformers, class_name).from_pretrained
        return loader(source, dtype=torch.float32, **options)
    finally:
        logs.set_verbosity(verbosity)
        if showed_progress:
            logs.enable_progress_bar()


def _download(name: str, revision: str) -> Path:
    """File by file: `snapshot_download` needs a listing, which not every mirror serves."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    config = Path(hf_hub_download(name, "config.json", revision=revision))
    for choices in _NEEDED[1:]:
        for files in choices:
            with suppress(RemoteEntryNotFoundError):
                for file in files:
                    hf_hub_download(name, file, revision=revision)
                break
    return config.parent


def _hub_failure(error: BaseException) -> str:
    for raised in (error, error.__cause__):
        if (response := getattr(raised, "response", None)) is not None:
            return f"the hub refused it (HTTP {response.status_code})"
    if isinstance(error, OSError) and error.strerror:
        return f"its download failed ({error.strerror})"
    return "the hub cannot be reached, so this machine may be offline"


def _unavailable(base: str, cause: str) -> AaasError:
    return AaasError(
        f'Cannot load BART from "{base}": {cause}.\n'
        'The small model needs no download: set config={"size": "small"}, or `--size small`.\n'
        f"Or, on a machine with a network, run `hf download {DEFAULT_BASE} config.json "
        "tokenizer.json model.safetensors --local-dir bart`. Copy the folder here and name it: "
        'nlp.add_pipe("metaphor_generator", config={"base": "bart"}), or `--base bart`.'
    )
