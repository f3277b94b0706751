"""The two syntaxes of patterns."""

from typing import Literal

# Oniguruma runs the patterns of a tokenizer.json. tiktoken runs its own on fancy-regex.
Syntax = Literal["oniguruma", "tiktoken"]
