"""TeX and HTML as plain text. Formulas stay legible: `$AdS_5\\times S^5$` is `AdS_5× S^5`.

pylatexenc supplies the meaning of each macro and accent. Its parser is left out, because it takes
milliseconds for each abstract and drops what it doesn't know, which in an abstract is the maths.
"""

import html
import re
from functools import cache, lru_cache

from pylatexenc.latex2text import LatexNodes2Text

_ACCENT = re.compile(
    r"""\\(?:([`'^"~=.])|([uvHckrdb])(?![a-zA-Z]))\s*(?:\{\s*(\\[ij]|[a-zA-Z])\s*\}"""
    r"""|(\\[ij])(?![a-zA-Z]) ?|([a-zA-Z]))"""
)
_LETTER = re.compile(r"\\(ss|aa|AA|ae|AE|oe|OE|[oOlLij])(?![a-zA-Z])(?:\{\}| )?")
_STYLE = re.compile(
    r"\\(?:(?:text|math)(?:bf|it|rm|sf|tt|sc|sl|cal|bb|frak|scr|normal)?|cal|rm|bf|it|em|sl|sf|tt"
    r"|sc|emph|[mh]box|Bbb|frak|bold(?:symbol)?|left|right|[bB]igg?|ensuremath|operatorname|url"
    r"|protect|relax|displaystyle|scriptstyle|small|tiny|large)(?![a-zA-Z])\s*"
)
_FRACTION = re.compile(r"\\[dt]?frac\s*(\{[^{}]*\}|\w)\s*(\{[^{}]*\}|\w)")
_SCRIPT = re.compile(r"([_^]|\\sqrt)\s*\{([^{}]*)\}")
_MATHS = re.compile(r"(?<!\\)\$([^$]*)\$(\d?)")
_TOKEN = re.compile(r"\\[a-zA-Z]+\{?|\\.|[{}]|``|''|---?|(?<=[\w.])~(?=[\w\\{])")
_PUNCTUATION = {"{": "", "}": "", "``": "“", "''": "”", "--": "–", "---": "—", "~": " "}
_HAS_TEX = re.compile(r"[\\{}$~]|--|``")
_TAG = re.compile(r"</?(?:i|b|u|em|strong|su[bp]|inf|scp|sc|span|(?:mml|jats):[\w-]+)(?: [^<>]*)?>")
_ENTITY = re.compile(r"&#?\w+;")


def from_tex(text: str) -> str:
    if _HAS_TEX.search(text):
        text = _MATHS.sub(_without_dollars, text)
        if "\\" in text:
            text = _ACCENT.sub(
                lambda m: _expand(f"\\{m[1] or m[2]}{{{m[3] or m[4] or m[5]}}}"), text
            )
            text = _STYLE.sub("", _LETTER.sub(lambda m: _expand("\\" + m[1]), text))
            text = _FRACTION.sub(lambda m: f"{_group(m[1])}/{_group(m[2])}", text)
        text = _SCRIPT.sub(lambda m: m[1].replace("\\sqrt", "√") + _group(m[2]), text)
        text = _TOKEN.sub(lambda m: _token(m[0]), text)
    return " ".join(text.split())


def from_html(text: str) -> str:
    """Publishers leave entities and inline tags in titles. Any other angle bracket is text."""
    return " ".join(_ENTITY.sub(lambda m: html.unescape(m[0]), _TAG.sub("", text)).split())


def _without_dollars(match: re.Match[str]) -> str:
    prices = match[2] and match[1][:1].isdigit()  # "from $5 to $10"
    return match[0] if prices else match[1] + match[2]


def _group(text: str) -> str:
    text = text.strip("{} ")
    return text if re.fullmatch(r"\\?\w*|.", text) else f"({text})"


@lru_cache(maxsize=4096)
def _token(token: str) -> str:
    if token in _PUNCTUATION:
        return _PUNCTUATION[token]
    name = token[1:].removesuffix("{") or "{"
    if not name.isalpha():
        return " " if name in "\\,;: " else "" if name in "/-!()[]" else name
    return _expand("\\" + name) or name + " " * token.endswith("{")


@lru_cache(maxsize=4096)
def _expand(tex: str) -> str:
    """The text of one macro, or nothing if it is unknown or takes arguments that it wasn't given."""
    try:
        text: str = _converter().latex_to_text(tex).strip()
    except (AttributeError, IndexError, KeyError, TypeError, ValueError):
        return ""
    return (
        text
        if len(text) <= len(tex) and "%" not in text and any(map(str.isprintable, text))
        else ""
    )


@cache
def _converter() -> LatexNodes2Text:
    return LatexNodes2Text()
