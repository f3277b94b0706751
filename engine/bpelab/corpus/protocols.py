"""What passes and runners know of each other.

A *pass* says what is done to the text, and a *runner* says where. Any pass works with any runner.
A cluster gets a pass by pickling, and runs it on each *part* of the input: a file, or a run of
whole lines of a large one.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Protocol, Self, TypeVar, runtime_checkable

from bpelab.io.atomic import Write
from bpelab.io.stream import Advance, Stream

if TYPE_CHECKING:
    from bpelab.corpus.receipts import Shard

Total = TypeVar("Total")


class SummingPass(Protocol[Total]):
    """A pass that reduces the text to one value, such as its word counts."""

    @property
    def encoding(self) -> str | None:
        """The encoding of the inputs, if the user named one."""

    def run(self, streams: Iterable[Stream], workers: int | None, advance: Advance) -> Total:
        """Return the value for these streams, using up to `workers` threads."""

    def combine(self, *totals: Total) -> Total:
        """Return the value for consecutive parts of the input, given the value for each."""


class WritingPass(Protocol):
    """A pass that turns each line of the text into a line of output."""

    @property
    def encoding(self) -> str | None:
        """The encoding of the inputs, if the user named one."""

    @property
    def is_sequential(self) -> bool:
        """Whether the output for a file would change if the file were done in parts."""

    @property
    def writes_lines(self) -> bool:
        """Whether the output is text, in which each input starts on a line of its own."""

    def for_part(self, index: int) -> Self:
        """Return the pass for the part with this index, when the input is done in parts."""

    def run(
        self, streams: Iterable[Stream], write: Write, workers: int | None, advance: Advance
    ) -> None:
        """Write the output for these streams, using up to `workers` threads."""


@runtime_checkable
class RecordPass(Protocol):
    """A pass of either kind that can read records, most of which can't be cut at any line."""

    @property
    def field(self) -> str | None:
        """The field that holds the text, if the user named one."""

    @property
    def reads_records(self) -> bool:
        """Whether it takes a text file for records, if the file looks like them."""


@runtime_checkable
class DocumentPass(Protocol):
    """A pass of either kind to which a whole file may be one document."""

    def can_divide(self, file: str) -> bool:
        """Whether this file can be done in runs of lines."""


class Runner(Protocol):
    """Runs passes over files, and calls `advance` with the stored bytes that are done so far."""

    def sum(self, job: SummingPass[Total], files: list[str], advance: Advance) -> Total:
        """Return the pass's value for all the files, taken in order."""

    def write(self, job: WritingPass, files: list[str], write: Write, advance: Advance) -> None:
        """Write the pass's output for all the files, in order."""

    def make_shards(self, job: WritingPass, shards: list["Shard"], advance: Advance) -> None:
        """Make each shard's output from its source."""
