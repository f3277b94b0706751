"""The two themes. Every colour is one of xterm's 256, so they look the same over SSH."""

from functools import cache

from rich.style import Style
from textual.theme import Theme

_PALETTES = {
    "dark": {
        "paper": "#121212",
        "ink": "#dadada",
        "dim": "#949494",
        "line": "#585858",
        "band": "#3a3a3a",
        "accent": "#ffaf5f",
        "second": "#5fafd7",
        "good": "#87d787",
        "warn": "#ffd75f",
        "bad": "#ff5f5f",
    },
    "light": {
        "paper": "#ffffff",
        "ink": "#1c1c1c",
        "dim": "#626262",
        "line": "#a8a8a8",
        "band": "#dadada",
        "accent": "#af5f00",
        "second": "#005faf",
        "good": "#008700",
        "warn": "#875f00",
        "bad": "#d70000",
    },
}


def _theme(name: str, colours: dict[str, str]) -> Theme:
    return Theme(
        name=name,
        primary=colours["accent"],
        secondary=colours["second"],
        accent=colours["accent"],
        foreground=colours["ink"],
        background=colours["paper"],
        surface=colours["paper"],
        panel=colours["paper"],
        success=colours["good"],
        warning=colours["warn"],
        error=colours["bad"],
        dark=name == "dark",
    )


THEMES = {name: _theme(name, colours) for name, colours in _PALETTES.items()}


def css_variables(theme: str) -> dict[str, str]:
    """Return the colours that the style sheets may name: a theme's roles, with Textual's names."""
    colours = _PALETTES.get(theme, _PALETTES["dark"])
    return {**colours, "background": colours["paper"], "foreground": colours["ink"]}


@cache
def style_of(theme: str, role: str, is_selected: bool) -> Style:
    """Return the style of a role in a theme.

    A role is a colour's name and attributes, such as "accent bold"; "" is plain text.
    """
    colours, words = _PALETTES.get(theme, _PALETTES["dark"]), role.split()
    ink = next((colours[word] for word in words if word in colours), colours["ink"])
    attributes = " ".join(word for word in words if word not in colours)
    return Style.parse(f"{attributes} {ink} on {colours['band' if is_selected else 'paper']}")
