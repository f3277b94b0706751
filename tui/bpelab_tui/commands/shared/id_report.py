"""`thresholds` and `sizes` for a tokeniser with ids: a row for each setting."""

import argparse
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from bpelab.analysis.joint import Thresholds
from bpelab.analysis.pruning.figures import IdFigures
from bpelab.analysis.pruning.prune_rule import PruneTuner
from bpelab.analysis.pruning.setting import Setting
from bpelab.analysis.pruning.split_rule import SplitTuner
from bpelab.analysis.pruning.tuner import IdTuner
from bpelab.errors import BpeError, warn
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.token_text import TokenTexts
from bpelab.support.display import plural
from bpelab.workspace.open_tokenizer import Pin
from bpelab_tui.commands.shared import id_tuning
from bpelab_tui.commands.shared.console import columns, meter, show, show_json
from bpelab_tui.commands.shared.language_files import LanguageFiles
from bpelab_tui.wording.pruning import change, line_feed_warning
from bpelab_tui.wording.tokens import shown_token
from bpelab_tui.wording.tuning import flattery, out_of_reach, percent
from bpelab_tui.wording.tuning_tables import SHARED, thresholds_of

_USUAL_MERGES = (1000, 2000, 4000, 8000, 16_000, 32_000, 64_000, 128_000)
_USUAL_FEW_MERGES = (0, 10, 100, 200, 500)  # shown too for a small table
_SMALL_TABLE = 8000


class _Point(NamedTuple):
    """A setting, with the merges that it leaves and its value in the first column."""

    setting: Setting
    merges: int
    label: str


class _Report:
    """The figures of each language, and the shared ones, at some settings."""

    def __init__(self, options: argparse.Namespace, tuner: IdTuner, names: list[str]) -> None:
        self._options = options
        self._tuner = tuner
        self._names = names
        # The shared figures come last, and have no place.
        self._places: list[int | None] = [*range(len(names)), None] if names[1:] else [None]

    def _name(self, place: int | None) -> str:
        return SHARED if place is None else self._names[place]

    def _figures(self, setting: Setting, place: int | None) -> IdFigures:
        figures = self._tuner.figures(setting)
        return figures.shared if place is None else figures.languages[place]

    def _as_json(self, point: _Point) -> dict[str, Any]:
        def row(place: int | None) -> dict[str, Any]:
            figures = replace(self._figures(point.setting, place), merges=point.merges)
            found = id_tuning.json_figures(self._options, self._tuner, figures)
            if self._options.unknown:
                units = self._tuner.unknown_units(point.setting, place)
                found["unknown_units"] = {unit.printed: unit.count for unit in units}
            return found

        result: dict[str, Any] = row(None) | {"rule": self._tuner.rule, "rules": []}
        if self._names[1:]:
            result["languages"] = [{"corpus": name} | row(n) for n, name in enumerate(self._names)]
        return result

    def _cells(self, point: _Point, place: int | None) -> list[tuple[str, str]]:
        """The headings and cells of a row. A cell that doesn't apply is empty."""
        now, whole = self._figures(point.setting, place), self._figures(Setting(), place)
        held_out, width = now.held_out_tokens, self._options.width
        saved = self._tuner.table.parameters_saved(now.vocab_size, width or 0)
        is_split = self._tuner.rule == "split"
        return [
            ("vocabulary", f"{now.vocab_size:,}"),
            ("types", f"{now.types:,}"),
            ("tokens", f"{now.tokens:,}"),
            ("change", change(whole.tokens, now.tokens)),
            ("bytes/token", f"{now.bytes_per_token:.3f}" if now.bytes_per_token else ""),
            ("held-out", f"{held_out:,}" if held_out else ""),
            ("change", change(whole.held_out_tokens or 0, held_out) if held_out else ""),
            ("unseen", percent(now.unknown_tokens or 0) if held_out and is_split else ""),
            ("parameters saved", f"{saved:,}" if width else ""),
        ]

    def _table(self, heading: str, points: Sequence[_Point]) -> list[str]:
        rows = [
            [
                (heading, point.label),
                ("language", self._name(place) if self._names[1:] else ""),
                *self._cells(point, place),
            ]
            for point in points
            for place in self._places
        ]
        shown = [column for column in zip(*rows, strict=True) if any(cell for _, cell in column)]
        headings = [column[0][0] for column in shown]
        cells = [[cell for _, cell in row] for row in zip(*shown, strict=True)]
        alignments = "".join("<" if name == "language" else ">" for name in headings)
        return columns([headings, *cells], alignments)

    def _unknown_lines(self, heading: str, point: _Point) -> Iterator[str]:
        texts, limit = TokenTexts(self._tuner.table.pipeline), self._options.limit
        rows = []
        for place in self._places:
            units = self._tuner.unknown_units(point.setting, place)
            shown = [f"{shown_token(texts, each.printed)} {each.count:,}" for each in units[:limit]]
            if len(units) > limit:
                shown.append(f"and {len(units) - limit:,} more")
            rows.append([self._name(place) if self._names[1:] else "", "  ".join(shown) or "none"])
        yield from [
            "",
            f"held-out tokens that the training text lacks, at {heading} {point.label}:",
        ]
        yield from columns(rows, "<<", "  ")

    def _warn_of_line_feeds(self, points: Sequence[_Point]) -> None:
        uncounted, languages = self._tuner.uncounted_line_tokens, range(len(self._names))
        counts = [uncounted(point.setting, place) for point in points for place in languages]
        if any(counts):
            subject = "the smallest setting" if points[1:] else "this setting"
            warn(line_feed_warning(max(counts), subject))

    def show(self, heading: str, points: Sequence[_Point]) -> None:
        """Print the table, whose first column has this heading, or the JSON."""
        self._warn_of_line_feeds(points)
        if self._options.json:
            show_json(list(map(self._as_json, points)))
            return
        lines = self._table(heading, points)
        if self._options.unknown:
            lines += [line for point in points for line in self._unknown_lines(heading, point)]
        note = flattery(self._names, self._tuner.figures(Setting()))
        show([*lines, "", note] if note else lines)


def _read_tuner(
    options: argparse.Namespace, pipeline: Pipeline, files: LanguageFiles
) -> PruneTuner | SplitTuner:
    if not files.corpora:
        raise argparse.ArgumentTypeError("a tokenizer with ids is measured on text: name a corpus")
    for note in pipeline.notes:
        warn(f"{options.codes}: {note}")
    return id_tuning.read_tuner(options, pipeline, files)


def _threshold_for(tuner: PruneTuner | SplitTuner, size: int, merges: int | None) -> int:
    if (found := tuner.threshold_for(size, merges)) is not None:
        return found
    if isinstance(tuner, SplitTuner):
        raise BpeError(out_of_reach("threshold", size, tuner.types_by_threshold(merges)[1]))
    least = tuner.table.smallest_size
    raise BpeError(f"no threshold leaves as few as {plural(size, 'token')}; {least:,} always stay")


def show_thresholds(
    options: argparse.Namespace,
    pipeline: Pipeline,
    files: LanguageFiles,
    merges: int | None,
    usual: Sequence[int],
) -> None:
    """Print the figures at the thresholds that the flags ask for, or else at the usual ones."""
    tuner = _read_tuner(options, pipeline, files)
    id_tuning.warn_of_cut(tuner, merges)
    with meter("tuning", "words", options.progress) as progress:
        tuner.follow_thresholds(merges, progress)
    highest = max(tuner.highest_count(merges), 1)
    thresholds = options.at or [None, *(each for each in usual if each <= highest)]
    if options.target_size is not None:
        thresholds = [_threshold_for(tuner, options.target_size, merges)]
    in_force = tuner.merges_of(merges)
    points = [
        _Point(Setting(merges, (each,)), in_force, thresholds_of(Pin(in_force, (each,))))
        for each in thresholds
    ]
    _Report(options, tuner, files.names).show("threshold", points)


def _pruned_points(
    options: argparse.Namespace, tuner: PruneTuner, counts: Sequence[int], thresholds: Thresholds
) -> list[_Point]:
    """The settings at which pruning leaves these numbers of merges, or meets the target."""
    sizes = map(tuner.size_with, counts) if options.target_size is None else [options.target_size]
    settings = [Setting(None, thresholds, size) for size in sizes]
    left = list(map(tuner.merges_left, settings))
    with meter("tuning", "words", options.progress) as progress:
        tuner.follow_thresholds(None, progress)
    return [_Point(each, n, f"{n:,}") for each, n in zip(settings, left, strict=True)]


def _cut_for(tuner: IdTuner, size: int, thresholds: Thresholds) -> int:
    """The most merges that leave at most `size` tokens."""

    def size_at(merges: int) -> int:
        return int((~tuner.lost(Setting(merges, thresholds)).removed).sum())

    fitting = bisect_right(range(tuner.table.merges + 1), size, key=size_at)
    if not fitting:
        raise BpeError(f"no cut leaves as few as {plural(size, 'token')}; {size_at(0):,} stay")
    return fitting - 1


def _cut_points(
    options: argparse.Namespace, tuner: IdTuner, counts: Sequence[int], thresholds: Thresholds
) -> list[_Point]:
    """The settings that cut the table after these numbers of merges, or meet the target."""
    if options.target_size is not None:  # splitting takes no token out
        counts = [_cut_for(tuner, options.target_size, thresholds if tuner.rule == "prune" else ())]
    counts = list(map(tuner.merges_of, counts))
    id_tuning.warn_of_cut(tuner, min(counts))
    with meter("tuning", "words", options.progress) as progress:
        tuner.follow_merges(Setting(None, thresholds), progress)
    return [_Point(Setting(merges, thresholds), merges, f"{merges:,}") for merges in counts]


def show_sizes(
    options: argparse.Namespace, pipeline: Pipeline, files: LanguageFiles, thresholds: Thresholds
) -> None:
    """Print the figures at the merge counts that the flags ask for, or else at the usual ones."""
    tuner = _read_tuner(options, pipeline, files)
    most = tuner.table.merges
    usual = (*_USUAL_FEW_MERGES, *_USUAL_MERGES) if most <= _SMALL_TABLE else _USUAL_MERGES
    counts = options.at or [*(each for each in usual if each < most), most]
    if max(counts) > most:
        id_tuning.warn_of_cut(tuner, max(counts))
    if isinstance(tuner, PruneTuner) and not options.cut:
        points = _pruned_points(options, tuner, counts, thresholds)
    else:
        points = _cut_points(options, tuner, counts, thresholds)
    _Report(options, tuner, files.names).show("merges", points)
