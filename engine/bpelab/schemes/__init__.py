"""What differs between families of BPE, and nothing else.

A `Scheme` (`base.py`) is a pre-tokeniser, an alphabet and a notation. Each family has a module
that builds its scheme, and `registry.py` says which family a merge table belongs to.

A tokeniser with ids also has a `Pipeline`. Its steps are in `pipeline/`, and the regular
expressions that they match are in `patterns/`.
"""
