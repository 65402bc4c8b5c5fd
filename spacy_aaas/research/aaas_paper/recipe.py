"""What an experiment reads from a training config."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from spacy.util import dot_to_object, load_config, set_dot_to_object
from thinc.api import Config, ConfigValidationError

from spacy_aaas.errors import AaasError
from spacy_aaas.network.checkpoint import Architecture
from spacy_aaas.network.patterns import Pattern
from spacy_aaas.pipeline.loading import FACTORY
from spacy_aaas.training.augmentation.labelling import Labelling
from spacy_aaas.training.augmentation.reader import check_amounts
from spacy_aaas.training.augmentation.substitutes import DEFAULT_MODEL

PATTERN = f"components.{FACTORY}.model.pattern"
GAMMA = f"components.{FACTORY}.model.gamma"
J, K = "corpora.train.j", "corpora.train.k"
SEED = "training.seed"

# A run is named for its settings, so those that it leaves at these values stay out of its name.
_LATER_AUGMENTATION = {"mask_target": False, **asdict(Labelling()), "equal_epochs": False}


@dataclass(frozen=True)
class Procedure:
    """The config's [experiment] section, which `spacy train` does not read."""

    # Whether each fold draws its validation data anew.
    own_validation: bool = False
    # Whether validation data chooses the threshold too, and log loss the checkpoint.
    fit_threshold: bool = False
    # Whether copies join their original's batch, so that they take no steps from the originals.
    equal_epochs: bool = False
    # Whether a fold, once validation data has made its choices, trains again with that data too.
    refit: bool = False


@dataclass(frozen=True)
class Recipe:
    """A training config, and changes to it."""

    path: Path
    overrides: Mapping[str, Any]

    def changed(self, overrides: Mapping[str, Any]) -> "Recipe":
        return Recipe(self.path, {**self.overrides, **overrides})

    def config(self) -> Config:
        try:
            config = load_config(self.path)
            for key, value in self.overrides.items():
                dot_to_object(config, key)
                set_dot_to_object(config, key, value)
            return config
        except KeyError:
            raise AaasError(f"{self.path} has no setting {key}.") from None
        except OSError:
            raise AaasError(f"{self.path}: no such config file.") from None
        except (ConfigValidationError, UnicodeError) as error:
            raise AaasError(f"{self.path}: {' '.join(str(error).split())}") from None

    def procedure(self) -> Procedure:
        section = self.config().interpolate().get("experiment", {})
        names = [field.name for field in fields(Procedure)]
        for name, value in section.items():
            if name not in names or not isinstance(value, bool):
                raise AaasError(
                    f"{self.path}: [experiment] takes true or false for {', '.join(names)}, "
                    f"not {name} = {value}."
                )
        return Procedure(**section)

    def settings(self) -> dict[str, Any]:
        """All of the config that decides a run's result."""
        config = self.config().interpolate()
        try:
            component, reader = config["components"][FACTORY], config["corpora"]["train"]
            names = ("seed", "dropout", "max_steps", "eval_frequency", "batcher", "optimizer")
            settings = {
                "component": {key: value for key, value in component.items() if key != "factory"},
                "training": {name: config["training"][name] for name in names},
                "parser": config["paths"]["parser"],
                "weights": config["initialize"]["components"][FACTORY]["weights"],
            }
        except KeyError as error:
            raise AaasError(f"{self.path} has no {error}. Start from a file in configs/.") from None
        if min(config["training"]["max_steps"], config["training"]["eval_frequency"]) < 1:
            raise AaasError(f"{self.path}: max_steps and eval_frequency must be 1 or more.")
        j, k = reader.get("j", 0), reader.get("k", 0)
        check_amounts(j, k)
        if config["training"]["optimizer"].get("use_averages"):
            raise AaasError(
                f"{self.path}: only `spacy train` keeps averages. Set use_averages = false."
            )
        given = {**reader, "equal_epochs": self.procedure().equal_epochs}
        later = {n: given[n] for n, was in _LATER_AUGMENTATION.items() if given.get(n, was) != was}
        if j and k:
            labelling_of(later)
            model, seed = reader.get("model", DEFAULT_MODEL), reader.get("seed", 0)
            settings["augmentation"] = {"j": j, "k": k, "model": model, "seed": seed, **later}
        return settings


def trains_pointers(model: Mapping[str, Any]) -> bool:
    """Whether the loss has the term that gamma weighs. `model` is that section of a config."""
    pattern = Pattern.parse(model.get("pattern", Architecture.pattern))
    if model.get("extract_given") or pattern.n_given < len(pattern.slots):
        return True
    # Beside a gate, the pointer learns every word's arguments.
    return model.get("gate", Architecture.gate) and pattern.needs_parse


def labelling_of(augmentation: Mapping[str, Any]) -> Labelling:
    return Labelling(**{n: augmentation[n] for n in asdict(Labelling()) if n in augmentation})
