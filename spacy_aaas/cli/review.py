"""`spacy-aaas review` and `spacy-aaas finetune`."""

import filecmp
import shutil
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option, echo

from spacy_aaas.cli import options
from spacy_aaas.errors import AaasError
from spacy_aaas.files.wording import counted, percent, printable
from spacy_aaas.files.writing import check_output, replacing

if TYPE_CHECKING:
    from spacy_aaas.analysis.results import Results


def review(
    results: options.ResultsFile,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="A new .xlsx to fill in. With --read, the corrected .jsonl."),
    ] = None,
    size: Annotated[int, Option(min=3, help="How many words to draw.")] = 200,
    seed: options.Seed = 0,
    read: Annotated[
        Path | None, Option(help="A filled-in workbook, or a Label Studio export.", readable=False)
    ] = None,
    training_data: Annotated[
        Path | None, Option(help="With --read, a .spacy file to write for `finetune`.")
    ] = None,
    coder: Annotated[
        str | None, Option(help="With --read, keep the answers under this name, as `code` does.")
    ] = None,
    model: options.Model = None,
    base: options.Base = None,
) -> None:
    """Draw words to check in Excel, or read the answers back for precision and recall."""
    from spacy_aaas.analysis.results import Results

    if read is None:
        if output is None or training_data or coder:
            raise AaasError(
                "Give --output sample.xlsx to draw a sample, or --read to read one back."
            )
        n_words = Results.read(results, coding=False).draw_review(output, size=size, seed=seed)
        echo(f'Wrote {counted(n_words, "word")} to {output}. Put yes or no under "metaphor".')
        echo(f"Then run: spacy-aaas review {results} --read {output}")
        return
    for path, suffix in ((output, ".jsonl"), (training_data, ".spacy")):
        if path:
            check_output(path, [suffix], inputs=[results, read])
    answers = Results.read(results, coding=False).read_review(read)
    if not answers.scores.get("already_corrected"):
        _show(answers.scores)
    elif not (output or training_data or coder):
        raise Exit(1)
    if coder:
        answers.save_as_coding(results, coder, model=model, base=base)
        echo(printable(f"Kept the answers as {coder}'s. Every count of {results} now uses them."))
    if output:
        _write_keeping_earlier(answers.corrected(model=model, base=base), output)
        echo(f"Wrote the corrected results to {output}.")
    if training_data:
        answers.write_training_data(training_data)
        echo(f"Wrote {training_data}. To train: spacy-aaas finetune {training_data} -o my-model")


def finetune(
    labels: Annotated[Path, Argument(help="A .spacy file, or a file of labels.", readable=False)],
    output: Annotated[Path, Option("--output", "-o", help="A new folder for the model.")],
    epochs: Annotated[int, Option(min=1, help="Passes over the labels.")] = 3,
    seed: options.Seed = 0,
    model: options.Model = None,
    size: options.Size = None,
    base: options.Base = None,
) -> None:
    """Train the shipped model further, and compare before and after on held-back rows."""
    from spacy_aaas.training import finetuning
    from spacy_aaas.training.score_display import score_table

    scores = finetuning.finetune(
        labels, output, model=model, base=base, epochs=epochs, seed=seed, size=size
    )
    echo(f"On the quarter of the sentences that was held back:\n{score_table(scores)}")
    for name, row in scores.items():
        echo(f"F1 {name}: {percent(row['f1'], row['f1_interval'])}")
    echo(f"Wrote {output}. To use it: spacy-aaas detect TEXTS --model {output}")


def _write_keeping_earlier(corrected: "Results", output: Path) -> None:
    """The file may hold the corrections of another sheet."""
    if not output.exists():
        corrected.export(output)
        return
    copy = next(p for n in count(1) if not (p := output.with_stem(f"{output.stem}.{n}")).exists())
    with replacing(copy) as new:
        shutil.copyfile(output, new)
    corrected.export(output)
    if filecmp.cmp(output, copy, shallow=False):
        copy.unlink()
    else:
        echo(
            f"{output} held other corrections, which are now in {copy}. "
            "To combine people's answers, read each sheet with --coder NAME.",
            err=True,
        )


def _show(scores: dict[str, Any]) -> None:
    from wasabi import table

    rows = [(name, *(f"{n:,}" for n in row.values())) for name, row in scores["strata"].items()]
    if rows:
        echo(table(rows, header=["Words", "In the corpus", "Judged", "Metaphors"], divider=True))
    unknown = "judge more rows first" if rows else "not known from a filtered export"
    for name in ("precision", "recall"):
        value = scores[name] is not None and percent(scores[name], scores[f"{name}_interval"])
        echo(f"{name.title()}: {value or unknown}")
    if scores["blank"]:
        echo(f"Not judged: {counted(scores['blank'], 'blank row')}.")
