"""Hedgerow's own Cypher. `// name: publish` in models.cypher starts `models.publish`."""

import re
from functools import cache
from importlib.resources import files


def statement(name: str) -> str:
    group, _, member = name.partition(".")
    return _statements_of(group)[member]


@cache
def _statements_of(group: str) -> dict[str, str]:
    text = (files(__name__) / f"{group}.cypher").read_text("utf-8")
    _, *parts = re.split(r"^// name: (\w+)$", text, flags=re.MULTILINE)
    return {name: body.strip() for name, body in zip(parts[::2], parts[1::2], strict=True)}
