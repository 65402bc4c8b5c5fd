"""Prints the workflow's scores, and which corpus they come from."""

import json
from pathlib import Path

from step import run
from wasabi import msg

from spacy_aaas.experiments.tables import score_table


def main(metrics_file: Path) -> None:
    metrics = json.loads(metrics_file.read_text(encoding="utf-8"))
    print(score_table(metrics["sets"]))
    for name, roles in metrics["arguments"].items():
        for role, row in roles.items():
            print(f"{name}: {row['accuracy']:.1%} of {row['with_gold']:,} {role}s are right")
    msg.good(f"Trained on {metrics['corpus']}: {metrics['model']['name']}")
    if metrics["notice"]:
        msg.warn(metrics["notice"])


if __name__ == "__main__":
    run(main)
