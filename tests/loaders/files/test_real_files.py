"""Counts are taken from the files by other means: their makers' figures, or a plain pattern."""

import csv
import gzip
import json
import re

import pytest

from hedgerow.loaders import files
from hedgerow.schema.identifiers import paper_keys


def read_papers(path):
    parsed = files.read_papers([path])
    assert not parsed.rejects
    return parsed.rows


def references(papers):
    return [keys for paper in papers for keys in paper.references]


def resolved(papers):
    known = {key for paper in papers for key in paper_keys(paper)}
    return sum(not known.isdisjoint(keys) for keys in references(papers))


@pytest.mark.parametrize(
    ("name", "record", "doi"),
    [
        ("bibtex/crossref-doi.bib", r"^@", r"^ *DOI="),
        ("bibtex/scopus-2022.bib", r"^@", r"^doi="),
        ("bibtex/wos-savedrecs.bib", r"^@", r"^DOI = "),
        ("ris/scopus-with-references-head.ris", r"^ER  -", r"^DO  -"),
        ("ris/scopus.ris", r"^ER  -", r"^DO  -"),
        ("ris/zotero.ris", r"^ER  -", r"^DO  -"),
        ("wos/plaintext.txt", r"^ER$", r"^DI "),
    ],
)
def test_tagged_exports(real_data, name, record, doi):
    path = real_data / "exports" / name
    text, papers = path.read_text("utf-8-sig"), read_papers(path)
    assert len(papers) == len(re.findall(record, text, re.M))
    assert sum(bool(paper.doi) for paper in papers) == len(re.findall(doi, text, re.M))
    assert all(paper.title and paper.year for paper in papers)


@pytest.mark.parametrize("name", ["wos/plaintext.txt", "bibtex/wos-savedrecs.bib"])
def test_web_of_science_counts_its_own_references(real_data, name):
    path = real_data / "exports" / name
    stated = re.findall(
        r"^(?:NR |Number-of-Cited-References = \{)(\d+)", path.read_text("utf-8"), re.M
    )
    assert [len(paper.references) for paper in read_papers(path)] == list(map(int, stated))


def test_web_of_science_is_the_same_as_text_and_as_tabs(real_data):
    folder = real_data / "exports/wos"
    assert read_papers(folder / "plaintext.txt") == read_papers(folder / "tab-utf16.txt")


@pytest.mark.parametrize("name", ["asreview-baseline.csv", "one-journal-head.csv"])
def test_scopus_tables(real_data, name):
    path = real_data / "exports/scopus" / name
    with path.open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    papers = read_papers(path)
    assert [paper.source_ids[0] for paper in papers] == [f"scopus:{row['EID']}" for row in rows]
    assert [paper.title for paper in papers] == [row["Title"] for row in rows]
    assert sum(len(paper.authors) for paper in papers) == sum(
        len(re.findall(r"\d+", row["Author(s) ID"])) for row in rows
    )


@pytest.mark.parametrize("name", ["author-works-converted.jsonl", "works-page-full-bom.json"])
def test_openalex(real_data, name):
    path = real_data / "exports/openalex" / name
    text = path.read_text("utf-8-sig")
    works = json.loads(text)["results"] if "page" in name else map(json.loads, text.splitlines())
    assert [(paper.year, len(paper.references)) for paper in read_papers(path)] == [
        (work["publication_year"], len(work["referenced_works"])) for work in works
    ]


def test_vispub(real_data):
    papers = read_papers(real_data / "vispub")
    assert (len(papers), len(references(papers)), resolved(papers)) == (2752, 10_021, 10_021)
    assert sum(bool(paper.keywords) for paper in papers) == 1792


def test_citeulike(real_data):
    papers = read_papers(real_data / "citeulike-a")
    assert (len(papers), resolved(papers)) == (16_980, 44_661)


@pytest.mark.long
def test_hep_th(real_data):
    papers = read_papers(real_data / "hep-th")
    assert (len(papers), len(references(papers)), resolved(papers)) == (29_555, 352_807, 352_807)
    assert all(paper.title and paper.abstract and paper.year for paper in papers)
    # Its record says "Authors: 18 pages".
    assert [paper.arxiv for paper in papers if not paper.authors] == ["hep-th/9201047"]


@pytest.mark.parametrize(
    ("kind", "path", "count"),
    [
        ("interactions", "ml-100k", 100_000),
        ("interactions", "ml-latest-small", 100_836),
        ("interactions", "ml-1m/ratings_no_timestamps.dat.gz", 1_000_209),
        ("interactions", "citeulike-a", 204_986),
        ("interactions", "yelp2018", 1_237_259),
        ("interactions", "gowalla", 810_128),
        ("interactions", "douban-book", 633_649),
        ("interactions", "douban-book/test.txt.gz", 158_413),
        ("items", "ml-100k", 1682),
        ("items", "ml-1m", 3883),
        ("items", "ml-latest-small", 9742),
        ("users", "ml-100k", 943),
        ("users", "ml-1m", 6040),
        ("citations", "citeulike-a", 44_661),
        ("citations", "hep-th/cit-HepTh.txt.gz", 352_807),
    ],
)
def test_tables(real_data, kind, path, count):
    parsed = getattr(files, f"read_{kind}")([real_data / path])
    assert (parsed.rows.height, parsed.rejects) == (count, [])


def test_douban_locations(real_data):
    lines = gzip.decompress((real_data / "douban-book/user_location.dat.gz").read_bytes()).decode()
    rows = files.read_users([real_data / "douban-book"]).rows.rows()
    assert rows == [tuple(line.split()) for line in lines.splitlines()]


def test_globo(real_data):
    options = files.ReadOptions(columns={"item": "click_article_id"})
    rows = files.read_interactions([real_data / "globo-news"], options).rows
    assert (rows.height, rows["user"].n_unique(), rows["cell"].n_unique()) == (
        1_425_560,
        227_006,
        28,
    )
    assert rows["time"][0] == 1_506_826_828_020
