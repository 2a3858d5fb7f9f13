"""Authors as they are displayed: given names first, initials spaced, no affiliations."""

import re

_INITIAL = r"[^\W\d_a-z]"
_INITIALS = re.compile(
    rf"(?:{_INITIAL}[a-z]?\.[\s-]*)+{_INITIAL}?|{_INITIAL}(?:[\s-]?{_INITIAL}){{0,2}}"
)
_SUFFIX = re.compile(r"(?:Jr|Sr|II|III|IV)\.?", re.I)
_NOBODY = re.compile(r"others|et\.? al\.?|\[?anonymous\]?|\[no author.*|\W*", re.I)
_ASIDE = re.compile(r"\([^()]*\)")
_AND = re.compile(r"(?:^|[\s,])and\s|&")
_GLUED_INITIAL = re.compile(r"(?<=\.)(?=[^\W\d_])")
_PARTICLES = r"(?:(?:van|von|de[rnl]?|d[aiu]|l[ae]|dos|ten?|ter) )*"


def display_name(name: str) -> str:
    """`Wilson, L.N.`, `Wilson L.N.` and `L.N.Wilson` are all `L. N. Wilson`. Empty for nobody."""
    name = " ".join(_without_asides(name).split())
    if _NOBODY.fullmatch(name):
        return ""
    parts = [part.strip() for part in name.split(",") if part.strip()]
    suffixes = [part for part in parts[1:] if _SUFFIX.fullmatch(part) and part not in ("JR", "SR")]
    family, *given = (part for part in parts if part not in suffixes or part == parts[0])
    if not given and family.endswith("."):
        family, given = _split_off_initials(family)
    if given and given[0].isalpha() and _INITIALS.fullmatch(given[0]) and given[0].isupper():
        given[0] = "".join(f"{letter}." for letter in given[0])
    return _GLUED_INITIAL.sub(" ", " ".join((*given, family, *suffixes)))


def split_names(text: str, given_first: bool = False) -> list[str]:
    """The names in one line of authors. Unless `given_first`, a comma may follow a surname."""
    text = _without_asides(text)
    if not given_first and re.search("[;|]", text):
        return re.split("[;|]", text)
    names: list[str] = []
    for chunk in _AND.split(text):
        parts = [part.strip() for part in re.split("[,;]", chunk) if part.strip()]
        if not given_first and _is_one_inverted_name(parts):
            names.append(chunk)
            continue
        for place, part in enumerate(parts):
            if place and (
                _SUFFIX.fullmatch(part) or (not given_first and _INITIALS.fullmatch(part))
            ):
                names[-1] += f", {part}"
            else:
                names.append(part)
    return names


def surname(name: str) -> str:
    """The last word that is neither an initial nor a suffix, whichever way round the name is."""
    words = name.replace(",", " ").split()
    full = [word for word in words if not _INITIALS.fullmatch(word) and not _SUFFIX.fullmatch(word)]
    return full[-1] if full else "".join(words[:1])


def is_name_or_initials(part: str) -> bool:
    """Whether a comma-separated part of a reference still belongs to its authors."""
    words = part.split()
    ends_in_initials = 0 < len(words) <= 5 and _INITIALS.fullmatch(words[-1]) and part.endswith(".")
    return bool(ends_in_initials or _SUFFIX.fullmatch(part) or _NOBODY.fullmatch(part))


def _is_one_inverted_name(parts: list[str]) -> bool:
    one_word = re.compile(rf"{_PARTICLES}\S+|\S+(?: \w\.)+", re.I)
    if len(parts) != 2 or any(_SUFFIX.fullmatch(part) for part in parts):
        return False
    return " " not in parts[1] or bool(one_word.fullmatch(parts[0]) and not parts[0].endswith("."))


def _split_off_initials(name: str) -> tuple[str, list[str]]:
    words = name.split()
    end = len(words)
    while end > 1 and _INITIALS.fullmatch(words[end - 1]) and not _SUFFIX.fullmatch(words[end - 1]):
        end -= 1
    return " ".join(words[:end]), words[end:]


def _without_asides(text: str) -> str:
    """Affiliations and ids stand in brackets, which nest and are not always closed."""
    for _ in range(text.count("(") and 5):
        text = _ASIDE.sub(" ", text)
    return text.partition("(")[0]
