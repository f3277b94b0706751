"""A shard, and the receipt that lets a rerun skip it."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass

from bpelab.errors import os_errors
from bpelab.io.atomic import Write, write_text, writing

_RECEIPT_VERSION = 1


@dataclass(frozen=True)
class Shard:
    """One input file, with the paths of its output and its receipt.

    The receipt is written after the output, and says from what and how that very file was made.
    """

    source: str
    output: str
    receipt: str
    settings: str  # a digest of all else that decides the output

    def _receipt_for(self, source: os.stat_result, settings: object) -> dict[str, object]:
        """Return the receipt that says: the output, as it is now, was made from this and so."""
        output = os.stat(self.output)
        return {
            "version": _RECEIPT_VERSION,
            "source": [self.source, source.st_size, source.st_mtime_ns, source.st_ctime_ns],
            "settings": settings,
            "output": [output.st_size, output.st_mtime_ns],
        }

    def finished_with(self) -> str | None:
        """Return the digest of the settings that the output was made with.

        It is None if there is no sound receipt, or if the source or the output has changed since.
        """
        try:
            with open(self.receipt, "rb") as file:
                receipt = json.load(file)
            settings = receipt.get("settings") if isinstance(receipt, dict) else None
            is_unchanged = receipt == self._receipt_for(os.stat(self.source), settings)
        except (OSError, ValueError, RecursionError):
            return None
        return settings if is_unchanged and isinstance(settings, str) else None

    def make(self, write_output: Callable[[Write], None]) -> None:
        """Replace the output with what `write_output` writes, and then write the receipt."""
        with os_errors("read", self.source):
            source = os.stat(self.source)  # first, so that a change during the work is noticed
        with os_errors("write", self.output):
            for path in (self.output, self.receipt):
                os.makedirs(os.path.dirname(path), exist_ok=True)
            with writing(self.output) as write:
                write_output(write)
            write_text(self.receipt, json.dumps(self._receipt_for(source, self.settings)))
