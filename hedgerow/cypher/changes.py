"""Reads what live writes have touched since a given sequence number."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from hedgerow.cypher.database import Database, Transaction


class ChangedUser(NamedTuple):
    """A user's whole present state, so that applying it twice does no harm."""

    id: str
    cell: str | None
    events: list[tuple[str, int | None, float | None, str | None]]  # item, time, value, cell


@dataclass(frozen=True)
class Changes:
    # Digests. Apply them first, as an erased id may have come back.
    erased_users: set[str]
    erased_items: set[str]
    items: list[dict[str, Any]]
    users: list[ChangedUser]


def read_changes(database: Database, since: int) -> Changes:
    def read(transaction: Transaction) -> Changes:
        erased: dict[str, set[str]] = {"User": set(), "Item": set()}
        for label, digest in transaction.stream("graph.erasures", since=since):
            erased[label].add(digest)
        # Users before items, so that every item that their events name is among those read.
        users = [
            ChangedUser(*row) for row in transaction.stream("graph.changed_users", since=since)
        ]
        items = [record[0] for record in transaction.stream("graph.changed_items", since=since)]
        return Changes(erased["User"], erased["Item"], items, users)

    return database.reading(read)
