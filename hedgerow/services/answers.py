"""The reading service."""

from hedgerow.services.cache_plans import CachePlans
from hedgerow.services.lookups import Lookups
from hedgerow.services.rankings import Rankings
from hedgerow.services.reading_lists import ReadingLists


class Answers(ReadingLists, Rankings, CachePlans, Lookups):
    """Every read, answered from memory. Safe across threads."""
