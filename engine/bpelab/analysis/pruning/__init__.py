"""Shrinking a tokeniser that has ids, with the exact figures of every setting.

table      the tokens, what each is built from, and which always stay
order      the order in which pruning takes them
timeline   a text's counts at every step of such an order
tuner      the figures of a `Setting`, under either rule: `prune_rule` or `split_rule`
words      a few words at a setting, without building its tokeniser
rewriting  the tokeniser that a setting leaves
"""
