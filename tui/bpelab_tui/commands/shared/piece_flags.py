"""The flags of `--scheme sentencepiece`, named as `spm_train`'s, and the trainer that they make."""

import argparse
from typing import TYPE_CHECKING, Any

from bpelab.errors import warn
from bpelab_tui.commands import PIECE_FLAGS_TITLE
from bpelab_tui.commands.shared import flags

if TYPE_CHECKING:
    from bpelab.schemes.trainers.sentencepiece import PieceTrainer

_RULES = ("nmt_nfkc", "nfkc", "nmt_nfkc_cf", "nfkc_cf", "identity")


def _share(value: str) -> float:
    try:
        return float(value)
    except ValueError:
        raise argparse.ArgumentTypeError(f"'{value}' is not a number") from None


def _id(value: str) -> int:
    try:
        return -1 if value == "-1" else flags.count(value)
    except argparse.ArgumentTypeError:
        raise argparse.ArgumentTypeError(f"'{value}' is not an id, or -1 for none") from None


def _symbols(value: str) -> list[str]:
    """Read a list as `spm_train` does, with quotes around a symbol that holds a comma."""
    import csv

    text = flags.text(value)
    if text == "," or "," not in text:
        return [text]
    try:
        return next(csv.reader([text], strict=True))
    except csv.Error:
        raise argparse.ArgumentTypeError(f"{text!r} is not a list of symbols") from None


def _valued(metavar: str, kind: object, text: str) -> dict[str, Any]:
    return {"metavar": metavar, "type": kind, "help": text}


def _listed(text: str) -> dict[str, Any]:
    return _valued("A,B", _symbols, text) | {"nargs": "+", "action": "extend"}


def _switch_on(text: str) -> dict[str, Any]:
    return {"action": "store_const", "const": True, "help": text}


def _switch_off(text: str) -> dict[str, Any]:
    return {"action": "store_const", "const": False, "help": text}


# Each flag sets the trainer's field of the same name, less any `no-`.
_FLAGS = {
    "--character-coverage": _valued(
        "SHARE", _share, "the share of the text whose characters get pieces (default: 0.9995)"
    ),
    "--required-chars": _valued("TEXT", flags.text, "characters that get pieces first"),
    "--byte-fallback": _switch_on("spell other characters in bytes, and not as <unk>"),
    "--user-defined-symbols": _listed("pieces that are found in text and never split"),
    "--control-symbols": _listed("pieces that only reserve an id"),
    "--normalization-rule-name": _valued(
        "RULE", str, f"{_RULES[0]} (the default), {', '.join(_RULES[1:])}"
    )
    | {"choices": _RULES},
    "--no-add-dummy-prefix": _switch_off("put no space before a line"),
    "--no-remove-extra-whitespaces": _switch_off("keep runs of spaces, and those at a line's ends"),
    "--treat-whitespace-as-suffix": _switch_on("end a word's last piece with its space"),
    "--allow-whitespace-only-pieces": _switch_on("learn pieces for runs of spaces"),
    "--split-digits": _switch_on("keep each digit a piece of its own"),
    "--no-split-by-number": _switch_off("let digits join letters"),
    "--no-split-by-unicode-script": _switch_off("let scripts and punctuation mix in a piece"),
    "--no-split-by-whitespace": _switch_off("let a piece span words"),
    "--max-sentencepiece-length": _valued(
        "N", flags.count, "the most characters in a piece (default: 16)"
    ),
    "--max-sentence-length": _valued(
        "N", flags.count, "skip lines of more bytes than this (default: 4192)"
    ),
    "--unk-id": _valued("ID", _id, "the id of <unk> (default: 0)"),
    "--bos-id": _valued("ID", _id, "the id of <s>, or -1 for none (default: 1)"),
    "--eos-id": _valued("ID", _id, "the id of </s>, or -1 for none (default: 2)"),
    "--pad-id": _valued("ID", _id, "the id of <pad> (default: -1, for none)"),
}


def _field(flag: str) -> str:
    return flag.removeprefix("--").removeprefix("no-").replace("-", "_")


def add_piece_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags, as a group. One that isn't given is None."""
    group = parser.add_argument_group(PIECE_FLAGS_TITLE)
    for flag, settings in _FLAGS.items():
        group.add_argument(flag, dest=_field(flag), **settings)


def _given(options: argparse.Namespace) -> dict[str, Any]:
    values = {flag: getattr(options, _field(flag)) for flag in _FLAGS}
    return {flag: value for flag, value in values.items() if value is not None}


def refuse_piece_flags(options: argparse.Namespace, reason: str) -> None:
    """Refuse the first of the flags that was given."""
    for flag in _given(options):
        raise argparse.ArgumentTypeError(f"{flag} {reason}")


def piece_trainer(options: argparse.Namespace) -> "PieceTrainer":
    """Return the trainer. Special tokens are user-defined symbols, since they are found in text."""
    from bpelab.schemes.trainers.sentencepiece import PieceTrainer

    fields = {_field(flag): value for flag, value in _given(options).items()}
    for name in ("control_symbols", "user_defined_symbols"):
        fields[name] = tuple(symbol for symbols in fields.get(name, ()) for symbol in symbols)
    fields["user_defined_symbols"] += tuple(options.special_tokens or ())
    for symbol in (*fields["control_symbols"], *fields["user_defined_symbols"]):
        if symbol.strip() and symbol != symbol.strip(" "):
            warn(f"the symbol {symbol!r} keeps its space: put none beside a list's commas")
    return PieceTrainer(**fields)
