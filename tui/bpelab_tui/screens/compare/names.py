"""Names of tokenisers and corpora where room is short."""

from collections.abc import Iterable

from bpelab.support.display import cut_to_width, text_width, visible

_SHORTEST_NAME = 9  # cells


def widest(texts: Iterable[str]) -> int:
    """Return the cells that the widest of some texts takes."""
    return max((text_width(visible(text)) for text in texts), default=0)


def shortened(name: str, width: int) -> str:
    """A name that is too long loses its middle, since either end may tell it from another."""
    shown = visible(name)
    if text_width(shown) <= width:
        return shown
    end = cut_to_width(shown[::-1], (width - 1) // 2)[::-1]
    return f"{cut_to_width(shown, width // 2)}…{end}"


def fitted_title(template: str, width: int, *names: str) -> str:
    """Put names in a template's `{}`, and shorten the longest of them until it all fits."""
    for most in range(widest(names), _SHORTEST_NAME, -1):
        title = template.format(*(shortened(name, most) for name in names))
        if text_width(title) <= width:
            return title
    return template.format(*(shortened(name, _SHORTEST_NAME) for name in names))
