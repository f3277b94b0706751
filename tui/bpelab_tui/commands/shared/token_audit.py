"""What `check` reports about the tokens of a tokeniser with ids."""

import argparse
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from bpelab.analysis.audit import TokenFinding, audit
from bpelab.analysis.token_kinds import token_kinds
from bpelab.corpus.documents import DocumentOptions
from bpelab.corpus.encoded_batches import BatchEncoder
from bpelab.corpus.round_trips import Change, RoundTripJob, RoundTrips
from bpelab.corpus.runners import choose_runner
from bpelab.encoding.ids.encoder import EncodeOptions
from bpelab.io.inputs import expand, reporting_to
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.token_text import TokenTexts
from bpelab.support.display import cut_to_width, plural
from bpelab_tui.commands.shared import flags
from bpelab_tui.commands.shared.console import columns, meter
from bpelab_tui.wording.audit import TOKEN_GROUPS, group_size, token_finding_detail
from bpelab_tui.wording.tokens import shown_text, shown_token

_WIDEST_TOKEN = 28  # columns


def _round_trips(pipeline: Pipeline, options: argparse.Namespace) -> RoundTrips:
    reading = DocumentOptions(options.encoding, field=options.field)
    job = RoundTripJob(BatchEncoder(pipeline), reading, EncodeOptions(), options.limit)
    files = expand(options.corpus)
    with flags.cluster(options) as client, meter("encoding", "MB", options.progress) as progress:
        runner = choose_runner(options.num_workers, client)
        return runner.sum(job, files, reporting_to(progress, files))


def _shortened(shown: str) -> str:
    short = cut_to_width(shown, _WIDEST_TOKEN)
    return shown if short == shown else f"{short}…"


def _quoted(text: str) -> str:
    """Some text, with its first code point if that could be taken for another."""
    code_point = "" if text[:1].isascii() else f" (U+{ord(text[0]):04X}…)"
    return f"'{shown_text(text)}'{code_point}" if text else "nothing"


def _unit(change: Change) -> str:
    return "record" if change.is_record else "line"


class TokenAudit:
    """Audits a pipeline, on the corpus if one is named, and gives the result as lines or JSON."""

    def __init__(self, pipeline: Pipeline, options: argparse.Namespace) -> None:
        self._limit: int = options.limit
        self._texts = TokenTexts(pipeline)
        self._trips = _round_trips(pipeline, options) if options.corpus else None
        kinds = token_kinds(pipeline)
        self._kinds = Counter(kind.value for kind in kinds.values())
        self._findings = audit(pipeline, self._trips.used if self._trips else None, kinds)
        self.faults = sum(finding.is_fault for finding in self._findings)

    def summary_rows(self) -> list[tuple[str, str]]:
        """The rows that go below those about the merges."""
        kinds = ", ".join(f"{kind} {count:,}" for kind, count in self._kinds.most_common())
        rows = [("tokens", f"{self._kinds.total():,}: {kinds}")]
        if self._trips:
            documents = plural(self._trips.documents, "document")
            rows.append(("corpus", f"{documents}, with {plural(len(self._trips.used), 'type')}"))
        return rows

    def _row(self, finding: TokenFinding) -> tuple[str, str, str]:
        number = "" if finding.id is None else str(finding.id)
        token = _shortened(shown_token(self._texts, finding.spelling or ""))
        return number, token, token_finding_detail(finding)

    def _changes(self, trips: RoundTrips) -> list[tuple[str, Change]]:
        return [(file.file, c) for file in trips.files for c in file.changes][: self._limit]

    def _round_trip_lines(self, trips: RoundTrips) -> Iterator[str]:
        if not trips.changed:
            yield "every document survives a round trip"
            return
        yield f"note: changed by a round trip: {plural(trips.changed, 'document')}"
        for file, change in self._changes(trips):
            place = f"{file}, {_unit(change)} {change.document}, character {change.character}"
            yield f"  {place}: {_quoted(change.text)} comes back as {_quoted(change.decoded)}"
        if trips.changed > self._limit:
            yield f"  and {trips.changed - self._limit:,} more"

    def lines(self) -> Iterator[str]:
        """The findings, with up to --limit rows of each kind."""
        for kind, group in groupby(self._findings, lambda finding: finding.kind):
            found = list(group)
            label = "fault" if any(finding.is_fault for finding in found) else "note"
            yield f"{label}: {TOKEN_GROUPS[kind]}: {group_size(found)}"
            yield from columns(list(map(self._row, found[: self._limit])), "><<", "  ")
            if len(found) > self._limit:
                yield f"  and {len(found) - self._limit:,} more"
        if self._trips:
            yield from self._round_trip_lines(self._trips)

    def _finding_as_json(self, finding: TokenFinding) -> dict[str, object]:
        data = self._texts.text(finding.spelling or "").encode(errors="surrogateescape")
        return {
            "kind": finding.kind,
            "id": finding.id,
            "token": finding.spelling,
            "text": None if finding.spelling is None else data.decode(errors="backslashreplace"),
            "detail": token_finding_detail(finding),
            "fault": finding.is_fault,
        }

    def _round_trip_as_json(self, trips: RoundTrips) -> dict[str, object]:
        examples = [
            {
                "file": file,
                _unit(change): change.document,
                "character": change.character,
                "text": change.text,
                "decoded": change.decoded,
            }
            for file, change in self._changes(trips)
        ]
        return {"documents": trips.documents, "changed": trips.changed, "examples": examples}

    def as_json(self) -> dict[str, object]:
        """The keys that go beside those about the merges."""
        return {
            "tokens": self._kinds.total(),
            "token_kinds": dict(self._kinds.most_common()),
            "token_findings": list(map(self._finding_as_json, self._findings)),
            "round_trip": self._round_trip_as_json(self._trips) if self._trips else None,
        }
