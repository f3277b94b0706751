"""Reading what `learn-bpe --extend` names, and choosing to extend it as codes or with its ids."""

import argparse

from bpelab.codes import Codes
from bpelab.errors import BpeError, warn
from bpelab.formats.codes_files import parse_table_as
from bpelab.formats.model_folders import open_table
from bpelab.formats.pipeline_files import parse_pipeline_or_codes
from bpelab.formats.saving.forms import names_form
from bpelab.formats.sniff import Kind, sniff
from bpelab.io.overwrite import is_in_place
from bpelab.io.stream import STDIN, name_of
from bpelab.schemes.base import Task
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.trainers.registry import SUBWORD_NMT
from bpelab.support.display import enumerated
from bpelab.tokenizer import Tokenizer
from bpelab_tui.commands.shared import learning
from bpelab_tui.commands.shared.scheme_flags import refuse_flags


def all_texts(options: argparse.Namespace) -> list[str]:
    """The texts that are learned from, and those that are only measured."""
    return [*options.input, *(options.parity or ()), *(options.held_out or ())]


def _flag_for_ids(options: argparse.Namespace) -> str | None:
    """The first flag that asks for a tokeniser with ids, if any does."""
    if options.scheme not in (None, SUBWORD_NMT):
        return f"--scheme {options.scheme}"
    given = {"--vocab-size": options.vocab_size, "--to": options.to, "--parts": options.parts}
    return next((flag for flag, value in given.items() if value is not None), None)


def _output_wants_ids(options: argparse.Namespace) -> bool:
    """Whether the output is named as a tokeniser with ids is, or would replace the source."""
    return names_form(options.output) or is_in_place(options.output, [options.extend])


def _warn_of_codes(options: argparse.Namespace, tokenizer: Tokenizer) -> None:
    """Say what a tokeniser with ids loses when it is extended as codes."""
    lost = enumerated(["ids", *tokenizer.scheme.skipped_steps])
    warn(
        f"{name_of(options.extend)}: only its merges are extended, as subword-nmt's codes, "
        f"without its {lost}: -o NAME.json keeps all"
    )


def _check_scheme(options: argparse.Namespace, base: Pipeline) -> None:
    """Refuse a --scheme that isn't the tokeniser's."""
    if options.scheme is None:
        return
    if (options.scheme == "byte-level") != base.is_byte_level:
        kind = "byte-level" if base.is_byte_level else "not byte-level"
        reason = f"this tokenizer is {kind}, and --extend keeps its scheme: leave out --scheme"
        raise BpeError(reason, name_of(options.extend))


def _read(options: argparse.Namespace) -> Codes | Pipeline:
    """Read the file. Ranks and pieces can't pass for codes, so their merges aren't recovered."""
    with open_table(options.extend) as stream:
        if options.codes_format is None and options.scheme != SUBWORD_NMT:
            kind = sniff(stream)
            if kind in (Kind.TIKTOKEN, Kind.SENTENCEPIECE):
                found = parse_pipeline_or_codes(stream, kind, options.pattern)
                assert isinstance(found, Pipeline)
                return found
        return parse_table_as(stream, options.codes_format, options.pattern)


def _chosen(options: argparse.Namespace, codes: Codes) -> Codes | Pipeline:
    """The codes themselves, or their whole tokeniser, as the flags ask."""
    tokenizer = Tokenizer.of(codes)
    base = tokenizer.pipeline
    flag = _flag_for_ids(options)
    if options.scheme == SUBWORD_NMT and flag:
        raise argparse.ArgumentTypeError(f"{flag} is for a tokenizer with ids, not for codes")
    has_ids = base is not None or bool(tokenizer.refusal)
    wants_ids = flag is not None or (has_ids and _output_wants_ids(options))
    if options.scheme == SUBWORD_NMT or (tokenizer.can(Task.LEARN) and not wants_ids):
        codes = learning.learnable(options, codes)
        if has_ids:
            _warn_of_codes(options, tokenizer)
        return codes
    if base is None:
        reason = tokenizer.refusal or "these merges have no token ids"
        if flag and not tokenizer.refusal:
            reason += f", which {flag} needs"
        elif not tokenizer.refusal:
            return learning.learnable(options, codes)  # which says what they are
        raise BpeError(reason, name_of(options.extend))
    return base


def read_base(options: argparse.Namespace) -> Codes | Pipeline:
    """Return the codes or the whole tokeniser that learning goes on from.

    A `tokenizer.json` that could pass for codes is extended as codes, unless a flag or the
    output's name asks for ids.
    """
    refuse_flags(options, "--special-tokens", "is for a new tokenizer: --extend keeps the old ones")
    texts = all_texts(options)
    if options.held_out and STDIN in options.held_out and texts.count(STDIN) > 1:
        raise BpeError("standard input can be only one of the texts")
    found = _read(options)
    base = _chosen(options, found) if isinstance(found, Codes) else found
    if isinstance(base, Codes):
        return base
    if options.extend == STDIN and STDIN in texts:
        raise argparse.ArgumentTypeError("the tokenizer and a text can't both be standard input")
    takes_either_scheme = isinstance(found, Codes) and Tokenizer.of(found).can(Task.LEARN)
    if not takes_either_scheme:
        _check_scheme(options, base)
    return base
