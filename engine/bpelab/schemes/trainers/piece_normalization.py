"""SentencePiece's normalisation rules, whose data comes with the `sentencepiece` package."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from bpelab.errors import BpeError, os_errors

RuleName = Literal["nmt_nfkc", "nfkc", "nmt_nfkc_cf", "nfkc_cf", "identity"]


@cache
def character_map_of(rule: RuleName) -> bytes:
    """Return a rule's precompiled character map. The package is only found, not imported."""
    if rule == "identity":
        return b""
    package = find_spec("sentencepiece")
    if package and package.origin:
        path = Path(package.origin).with_name("package_data") / f"{rule}.bin"
        if path.is_file():
            with os_errors("read", str(path)):
                return path.read_bytes()
    raise BpeError(
        f"the normalisation rule {rule} needs the data of sentencepiece: "
        "pip install 'sentencepiece>=0.2.3'"
    )
