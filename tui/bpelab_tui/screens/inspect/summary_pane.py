"""The pane that sums up the table, its tokens, and its comparison with another."""

from typing import TYPE_CHECKING

from bpelab.support.memo import are_same
from bpelab.workspace.model import Workspace
from bpelab_tui.screens.inspect.links import LinkedLine, Links
from bpelab_tui.screens.inspect.merge_list import MergeList
from bpelab_tui.screens.inspect.rows import overview_rows
from bpelab_tui.widgets.rows import Rows
from bpelab_tui.widgets.sizes import set_height

if TYPE_CHECKING:
    from bpelab_tui.screens.inspect.token_panes import TokenPanes

_TALL = 30  # rows of the terminal, from which it is as high as its text
_BORDER_ROWS = 2


class SummaryPane:
    """Fills `rows` with what has been found out so far."""

    def __init__(self, rows: Rows, links: Links) -> None:
        self._rows = rows
        self._links = links
        self._inputs: tuple[object, ...] = ()  # of what is shown

    def show(self, workspace: Workspace, merges: MergeList, tokens: "TokenPanes | None") -> None:
        """Bring it up to date."""
        inspection = merges.inspection
        waiting = "Learning… Space stops it here." if workspace.is_learning else "Checking…"
        note = merges.failure or waiting
        inputs = inspection, note, *workspace.tokenizer_names, *(tokens.found if tokens else ())
        if are_same(inputs, self._inputs):
            return
        self._inputs = inputs

        def layout(width: int) -> list[LinkedLine]:
            on_tokens = tokens.summary_rows(width) if tokens else []
            if inspection is None:
                return on_tokens
            return overview_rows(workspace, inspection, on_tokens, width)

        is_comparison = inspection is not None and workspace.compared is not None
        self._rows.label("Comparison and summary" if is_comparison else "Summary")
        self._links.show(self._rows, layout, note)
        self.fit()

    def fit(self) -> None:
        """On a tall terminal take the rows that it needs, and on another half of them."""
        rows = self._rows
        if rows.app.size.height >= _TALL and rows.count:
            set_height(rows, _BORDER_ROWS + rows.count)
        else:
            rows.styles.height = None
