"""A row of the settings form for each of a trainer's options."""

import re
import shlex
from typing import Any, NamedTuple, get_args

from bpelab.errors import BpeError
from bpelab.schemes.patterns import NAMED_PATTERNS
from bpelab.schemes.trainers.base import Trainer
from bpelab.schemes.trainers.piece_normalization import RuleName
from bpelab.schemes.trainers.registry import options_of
from bpelab_tui.dialogs.form import Control
from bpelab_tui.widgets.inputs import Choice, Field, one_row, real_number, whole_number

_NO_ID = "-1"
_NEEDS_QUOTES = re.compile(r"[\s,'\"]")
_LISTING = "Put spaces or commas between them, and quotes around one that holds either."


class _Row(NamedTuple):
    """How an option is asked for."""

    label: str
    hint: str
    is_usual: bool = False  # so it shows before all the options are asked for


_ROWS = {
    "pattern": _Row(
        "pattern",
        f"How text is split into words: {', '.join(NAMED_PATTERNS)} or a regular expression. "
        "o200k and tekken keep the words of Hindi, Tamil and Thai whole.",
        True,
    ),
    "special_tokens": _Row("special tokens", f"These get the first ids. {_LISTING}", True),
    "character_coverage": _Row(
        "coverage", "The share of the text whose characters get pieces: 0.98 to 1.", True
    ),
    "byte_fallback": _Row("byte fallback", "Spell other characters in bytes, not as <unk>.", True),
    "split_digits": _Row("split digits", "Keep each digit a piece of its own.", True),
    "normalization_rule_name": _Row(
        "normalisation", "_cf also folds case, and identity changes nothing.", True
    ),
    "user_defined_symbols": _Row(
        "user symbols", f"Pieces that are found in text and never split. {_LISTING}", True
    ),
    "control_symbols": _Row("control pieces", f"Pieces that only reserve an id. {_LISTING}"),
    "required_chars": _Row("required chars", "Characters that get pieces first."),
    "add_dummy_prefix": _Row("dummy prefix", "Put a space before each line."),
    "remove_extra_whitespaces": _Row("trim spaces", "Shorten runs of spaces, and trim each line."),
    "treat_whitespace_as_suffix": _Row("space at end", "End a word's last piece with its space."),
    "allow_whitespace_only_pieces": _Row("space pieces", "Learn pieces for runs of spaces."),
    "split_by_whitespace": _Row("split words", "Let no piece span words."),
    "split_by_number": _Row("split numbers", "Let no digit join a letter."),
    "split_by_unicode_script": _Row("split scripts", "Let no piece mix scripts or punctuation."),
    "max_sentencepiece_length": _Row("longest piece", "The most characters in a piece."),
    "max_sentence_length": _Row("longest line", "Lines of more bytes than this are skipped."),
    "unk_id": _Row("<unk> id", "The id of <unk>."),
    "bos_id": _Row("<s> id", "The id of <s>, or -1 for none."),
    "eos_id": _Row("</s> id", "The id of </s>, or -1 for none."),
    "pad_id": _Row("<pad> id", "The id of <pad>, or -1 for none."),
}


def _quoted(word: str) -> str:
    if not _NEEDS_QUOTES.search(word):
        return word
    return "'" + word.replace("'", "'\"'\"'") + "'"


def _typed(value: object) -> str:
    """Write a value as it is typed."""
    if not isinstance(value, tuple):
        return one_row(str(value))
    return one_row(" ".join(map(_quoted, value)))


def _listed(text: str) -> tuple[str, ...]:
    """Read words as a shell does, but a backslash is text, and a comma parts words too."""
    words = shlex.shlex(text, posix=True)
    words.whitespace_split = True
    words.whitespace += ","
    words.commenters = words.escape = ""
    try:
        return tuple(words)
    except ValueError:
        raise BpeError("a quote isn't closed") from None


def _control_for(name: str, value: object) -> Control:
    if isinstance(value, bool):
        return Choice({"no": False, "yes": True}, value)
    if name == "normalization_rule_name":
        return Choice({rule: rule for rule in get_args(RuleName)}, value)
    return Field(_typed(value))


def _value_of(control: Control, before: object) -> object:
    """Read a control. A value that wasn't edited stays, even if a field can't hold it."""
    if isinstance(control, Choice):
        return control.value
    text = control.value
    if text == _typed(before):
        return before
    if isinstance(before, tuple):
        return _listed(text)
    if isinstance(before, int):
        return int(_NO_ID) if text.strip() == _NO_ID else whole_number(text)
    return real_number(text) if isinstance(before, float) else text


class TrainerControls:
    """The controls for one scheme's options, which start as `trainer` has them."""

    def __init__(self, trainer: Trainer) -> None:
        self._trainer = trainer
        self._options = options_of(trainer)
        names = sorted(self._options, key=list(_ROWS).index)
        self._controls = {name: _control_for(name, self._options[name]) for name in names}
        self.hints = {control: _ROWS[name].hint for name, control in self._controls.items()}

    def rows(self, are_usual: bool) -> list[tuple[str, Control]]:
        """List the labels and controls of the usual options, or of the others."""
        return [
            (_ROWS[name].label, control)
            for name, control in self._controls.items()
            if _ROWS[name].is_usual == are_usual
        ]

    def trainer(self) -> Trainer:
        """Return the trainer that is filled in. Raises BpeError if it makes no tokeniser."""
        options: dict[str, Any] = {}
        for name, control in self._controls.items():
            try:
                options[name] = _value_of(control, self._options[name])
            except BpeError as error:
                raise BpeError(f"{_ROWS[name].label}: {error}") from error
        trainer = type(self._trainer)(**options)
        _ = trainer.reading  # which checks the options
        return trainer
