"""Writing codes as a `tokenizer.json`. `huggingface.py` knows the document itself."""

from bpelab.codes import Codes, Convention, ranks_of, select
from bpelab.encoding.reachability import out_of_order
from bpelab.errors import BpeError, warn
from bpelab.formats.tokenizers import huggingface
from bpelab.support.display import enumerated
from bpelab.tokenizer import Tokenizer


def _check(codes: Codes) -> None:
    """Refuse codes that the format can't hold, and warn if it would apply them differently."""
    if codes.convention is Convention.SEPARATE:
        raise BpeError("tokenizer.json can't have the word-end marker as a symbol of its own")
    if early := out_of_order(Tokenizer.of(codes)):
        warn(
            f"merge {early[0] + 1:,} is listed before one of its parts ({len(early):,} in all), "
            "so tokenizers may segment some words differently"
        )


def _without_repeats(codes: Codes) -> Tokenizer:
    distinct = select(codes, sorted(ranks_of(codes).values()))
    if repeats := len(codes) - len(distinct):
        warn(f"tokenizer.json takes each merge once: left out {repeats:,} that repeat earlier ones")
    return Tokenizer.of(distinct)


def write(codes: Codes, characters: str) -> str:
    """Write a `tokenizer.json` whose vocabulary has `characters` too, and warn of what is lost."""
    _check(codes)
    losses = "a vocabulary threshold, glossaries and dropout don't carry over to tokenizer.json"
    if not characters:
        losses += ", and a character that is in no merge becomes <unk>"
    warn(losses)
    return huggingface.render(_without_repeats(codes).numbered(characters))


def write_for_training(codes: Codes, characters: str) -> str:
    """Write a `tokenizer.json` that also has the special tokens, and pads a batch."""
    if steps := Tokenizer.of(codes).scheme.skipped_steps:
        warn(f"only the merges are written, without the tokenizer's {enumerated(steps)}")
    _check(codes)
    if not characters:
        warn("a character that is in no merge becomes <unk>")
    tokenizer = _without_repeats(codes).numbered(characters, huggingface.SPECIAL_TOKENS)
    return huggingface.render(tokenizer, has_special_tokens=True)
