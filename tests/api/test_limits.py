import threading

import pytest

from hedgerow.api import limits

NESTED = "{ items { references(first: %s) { items { id title } } } }"


def aliases(count, field="__typename"):
    return " ".join(f"a{number}: {field}" for number in range(count))


def doubling_fragments(count):
    chain = "".join(f"fragment F{n} on Query {{ ...F{n + 1} ...F{n + 1} }}" for n in range(count))
    return f"{{ ...F0 }} {chain} fragment F{count} on Query {{ __typename }}"


def nesting(depth):
    inner = "references(first: 1) { items { " * depth + "id" + " } }" * depth
    return f'{{ paper(id: "sample-30") {{ {inner} }} }}'


REFUSED = {
    "page": ("{ recommend(first: 1000000) { strategy } }", "`first`"),
    "endless page": ("{ recommend(first: " + "9" * 5000 + ") { strategy } }", None),
    "aliases": (f"{{ {aliases(51)} }}", "aliases"),
    "aliases in a reused fragment": (
        "{ "
        + aliases(40, 'item(id: "3") { ...F }')
        + f" }} fragment F on Item {{ {aliases(25)} }}",
        "aliases",
    ),
    "fragments that double": (doubling_fragments(18), "fields"),
    "a chain of fragments": (doubling_fragments(2000), "deep"),
    "one field repeated": ("{ " + "__typename " * 501 + "}", "fields"),
    "depth": (nesting(10), "deep"),
    "depth past the parser": (nesting(1000), "deep"),
    "tokens": ("{ recommend(items: [" + '"3" ' * 25_000 + "]) { strategy } }", "tokens"),
    "nested pages": ("{ items(first: 300) " + NESTED % 300 + " }", "costs"),
    "searches": ("{ " + aliases(5, 'readingList(keywords: "soil") { cost }') + " }", "costs"),
    "long id": ('{ items(filter: {deny: ["%s"]}) { items { id } } }' % ("x" * 4097), "characters"),
    "deadline": ('{ readingList(keywords: "soil", deadline: 11) { cost } }', "`deadline`"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_query_past_a_limit_is_refused_by_name(api, name):
    query, word = REFUSED[name]
    error = api.error(query)
    if word:
        assert error["extensions"]["code"] == "LIMIT_EXCEEDED"
        assert word in error["message"]
    else:
        assert error["extensions"]["code"] == "GRAPHQL_VALIDATION_FAILED"


def test_a_query_at_the_limits_is_answered(api):
    assert len(api.post(f"{{ {aliases(limits.MAX_ALIASES)} }}").json()["data"]) == 50
    assert api.data(nesting(9))
    assert api.data("{ recommend(first: 1000) { items { id title score because { id title } } } }")


def test_a_fragment_cycle_is_refused(api):
    query = "{ ...A } fragment A on Query { ...B } fragment B on Query { ...A }"
    assert "cycle" in api.error(query)["message"]


@pytest.mark.parametrize("default", ["", " = 300"])
def test_the_cost_follows_the_variables(api, default):
    query = f"query($n: Int{default}) {{ items(first: $n) {NESTED % '$n'} }}"
    assert api.data(query, n=2)
    assert api.code(query, n=300) == "LIMIT_EXCEEDED"
    assert ("errors" in api.post(query).json()) == bool(default)


def test_long_lists_are_refused(api):
    query = "query($deny: [String!]) { recommend(filter: {deny: $deny}) { strategy } }"
    assert api.data(query, deny=["3"] * limits.MAX_LIST)
    assert api.code(query, deny=["3"] * (limits.MAX_LIST + 1)) == "LIMIT_EXCEEDED"
    record = "mutation($events: [EventInput!]!) { recordInteractions(events: $events) { stored } }"
    assert api.code(record, events=[{"user": "u", "item": "3"}] * 1001) == "LIMIT_EXCEEDED"


def test_a_variable_costs_each_time_that_it_is_used(api):
    field = "recommend(items: $ids, filter: {deny: $ids}) { strategy }"
    once, often = (f"query($ids: [String!]) {{ {aliases(count, field)} }}" for count in (1, 9))
    assert api.data(once, ids=["3"] * limits.MAX_LIST)
    assert api.code(often, ids=["3"] * limits.MAX_LIST) == "LIMIT_EXCEEDED"


def test_a_long_id_in_a_variable_is_refused(api):
    query = "query($id: String!) { item(id: $id) { id } }"
    assert api.data(query, id="x" * limits.MAX_TEXT) is None
    assert api.code(query, id="x" * (limits.MAX_TEXT + 1)) == "LIMIT_EXCEEDED"


def test_the_plain_fields_of_a_plan_count_once(api):
    assert api.data("""{ cachePlan(cell: "north", capacity: 20000, unit: MEGABYTES) {
      items { id title size share } cell knownCell expectedHitRatio fetch evict modelVersion } }""")


def test_a_long_request_runs_off_the_event_loop(api, service, monkeypatch):
    threads = []

    def item(answers, id):
        threads.append(threading.current_thread().name)

    monkeypatch.setattr(type(service.answers()), "item", item)
    api.data('{ item(id: "3") { id } }')
    api.data('{ item(id: "3") { id } }' + " " * 10_000)
    assert [name == "large requests" for name in threads] == [False, True]


@pytest.mark.parametrize("declared", [True, False])
def test_a_large_body_is_refused(api, declared):
    body = b" " * (limits.MAX_BODY_BYTES + 1)
    headers = api.headers | {"content-type": "application/json"}
    response = api.http.post(
        "/graphql", content=body if declared else iter([body]), headers=headers
    )
    assert response.status_code == 413
