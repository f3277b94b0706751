"""A comparison's reports as tables and records, and as Markdown, CSV, LaTeX and JSON."""

import csv
import io
from collections.abc import Sequence
from typing import NamedTuple

from bpelab.analysis.compare.costly_words import CostlyWord
from bpelab.analysis.compare.figures import Comparison, Tally, ratio
from bpelab.analysis.compare.shared_tokens import SharedTokens
from bpelab.analysis.queries import MeasureName
from bpelab.support.display import visible
from bpelab_tui.report.tables import csv_name, escape_markdown, latex_rows, markdown_rows
from bpelab_tui.wording import measures
from bpelab_tui.wording.json_text import safe_json
from bpelab_tui.wording.measures import MEASURES, Format

Record = dict[str, str | float | None]

_DECIMALS = 6


class Table(NamedTuple):
    """A table for people. Its first column has names, and the others have figures."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]

    @property
    def alignments(self) -> str:
        """A `<` or a `>` for each column."""
        return "<" + ">" * (len(self.headings) - 1)


class Report(NamedTuple):
    """The same findings for people, as tables with notes, and for programs, as records."""

    tables: list[Table]
    notes: list[str]
    records: list[Record]


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, _DECIMALS)


def _record(comparison: Comparison, tokenizer: int, corpus: int, tally: Tally) -> Record:
    size = tally.size
    return {
        "tokenizer": comparison.tokenizers[tokenizer],
        "corpus": comparison.corpora[corpus],
        "tokens": tally.tokens,
        "bytes": size.bytes,
        "characters": size.characters,
        "documents": size.documents,
        "bytes_per_token": _rounded(ratio(size.bytes, tally.tokens)),
        "characters_per_token": _rounded(ratio(size.characters, tally.tokens)),
        "relative_cost": _rounded(comparison.relative_cost(tokenizer, corpus)),
        "worst_relative_cost": _rounded(comparison.worst_cost(tokenizer)),
        "gini": _rounded(comparison.gini(tokenizer)),
        "types": len(tally.types),
        "vocab_size": tally.vocab_size,
        "share_used": _rounded(ratio(len(tally.types), tally.vocab_size)),
        "unknown": tally.unknown,
        "unknown_share": _rounded(ratio(tally.unknown, tally.tokens)),
        "byte_fallback": tally.byte_fallback,
        "byte_fallback_share": _rounded(ratio(tally.byte_fallback, tally.tokens)),
        "partial": tally.partial,
        "partial_share": _rounded(ratio(tally.partial, tally.tokens)),
        "lost_bytes": tally.lost_bytes,
        "normalized_away": tally.normalized_away,
        "unlisted": tally.unlisted,
    }


def _measure_table(comparison: Comparison, name: MeasureName) -> Table:
    measure = MEASURES[name]
    rows = measures.corpus_rows(comparison, measure) + measures.summary_rows(comparison, measure)
    cells = [[row.label, *row.texts] for row in rows]
    return Table(measure.title, ["corpus", *comparison.tokenizers], cells)


def measures_report(comparison: Comparison, names: Sequence[MeasureName]) -> Report:
    """A table for each of these measures, and a record of all measures for each count."""
    notes = list(measures.flattery_notes(comparison))
    if "relative-cost" in names:
        notes.insert(0, measures.parallel_note(comparison))
    shown = [name for name in names if name != "relative-cost" or comparison.may_be_parallel]
    records = [
        _record(comparison, tokenizer, corpus, tally)
        for tokenizer, tallies in enumerate(comparison.tallies)
        for corpus, tally in enumerate(tallies)
        if tally
    ]
    return Report([_measure_table(comparison, name) for name in shown], notes, records)


class WordList(NamedTuple):
    """The words of one corpus that cost one tokeniser most."""

    tokenizer: int
    corpus: str
    words: Sequence[CostlyWord]


def _word_row(cost: CostlyWord) -> list[str]:
    pairs = zip(cost.lengths, cost.are_lossy, strict=True)
    lengths = (f"*{length:,}" if is_lossy else f"{length:,}" for length, is_lossy in pairs)
    return [cost.word, f"{cost.extra:,}", f"{cost.occurrences:,}", *lengths]


def words_report(tokenizers: Sequence[str], lists: Sequence[WordList]) -> Report:
    """A table for each list that has words, and a record for each word."""
    report = Report([], [], [])
    for tokenizer, corpus, words in lists:
        name = tokenizers[tokenizer]
        if not words:
            report.notes.append(f"No word of {corpus} costs {name} extra tokens.")
            continue
        rows = list(map(_word_row, words))
        title = f"the words of {corpus} that cost {name} most"
        report.tables.append(Table(title, ["word", "extra", "count", *tokenizers], rows))
        report.records.extend(
            {
                "tokenizer": name,
                "corpus": corpus,
                "word": word,
                "count": occurrences,
                "tokens": lengths[tokenizer],
                "fewest_tokens": lengths[tokenizer] - extra // occurrences,
                "extra_tokens": extra,
            }
            for word, occurrences, lengths, extra, _ in words
        )
    return report


def shared_table(tokenizers: Sequence[str], shared: SharedTokens) -> Table:
    """How many tokens each pair has in common, all have, and each has alone."""
    counts = [
        *zip(tokenizers, shared.pairs, strict=True),
        ("in all", [len(shared.in_all)] * len(tokenizers)),
        ("in no other", list(map(len, shared.own))),
    ]
    rows = [[label, *(f"{count:,}" for count in row)] for label, row in counts]
    return Table("shared tokens", ["tokenizer", *tokenizers], rows)


def shared_report(tokenizers: Sequence[str], shared: SharedTokens) -> Report:
    """The table of shared tokens, and a record for each pair of tokenisers."""
    records: list[Record] = [
        {
            "tokenizer": name,
            "other": other_name,
            "shared": shared.pairs[one][other],
            "tokens": shared.pairs[one][one],
            "in_all": len(shared.in_all),
            "in_no_other": len(shared.own[one]),
        }
        for one, name in enumerate(tokenizers)
        for other, other_name in enumerate(tokenizers)
        if one != other
    ]
    return Report([shared_table(tokenizers, shared)], [], records)


def _as_markdown(report: Report) -> str:
    parts = []
    for table in report.tables:
        parts.append(f"**{escape_markdown(table.title)}**")
        parts.append(markdown_rows(table.headings, table.rows, table.alignments))
    parts += [f"Note: {escape_markdown(note)}" for note in report.notes]
    return "\n".join(f"{part}\n" for part in parts)


def _as_latex(report: Report) -> str:
    parts = [
        f"% {visible(table.title)}\n{latex_rows(table.headings, table.rows, table.alignments)}"
        for table in report.tables
    ]
    return "\n".join([*parts, *(f"% {visible(note)}\n" for note in report.notes)])


def _as_csv(report: Report) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows(report.records[:1])  # the first record's keys
    for record in report.records:
        writer.writerow(csv_name(v) if isinstance(v, str) else v for v in record.values())
    return text.getvalue()


def written(report: Report, format: Format) -> str:
    """The report's tables as Markdown or LaTeX, or its records as CSV or JSON."""
    if format == "json":
        return safe_json(report.records)
    return {"markdown": _as_markdown, "latex": _as_latex, "csv": _as_csv}[format](report)
