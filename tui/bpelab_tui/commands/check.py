"""Report what is odd or wrong in a merge table.

The exit status is 1 only for a fault: a merge that fires although it is listed before its parts,
or one that needs a token which a tokenizer.json's vocabulary lacks.
"""

import argparse
from collections.abc import Iterator
from itertools import groupby

from bpelab.analysis.health import Finding
from bpelab.analysis.inspection import Inspection, inspect
from bpelab.formats.codes_files import read_codes
from bpelab.support.display import plural, visible_symbol
from bpelab.tokenizer import Tokenizer
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags
from bpelab_tui.commands.shared.console import columns, show, show_json
from bpelab_tui.commands.shared.corpora import read_corpus, usable_with
from bpelab_tui.wording.approximation import approximation_note
from bpelab_tui.wording.tokenizers import GROUPS, finding_detail, summary_rows

EXAMPLE = "bpelab check codes train.tok"


def add_arguments(parser: Parser) -> None:
    """Add the arguments of `check`."""
    parser.is_intermixed = True
    parser.add_argument("codes", metavar=flags.PATH, help="the merge table")
    parser.add_argument(
        "corpus", nargs="?", metavar=flags.PATH, help="a text, to see which merges it uses"
    )
    flags.add_codes_format(parser)
    flags.add_limit(parser)
    flags.add_separator(parser, "-s")
    flags.add_encoding(parser)
    flags.add_field(parser)
    flags.add_json(parser)


def _finding_lines(tokenizer: Tokenizer, findings: list[Finding], limit: int) -> Iterator[str]:
    for kind, group in groupby(findings, lambda finding: finding.kind):
        found = list(group)
        label = "fault" if any(finding.is_fault for finding in found) else "note"
        yield f"{label}: {GROUPS[kind]}: {plural(len(found), 'merge')}"
        rows = []
        for finding in found[:limit]:
            merge = tokenizer.alphabet.show(*tokenizer.codes.merges[finding.rank])
            rows.append((f"{finding.rank + 1:,}", merge, finding_detail(finding, tokenizer)))
        yield from columns(rows, "><<", "  ")
        if len(found) > limit:
            yield f"  and {len(found) - limit:,} more"


def _verdict(findings: list[Finding]) -> str:
    faults = [finding for finding in findings if finding.is_fault]
    if not faults:
        return "no faults"
    if any(fault.kind == "not-in-vocabulary" for fault in faults):
        return f"{plural(len(faults), 'fault')}; tokenizers refuses to load this file"
    return f"{plural(len(faults), 'fault')} that can change the segmentation"


def _as_json(tokenizer: Tokenizer, inspection: Inspection) -> dict[str, object]:
    codes = tokenizer.codes
    return {
        "format": codes.format,
        "merges": len(codes),
        "faults": sum(finding.is_fault for finding in inspection.findings),
        "findings": [
            {
                "kind": finding.kind,
                "rank": finding.rank + 1,
                "merge": codes.merges[finding.rank],
                "detail": finding_detail(finding, tokenizer),
                "fault": finding.is_fault,
            }
            for finding in inspection.findings
        ],
        "unseen_characters": dict(inspection.unseen),
    }


def _as_lines(tokenizer: Tokenizer, inspection: Inspection, limit: int) -> Iterator[str]:
    yield from columns(summary_rows(tokenizer, inspection.summary), "<<")
    yield ""
    yield from _finding_lines(tokenizer, inspection.findings, limit)
    if unseen := inspection.unseen:
        yield f"note: in the corpus but in no merge: {plural(len(unseen), 'character')}"
        commonest = [f"{visible_symbol(char)} {count:,}" for char, count in unseen[:limit]]
        yield "  " + "  ".join(commonest)


def run(options: argparse.Namespace) -> int:
    """Print the report, and return 1 if it has a fault."""
    codes = read_codes(options.codes, format=options.codes_format)
    tokenizer = Tokenizer.of(codes, options.separator)
    words = read_corpus(usable_with(options.corpus, tokenizer), options)
    inspection = inspect(tokenizer, [words] if words else [])
    if options.json:
        show_json(_as_json(tokenizer, inspection))
    else:
        lines = list(_as_lines(tokenizer, inspection, options.limit))
        if words and (note := approximation_note(tokenizer)):
            lines.append(f"note: {note}")
        show([*lines, _verdict(inspection.findings)])
    return 1 if any(finding.is_fault for finding in inspection.findings) else 0
