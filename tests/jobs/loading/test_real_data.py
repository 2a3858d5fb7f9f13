"""The counts were taken from the files themselves, and are checked against the stored graph."""

import pytest

from hedgerow.loaders.files import ReadOptions

pytestmark = pytest.mark.long


@pytest.fixture
def count(cypher):
    return lambda pattern: cypher(f"MATCH {pattern} RETURN count(*) AS n")[0]["n"]


def test_exports_give_the_same_papers_together_and_one_by_one(load, real_data, count):
    paths = sorted((real_data / "exports").glob("*/*"))
    together = load("papers", *paths, dry_run=True)
    reports = [load("papers", path) for path in paths]
    assert [report.read for report in reports] == [42, 61, 44, 65, 20, 191, 10, 10, 10, 104, 50, 50]
    assert sum(report.stored for report in reports) == together.stored == count("(:Paper)")
    assert count("()-[:CITES]->()") >= together.citations > 0
    assert load("papers", paths[-1]).load is None


@pytest.mark.parametrize(
    ("name", "papers", "references", "citations"),
    [
        ("vispub", 2752, 10_021, 9993),
        ("citeulike-a", 16_980, 44_661, 44_661),
        ("hep-th", 29_555, 352_768, 352_768),
    ],
)
def test_papers(load, real_data, count, name, papers, references, citations):
    report = load("papers", real_data / name)
    assert (report.read, report.stored, report.resolved) == (papers, papers, references)
    assert (count("(:Paper)"), count("()-[:CITES]->()")) == (papers, citations)


@pytest.mark.parametrize(
    ("path", "events", "users", "items"),
    [
        ("ml-100k", 100_000, 943, 1682),
        ("ml-latest-small", 100_836, 610, 9724),
        ("citeulike-a", 204_986, 5551, 16_980),
        ("ml-1m/ratings_no_timestamps.dat.gz", 1_000_209, 6040, 3706),
        ("globo-news", 1_425_560, 227_006, 24_566),
    ],
)
def test_interactions(load, real_data, count, path, events, users, items):
    columns = {"item": "click_article_id"} if path == "globo-news" else {}
    report = load("interactions", real_data / path, options=ReadOptions(columns))
    assert (report.read, report.stored, report.stubs) == (events, events, items)
    assert (count("()-[:INTERACTED]->()"), count("(:User)"), count("(:Item)")) == (
        events,
        users,
        items,
    )
    # One of Globo's 28 regions is nobody's latest, so no user is in it.
    assert (count("()-[:IN_CELL]->()"), count("(:Cell)")) == ((users, 27) if columns else (0, 0))


@pytest.mark.parametrize(
    ("kind", "name", "rows"),
    [
        ("items", "ml-100k", 1682),
        ("items", "ml-1m", 3883),
        ("items", "ml-latest-small", 9742),
        ("users", "ml-100k", 943),
        ("users", "ml-1m", 6040),
    ],
)
def test_movielens_catalogues(load, real_data, count, kind, name, rows):
    assert load(kind, real_data / name).stored == count("(:Item|User)") == rows
    assert load(kind, real_data / name).load is None
