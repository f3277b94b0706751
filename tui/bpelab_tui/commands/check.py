"""Report what is odd or wrong in a merge table, or in a tokenizer's tokens.

The exit status is 1 only for a fault: a merge that fires although it is listed before its parts,
a token that is needed and missing, or an id that two tokens share or that isn't the stated one.
"""

import argparse
import os
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from bpelab.analysis.health import Finding
from bpelab.analysis.inspection import Inspection, inspect
from bpelab.errors import BpeError, warn, warnings_to
from bpelab.formats.codes_files import read_table
from bpelab.formats.tokenizers.ranked_codes import RANKED_FORMATS
from bpelab.io.stream import STDIN, name_of
from bpelab.schemes.base import Task
from bpelab.support.display import plural, visible_symbol
from bpelab.tokenizer import Tokenizer
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags
from bpelab_tui.commands.shared.console import columns, show, show_json
from bpelab_tui.commands.shared.corpora import read_corpus
from bpelab_tui.wording.approximation import approximation_note
from bpelab_tui.wording.tokenizers import GROUPS, finding_detail, summary_rows

if TYPE_CHECKING:
    from bpelab_tui.commands.shared.token_audit import TokenAudit

EXAMPLE = """\
bpelab check codes train.tok
bpelab check tokenizer.json train.jsonl"""

_ALL_TEXT = r"[\s\S]+"


def add_arguments(parser: Parser) -> None:
    """Add the arguments of `check`."""
    parser.is_intermixed = True
    parser.add_argument("codes", metavar=flags.PATH, help="the merge table or tokenizer")
    parser.add_argument("corpus", nargs="?", metavar=flags.PATH, help="a text, to see what it uses")
    flags.add_codes_format(parser)
    flags.add_pattern(parser)
    parser.add_argument(
        "--ids", action="store_true", help="audit a character-level tokenizer.json's tokens too"
    )
    flags.add_limit(parser)
    flags.add_separator(parser, "-s")
    flags.add_encoding(parser)
    flags.add_field(parser)
    flags.add_json(parser)
    flags.add_workers(parser)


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


def _faults(inspection: Inspection, audit: "TokenAudit | None") -> int:
    in_merges = sum(finding.is_fault for finding in inspection.findings)
    return in_merges + audit.faults if audit else in_merges


def _verdict(inspection: Inspection, audit: "TokenAudit | None") -> str:
    if audit and audit.faults:
        return plural(_faults(inspection, audit), "fault")
    faults = [finding for finding in inspection.findings if finding.is_fault]
    if not faults:
        return "no faults"
    if any(fault.kind == "not-in-vocabulary" for fault in faults):
        return f"{plural(len(faults), 'fault')}; tokenizers refuses to load this file"
    return f"{plural(len(faults), 'fault')} that can change the segmentation"


def _as_json(
    tokenizer: Tokenizer, inspection: Inspection, audit: "TokenAudit | None"
) -> dict[str, object]:
    codes = tokenizer.codes
    return {
        "format": codes.format,
        "merges": len(codes),
        "faults": _faults(inspection, audit),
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
        **(audit.as_json() if audit else {}),
    }


def _as_lines(
    tokenizer: Tokenizer, inspection: Inspection, audit: "TokenAudit | None", limit: int
) -> Iterator[str]:
    rows = summary_rows(tokenizer, inspection.summary)
    yield from columns(rows + audit.summary_rows() if audit else rows, "<<")
    yield ""
    if audit:
        yield from audit.lines()
    yield from _finding_lines(tokenizer, inspection.findings, limit)
    if unseen := inspection.unseen:
        yield f"note: in the corpus but in no merge: {plural(len(unseen), 'character')}"
        commonest = [f"{visible_symbol(char)} {count:,}" for char, count in unseen[:limit]]
        yield "  " + "  ".join(commonest)
    if inspection.words and (note := approximation_note(tokenizer)):
        yield f"note: {note}"
    yield _verdict(inspection, audit)


def _read(options: argparse.Namespace) -> Tokenizer:
    """Read the table. Ranks that lack a pattern get one that cuts nothing, if no text is split."""
    warnings: list[str] = []
    with warnings_to(warnings.append):
        codes = read_table(options.codes, options.codes_format, options.pattern)
    lacks_pattern = codes.format == "tiktoken" and Tokenizer.of(codes).pipeline is None
    if lacks_pattern and not options.corpus and os.path.exists(options.codes):
        codes = read_table(options.codes, options.codes_format, _ALL_TEXT)
        warnings = ["without --pattern, tokens that the pattern always cuts are not listed"]
    for warning in warnings:
        warn(warning)
    return Tokenizer.of(codes, options.separator)


def _audit(tokenizer: Tokenizer, options: argparse.Namespace) -> "TokenAudit | None":
    """Audit the tokens, unless the table is checked as codes or has no ids."""
    if tokenizer.can(Task.APPLY) and not options.ids:
        return None
    if tokenizer.pipeline is None:
        reason = tokenizer.refusal or "it has no token ids"
        if options.ids:
            raise BpeError(reason, name_of(options.codes))
        unchecked = "the corpus is left out, and " if options.corpus else ""
        if tokenizer.refusal or options.corpus:
            warn(f"{unchecked}only the merges are checked: {reason}")
        return None
    from bpelab_tui.commands.shared.token_audit import TokenAudit

    for note in tokenizer.pipeline.notes:
        warn(f"{name_of(options.codes)}: {note}")
    return TokenAudit(tokenizer.pipeline, options)


def run(options: argparse.Namespace) -> int:
    """Print the report, and return 1 if it has a fault."""
    if options.codes == options.corpus == STDIN:
        raise argparse.ArgumentTypeError("the table and the corpus can't both be standard input")
    tokenizer = _read(options)
    audit = _audit(tokenizer, options)
    words = None
    if tokenizer.can(Task.APPLY) and not audit:
        words = read_corpus(options.corpus, options)
    are_its_own = tokenizer.codes.format not in RANKED_FORMATS
    inspection = inspect(tokenizer, [words] if words else [], checks_merges=are_its_own)
    if options.json:
        show_json(_as_json(tokenizer, inspection, audit))
    else:
        show(_as_lines(tokenizer, inspection, audit, options.limit))
    return 1 if _faults(inspection, audit) else 0
