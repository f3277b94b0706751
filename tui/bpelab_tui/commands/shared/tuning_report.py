"""What `thresholds` and `sizes` print: a row for each setting, as a table or as JSON."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Literal

from bpelab.analysis.figures import Figures
from bpelab.analysis.joint import Thresholds
from bpelab.analysis.rules import Rule
from bpelab.errors import warn
from bpelab.support.display import plural, visible_symbol
from bpelab.workspace.open_tokenizer import Pin
from bpelab_tui.commands.shared.console import columns, show, show_json
from bpelab_tui.commands.shared.tuning import Languages
from bpelab_tui.wording import tuning as wording
from bpelab_tui.wording.tuning_tables import SHARED, thresholds_of


class Report:
    """The figures at some settings, of which one part varies."""

    def __init__(
        self,
        languages: Languages,
        settings: Sequence[tuple[int, Thresholds]],
        varies: Literal["merges", "threshold"],
        rules: Sequence[Rule],
    ) -> None:
        self._names = languages.names
        self._joint = languages.joint
        self._settings = [Pin(min(merges, self._joint.merges), each) for merges, each in settings]
        self._varies = varies
        self._rules = rules

    def _rows(self, setting: Pin) -> list[tuple[str, int | None, Figures]]:
        """Each language's name, place and figures. The shared ones come last, with no place."""
        now = self._joint.figures(setting.merges, setting.thresholds)
        rows: list[tuple[str, int | None, Figures]] = []
        if len(self._names) > 1:
            rows += [(self._names[index], index, each) for index, each in enumerate(now.languages)]
        return [*rows, (SHARED, None, now.shared)]

    def _rule_names(self, figures: Figures) -> list[str]:
        value = getattr(figures, self._varies)
        return [rule.name for rule in self._rules if rule.value is not None and rule.value == value]

    def _describe(self, setting: Pin) -> str:
        is_off = all(threshold is None for threshold in setting.thresholds)
        text = "the filter off" if is_off else f"a threshold of {thresholds_of(setting)}"
        return f"{text} at {plural(setting.merges, 'merge')}" if self._varies == "merges" else text

    # ---- Warnings ----

    def _filtered(self) -> Iterator[tuple[Pin, str, Figures, Figures]]:
        """Each filtered language at each setting: its name, and its figures without and with."""
        for setting in self._settings:
            unfiltered = self._joint.figures(setting.merges, self._joint.all_at(None)).languages
            filtered = self._joint.figures(setting.merges, setting.thresholds).languages
            for name, old, new in zip(self._names, unfiltered, filtered, strict=True):
                if not new.filter_off:
                    yield setting, name, old, new

    def warn(self) -> None:
        """Warn, in a line each, of longer text and of more unknown tokens."""
        is_one = len(self._names) == 1
        limit = wording.SHARP_INFLATION
        sharp = [row for row in self._filtered() if wording.growth(*row[2:]) > limit]
        if sharp:
            # The worst language, at the mildest setting that has one.
            mildest, *_ = min(sharp, key=lambda row: wording.growth(*row[2:]))
            at_mildest = (row for row in sharp if row[0] == mildest)
            setting, name, old, new = max(at_mildest, key=lambda row: wording.growth(*row[2:]))
            what = "the text" if is_one else name
            message = f"makes {what} {wording.growth(old, new):.0%} longer, in tokens"
            if len(sharp) > 1:
                message += f", and {plural(len(sharp) - 1, 'other row')} by over {limit:.0%}"
            warn(f"{self._describe(setting)} {message}")
        if rising := [row for row in self._filtered() if wording.raises_unknown(*row[2:])]:
            setting, name, old, new = rising[0]
            whose = "" if is_one else f" of {name}"
            message = f"raises the unknown rate{whose} {wording.unknown_rise(old, new)}"
            if len(rising) > 1:
                message += f", and it rises in {plural(len(rising) - 1, 'other row')}"
            warn(f"{self._describe(setting)} {message}")

    # ---- Printing ----

    def _as_json(self, setting: Pin, lists_unknown: bool) -> dict[str, object]:
        def row(figures: Figures, language: int | None) -> dict[str, object]:
            if not lists_unknown:
                return asdict(figures)
            units = self._joint.unknown_units(setting.merges, setting.thresholds, language)
            return {
                **asdict(figures),
                "unknown_units": {unit.printed: unit.count for unit in units},
            }

        *languages, (_, _, shared) = self._rows(setting)
        result = {**row(shared, None), "rules": self._rule_names(shared)}
        if languages:
            result["languages"] = [
                {"corpus": name, **row(figures, index)} for name, index, figures in languages
            ]
        return result

    def _table(self) -> list[str]:
        rows = [(setting, *row) for setting in self._settings for row in self._rows(setting)]
        known = [f for f in wording.FIGURES if any(f.show(figures) for *_, figures in rows)]
        names = ["language"] if len(self._names) > 1 else []
        table = [[self._varies, *names, *(figure.label for figure in known), ""]]
        for setting, name, index, figures in rows:
            notes = self._rule_names(figures) if index is None else []
            if figures.threshold and figures.filter_off:
                notes.append("nothing passes: no filter")
            value = f"{setting.merges:,}" if self._varies == "merges" else thresholds_of(setting)
            cells = [figure.show(figures) for figure in known]
            table.append([value, *([name] if names else []), *cells, ", ".join(notes)])
        return columns(table, ">" + "<" * len(names) + ">" * len(known) + "<")

    def _unknown_lines(self, limit: int) -> Iterator[str]:
        for setting in self._settings:
            yield ""
            yield f"unknown with {self._describe(setting)}:"
            rows = []
            for name, index, _ in self._rows(setting):
                units = self._joint.unknown_units(setting.merges, setting.thresholds, index)
                shown = [f"{visible_symbol(unit.printed)} {unit.count:,}" for unit in units[:limit]]
                if len(units) > limit:
                    shown.append(f"and {len(units) - limit:,} more")
                rows.append([name if len(self._names) > 1 else "", "  ".join(shown) or "none"])
            yield from columns(rows, "<<", "  ")

    def show(self, options: argparse.Namespace, reading: str | None = None) -> None:
        """Print the report. `reading` is a sentence that follows the rules."""
        self.warn()
        if options.json:
            show_json([self._as_json(setting, options.unknown) for setting in self._settings])
            return
        lines = self._table()
        if options.unknown:
            lines += self._unknown_lines(options.limit)
        lines.append("")
        lines += [f"{r.name} ({r.source}): {wording.rule_answer(r)}" for r in self._rules]
        last = self._settings[-1]
        flattery = wording.flattery(self._names, self._joint.figures(last.merges, last.thresholds))
        show([*lines, *filter(None, [reading, flattery])])
