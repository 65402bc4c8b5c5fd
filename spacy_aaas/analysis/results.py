"""The Python interface to a corpus's results. The commands are thin layers over it."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from spacy_aaas.analysis import counting, own_domains
from spacy_aaas.analysis.coding.applying import checked, coded_documents
from spacy_aaas.analysis.coding.store import CodingStore
from spacy_aaas.analysis.comparing import comparisons, trends
from spacy_aaas.analysis.filters import Filter, Words, everything_in
from spacy_aaas.analysis.index.corpus import Corpus
from spacy_aaas.analysis.selection import Selection
from spacy_aaas.annotations.coding import rejected_of, was_judged
from spacy_aaas.annotations.result import Document, Hit, with_every_field
from spacy_aaas.errors import AaasError, missing_extra
from spacy_aaas.files.wording import listed, printable
from spacy_aaas.files.writing import check_output, make_folder, write_bytes, write_text
from spacy_aaas.io.inputs import InputOptions, Inputs
from spacy_aaas.io.results import read_results
from spacy_aaas.io.writers.export import export
from spacy_aaas.io.writers.hit_table import hit_table

PathName = str | PathLike[str]


class Results:
    """Documents and their metaphors. Iterating gives a dict for each, as in a line of JSONL."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._documents = list(map(with_every_field, documents))
        # Judged hits, as they were before any filter.
        self._judged_before: list[Hit] | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._documents = list(map(with_every_field, state["_documents"]))
        self._judged_before = state.get("_judged_before")

    def __iter__(self) -> Iterator[Document]:
        return iter(self._documents)

    def __len__(self) -> int:
        return len(self._documents)

    def __repr__(self) -> str:
        n_hits = sum(len(document["metaphors"]) for document in self)
        return f"<Results: {n_hits:,} metaphors in {len(self):,} documents>"

    @classmethod
    def read(cls, path: PathName, *, coding: bool = True, coder: str | None = None) -> "Results":
        """Open a .jsonl file of results, and apply the judgements that are kept beside it.

        `coder` takes one person's alone, and `coding=False` none.
        """
        documents = checked(read_results(Path(path)), path)
        return cls(
            coded_documents(documents, CodingStore(Path(path)), coder) if coding else documents
        )

    def filter(
        self,
        *,
        about: Words = None,
        pos: Words = None,
        min_score: float | None = None,
        min_novelty: float | None = None,
        source_domain: Words = None,
        skip_repeats: bool = False,
        min_salience: float | None = None,
        kind: Words = None,
        by_phrase: bool = False,
        target_domain: Words = None,
        mapping: Words = None,
        scope: str | None = None,
        exclude: Words = None,
        where: Words = None,
        status: Words = None,
    ) -> "Results":
        """Keep the hits that pass every test. `about` matches by lemma, within the `scope`.

        `where`, such as "party=r", drops whole documents. `by_phrase` keeps one hit of each
        phrase, so that a simile counts once.
        """
        chosen = Filter.of(
            about=about, scope=scope, exclude=exclude, where=where,
            skip_repeats=skip_repeats, by_phrase=by_phrase,
            min_score=min_score, min_novelty=min_novelty, min_salience=min_salience,
            pos=pos, source_domain=source_domain, kind=kind, target_domain=target_domain,
            mapping=mapping, status=status,
        )  # fmt: skip
        return self._derived(chosen.select(Corpus(self)).as_documents(self._hits().__getitem__))

    def with_domains(self, word_list: PathName, *, base: str | None = None) -> "Results":
        """Give the words of your own list its source domains."""
        return self._with_hits(own_domains.by_source_list(Path(word_list), base))

    def with_topics(self, word_list: PathName) -> "Results":
        """Give the topics of your own list its target domains."""
        return self._with_hits(own_domains.by_topic_list(Path(word_list)))

    def with_paraphrases(self, *, base: str | None = None) -> "Results":
        """Give each hit its best literal paraphrase. This is slow, so filter first."""
        from spacy_aaas.io.writers.spacy_docs import docs_of
        from spacy_aaas.pipeline.loading import (
            ModelOptions,
            generator_in,
            load_pipeline,
            size_that_made,
        )

        size = next(map(size_that_made, self), None)
        generator = generator_in(load_pipeline(ModelOptions(base=base, size=size)))
        copy = self._with_hits(lambda hit: hit.copy())
        documents = [document for document in copy if document["metaphors"]]
        for document, doc in zip(documents, docs_of(documents), strict=True):
            hits = sorted(document["metaphors"], key=lambda hit: hit["target"]["start_char"])
            for hit, words in zip(hits, generator.paraphrase(doc._.metaphors, 1), strict=True):
                hit["paraphrase"] = next(iter(words), None)
        return copy

    def _with_hits(self, change: Callable[[Hit], Hit]) -> "Results":
        return self._derived(d | {"metaphors": list(map(change, d["metaphors"]))} for d in self)

    def _derived(self, documents: Iterable[Document]) -> "Results":
        derived = Results(documents)
        derived._judged_before = self._judged()
        return derived

    def _judged(self) -> list[Hit]:
        return self._judged_before or list(filter(was_judged, self._hits()))

    def _hits(self) -> list[Hit]:
        """In the order in which a Corpus numbers them."""
        return [hit for each in self for hit in (*each["metaphors"], *rejected_of(each))]

    def export(self, path: PathName) -> None:
        """Write the format that the suffix names."""
        export(self._documents, Path(path))

    def to_dataframe(self) -> Any:
        """A pandas DataFrame with a hit a row."""
        try:
            import pandas
        except ImportError:
            raise missing_extra("to_dataframe", "pandas") from None
        header, rows = hit_table(self._documents)
        return pandas.DataFrame(list(rows), columns=header)

    def rates(self, by: str, *, time: str | None = None) -> list[dict[str, Any]]:
        """Counts, and hits per 1,000 words with a 95% interval, for each group."""
        selection = self._selection()
        return counting.rates(selection, selection.groups(by, time))

    def compare(self, by: str, *, time: str | None = None) -> list[dict[str, Any]]:
        """Test each group against the rest. A group too small to test has NaN for its p."""
        return comparisons(self._selection(), [by], time)

    def trend(self, *, time: str | None = None) -> list[dict[str, Any]]:
        """Test whether the rate rises or falls with the year."""
        return trends(self._selection(), time)

    def report(
        self,
        path: PathName,
        *,
        by: Words = None,
        time: str | None = None,
        title: str | None = None,
        figures: PathName | None = None,
    ) -> list[str]:
        """Write one self-contained HTML page, and give its findings.

        The folder `figures` gets each chart as SVG, PDF and CSV, and the methods paragraph.
        """
        from spacy_aaas.analysis.report.findings import findings
        from spacy_aaas.analysis.report.page import report_html
        from spacy_aaas.analysis.report.summary import Summary

        check_output(Path(path), [".html", ".htm"])
        summary = Summary(self._selection(), listed(by), time, self._judged())
        write_text(Path(path), report_html(summary, title))
        for name, content in summary.files() if figures else ():
            write_bytes(make_folder(Path(figures or "")) / name, content)
        return [finding.text for finding in findings(summary.tests)]

    def _selection(self) -> Selection:
        # Made anew each time, since the documents are dicts that a user may have edited.
        return everything_in(Corpus(self))

    def draw_review(self, path: PathName, *, size: int = 200, seed: int = 0) -> int:
        """Write a sample of words to a new workbook, and give their number."""
        from spacy_aaas.analysis.review.sampling import draw
        from spacy_aaas.analysis.review.workbook import write_review_sheet

        sample = draw(self._documents, size, seed)
        if not sample:
            raise AaasError("These results have no words to review.")
        write_review_sheet(self._documents, sample, Path(path))
        return len(sample)

    def read_review(self, path: PathName) -> "Review":
        """Read a filled-in workbook from `draw_review`, or an export from Label Studio."""
        from spacy_aaas.analysis.review.reading import read_review

        answers, scores = read_review(self._documents, Path(path))
        return Review(scores, self._documents, answers)


@dataclass(frozen=True, repr=False)
class Review:
    """`scores` has precision and recall, their intervals, and the counts behind them."""

    scores: dict[str, Any]
    _documents: Sequence[Document]
    _answers: dict[Any, Any]

    def corrected(self, *, model: str | None = None, base: str | None = None) -> Results:
        """A copy of the results with the answers applied."""
        from spacy_aaas.analysis.coding.importing import describer
        from spacy_aaas.analysis.review.corrections import corrected

        return Results(corrected(self._documents, self._answers, describer(model, base)))

    def save_as_coding(
        self, results: PathName, coder: str, *, model: str | None = None, base: str | None = None
    ) -> None:
        """Keep the answers under a name, among the judgements of the file `results`."""
        from spacy_aaas.analysis.coding.importing import describer
        from spacy_aaas.analysis.review.corrections import as_judgements

        found = as_judgements(self._documents, self._answers, coder, describer(model, base))
        CodingStore(Path(results)).save(found)

    def write_training_data(self, path: PathName) -> None:
        from spacy_aaas.analysis.review.corrections import training_docs
        from spacy_aaas.io.docbins import write_docs

        check_output(Path(path), [".spacy"])
        write_docs(Path(path), training_docs(self._documents, self._answers))


def detect(
    inputs: PathName | Iterable[PathName],
    output: PathName | None = None,
    *,
    text_column: str | None = None,
    metadata: PathName | None = None,
    name_pattern: str | None = None,
    model: str | None = None,
    threshold: float | None = None,
    words: str | None = None,
    base: str | None = None,
    workers: int | None = None,
    format: str | None = None,
    encoding: str | None = None,
    size: str | None = None,
) -> Results:
    """Find the metaphors in files and folders. With `output`, an interrupted run resumes."""
    from spacy_aaas.jobs.job import Placement, run_job
    from spacy_aaas.pipeline.loading import ModelOptions

    paths = [Path(inputs)] if isinstance(inputs, str | PathLike) else list(map(Path, inputs))
    file = None if output is None else Path(output)
    input_options = InputOptions(
        text_column, None if metadata is None else Path(metadata), name_pattern, format, encoding
    )
    found, documents = Inputs(paths, [], input_options, file), list[Document]()
    options = ModelOptions(model, threshold=threshold, words=words, base=base, size=size)
    totals = run_job(found, options, Placement(workers=workers), file, documents.append)
    if not documents:
        raise AaasError("No document could be read, as said above.")
    print(*map(printable, totals.summary(found)), sep="\n", file=sys.stderr)
    return Results(documents)
