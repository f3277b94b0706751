"""Compare's keys."""

from bpelab_tui.keys import Key

KEYS = (
    Key("right", "→", "column(1)", "Choose the next tokeniser"),
    Key("left", "←", "column(-1)", "Choose the previous tokeniser"),
    Key("m", "m", "measure(1)", "Show the next measure", "measure"),
    Key("n", "n", "measure(-1)", "Show the previous measure"),
    Key("", "Enter", "view('words')", "List the words that cost the chosen cell most", "words"),
    Key("s", "s", "view('shared')", "Show the tokens that the chosen tokeniser shares", "shared"),
    Key("v", "v", "other_tokens", "List the tokens that all have, or those that no other has"),
    Key("d", "d", "view('figures')", "Show every figure of the chosen cell, and its notes"),
    Key("a", "a", "add", "Add a tokeniser or a corpus", "add"),
    Key("e", "e", "export_table", "Export the table as Markdown, CSV, LaTeX or JSON", "export"),
    Key("right_square_bracket", "]", "line(1)", "Cut the corpus's next line", "line", "[ ]"),
    Key("left_square_bracket", "[", "line(-1)", "Cut its previous line, or the test text"),
    Key("g", "g", "go", "Go to a line by its number"),
    Key("h", "h", "held_out", "Show the held-out texts or the corpora"),
    Key("f", "f", "first", "Put this language first, so that costs are relative to it"),
    Key("p", "p", "pin", "Pin the setting, which keeps it as a column; or unpin it"),
    Key("x", "x", "hide", "Leave the chosen tokeniser out"),
    Key("X", "X", "show_all", "Show all tokenisers again"),
    Key("space", "space", "learn", "Learn the merges now, or stop learning here"),
)
