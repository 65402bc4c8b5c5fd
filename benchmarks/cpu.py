"""The CPU benchmark: speed beside the alternatives, start-up time, memory and scaling.

    python benchmarks/cpu.py FOLDER_OF_TEXTS

Run it on an idle Linux or macOS machine. This process stays small, since a child's peak memory
starts from its parent's.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path
from typing import Annotated, NamedTuple

import typer
from wasabi import table

import spacy_aaas
from spacy_aaas.files.text import read_text

BASELINE = "RoBERTa tagger, int8"
SHIPPED = Path(spacy_aaas.__file__).parent / "pipeline" / "shipped"
SIZES = {"base": "ours", "small": "ours, small"}
# Takes a size and a text file, and prints the seconds from `import spacy` to the result.
ONE_DOCUMENT = """
import spacy, sys, time
start = time.perf_counter()
nlp = spacy.blank("en")
nlp.add_pipe("metaphor_generator", config={"size": sys.argv[1]})
nlp(open(sys.argv[2], encoding="utf-8").read())._.metaphors
print(time.perf_counter() - start)
"""
EXCERPTS = 10


class Run(NamedTuple):
    seconds: float
    peak_mb: float
    output: str


def python(*arguments: str | Path) -> Run:
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, text=True)
    output = process.stdout.read() if process.stdout else ""
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: {arguments}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(time.perf_counter() - start, peak_bytes / 1e6, output)


def main(
    folder: Annotated[Path, typer.Argument(help="A folder of .txt files.")],
    characters: Annotated[
        int, typer.Option(help="How much text the systems are timed on.")
    ] = 40_000,
    scale: Annotated[bool, typer.Option(help="Also run the whole folder and a long text.")] = True,
    plot: Annotated[Path | None, typer.Option(help="Draw accuracy against speed here.")] = None,
    tagger_f1: Annotated[
        float | None, typer.Option(help="What `spacy project run baseline` scored on VUA all-POS.")
    ] = None,
    other_python: Annotated[
        Path | None, typer.Option(help="Also time the release that this Python has installed.")
    ] = None,
) -> None:
    files = sorted(folder.glob("*.txt"))
    if not files:
        sys.exit(f"{folder} has no .txt files.")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["AAAS_CACHE"] = str(scratch / "cache")
        report_start_up(scratch)
        points = report_speed(files, characters, tagger_f1, other_python, scratch)
        if scale:
            report_scaling(files, scratch)
    if plot:
        from speed_plot import plot_speed

        plot_speed(points, plot)


def one_document(size: str, text: str, scratch: Path) -> Run:
    (scratch / "document.txt").write_text(text, "utf-8")
    run = python("-c", ONE_DOCUMENT, size, scratch / "document.txt")
    return run._replace(seconds=float(run.output))


def report_start_up(scratch: Path) -> None:
    python("-c", "from spacy_aaas.network.pretrained import *; locate_pretrained(DEFAULT_BASE)")
    runs = {"import spacy": python("-c", "import spacy")}
    for size in SIZES:
        first, *later = (one_document(size, "Inflation eats savings.", scratch) for _ in range(4))
        runs[f"{size}: then a result, building the cache"] = first
        runs[f"{size}: then a result, from the cache"] = sorted(later)[1]
    print_runs(runs)


def report_speed(
    files: list[Path],
    characters: int,
    tagger_f1: float | None,
    other_python: Path | None,
    scratch: Path,
) -> dict[str, tuple[float, float]]:
    """Gives the speed and the F1 of each system whose F1 is known."""
    excerpts = scratch / "excerpts"
    excerpts.mkdir()
    chosen = files[:: max(1, len(files) // EXCERPTS)][:EXCERPTS]
    for file in chosen:
        (excerpts / file.name).write_text(read_text(file)[: characters // len(chosen)], "utf-8")
    script = Path(__file__).with_name("throughput.py")
    results = json.loads(python(script, excerpts, *filter(None, [other_python])).output)
    print(f"{results.pop('words'):,} words, {results.pop('threads')} threads")
    print(f"Source domains, topics and mappings add {results.pop('cost_of_meanings'):.1%}.")
    baseline = results[BASELINE]["words_per_second"]
    f1 = {name: shipped_f1(size) for size, name in SIZES.items()}
    f1 |= {name: tagger_f1 for name in results if "tagger" in name and tagger_f1}
    rows = []
    for name, result in results.items():
        speed, latency = result["words_per_second"], result["latency_ms"]
        figures = f"{speed:,.0f}", f"{speed / baseline:.2f}", f"{latency:.0f}"
        rows.append((name, *figures, f"{f1[name]:.1f}" if name in f1 else ""))
    header = ["", "Words/s", "Ratio", "One sentence, ms", "F1"]
    print(table(rows, header=header, divider=True), flush=True)
    return {name: (results[name]["words_per_second"], f1[name]) for name in f1}


def shipped_f1(size: str) -> float:
    metrics = (SHIPPED / "small" if size == "small" else SHIPPED) / "metrics.json"
    return 100 * json.loads(metrics.read_bytes())["sets"]["vua-all-pos"]["f1"]


def report_scaling(files: list[Path], scratch: Path) -> None:
    """Only the small model is quick enough for the texts ten times over."""
    tenfold = scratch / "tenfold"
    tenfold.mkdir()
    for file, copy in product(files, range(10)):
        shutil.copyfile(file, tenfold / f"{copy}-{file.name}")

    def detect(size: str, folder: Path) -> Run:
        output = scratch / "results.jsonl"
        return python("-m", "spacy_aaas", "detect", folder, "--size", size, "-o", output)

    long_text = "\n\n".join(map(read_text, files))[:1_000_000]
    runs = {f"{size}: detect": detect(size, files[0].parent) for size in SIZES}
    runs["small: detect, ten times over"] = detect("small", tenfold)
    runs[f"base: one Doc of {len(long_text):,} characters"] = one_document(
        "base", long_text, scratch
    )
    print_runs(runs)


def print_runs(runs: dict[str, Run]) -> None:
    rows = [(name, f"{run.seconds:.1f}", f"{run.peak_mb:,.0f}") for name, run in runs.items()]
    print(table(rows, header=["", "Seconds", "Peak MB"], divider=True, max_col=50), flush=True)


if __name__ == "__main__":
    typer.run(main)
