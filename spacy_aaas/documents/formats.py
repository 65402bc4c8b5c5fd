"""The running text of a file that holds one document. A blank line parts its paragraphs."""

import logging
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy_aaas.errors import AaasError
from spacy_aaas.files.limits import check_archive, check_size
from spacy_aaas.files.text import read_text
from spacy_aaas.lexicon.lemmas import is_known

_NOT_PROSE = ("head", "script", "style", "template", "noscript", "svg", "nav", "title")
_BLOCKS = (
    *("p", "div", "li", "dt", "dd", "td", "th", "tr", "caption", "blockquote", "pre", "hr"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "section", "article", "header", "footer", "aside"),
    *("main", "ul", "ol", "table", "figure", "figcaption", "address", "summary", "form"),
)
_PARAGRAPH_MARK = "\u2029"
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n(?:[ \t-].*\n)*?)+---\n")
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_WORD_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def read_document(path: Path) -> str:
    return READERS.get(path.suffix.lower(), read_text)(path)


def _read_html(path: Path) -> str:
    return _text_of_html(read_text(path), _NOT_PROSE)


def _read_markdown(path: Path) -> str:
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    # Indented paragraphs are prose more often than code.
    html = markdown.disable("code").render(_FRONT_MATTER.sub("", read_text(path)))
    return _text_of_html(html, (*_NOT_PROSE, "pre"))


def _text_of_html(html: str, left_out: tuple[str, ...]) -> str:
    import warnings

    from bs4 import BeautifulSoup

    with warnings.catch_warnings(action="ignore"):
        page = BeautifulSoup(html, "lxml", huge_tree=True)
    for element in page.find_all(left_out):
        element.decompose()
    for element in page.find_all(_BLOCKS):
        element.insert(0, _PARAGRAPH_MARK)
        element.append(_PARAGRAPH_MARK)
    for element in page.find_all("br"):
        element.append("\u2028")
    text = re.sub(r"\u2028\s*\u2028", _PARAGRAPH_MARK, page.get_text())
    return _joined([" ".join(part.split()) for part in text.split(_PARAGRAPH_MARK)])


def _read_docx(path: Path) -> str:
    """The body and its tables, with tracked changes accepted."""
    import docx

    check_archive(path)
    try:
        body = docx.Document(str(path)).element.body
    except Exception as error:  # Damage surfaces as whatever the part's parser raises.
        raise _unreadable(path, error) from None
    # A text box is stored twice, and moved text in both of its places.
    for copy in list(body.iter("{*}Fallback", f"{_WORD}moveFrom", f"{_WORD}del")):
        copy.getparent().remove(copy)
    return _joined([_word_paragraph(paragraph) for paragraph in body.iter(f"{_WORD}p")])


def _word_paragraph(paragraph: Any) -> str:
    runs = (
        r for r in paragraph.iter(f"{_WORD}r") if next(r.iterancestors(f"{_WORD}p")) is paragraph
    )
    parts = [(str(part.tag).removeprefix(_WORD), part.text) for run in runs for part in run]
    return "".join(
        (text or "") if tag == "t" else _WORD_CHARACTERS.get(tag, "") for tag, text in parts
    )


def _read_pdf(path: Path) -> str:
    from pypdf import PdfReader

    check_size(path)
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        pages = [page.extract_text().strip() for page in PdfReader(path).pages]
    except Exception as error:
        raise _unreadable(path, error) from None
    if not any(pages):
        raise AaasError(f"{path}: this PDF holds no text. If it is a scan, run OCR on it first.")
    return re.sub(r"\b([A-Za-z]+)[-\u00ad] ?\n([a-z]+)", _rejoined, "\n".join(pages))


def _rejoined(parts: re.Match[str]) -> str:
    """A hyphen at the end of a line is the typesetter's if the word exists without it."""
    whole = parts[1] + parts[2]
    return whole if is_known(whole) else f"{parts[1]}-{parts[2]}"


def _joined(paragraphs: list[str]) -> str:
    return "\n\n".join(filter(None, map(str.strip, paragraphs)))


def _unreadable(path: Path, error: Exception) -> AaasError:
    return AaasError(
        f"{path}: it is damaged, has a password, or is not a {path.suffix} file ({error}). "
        "Open it and save it again."
    )


READERS: dict[str, Callable[[Path], str]] = {
    **dict.fromkeys((".txt", ".text"), read_text),
    **dict.fromkeys((".md", ".markdown"), _read_markdown),
    **dict.fromkeys((".html", ".htm"), _read_html),
    ".docx": _read_docx,
    ".pdf": _read_pdf,
}
