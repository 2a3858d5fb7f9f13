"""RIS and Web of Science text share a shape: tagged lines, from an opening tag to `ER`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import rispy

from hedgerow.loaders.files.options import MAX_RECORD_LENGTH
from hedgerow.loaders.files.papers.description import Description, Entry
from hedgerow.loaders.files.papers.markup import from_html


class Tags(defaultdict[str, list[str]]):
    """The lines under each tag of one record."""

    def __init__(self) -> None:
        super().__init__(list)

    def lines(self, *tags: str) -> list[str]:
        """The lines of the first of `tags` that has any."""
        given = ([line for line in self[tag] if line.strip()] for tag in tags)
        return next(filter(None, given), [])

    def text(self, *tags: str) -> str:
        return from_html(" ".join(self.lines(*tags)))


def read_tagged(
    text: str,
    parser: type[rispy.RisParser],
    tag_pattern: str,
    wanted: Sequence[str],
    describe: Callable[[Tags], Description],
) -> Iterator[Entry]:
    """rispy reads one record at a time, since it drops unfinished ones and counts no lines."""
    tags = [parser.START_TAG, *wanted]
    reader = parser(mapping={tag: tag for tag in tags}, list_tags=tags, skip_unknown_tags=True)
    for line, lines in _records(text, parser.START_TAG, re.compile(tag_pattern)):
        if not lines[0].startswith(parser.START_TAG):
            yield line, f"the record has no {parser.START_TAG} line at its start"
        elif sum(map(len, lines)) > MAX_RECORD_LENGTH:
            yield line, f"the record is over {MAX_RECORD_LENGTH:,} characters long"
        elif parsed := reader.parse_lines(iter(lines)):
            record = Tags()
            record.update(parsed[0])
            yield line, describe(record)
        else:
            yield line, "the record has no ER line at its end, so it may be cut short"


def _records(text: str, start_tag: str, tagged: re.Pattern[str]) -> Iterator[tuple[int, list[str]]]:
    first, lines = 0, list[str]()
    for number, line in enumerate(text.split("\n"), 1):
        line = line.removeprefix("\ufeff").rstrip()  # exports get joined, marks and all
        tag = line[:2] if tagged.match(line) else None
        if tag == start_tag and lines:
            yield first, lines
            lines = []
        if not lines and tag is None:
            continue
        first = first if lines else number
        lines.append(line or "  ")
        if tag == "ER":
            yield first, lines
            lines = []
    if lines:
        yield first, lines
