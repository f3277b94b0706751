"""Downloading a model's tokeniser from the Hugging Face Hub: the one use of the network."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from bpelab.errors import BpeError

_MODEL_NAME = r"(?a)(?P<repository>\w[\w.-]*/\w[\w.-]*)(?:@(?P<revision>\w[\w./-]*))?"
_LONGEST_CAUSE = 200


@contextmanager
def _without_progress_bars() -> Iterator[None]:
    """Keep the library's bars off the terminal, which the workbench may be drawing on."""
    from huggingface_hub.utils.tqdm import (
        are_progress_bars_disabled,
        disable_progress_bars,
        enable_progress_bars,
    )

    # The library warns of any attempt to overrule its variable.
    if are_progress_bars_disabled() or "HF_HUB_DISABLE_PROGRESS_BARS" in os.environ:
        yield
        return
    disable_progress_bars()
    try:
        yield
    finally:
        enable_progress_bars()


def _reason(error: Exception) -> str:
    """Say why a download failed."""
    from huggingface_hub import errors

    if isinstance(error, errors.GatedRepoError):
        return "this model is gated: accept its terms on the Hub, and log in with `hf auth login`"
    if isinstance(error, errors.RepositoryNotFoundError):
        return "the Hub has no such model; if it is private, log in with `hf auth login`"
    if isinstance(error, errors.RevisionNotFoundError):
        return "the model has no such revision"
    cause = str(error.__cause__ or error).strip().partition("\n")[0][:_LONGEST_CAUSE]
    if isinstance(error, errors.LocalEntryNotFoundError):
        return f"the model has not been downloaded before, and the Hub doesn't give it: {cause}"
    return f"cannot download: {cause}"


def download(source: str, model: str, groups: Sequence[Sequence[str]]) -> str:
    """Fetch some of a model's files into the library's cache, and return their folder.

    `model` is `owner/name`, perhaps with `@revision`, and `source` is what messages call it. Groups
    of file names are fetched in turn, until the model has a group's first file.
    """
    name = re.fullmatch(_MODEL_NAME, model)
    if not name:
        raise BpeError("a model on the Hub is named as hf:owner/name", source)
    try:
        import huggingface_hub
    except ImportError as error:
        reason = "a model on the Hub needs huggingface_hub: pip install 'bpelab[hub]'"
        raise BpeError(reason, source) from error
    try:
        with _without_progress_bars():
            for group in groups:
                folder = huggingface_hub.snapshot_download(
                    name["repository"], revision=name["revision"], allow_patterns=list(group)
                )
                if os.path.exists(os.path.join(folder, group[0])):
                    break
    except Exception as error:  # the library passes on those of whichever HTTP client it uses
        raise BpeError(_reason(error), source) from error
    if not os.path.isdir(folder):  # no file was fetched
        raise BpeError("this model has no tokenizer's files", source)
    return folder
