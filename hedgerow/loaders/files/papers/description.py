"""What a format says about a paper, as text, and the one place that makes a record of it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from hedgerow.loaders.files.options import MAX_FIELD_LENGTH
from hedgerow.loaders.files.papers.names import display_name, surname
from hedgerow.schema.graph import MAX_ID_LENGTH
from hedgerow.schema.identifiers import citation_key, normal_arxiv, normal_doi, source_id
from hedgerow.schema.records import PaperRecord, Reject

# What each reader yields: a line, and the paper that begins there or why it can't be read.
Entry = tuple[int, "Description | str"]

_YEAR = re.compile(r"(?<!\d)(1[5-9]\d\d|20\d\d)(?!\d)(?:[-/](0?[1-9]|1[0-2])(?!\d))?")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = re.compile(rf"\b({'|'.join(_MONTHS)})", re.I)
_DOI_AT_END = re.compile(r"\b10\.\d+/\S+$")


@dataclass(slots=True)
class Description:
    """Free of markup, but otherwise as the source spells it. Empty means "not given"."""

    id: str = ""
    doi: str = ""
    other_ids: Sequence[str] = ()  # anything that may spell an arXiv or source id
    title: str = ""
    authors: Sequence[str] = ()
    date: str = ""  # anything with a year in it
    month: str = ""
    abstract: str = ""
    keywords: Sequence[str] = ()
    categories: Sequence[str] = ()
    url: str = ""
    size: int | None = None
    volume: str = ""
    pages: str = ""
    references: Sequence[tuple[str, ...]] = ()


def to_record(path: Path, line: int, paper: Description | str) -> PaperRecord | Reject:
    if isinstance(paper, str):
        return Reject(path, line, paper)
    if cause := _past_limit(paper):
        return Reject(path, line, cause)
    doi = _doi(paper)
    spellings = [text for text in (*paper.other_ids, doi, paper.url) if text]
    arxiv = next(filter(None, map(normal_arxiv, spellings)), None)
    source_ids = tuple(dict.fromkeys(filter(None, map(source_id, spellings))))
    title = _composed(paper.title)
    if not (paper.id or doi or arxiv or source_ids or title):
        return Reject(path, line, "the paper has no title and no identifier")
    if any(len(key) > MAX_ID_LENGTH for key in (f"doi:{doi}", arxiv or "", *source_ids)):
        return Reject(path, line, f"an identifier is over {MAX_ID_LENGTH} characters long")
    authors = tuple(filter(None, (_composed(display_name(name)) for name in paper.authors)))
    year, month = read_date(paper.date, paper.month)
    page = re.split(r"[-–—,\s]", paper.pages.strip())[0]
    cited_as = authors and page and citation_key(surname(authors[0]), year, paper.volume, page)
    return PaperRecord(
        id=paper.id or None,
        arxiv=arxiv,
        doi=doi,
        source_ids=source_ids,
        title=title or None,
        authors=authors,
        year=year,
        month=month,
        abstract=_composed(paper.abstract) or None,
        keywords=_distinct(paper.keywords),
        categories=_distinct(paper.categories),
        url=paper.url or None,
        size=paper.size,
        references=tuple(paper.references),
        citation_keys=(cited_as,) if cited_as else (),
    )


def read_date(date: str, month: str = "") -> tuple[int | None, int | None]:
    """The year and the month, as far as they are given."""
    found = _YEAR.search(date)
    if not found:
        return None, None
    if name := _MONTH.search(f"{month} {date}"):
        return int(found[1]), _MONTHS.index(name[1].lower()) + 1
    number = month if re.fullmatch(r"0?[1-9]|1[0-2]", month) else found[2]
    return int(found[1]), int(number) if number else None


def split_list(text: str) -> list[str]:
    """Commas separate only where nothing plainer does."""
    return text.split(next((mark for mark in ";|\n" if mark in text), ","))


def _doi(paper: Description) -> str | None:
    # A library's proxy puts its own host in front of the DOI, and PubMed a note after it.
    proxied = _DOI_AT_END.search(paper.doi.removesuffix(" [doi]"))
    return normal_doi(paper.doi) or normal_doi(proxied[0] if proxied else paper.url)


def _past_limit(paper: Description) -> str | None:
    for name, limit, texts in (
        ("the title", MAX_FIELD_LENGTH, [paper.title]),
        ("the abstract", MAX_FIELD_LENGTH, [paper.abstract]),
        ("the URL", MAX_FIELD_LENGTH, [paper.url]),
        ("the DOI", MAX_ID_LENGTH, [paper.doi]),
        ("an author's name", MAX_ID_LENGTH, paper.authors),
        ("a keyword", MAX_ID_LENGTH, paper.keywords),
        ("a category", MAX_ID_LENGTH, paper.categories),
    ):
        if texts and max(map(len, texts)) > limit:
            return f"{name} is over {limit:,} characters long"
    return None


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip().replace("\N{NO-BREAK SPACE}", " "))


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    """In order, with the first spelling of those that differ only in case."""
    spellings: dict[str, str] = {}
    for text in texts:
        if text := _composed(" ".join(text.split())):
            spellings.setdefault(text.casefold(), text)
    return tuple(spellings.values())
