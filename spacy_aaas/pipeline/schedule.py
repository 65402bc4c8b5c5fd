"""The paper's learning rate, which falls to a floor and not to zero."""

from collections.abc import Iterable
from itertools import count

import numpy as np
from thinc.api import registry


@registry.schedules("spacy_aaas.warmup_to_floor.v1")
def warmup_to_floor(
    max_rate: float, min_rate: float, warmup_steps: int, total_steps: int
) -> Iterable[float]:
    steps = [0, warmup_steps, max(total_steps, warmup_steps + 1)]
    return (float(np.interp(step, steps, [min_rate, max_rate, min_rate])) for step in count())
