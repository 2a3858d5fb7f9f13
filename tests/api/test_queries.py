import csv
import io

import pytest
from graphql import graphql_sync

from hedgerow.api.access import BACK_END
from hedgerow.api.context import Context
from hedgerow.api.graph import schema
from hedgerow.sample import KEYWORDS
from tests.api.support import ids

ALL_OF_AN_ITEM = """fragment All on Item { __typename id kind title url categories size hidden
  attributes year abstract doi authors keywords citations
  references(first: 2) { items { id } pageInfo { hasNextPage endCursor } }
  citedBy(first: 2) { items { id } } }"""
EVERYTHING = (
    """{ readingList(keywords: ["hedge laying", "soil carbon", "hedge lying"]) {
      papers { ...All role covers } unmatched { keyword suggestions } export(format: RIS)
      links { source target kind weight inTree sharedAuthors sharedKeywords yearsApart } }
    recommend(user: "42") { items { ...All score because { id } } strategy modelVersion }
    cachePlan(cell: "north", capacity: 5, cached: ["gone"]) {
      cell knownCell items { ...All share } expectedHitRatio fetch evict modelVersion }
    user(id: "42") { id cell interactionCount interactions { items { time value cell } } }
    cells { items { id users } } overview { items papers users builtAt sequence }
    models { version name trainedAt published users items events recall ndcg }
    renamed: paper(id: "sample-30") { name: title ... on Item { id @skip(if: true) year } } }"""
    + ALL_OF_AN_ITEM
)


def test_the_short_cut_answers_as_the_general_executor_does(api, service):
    context = Context(BACK_END, service, service.answers(), frozenset({"because"}))
    general = graphql_sync(schema._schema, EVERYTHING, context_value=context)
    assert general.errors is None
    assert api.post(EVERYTHING).json() == {"data": general.data}


def test_a_reading_list_covers_its_keywords(api):
    listing = api.data(
        """query($keywords: [String!]!) { readingList(keywords: $keywords) {
          papers { id title year authors role covers } links { source target kind weight }
          cost optimal lowerBound connected unmatched { keyword suggestions } } }""",
        keywords=[*KEYWORDS, "soil carbom"],
    )
    assert {keyword for paper in listing["papers"] for keyword in paper["covers"]} == set(KEYWORDS)
    assert listing["connected"]
    assert listing["lowerBound"] <= listing["cost"] + 1e-9
    assert {link["source"] for link in listing["links"]} <= set(ids(listing["papers"]))
    [unmatched] = listing["unmatched"]
    assert "soil carbon" in unmatched["suggestions"]


def test_a_reading_list_takes_its_options_and_exports(api):
    listing = api.data("""{ readingList(keywords: "soil carbon", size: 4, objective: CORRELATION,
      include: "sample-0", exclude: "sample-4", fromYear: 2000, toYear: 2012, deadline: 9) {
      papers { id year role } bibtex: export table: export(format: CSV) } }""")
    assert "sample-0" in ids(listing["papers"])
    assert "sample-4" not in ids(listing["papers"])
    assert max(paper["year"] for paper in listing["papers"]) <= 2012
    assert listing["bibtex"].count("@") == len(listing["papers"])
    assert ids(csv.DictReader(io.StringIO(listing["table"]))) == ids(listing["papers"])


def test_recommendations_are_those_of_the_service(api, service):
    ranking = api.data(
        '{ recommend(user: "42", first: 10) { items { id title score } strategy modelVersion } }'
    )
    expected = service.answers().recommend("42")
    assert ranking == {
        "items": [{"id": i.id, "title": i.title, "score": i.score} for i in expected.items],
        "strategy": "HISTORY",
        "modelVersion": expected.model_version,
    }


@pytest.mark.parametrize(
    "selection",
    ["items { id because { id } }", "items { ... on ScoredItem { id because { id } } }"],
)
def test_a_visitor_is_told_why(api, selection):
    ranking = api.data(f'{{ recommend(items: ["3", "8"], first: 10) {{ {selection} }} }}')
    assert len(ranking["items"]) == 10
    reasons = {id for item in ranking["items"] for id in ids(item["because"])}
    assert reasons
    assert reasons <= {"3", "8"}


def test_pages_have_no_repeats_or_gaps(api):
    query = """query($first: Int, $after: String, $filter: Filter) {
      similar(item: "3", first: $first, after: $after, filter: $filter) {
        items { id categories } pageInfo { hasNextPage endCursor } } }"""
    only = {"categories": ["Space"]}
    paged, info = [], {"hasNextPage": True, "endCursor": None}
    while info["hasNextPage"]:
        page = api.data(query, after=info["endCursor"], filter=only)
        paged, info = paged + page["items"], page["pageInfo"]
    assert paged == api.data(query, first=1000, filter=only)["items"]
    assert len(paged) > 10
    assert all(item["categories"] == ["Space"] for item in paged)


def test_a_cache_plan_fits_its_capacity(api):
    query = """query($capacity: Int!, $unit: CapacityUnit) {
      cachePlan(cell: "north", capacity: $capacity, unit: $unit) {
        items { id size } expectedHitRatio } }"""
    plan = api.data(query, capacity=50)
    assert len(plan["items"]) == 50
    assert 0 < plan["expectedHitRatio"] < 1
    sized = api.data(query, capacity=20_000, unit="MEGABYTES")
    assert 15e9 < sum(item["size"] for item in sized["items"]) <= 20e9


def test_look_ups(api):
    assert api.data('{ keywords(prefix: "soil c") { text papers } }')[0]["text"] == "soil carbon"
    assert api.data('{ item(id: "3") { kind citedBy { items { id } } } }') == {
        "kind": "film",
        "citedBy": {"items": []},
    }
    found = api.data('{ items(search: "nebula") { items { title } } }')["items"]
    assert len(found) == 6
    assert api.data("{ model { published } }") == {"published": True}
    for missing in ('paper(id: "3")', 'item(id: "nothing")', 'user(id: "nobody")'):
        assert api.data(f"{{ {missing} {{ id }} }}") is None


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ("{ recommend", "GRAPHQL_PARSE_FAILED"),
        ("{ recommend { nothing } }", "GRAPHQL_VALIDATION_FAILED"),
        ("{ nothing(first: 3) { ...Missing } }", "GRAPHQL_VALIDATION_FAILED"),
        ("{ recommend(first: 1e999) { strategy } }", "GRAPHQL_VALIDATION_FAILED"),
        ("subscription { recommend { strategy } }", "GRAPHQL_VALIDATION_FAILED"),
        ("query($id: String!) { item(id: $id) { id } }", "BAD_INPUT"),
        ("query($first: Int = null) { recommend(first: $first) { strategy } }", "BAD_INPUT"),
        ("query A { __typename } query B { __typename }", "BAD_INPUT"),
        ("{ recommend(first: -1) { strategy } }", "BAD_INPUT"),
        ('{ recommend(after: "é?") { strategy } }', "BAD_INPUT"),
        ("{ readingList(keywords: []) { cost } }", "BAD_INPUT"),
        ('{ cachePlan(cell: "north", capacity: -5) { cell } }', "BAD_INPUT"),
        ('{ similar(item: "nothing") { strategy } }', "NOT_FOUND"),
    ],
)
def test_errors_carry_codes(api, query, code):
    assert api.code(query) == code


def test_a_bug_reveals_nothing(api, service, monkeypatch):
    def fail(*arguments, **options):
        raise KeyError("/srv/private")

    monkeypatch.setattr(type(service.answers()), "recommend", fail)
    error = api.error("{ recommend { strategy } }")
    assert (error["extensions"]["code"], error["path"]) == ("INTERNAL_ERROR", ["recommend"])
    assert "private" not in str(error)
