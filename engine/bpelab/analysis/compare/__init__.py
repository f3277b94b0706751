"""Tokenisers side by side: what each makes of the same text.

`cutters` gives every family one face. The other modules ask only that.
"""
