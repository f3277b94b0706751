r"""The classes of characters that have names: `\w`, `\p{Han}`, `[:alpha:]`."""

from functools import lru_cache

from bpelab.schemes.patterns.charsets import EVERYTHING, CharSet
from bpelab.schemes.patterns.syntax import Syntax
from bpelab.support.unicode16 import PropertyKind, category_names, property_ranges

# POSIX's classes within ASCII. Each pair of characters is the ends of a range.
_ASCII_CLASSES = {
    "alnum": "09AZaz",
    "alpha": "AZaz",
    "ascii": "\0\x7f",
    "blank": "\t\t  ",
    "cntrl": "\0\x1f\x7f\x7f",
    "digit": "09",
    "graph": "!~",
    "lower": "az",
    "print": " ~",
    "punct": "!/:@[`{~",
    "space": "\t\r  ",
    "upper": "AZ",
    "word": "09AZ__az",
    "xdigit": "09AFaf",
}
# The long names of the unions of categories that share a first letter.
_MAJOR_CATEGORIES = {
    "letter": "l",
    "mark": "m",
    "combiningmark": "m",
    "number": "n",
    "punctuation": "p",
    "punct": "p",
    "symbol": "s",
    "separator": "z",
    "other": "c",
}
_PREFIXES: dict[str, PropertyKind] = {
    "gc": "category",
    "generalcategory": "category",
    "sc": "script",
    "script": "script",
}
_NOTHING = CharSet()


def _ascii_class(name: str) -> CharSet:
    """Return a POSIX class within ASCII."""
    ends = list(map(ord, _ASCII_CLASSES[name]))
    return CharSet.of_ranges(zip(ends[::2], ends[1::2], strict=True))


def _lookup(kind: PropertyKind, name: str) -> CharSet:
    """Return the characters that have a property of this kind; none, if it is unknown."""
    names = [name]
    if kind == "category":
        name = _MAJOR_CATEGORIES.get(name, name)
        if name in ("lc", "casedletter"):
            names = ["lu", "ll", "lt"]
        elif len(name) == 1:
            names = [each for each in category_names() if each.startswith(name)]
    return CharSet.of_ranges(each for one in names for each in property_ranges(kind, one))


def _any_of(*names: str) -> CharSet:
    """Return the characters that have any of these categories, scripts or binary properties."""
    kinds: list[PropertyKind] = ["category", "script", "binary"]
    return CharSet.union(_lookup(kind, name) for name in names for kind in kinds)


def _oniguruma_property(name: str) -> CharSet:
    """Return a property that only Oniguruma has; nothing, if this is none of them."""
    match name:
        case "alnum":
            return _any_of("alphabetic", "nd")
        case "blank":
            return _any_of("zs") | CharSet.of("\t")
        case "graph":
            return ~_any_of("whitespace", "cc", "cn", "cs")
        case "print":
            return _oniguruma_property("graph") | _any_of("zs")
        case "xdigit":
            return _ascii_class("xdigit")
    return _lookup("block", name[2:]) if name.startswith("in") else _NOTHING


@lru_cache(maxsize=256)
def property_class(written: str, syntax: Syntax, in_brackets: bool = True) -> CharSet | None:
    r"""Return the class `\p{written}`, if the property is known."""
    name = written.lower().replace(" ", "").replace("_", "").replace("-", "")
    prefix, _, value = name.replace(":", "=").partition("=")
    if name == "any":
        return EVERYTHING
    if name == "assigned":
        return ~_any_of("cn")
    if name == "ascii":
        return _ascii_class("ascii")
    if name == "word" and syntax == "oniguruma":
        return shorthand_class("w", syntax, in_brackets)
    found = _any_of(name)
    if found == _NOTHING and syntax == "oniguruma":
        found = _oniguruma_property(name)
    elif found == _NOTHING and prefix in _PREFIXES:
        found = _lookup(_PREFIXES[prefix], value)
    return None if found == _NOTHING else found


def posix_class(name: str, syntax: Syntax) -> CharSet | None:
    """Return the class `[:name:]`, if there is one. tiktoken's hold only ASCII."""
    if name not in _ASCII_CLASSES:
        return None
    if syntax == "tiktoken":
        return _ascii_class(name)
    return _any_of("p", "s") if name == "punct" else property_class(name, syntax)


@lru_cache
def shorthand_class(letter: str, syntax: Syntax, in_brackets: bool = False) -> CharSet:
    r"""Return the class `\d`, `\h`, `\s` or `\w`, or for a capital letter its complement."""
    if letter.isupper():
        return ~shorthand_class(letter.lower(), syntax, in_brackets)
    if letter == "h":
        return _ascii_class("xdigit")
    if letter != "w":
        return _any_of("nd" if letter == "d" else "whitespace")
    word = _any_of("alphabetic", "m", "nd", "pc")
    if syntax == "tiktoken":
        return word | _any_of("joincontrol")
    # Outside brackets, Oniguruma looks the first 256 characters up in a table of Latin-1.
    return word if in_brackets else word | CharSet.of("²³¹¼½¾")
