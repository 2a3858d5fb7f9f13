"""The stored graph: its labels, its format version and the steps that lead to it."""

import hashlib
from dataclasses import dataclass

LABELS = (
    "Author",
    "Cell",
    "Erasure",
    "Item",
    "Keyword",
    "Load",
    "Lock",
    "Model",
    "ModelChunk",
    "Paper",
    "References",
    "User",
)

# Neo4j refuses index keys of about 8 kB.
MAX_ID_LENGTH = 500

# Nodes and events keep this many revisions, so this many of the latest loads can be undone.
UNDOABLE_LOADS = 20


def _unique(label: str, key: str) -> str:
    return (
        f"CREATE CONSTRAINT hedgerow_{label.lower()}_{key} IF NOT EXISTS "
        f"FOR (n:{label}) REQUIRE n.{key} IS UNIQUE"
    )


def _index(label: str, key: str) -> str:
    return f"CREATE INDEX hedgerow_{label.lower()}_{key} IF NOT EXISTS FOR (n:{label}) ON (n.{key})"


MARKER_CONSTRAINT = _unique("Hedgerow", "id")

# Step n takes a store from format n to n + 1. Each statement must be safe to repeat.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        _unique("Author", "id"),
        _unique("Cell", "id"),
        _unique("Erasure", "digest"),
        _unique("Item", "id"),
        _unique("Keyword", "text"),
        _unique("Load", "id"),
        _unique("Lock", "name"),
        _unique("Model", "version"),
        _unique("User", "id"),
        _index("Erasure", "changed"),
        _index("Item", "changed"),
        _index("User", "changed"),
    ),
    (),  # models may have a `spread`, which a reader of format 1 cannot serve
)
FORMAT = len(MIGRATIONS)


@dataclass(frozen=True)
class StoreState:
    """The (:Hedgerow) node: all that a server polls to learn whether its view is current."""

    format: int
    generation: str  # new after each load, link, undo and restore
    sequence: int  # counts live writes; each stamps the nodes that it touches with `changed`
    model: int | None  # the published version
    embedded: int | None  # the version whose vectors every node holds
    linked: bool  # whether the papers are as `link` last saw them


def erasure_digest(label: str, id: str) -> str:
    """Recognises a deleted user or item without keeping its id."""
    return hashlib.sha256(f"{label}:{id}".encode()).hexdigest()
