"""The form for filtering merges or tokens."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from typing_extensions import override

from bpelab.analysis.queries import Query
from bpelab_tui.dialogs.form import Form
from bpelab_tui.widgets.inputs import Choice, Field, whole_number

_YES_OR_NO = {"either": None, "yes": True, "no": False}


class FilterForm(Form[Query]):
    """Asks which merges to list, or with `of_tokens` which tokens."""

    def __init__(
        self,
        query: Query,
        scripts: Sequence[str],
        findings: Mapping[str, str],
        of_tokens: bool = False,
    ) -> None:
        self._query = query
        self._of_tokens = of_tokens
        self._lacks_kinds = of_tokens and not findings
        self._final = Choice(_YES_OR_NO, query.final)
        self._digits = Choice(_YES_OR_NO, query.digits)
        self._script = Choice({"any": "", **{name: name for name in scripts}}, query.script)
        self._shortest = Field(str(query.min_length or ""), "any length")
        self._longest = Field(str(query.max_length or ""), "any length")
        self._finding = Choice(
            {"any" if of_tokens else "any or none": "", **findings}, query.finding
        )
        common: dict[str, Field | Choice[Any]] = {
            "has digits": self._digits,
            "script": self._script,
            "at least": self._shortest,
            "at most": self._longest,
        }
        if of_tokens:
            super().__init__("Filter the tokens", {"kind": self._finding, **common})
        else:
            controls = {"word-final": self._final, **common, "finding": self._finding}
            super().__init__("Filter the merges", controls)

    @override
    def note(self) -> str:
        if self._lacks_kinds:
            return "The tokens are still being checked: open this again to choose a kind."
        whose = "token" if self._of_tokens else "result"
        return f"← → change a choice. Lengths count the {whose}'s characters."

    @override
    def answer(self) -> Query:
        return replace(
            self._query,
            final=self._final.value,
            digits=self._digits.value,
            script=self._script.value,
            min_length=whole_number(self._shortest.value or "0"),
            max_length=whole_number(self._longest.value or "0"),
            finding=self._finding.value,
        )
