import pytest
from graphql import GraphQLError, parse, print_ast, validate
from hypothesis import given, settings
from hypothesis import strategies as st

from hedgerow.api.documents import Documents
from hedgerow.api.errors import InvalidRequestError
from hedgerow.api.graph import schema

TWICE = '{{ item(id: "{}") {{ id }} item(id: "{}") {{ title }} }}'


def test_reads_that_differ_only_in_strings_are_validated_once():
    documents = Documents(schema._schema)
    documents.check(TWICE.format("a", "a"))
    assert '"b"' in print_ast(documents.known(TWICE.format("b", "b")).tree)
    assert documents.known(TWICE.format("a", "b")) is None


def test_a_write_is_validated_with_its_own_strings():
    query = 'mutation { recordInteractions(events: {user: "u", item: "i", time: "%s"}) { stored } }'
    documents = Documents(schema._schema)
    checked = documents.check(query % "2024-01-01")
    assert documents.known(query % "2024-01-01") is checked
    assert documents.known(query % "soon") is None


def is_valid(text):
    try:
        return not validate(schema._schema, parse(text))
    except GraphQLError:
        return False


PIECES = st.sampled_from(["a", "b", "0", '"', '""', "\\", "\\u0061", "#", "\n", '") { id } #'])
STRINGS = st.lists(PIECES, max_size=3).map("".join)


@settings(max_examples=30)
@given(st.lists(st.tuples(STRINGS, STRINGS), max_size=4))
def test_only_valid_queries_pass_whatever_came_before(pairs):
    documents = Documents(schema._schema)
    for pair in [("a", "a"), ("a", "\\u0061"), *pairs]:
        text = TWICE.format(*pair)
        if is_valid(text):
            assert (documents.known(text) or documents.check(text)).text == text
        else:
            with pytest.raises(InvalidRequestError):
                documents.known(text) or documents.check(text)
