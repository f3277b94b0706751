"""The Inspect screen's keys, and what its help says."""

from bpelab_tui.keys import Key

ABOUT = (
    "Each merge joins a left and a right symbol; lower ranks apply first. ! marks a merge "
    "with a finding, and use is how often its result stays in the output. A search that starts "
    "with / is a regular expression. Enter follows a row: to a part or a user of the merge, a "
    "step of the test word, or the merges with a finding. A tokeniser with ids also lists its "
    "tokens, and its test box takes a pasted text: there Ctrl+J types a line end and Ctrl+T a "
    "tab, and after Enter the arrows choose a token."
)
KEYS = (
    Key("slash", "/", "find", "Find a text, an id, two symbols or a /regex", "find"),
    Key("f", "f", "filter", "Filter by word end, script, digits, length or finding", "filter"),
    Key("s", "s", "sort", "Sort by rank, result, length, frequency or use", "sort"),
    Key("g", "g", "go", "Go to a merge by its rank, or a token by its id", "rank"),
    Key("v", "v", "toggle_list", "List the tokens or the merges, if there are ids"),
    Key("backspace,b", "b", "back", "Walk back to the previous merge or token", "back"),
    Key("x", "x", "swap", "Swap the two tables"),
    Key("X", "X", "next_compared", "Compare with the next table, if more than two are open"),
    Key("space", "space", "pause", "Stop learning here; stop or begin counting the tokens' use"),
)


def hinted_for_ids(keys: tuple[Key, ...], lists_tokens: bool) -> tuple[Key, ...]:
    """Return the keys with the hints that suit a tokeniser with ids."""
    hints = {"toggle_list": "merges" if lists_tokens else "tokens", "test": "text"}
    hints["go"] = "id" if lists_tokens else "rank"
    hints["back"] = hints["app.export"] = ""  # to make room
    return tuple(key._replace(hint=hints.get(key.action, key.hint)) for key in keys)
