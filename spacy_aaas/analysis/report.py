"""One HTML page that needs no server and no network."""

import base64
import hashlib
import json
import re
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from spacy_aaas.analysis import charts, counting
from spacy_aaas.analysis.groups import Grouper
from spacy_aaas.analysis.statistics import MIN_DOCUMENTS
from spacy_aaas.documents.hits import plain_value
from spacy_aaas.documents.stored import ROLES, Result
from spacy_aaas.errors import AaasError

_PAGE = Path(__file__).with_name("page")
_N_DOMAINS = 8
_MAX_GROUPS = 200


def report_html(
    results: Sequence[Result], *, by: Sequence[str], time: str | None, title: str | None
) -> str:
    grouper = Grouper(results, time)
    domains = counting.domain_profiles(results, _N_DOMAINS)
    names = [domain["name"] for domain in domains]
    groupings = [_grouping(results, key, grouper, names) for key in by or grouper.likely_keys()]
    # Every test on the page is one family, so that asking more questions finds no more by chance.
    tests = counting.corrected([t | {"key": g["key"]} for g in groupings for t in g["tests"]])
    filters = results[0].get("filters", [])
    topics = [word for each in filters for word in each.get("about", [])]
    script = (_PAGE / "concordance.js").read_text("utf-8")
    environment = Environment(
        loader=FileSystemLoader(_PAGE), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    return environment.get_template("report.html").render(
        title=title or ("Metaphors" + (f" about {', '.join(topics[:3])}" if topics else "")),
        filters=[
            (name.replace("_", " "), value) for each in filters for name, value in each.items()
        ],
        made_with=results[0].get("model", {}) | results[0].get("settings", {}),
        total=counting.rates(results, [""] * len(results))[0],
        timeline=charts.timeline(results, grouper),
        domains=domains,
        groupings=groupings,
        tests=sorted(tests, key=lambda test: (test["p_holm"], -test["log_likelihood"])),
        min_documents=MIN_DOCUMENTS,
        # No "<" is left, so no text can close the element that holds it.
        data=Markup(
            json.dumps(_concordance(results), separators=(",", ":")).replace("<", "\\u003c")
        ),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _grouping(
    results: Sequence[Result], key: str, grouper: Grouper, domains: list[str]
) -> dict[str, Any]:
    labels = grouper.labels(key)
    if len(set(labels)) > _MAX_GROUPS:
        raise AaasError(
            f'"{key}" has {len(set(labels)):,} values, and a report shows {_MAX_GROUPS}.'
        )
    rows, shares = counting.rates(results, labels), charts.domain_shares(results, labels, domains)
    return {
        "key": key,
        "rows": [row | its for row, its in zip(rows, shares, strict=True)],
        "scale": max(row["high"] or row["per_1000"] for row in rows) or 1,
        "top_share": max((share for row in shares for share in row["shares"]), default=0) or 1,
        "tests": counting.comparisons(results, labels),
    }


def _concordance(results: Sequence[Result]) -> dict[str, Any]:
    documents, hits = [], []
    for number, result in enumerate(result for result in results if result["metaphors"]):
        meta = (f"{key}: {plain_value(value)}" for key, value in result["meta"].items() if value)
        documents.append([result["id"], " · ".join(meta), result["text"]])
        # JavaScript counts an emoji as two characters.
        wide = [match.start() for match in re.finditer("[\U00010000-\U0010ffff]", result["text"])]
        for metaphor in result["metaphors"]:
            edges = [
                (metaphor[r] or {}).get(e, 0) for r in ROLES for e in ("start_char", "end_char")
            ]
            novelty = metaphor["novelty"]
            hits.append(
                [
                    *(number, *(edge + bisect_left(wide, edge) for edge in edges)),
                    *(
                        metaphor["target"]["lemma"],
                        metaphor["pos"],
                        metaphor["source_domain"] or "",
                    ),
                    *(round(metaphor["score"], 2), novelty and round(novelty, 2)),
                ]
            )
    return {"documents": documents, "hits": hits}
