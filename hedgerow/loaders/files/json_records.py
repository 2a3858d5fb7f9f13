"""The objects in JSON Lines, a JSON array or a page of an API, each with its line."""

import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from hedgerow.loaders.files.options import MAX_RECORD_LENGTH
from hedgerow.schema.errors import InputError

# An object, or the reason why there is none.
Record = tuple[int, dict[str, Any] | str]

_PAGE_KEYS = ("results", "data", "records", "rows", "items", "papers", "events", "interactions")
_BETWEEN = re.compile(r"[\s,]*")
_OBJECT_LINE = re.compile(r"^\{.*\} *$", re.M)
_TOO_LONG = f"the record is over {MAX_RECORD_LENGTH:,} characters long"


def looks_like_json(text: str) -> bool:
    return re.match(r'\s*(\[\s*)?\{\s*"|\s*\[\s*\]\s*$', text) is not None


def is_json_lines(text: str) -> bool:
    """Whether a whole object fills some line, and no array encloses it."""
    return not re.match(r"\s*\[|\s*\{.*\[\s*\n", text) and _OBJECT_LINE.search(text) is not None


def page_key(value: Any) -> str | None:
    """The key under which an API's page holds its records."""
    if isinstance(value, dict) and "id" not in value:
        for key in _PAGE_KEYS:
            if isinstance(rows := value.get(key), list) and all(isinstance(r, dict) for r in rows):
                return key
    return None


def json_records(path: Path, text: str) -> Iterator[Record]:
    for line, length, value in _lines(text) if is_json_lines(text) else _document(path, text):
        if key := page_key(value):
            yield from ((line, row) for row in value[key])
        elif length > MAX_RECORD_LENGTH:
            yield line, _TOO_LONG
        elif isinstance(value, ValueError):
            yield line, f"this is not JSON: {value}"
        else:
            yield line, value if isinstance(value, dict) else "this is not a JSON object"


def _lines(text: str) -> Iterator[tuple[int, int, Any]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield number, len(line), orjson.loads(line)
            except orjson.JSONDecodeError as error:
                yield number, 0, ValueError(f"{error.msg} at column {error.colno}")


def _document(path: Path, text: str) -> Iterator[tuple[int, int, Any]]:
    try:
        document = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}: this is not JSON: {error.msg}.",
            "Mend the file or export it again.",
        ) from None
    key = page_key(document)
    rows = document[key] if key else document
    opening = re.search(rf'"{key}"\s*:\s*\[' if key else r"\[", text)
    if not isinstance(rows, list) or opening is None:
        yield 1, len(text), document
        return
    # Only the standard decoder tells where a value ends, and so on which line the next begins.
    decoder, line, counted, end = json.JSONDecoder(), 1, 0, opening.end()
    for row in rows:
        start = _BETWEEN.match(text, end).end()  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, start), start
        with contextlib.suppress(ValueError, RecursionError):
            end = decoder.raw_decode(text, start)[1]
        yield line, end - start, row
