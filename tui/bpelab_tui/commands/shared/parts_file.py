"""Where `learn-bpe --extend` writes its new tokens' parts."""

import argparse
import os
from typing import NamedTuple

from bpelab.errors import BpeError
from bpelab.formats.saving.destination import PARTS_IN_FOLDER
from bpelab.formats.saving.output import Draft, Output
from bpelab.io.atomic import inherited_descriptor
from bpelab.io.overwrite import is_in_place, refuse_overwriting
from bpelab.training.token_parts import parts_beside


class PartsPlace(NamedTuple):
    """The file's path, which is empty if there is none."""

    path: str
    is_in_output: bool = False  # it is written with the other files of the output's folder

    @property
    def is_apart(self) -> bool:
        """Whether it is a file that must be written by itself."""
        return bool(self.path) and not self.is_in_output

    def beside(self, draft: Draft, data: bytes) -> dict[str, bytes]:
        """What it adds to the output's folder."""
        if not self.is_in_output:
            return {}
        name = os.path.basename(self.path)
        if name in draft.files:
            raise BpeError("--parts names one of the tokenizer's own files", self.path)
        return {name: data}


def _usual_path(output: Output) -> str:
    path = output.destination
    if output.is_folder:
        return os.path.join(path, PARTS_IN_FOLDER)
    is_special = os.path.exists(path) and not os.path.isfile(path)
    return "" if is_special or inherited_descriptor(path) is not None else parts_beside(path)


def parts_place(options: argparse.Namespace, output: Output, texts: list[str]) -> PartsPlace:
    """Choose the place, and refuse one that would replace an input."""
    path = options.parts or _usual_path(output)
    if not path:
        return PartsPlace("")
    is_again = os.path.exists(path) and is_in_place(output.destination, [options.extend])
    if is_again and not options.parts:
        reason = "this has the parts of an earlier extension: move it, or name another with --parts"
        raise BpeError(reason, path)
    descriptor = inherited_descriptor(path)
    if descriptor is not None and descriptor == inherited_descriptor(output.destination):
        raise BpeError("the tokenizer goes there, so --parts must name another place", path)
    refuse_overwriting([path], [*texts, *output.inputs])
    folder = os.path.realpath(os.path.dirname(path))
    is_in_output = output.is_folder and folder == os.path.realpath(output.destination)
    return PartsPlace(path, is_in_output and descriptor is None)
