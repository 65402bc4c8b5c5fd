"""`spacy-aaas export`, `report` and `domains`: work on saved results."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, echo

from spacy_aaas.cli import options
from spacy_aaas.files.text import read_text
from spacy_aaas.files.wording import counted, listed
from spacy_aaas.files.writing import check_output

if TYPE_CHECKING:
    from spacy_aaas.analysis.results import Results

About = Annotated[
    list[str] | None,
    Option(help="Words of the subject or object, such as tax,econom*, or a .txt file of them."),
]
Pos = Annotated[list[str] | None, Option(help="Word classes: VERB, NOUN, ADJ, ADV, OTHER.")]
MinScore = Annotated[float | None, Option(min=0, max=1, help="The lowest score to keep.")]
MinNovelty = Annotated[
    float | None, Option(min=-1, max=1, help="The lowest novelty to keep. Try 0.2.")
]
SourceDomain = Annotated[list[str] | None, Option(help="Source domains, such as war,journey.")]
Domains = Annotated[
    Path | None, Option(help="Your own word list, from `spacy-aaas domains`.", readable=False)
]
SkipRepeats = Annotated[
    bool, Option("--skip-repeats", help="Leave out documents with the text of an earlier one.")
]


def export(
    results: options.ResultsFile,
    output: Annotated[Path, Option("--output", "-o", help=options.OUTPUT_FORMATS)],
    about: About = None,
    pos: Pos = None,
    min_score: MinScore = None,
    min_novelty: MinNovelty = None,
    source_domain: SourceDomain = None,
    domains: Domains = None,
    skip_repeats: SkipRepeats = False,
    base: options.Base = None,
) -> None:
    """Filter saved results, and write them in another format."""
    from spacy_aaas.documents.exports import WRITERS

    check_output(output, list(WRITERS), inputs=[results])
    tests = {"pos": pos, "min_score": min_score, "min_novelty": min_novelty}
    kept = _chosen(results, domains, base, about, source_domain, skip_repeats=skip_repeats, **tests)
    kept.export(output)
    echo(f"Wrote {output}.")


def report(
    results: options.ResultsFile,
    output: Annotated[Path, Option("--output", "-o", help="The .html file to write.")],
    by: Annotated[
        list[str] | None,
        Option(
            help="Metadata to group by, or year or decade.", show_default="what has a few values"
        ),
    ] = None,
    time: Annotated[
        str | None, Option(help="The metadata that holds the date.", show_default="year or date")
    ] = None,
    title: Annotated[str | None, Option(help="The page's heading.")] = None,
    about: About = None,
    pos: Pos = None,
    min_score: MinScore = None,
    min_novelty: MinNovelty = None,
    source_domain: SourceDomain = None,
    domains: Domains = None,
    skip_repeats: SkipRepeats = False,
    base: options.Base = None,
) -> None:
    """Write one HTML page: a concordance, rates, source domains and comparisons of groups."""
    check_output(output, [".html", ".htm"], inputs=[results])
    tests = {"pos": pos, "min_score": min_score, "min_novelty": min_novelty}
    kept = _chosen(results, domains, base, about, source_domain, skip_repeats=skip_repeats, **tests)
    kept.report(output, by=by, time=time, title=title)
    echo(f"Wrote {output}.")


def domains() -> None:
    """Print the word list of source domains, to save, edit and pass to --domains."""
    from spacy_aaas.lexicon.domains import SHIPPED_INVENTORY

    echo(read_text(SHIPPED_INVENTORY), nl=False)


def _chosen(
    path: Path,
    word_list: Path | None,
    base: str | None,
    about: list[str] | None,
    source_domain: list[str] | None,
    **tests: Any,
) -> "Results":
    from spacy_aaas.analysis.counting import domain_counts
    from spacy_aaas.analysis.results import Results

    results = Results.read(path)
    if word_list:
        results = results.with_domains(word_list, base=base)
    topics = [
        word
        for value in listed(about)
        for word in (read_text(Path(value)).split("\n") if value.endswith(".txt") else [value])
    ]
    kept = results.filter(about=topics, source_domain=source_domain, **tests)
    known = sorted(domain_counts(list(results)))
    for name in {name.lower() for name in listed(source_domain)} - {*known, "none"}:
        echo(f'No hit has the domain "{name}". These occur: {", ".join(known)}.', err=True)
    n_kept, n_all = (sum(len(each["metaphors"]) for each in some) for some in (kept, results))
    echo(f"Kept {n_kept:,} of {counted(n_all, 'hit')}, in {counted(len(kept), 'document')}.")
    return kept
