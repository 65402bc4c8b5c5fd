"""Chooses a run's checkpoint and its threshold, on validation data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, logit

from spacy_aaas.pipeline.metrics import scores_of
from spacy_aaas.training.calibration import fit_scale
from spacy_aaas.training.given_targets import Prediction, as_scored_words

THRESHOLD = 0.5
# Half of the last place that a stored score has.
_ROUNDING = 5e-5


@dataclass(frozen=True)
class Run:
    """Predictions at every checkpoint, by step."""

    dev: dict[int, list[Prediction]]
    test: dict[int, list[Prediction]]

    @property
    def chosen_step(self) -> int:
        """The best on validation data, and the latest of equals."""
        return max(self.dev, key=lambda step: (f1_at_half(self.dev[step]), step))

    def loss_at(self, step: int) -> float:
        """The log loss on validation data, once the scores are scaled to fit it."""
        logits, gold = _logits(self.dev[step]), [p.is_metaphor for p in self.dev[step]]
        slope, intercept = fit_scale(logits, gold)
        return float(-log_expit(np.where(gold, 1, -1) * (slope * logits + intercept)).mean())


@dataclass(frozen=True)
class FittedRun(Run):
    """A run whose scores are moved, so that the threshold that validation data chose lies at 0.5.

    On a few dozen targets one lucky word moves the peak of F1. So log loss chooses the checkpoint,
    and the threshold is the one that the fitted probabilities imply.
    """

    unmoved: Run

    @classmethod
    def of(cls, run: Run) -> "FittedRun":
        dev = {step: _moved(rows, by=rows) for step, rows in run.dev.items()}
        return cls(dev, {s: _moved(rows, by=run.dev[s]) for s, rows in run.test.items()}, run)

    @property
    def chosen_step(self) -> int:
        return max(self.dev, key=lambda step: (-self.loss_at(step), step))

    def loss_at(self, step: int) -> float:
        return self.unmoved.loss_at(step)


def f1_at_half(predictions: Sequence[Prediction]) -> float:
    return scores_of(as_scored_words(predictions), THRESHOLD)["f1"]


def _logits(predictions: Sequence[Prediction]) -> np.ndarray:
    return logit(np.array([p.score for p in predictions]).clip(_ROUNDING, 1 - _ROUNDING))


def _moved(predictions: Sequence[Prediction], by: Sequence[Prediction]) -> list[Prediction]:
    slope, intercept = fit_scale(_logits(by), [p.is_metaphor for p in by])
    chances = np.sort(expit(slope * _logits(by) + intercept))[::-1]
    expected_f1 = 2 * chances.cumsum() / (np.arange(1, len(by) + 1) + chances.sum())
    # F1 is highest where true probabilities are cut at half of it (Lipton et al., 2014).
    scores = expit(slope * _logits(predictions) + intercept - logit(expected_f1.max() / 2))
    return [p._replace(score=round(float(s), 4)) for p, s in zip(predictions, scores, strict=True)]
