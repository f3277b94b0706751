"""How BPE works, for the room that a few words leave on a large terminal."""

from bpelab.workspace.model import Workspace
from bpelab_tui.widgets.spans import Line, paragraph

_MOST_WORDS = 14  # distinct ones; screen.tcss gives the upper panes the rows for these
_OTHER_ROWS = 27  # that the upper panes, the guide and the lines around them need
_WIDEST_TEXT = 110
_STEPS = (
    ("Spell", "Every word starts as its letters. Corpus lists each word, and how often it occurs."),
    ("Count", "Pairs counts every two neighbours. ↓ picks one, which is marked in the corpus."),
    ("Merge", "→ joins the commonest pair everywhere, and adds it to Merges. ← takes it back."),
    ("Repeat", "space plays on. Each merge adds a subword, and leaves the corpus fewer tokens."),
    ("Apply", "Any word is then cut by the same merges, in the same order. w types one."),
)


def has_room(workspace: Workspace, rows: int) -> bool:
    """Say whether the corpus is so small that this many rows hold the panes and the guide."""
    return rows >= _OTHER_ROWS and 0 < sum(map(len, workspace.training_words)) <= _MOST_WORDS


def lines(width: int) -> list[Line]:
    """Lay out the steps."""
    laid_out: list[Line] = [[], [("  How byte-pair encoding works", "bold")]]
    for number, (name, text) in enumerate(_STEPS, 1):
        label = f"  {number} {name:<8}"
        first, *others = paragraph(text, min(width - len(label) - 1, _WIDEST_TEXT), "dim")
        laid_out.append([(label, "accent"), *first])
        laid_out += [[(" " * len(label), ""), *line] for line in others]
    return laid_out
