"""The forms in which a tokeniser is saved, and which one a destination's name means."""

import os
from typing import Literal, get_args

from bpelab.errors import BpeError
from bpelab.io.atomic import inherited_descriptor

Form = Literal["huggingface", "transformers", "tiktoken", "tekken", "sentencepiece", "vocab-merges"]
FORMS: tuple[Form, ...] = get_args(Form)
FOLDER_FORMS: tuple[Form, ...] = ("transformers", "vocab-merges")


def names_folder(destination: str) -> bool:
    """Whether the destination is a folder, or is spelled as one."""
    if inherited_descriptor(destination) is not None:
        return False
    return destination.endswith(os.sep) or os.path.isdir(destination)


def _form_of_name(name: str, own: Form, is_byte_level: bool) -> Form | None:
    if name.endswith(".json"):
        stays_tekken = own == "tekken" and not name.endswith("tokenizer.json")
        return "tekken" if stays_tekken or name.startswith("tekken") else "huggingface"
    if name.endswith(".tiktoken"):
        return "tiktoken"
    if name.endswith(".model"):  # as Llama 3's ranks are named too
        return "tiktoken" if is_byte_level else "sentencepiece"
    return None


def names_form(destination: str) -> bool:
    """Whether the destination's name alone asks for one of the forms."""
    named = _form_of_name(destination.lower(), "huggingface", is_byte_level=False)
    return named is not None or names_folder(destination)


def implied_form(destination: str, own: Form, is_from_folder: bool, is_byte_level: bool) -> Form:
    """The form that the destination's name asks for, or else the source's.

    `own` is the form of the file that holds the source's tokens.
    """
    if names_folder(destination):
        return "vocab-merges" if own == "vocab-merges" and not is_from_folder else "transformers"
    name = os.path.basename(destination).lower()
    if name in ("vocab.json", "merges.txt"):
        reason = "vocab.json and merges.txt go together: name their folder, with --to vocab-merges"
        raise BpeError(reason, destination)
    if form := _form_of_name(name, own, is_byte_level):
        return form
    if inherited_descriptor(destination) is not None or os.path.exists(destination):
        return "huggingface" if own in FOLDER_FORMS else own
    return "transformers" if is_from_folder else own
