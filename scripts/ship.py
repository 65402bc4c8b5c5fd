"""Makes trained weights the package's own, and puts their scores beside them."""

import json
from pathlib import Path

from step import Choice, run

from spacy_aaas.errors import AaasError
from spacy_aaas.network.base import DEFAULT_BASE
from spacy_aaas.pipeline.storage import WEIGHTS_FILE, read_weights

SHIPPED = Path("spacy_aaas/pipeline/shipped")


def main(choice_file: Path, model: Path, metrics: Path, novelty: Path) -> None:
    checkpoint = read_weights(str(model))
    if Choice.read(choice_file).corpus != "vua" or checkpoint.base != DEFAULT_BASE:
        raise AaasError(f"Only weights trained on VUA, from {DEFAULT_BASE}, are shipped.")
    (SHIPPED / WEIGHTS_FILE).write_bytes(checkpoint.to_bytes())
    scores = json.loads(metrics.read_bytes()) | {"novelty": json.loads(novelty.read_bytes())}
    (SHIPPED / "metrics.json").write_text(json.dumps(scores, indent=1) + "\n", encoding="utf-8")
    print(f"Wrote {SHIPPED}. Now bring its MODEL_CARD.md up to date.")


if __name__ == "__main__":
    run(main)
