"""What `convert` does with a tokeniser that has ids."""

import argparse
import os
from contextlib import ExitStack

from bpelab.errors import BpeError, os_errors, warn, warnings_to
from bpelab.formats.conversion import to_huggingface, to_sentencepiece, to_tiktoken, to_vocab_merges
from bpelab.formats.conversion.last_merges import last_merges
from bpelab.formats.model_folders import merges_beside, vocabulary_beside
from bpelab.formats.saving.ranks import usage
from bpelab.formats.tokenizers import huggingface
from bpelab.formats.vocabularies.dictionaries import DICTIONARY_FORMATS, render_whole_dictionary
from bpelab.formats.writers.vocab_merges import fits_line, render_merges
from bpelab.io.atomic import STDOUT, writing
from bpelab.io.overwrite import refuse_overwriting
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import MergeModel
from bpelab.support.display import plural
from bpelab.tokenizer import Tokenizer
from bpelab_tui.commands.shared import flags
from bpelab_tui.commands.shared.console import say

_NO_IDS = "it has no token ids. `--to huggingface` gives subword-nmt codes some"


def _check_flags(options: argparse.Namespace) -> None:
    if options.prune or options.alphabet or options.alphabet_from:
        raise argparse.ArgumentTypeError(
            "--prune, --alphabet and --alphabet-from would change the ids: they are for codes"
        )
    if options.merges != flags.ALL_MERGES and options.to != "merges":
        raise argparse.ArgumentTypeError("--merges would change the ids: it goes with --to merges")
    if options.to == "vocab-merges" and options.output == STDOUT:
        raise argparse.ArgumentTypeError("--to vocab-merges writes two files: give -o a folder")


def _merges_alone(tokenizer: Tokenizer, count: int) -> bytes:
    merges = tokenizer.codes.merges
    if pipeline := tokenizer.pipeline:
        model = pipeline.model
        merges = model.merges if isinstance(model, MergeModel) else last_merges(model)
    warn("only the merges are written, without the ids, other tokens or any step around them")
    if count != flags.ALL_MERGES:
        merges = merges[: max(count, 0)]
    fitting = list(filter(fits_line, merges))
    if left_out := len(merges) - len(fitting):
        warn(
            f"left out {plural(left_out, 'merge')} with a space or line end, which no line can hold"
        )
    return render_merges(fitting)


def _converted(
    pipeline: Pipeline, options: argparse.Namespace
) -> tuple[dict[str, bytes], list[str]]:
    """Each output's bytes by its path, and what to tell the user once they are written."""
    output = options.output
    if options.to in DICTIONARY_FORMATS:
        tokens = (token for _, token in sorted(pipeline.spellings.items()))
        return {output: render_whole_dictionary(tokens, options.to).encode()}, []
    if options.to == "tiktoken":
        ranks = to_tiktoken.convert(pipeline)
        return {output: ranks.data}, usage(ranks)
    if options.to == "sentencepiece":
        return {output: to_sentencepiece.convert(pipeline)}, []
    if options.to == "vocab-merges":
        files = to_vocab_merges.convert(pipeline)
        return {os.path.join(output, name): data for name, data in files.items()}, []
    return {output: to_huggingface.convert(pipeline, options.special_tokens)}, []


def _write(files: dict[str, bytes], options: argparse.Namespace, file: str) -> None:
    """Write the files. None takes an old one's place until all are written."""
    beside = filter(None, [vocabulary_beside(file), merges_beside(file)])
    refuse_overwriting(files, [options.source, file, *beside])
    if options.to == "vocab-merges":
        with os_errors("write", options.output):
            os.makedirs(options.output, exist_ok=True)
    with ExitStack() as stack:
        for path, data in files.items():
            write = stack.enter_context(writing(path))
            write(data)


def convert(tokenizer: Tokenizer, options: argparse.Namespace, file: str) -> None:
    """Write the tokeniser that was read from `file` as --to says, and name what is lost."""
    _check_flags(options)
    pipeline = tokenizer.pipeline
    losses: list[str] = []  # held back, so that a refusal is all that is said
    advice: list[str] = []
    try:
        with warnings_to(losses.append):
            if options.to == "merges":
                files = {options.output: _merges_alone(tokenizer, options.merges)}
            elif pipeline is None:
                raise BpeError(tokenizer.refusal or _NO_IDS)
            else:
                losses += pipeline.notes
                files, advice = _converted(pipeline, options)
    except BpeError as error:
        raise BpeError(error.reason, file) from error
    if tokenizer.codes.format == huggingface.FORMAT and options.to == "huggingface":
        losses.append("settings for offsets, pairs of texts, padding and truncation aren't kept")
    _write(files, options, file)
    for loss in losses:
        warn(loss)
    for line in advice:
        say(line)
