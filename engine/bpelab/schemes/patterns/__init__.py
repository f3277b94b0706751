"""Regular expressions, matched exactly as the tokenizer libraries match them."""

from bpelab.schemes.patterns.known import NAMED_PATTERNS
from bpelab.schemes.patterns.pattern import Pattern, compile_pattern
from bpelab.schemes.patterns.syntax import Syntax
from bpelab.support.unicode16 import WHITESPACE, category

__all__ = ["NAMED_PATTERNS", "WHITESPACE", "Pattern", "Syntax", "category", "compile_pattern"]
