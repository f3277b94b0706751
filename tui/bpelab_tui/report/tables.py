"""A table as Markdown, CSV or LaTeX. In none of them can a user's text act as markup."""

import csv
import io
import re
from collections.abc import Sequence

from bpelab.analysis.figures import Figures
from bpelab.support.display import text_width, visible
from bpelab_tui.wording.tuning_tables import Table

# An underscore inside a word is no markup.
_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
_FORMULA_STARTS = ("=", "+", "-", "@")
_CSV_FIELDS = (
    "types",
    "tokens",
    "words",
    "tokens_per_word",
    "held_out_tokens",
    "held_out_tokens_per_word",
    "unknown_tokens",
    "unknown_types",
)
_LATEX = str.maketrans(
    {
        **{char: f"\\{char}" for char in "#$%&_{}"},
        # At the start of a row, these would be taken for arguments of the `\\` before them.
        **{char: f"{{{char}}}" for char in "[*"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def escape_markdown(text: str) -> str:
    """Return text that Markdown shows as it is."""
    return _MARKDOWN_SPECIAL.sub(lambda special: f"\\{special[0]}", visible(text))


def markdown_rows(headings: Sequence[str], rows: Sequence[Sequence[str]], alignments: str) -> str:
    """Lay out a Markdown table. `alignments` has a `<` or a `>` for each column."""
    escaped = [list(map(escape_markdown, row)) for row in (headings, *rows)]
    widths = [max(3, *map(text_width, column)) for column in zip(*escaped, strict=True)]

    def padded(cell: str, width: int, alignment: str) -> str:
        padding = " " * (width - text_width(cell))
        return cell + padding if alignment == "<" else padding + cell

    def rule(width: int, alignment: str) -> str:
        return "-" * (width - 1) + (":" if alignment == ">" else "-")

    lines = [list(map(padded, row, widths, alignments)) for row in escaped]
    lines.insert(1, list(map(rule, widths, alignments)))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def as_markdown(table: Table) -> str:
    """Return the table as the screen shows it, in Markdown."""
    alignments = "<" + ">" * (len(table.headings) - 1)
    return markdown_rows(table.headings, [row.cells for row in table.rows], alignments)


def csv_name(name: str) -> str:
    """Keep a spreadsheet from taking a name for a formula."""
    shown = visible(name)
    return f"'{shown}" if shown.lstrip().startswith(_FORMULA_STARTS) else shown


def _csv_figures(figures: Figures) -> list[object]:
    return [getattr(figures, field) for field in _CSV_FIELDS]


def as_csv(table: Table, thresholds: Sequence[str]) -> str:
    """Return the table with unrounded figures. `thresholds` has each row's, as they are written."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([table.headings[0], "merges", "threshold", *_CSV_FIELDS])
    for row, threshold in zip(table.rows, thresholds, strict=True):
        setting = [csv_name(row.cells[0]), row.figures.merges, threshold]
        writer.writerow([*setting, *_csv_figures(row.figures)])
    return text.getvalue()


def _latex_row(cells: Sequence[str]) -> str:
    return " & ".join(visible(cell).translate(_LATEX) for cell in cells) + r" \\"


def latex_rows(headings: Sequence[str], rows: Sequence[Sequence[str]], alignments: str) -> str:
    """Lay out a `tabular`, which needs no package. `alignments` is as for `markdown_rows`."""
    columns = alignments.replace("<", "l").replace(">", "r")
    lines = [
        rf"\begin{{tabular}}{{{columns}}}",
        r"\hline",
        _latex_row(headings),
        r"\hline",
        *map(_latex_row, rows),
        r"\hline",
        r"\end{tabular}",
    ]
    return "".join(f"{line}\n" for line in lines)


def as_latex(table: Table) -> str:
    """Return the table as the screen shows it, in LaTeX."""
    alignments = "<" + ">" * (len(table.headings) - 1)
    return latex_rows(table.headings, [row.cells for row in table.rows], alignments)
