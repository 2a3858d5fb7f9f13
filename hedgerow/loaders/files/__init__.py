"""Files and data frames to the records of `schema.records`, with no database."""

from hedgerow.loaders.files.options import CHOICES, ReadOptions
from hedgerow.loaders.files.papers import read_papers
from hedgerow.loaders.files.rows import read_citations, read_interactions, read_items, read_users
from hedgerow.loaders.files.sources import Source

__all__ = [
    "CHOICES",
    "ReadOptions",
    "Source",
    "read_citations",
    "read_interactions",
    "read_items",
    "read_papers",
    "read_users",
]
