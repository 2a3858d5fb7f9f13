"""graphql-core's executor, with a short cut for the values that make up most of a response."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, TypeAlias

from graphql import (
    GraphQLField,
    GraphQLLeafType,
    GraphQLObjectType,
    GraphQLSchema,
    get_nullable_type,
    is_leaf_type,
    is_non_null_type,
)
from graphql.execution import Executor
from graphql.execution.collect_fields import FieldDetailsList
from graphql.pyutils import Path
from strawberry.schema.schema_converter import GraphQLCoreConverter

Reader: TypeAlias = Callable[[Any], Any]

_READER = "hedgerow-reader"


def attach_readers(schema: GraphQLSchema) -> None:
    """Give each field that only holds a scalar, or a list of them, a function that reads it."""
    for object_type in schema.type_map.values():
        if isinstance(object_type, GraphQLObjectType):
            for field in object_type.fields.values():
                if reader := _reader(field):
                    field.extensions[_READER] = reader


def _reader(field: GraphQLField) -> Reader | None:
    definition = field.extensions.get(GraphQLCoreConverter.DEFINITION_BACKREF)
    if definition is None or not definition.is_basic_field:
        return None
    get = attrgetter(definition.python_name)
    held: Any = get_nullable_type(field.type)
    if is_leaf_type(held):
        write = _writer(held)
        if is_non_null_type(field.type):
            return lambda source: write(get(source))
        return lambda source: None if (value := get(source)) is None else write(value)
    entry = getattr(getattr(held, "of_type", None), "of_type", None)
    if is_leaf_type(entry):
        write = _writer(entry)
        return lambda source: list(map(write, get(source)))
    return None


def _writer(leaf: GraphQLLeafType) -> Reader:
    return leaf.coerce_output_value


class QuickExecutor(Executor[Any]):
    """Reads plain fields directly. The general path builds a path and an info object for each."""

    def execute_fields(
        self,
        parent_type: GraphQLObjectType,
        source_value: Any,
        path: Path | None,
        grouped_field_set: dict[str, FieldDetailsList],
        position_context: Any,
    ) -> dict[str, Any]:
        response = {}
        for key, details in grouped_field_set.items():
            field = parent_type.fields.get(details[0].node.name.value)
            if field and (read := field.extensions.get(_READER)):
                response[key] = read(source_value)
            else:
                place = Path(path, key, parent_type.name)
                response[key] = self.execute_field(
                    parent_type, source_value, details, place, position_context
                )
        return response
