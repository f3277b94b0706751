"""The Tune screen's keys, and what its help says."""

from bpelab_tui.keys import Key

ABOUT = (
    "Units rarer than the threshold are split back into commoner ones; off splits nothing. Types "
    "are the distinct units of the output, the model's vocabulary; tokens are its length. Held-out "
    "is tokens per word on dev and test text, and unknown is the share of those tokens that the "
    "training output lacks. Shared is all the languages together, each filtered by its own "
    "vocabulary. Rare units are still under the threshold, but can't be split. • marks what the "
    "last move changed. The dotted lines in the plots are published rules: hints, not promises."
)

ABOUT_IDS = (
    "Pruning takes the rarest token that no other is built from, again and again, down to a "
    "threshold or to a size. A token's count is how often it is made, alone or on the way to a "
    "longer one. The split rule keeps every id, and splits the pieces that are rarer than the "
    "threshold. Merges cuts the table by rank first. Tokens is the length that encode gives the "
    "text, a line at a time, and in use are its distinct tokens. Fallback is the share of the "
    "training text's tokens that are unknown or single bytes of a character with no token. • marks "
    "what the last move changed. Parameters are those of one embedding matrix."
)

KEYS = (
    Key("right", "→", "move(1)", "Raise the chosen slider by one", "move", "←→"),
    Key("left", "←", "move(-1)", "Lower the chosen slider by one; under 1, a threshold is off"),
    Key("shift+right", "Shift+→", "leap(1)", "Raise it by a large step"),
    Key("shift+left", "Shift+←", "leap(-1)", "Lower it by a large step"),
    Key("s", "s", "swap", "Choose the next slider", "slider"),
    Key("n", "n", "type_budget", "Type a vocabulary size to meet", "size"),
    Key("N", "N", "type_threshold_budget", "Type a vocabulary size for the threshold to meet"),
    Key("p", "p", "pin", "Pin this setting to compare with, or unpin it", "pin"),
    Key("b", "b", "back_to_pin", "Go back to a pin; again for the one before it"),
    Key("d", "d", "next_view", "Show the languages, the details or the pins and rules", "view"),
    Key("E", "E", "app.export_folder", "Export a folder for a training run", "hand over"),
    Key("t", "t", "type_threshold", "Type a threshold, or off", "type"),
    Key("g", "g", "type_merges", "Type a merge count"),
    Key("a", "a", "toggle_all", "Move all the languages' thresholds together, or one"),
    Key("right_square_bracket", "]", "language(1)", "Go to the next language"),
    Key("left_square_bracket", "[", "language(-1)", "Go to the previous language"),
    Key("y", "y", "copy", "Copy the command that reproduces this setting", "copy"),
    Key("v", "v", "next_plot", "Show the next plot"),
    Key("u", "u", "next_list", "Show the next list of units or tokens"),
    Key("", "Enter", "try_examples", "Put the selected unit's example words in the test box"),
    Key("l", "l", "line_lengths", "Measure line lengths, with a pass over the corpus"),
    Key("r", "r", "next_rule", "With ids: prune, or use SentencePiece's split rule"),
    Key("K", "K", "keep_selected", "With ids: keep the selected token, or let it go again"),
    Key("plus", "+", "keep_typed", "With ids: type a token to keep, or to let go again"),
    Key("W", "W", "type_width", "With ids: type the embedding's width, for the parameters saved"),
    Key("space", "space", "learn", "Learn the merges now, or stop learning here"),
)

# For a tokeniser with ids, these hints come first, and the folder's goes.
_ID_HINTS = {
    "move(1)": "move",
    "swap": "slider",
    "type_budget": "size",
    "pin": "pin",
    "next_view": "view",
    "app.export": "export",
    "keep_selected": "keep",
    "next_rule": "rule",
    "type_width": "width",
}


def hinted_for_ids(keys: tuple[Key, ...], has_other_rules: bool) -> tuple[Key, ...]:
    """The same keys, with the hints that suit a tokeniser with ids."""
    by_action = {key.action: key for key in keys}
    hints = _ID_HINTS if has_other_rules else _ID_HINTS | {"next_rule": ""}
    first = [by_action.pop(action)._replace(hint=hint) for action, hint in hints.items()]
    by_action["app.export_folder"] = by_action["app.export_folder"]._replace(hint="")
    return *first, *by_action.values()
