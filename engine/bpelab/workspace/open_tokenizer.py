"""A tokeniser in a workspace: its merges, how many are in force, and where it came from."""

from dataclasses import dataclass, field, replace

from bpelab.codes import Codes
from bpelab.workspace.languages import Threshold


@dataclass(frozen=True)
class Pin:
    """A setting that is kept to compare with: a merge count, and each language's threshold."""

    merges: int
    thresholds: tuple[Threshold, ...]


@dataclass(frozen=True)
class Exported:
    """Where the latest export put the first `merges` merges, and the vocabularies for them.

    Files can change, so these paths are only places to look: see `shell_command.py`.
    """

    merges: int
    codes_path: str
    vocabulary_paths: tuple[str, ...]


@dataclass(frozen=True)
class OpenTokenizer:
    """A tokeniser that is open, of whose merges the first `cursor` are in force."""

    codes: Codes = field(default_factory=Codes)
    cursor: int = 0
    chosen: frozenset[int] = frozenset()  # the ranks of the merges that were made out of turn
    name: str = ""  # empty if it was learned or changed here
    path: str | None = None  # the file that it was read from
    read_as: str | None = None  # that file's format, if the user named it
    learned_on: tuple[int, ...] = ()  # the languages that it was learned on from the first merge
    exported: Exported | None = None
    pins: tuple[Pin, ...] = ()
    pattern: str | None = None  # the pre-tokenizer's pattern for that file, if the user named it

    @property
    def is_blank(self) -> bool:
        """Whether nothing has been opened or learned."""
        return not (self.codes or self.name)

    def with_cursor(self, cursor: int) -> "OpenTokenizer":
        """Put the first `cursor` merges in force, or as many as there are."""
        return replace(self, cursor=max(0, min(cursor, len(self.codes))))

    def shared_merges(self, codes: Codes) -> int:
        """How many merges, from the first on, `codes` has in common with this tokeniser."""
        if codes.convention is not self.codes.convention:
            return 0
        ours, theirs = self.codes.merges, codes.merges
        most = min(len(ours), len(theirs))
        if ours[:most] == theirs[:most]:
            return most
        return next(rank for rank in range(most) if ours[rank] != theirs[rank])

    def pins_valid_for(self, codes: Codes) -> tuple[Pin, ...]:
        """The pins that would give the same figures under `codes`."""
        if not self.pins or codes.convention is not self.codes.convention:
            return ()
        shared = self.shared_merges(codes)
        return tuple(pin for pin in self.pins if pin.merges <= shared)

    def with_codes(
        self, codes: Codes, cursor: int, chosen: frozenset[int], languages: tuple[int, ...]
    ) -> "OpenTokenizer":
        """Take other merges, whose new ones were learned on `languages`.

        The result is no longer the file that was opened, so it loses that name.
        """
        if codes is self.codes:
            return self.with_cursor(cursor)
        return OpenTokenizer(
            codes,
            cursor,
            chosen,
            learned_on=self.learned_on if self.shared_merges(codes) else languages,
            exported=self.exported,
            pins=self.pins_valid_for(codes),
        )
