"""The `Tokenizer`: a scheme, its merges and their ids.

text ─pre-tokenise→ words ─spell→ symbols ─merge→ tokens ─number→ ids
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, cast

from bpelab.codes import SEPARATOR, Codes, dialect_of, ranks_of
from bpelab.errors import BpeError
from bpelab.schemes.alphabet import Alphabet
from bpelab.schemes.base import Scheme, Task
from bpelab.schemes.notation import Notation
from bpelab.schemes.registry import scheme_of

if TYPE_CHECKING:
    from bpelab.schemes.pipeline.definition import Pipeline

UNKNOWN = "<unk>"


class Tokenizer(NamedTuple):
    """All that turns text into tokens. Analyses and screens take one, whatever its family.

    `ids` numbers the tokens, which are spelled as symbols. A codes file has no ids.
    """

    scheme: Scheme
    codes: Codes
    ids: Mapping[str, int] | None = None

    @classmethod
    def of(cls, codes: Codes, separator: str = SEPARATOR) -> "Tokenizer":
        """The tokeniser that these merges belong to."""
        return cls(scheme_of(codes, separator), codes)

    @property
    def alphabet(self) -> Alphabet:
        """How it spells words."""
        return self.scheme.alphabet

    @property
    def notation(self) -> Notation:
        """How it prints units."""
        return self.scheme.notation

    @property
    def pipeline(self) -> "Pipeline | None":
        """All the steps of its file, with which `encoding.ids` gives the ids of the file's tool."""
        return cast("Pipeline | None", dialect_of(self.codes).pipeline)

    @property
    def refusal(self) -> str:
        """Why it has no pipeline, although its own tool gives ids. Empty for any other."""
        return dialect_of(self.codes).refusal

    @property
    def missing_tokens(self) -> tuple[str, ...]:
        """The symbols that its merges use or make, but that its file gave no id."""
        return dialect_of(self.codes).missing_tokens

    def cut(self, merges: int) -> "Tokenizer":
        """The same tokeniser with only its first `merges` merges."""
        return self._replace(codes=self.codes.cut(merges))

    def can(self, task: Task) -> bool:
        """Whether it can be used for this task."""
        return task not in self.scheme.obstacles

    def require(self, task: Task, file: str | None = None) -> None:
        """Raise BpeError, which names `file` and says why, if it can't be used for this task."""
        if not self.can(task):
            raise BpeError(self.scheme.obstacles[task], file)

    def words(self, text: str) -> list[str]:
        """Divide text into the words inside which it merges."""
        return self.scheme.pre_tokenizer.words(text)

    def tokens(self, word: str) -> list[str]:
        """The symbols that are left of a word when no more merges apply."""
        from bpelab.kernels.python.encode import encode  # most runs use only the native kernels

        return encode(self.alphabet.spell(word), ranks_of(self.codes))

    def numbered(self, characters: str = "", specials: Sequence[str] = (UNKNOWN,)) -> "Tokenizer":
        """Give it ids: the specials, each character inside a word and at its end, each merge's.

        The characters are those of the merges, and these.
        """
        alphabet = self.alphabet
        symbols = [
            part for left, right in self.codes.merges for part in (left, right, left + right)
        ]
        letters = sorted({*characters, *"".join(map(alphabet.bare, symbols))})
        forms = [letter + marker for letter in letters for marker in ("", alphabet.end)]
        tokens = dict.fromkeys([*specials, *forms, *symbols])
        return self._replace(ids={token: number for number, token in enumerate(tokens)})
