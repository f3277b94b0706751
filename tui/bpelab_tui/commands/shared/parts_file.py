"""Where `learn-bpe --extend` writes its new tokens' parts."""

import argparse
import os

from bpelab.errors import BpeError
from bpelab.formats.saving.destination import PARTS_IN_FOLDER
from bpelab.formats.saving.output import Output
from bpelab.io.atomic import inherited_descriptor
from bpelab.io.overwrite import is_in_place, refuse_overwriting
from bpelab.training.token_parts import parts_beside


def _usual_path(output: Output) -> str:
    path = output.destination
    if output.is_folder:
        return os.path.join(path, PARTS_IN_FOLDER)
    is_special = os.path.exists(path) and not os.path.isfile(path)
    return "" if is_special or inherited_descriptor(path) is not None else parts_beside(path)


def parts_path(options: argparse.Namespace, output: Output, texts: list[str]) -> str:
    """Choose the place, and refuse one that would replace an input. It is empty for none."""
    path = options.parts or _usual_path(output)
    if not path:
        return ""
    is_again = os.path.exists(path) and is_in_place(output.destination, [options.extend])
    if is_again and not options.parts:
        reason = "this has the parts of an earlier extension: move it, or name another with --parts"
        raise BpeError(reason, path)
    descriptor = inherited_descriptor(path)
    if descriptor is not None and descriptor == inherited_descriptor(output.destination):
        raise BpeError("the tokenizer goes there, so --parts must name another place", path)
    refuse_overwriting([path], [*texts, *output.inputs])
    return path
