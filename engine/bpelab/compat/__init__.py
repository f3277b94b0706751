"""subword-nmt's Python API: replace `subword_nmt` by `bpelab.compat`, or call `install()`."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING

from bpelab.errors import warn

__all__ = ["apply_bpe", "get_vocab", "install", "learn_bpe", "learn_joint_bpe_and_vocab"]

_PACKAGE = "subword_nmt"
_MODULES = ("apply_bpe", "get_vocab", "learn_bpe", "learn_joint_bpe_and_vocab", "subword_nmt")


def install() -> None:
    """Make `import subword_nmt` give this package, for the rest of the process.

    Call it before the code that imports subword-nmt, which need not be installed.
    """
    package = sys.modules[__name__]
    if sys.modules.get(_PACKAGE) not in (None, package):
        warn(
            "subword_nmt was imported before bpelab.compat.install(), "
            "so the code that imported it goes on using subword-nmt"
        )
    for name in list(sys.modules):
        if name.startswith(f"{_PACKAGE}."):
            del sys.modules[name]
    sys.modules[_PACKAGE] = package
    for name in _MODULES:
        sys.modules[f"{_PACKAGE}.{name}"] = import_module(f"{__name__}.{name}")


if TYPE_CHECKING:
    from bpelab.compat import apply_bpe, get_vocab, learn_bpe, learn_joint_bpe_and_vocab
else:
    # Each module is imported on first use: `python -m` warns about one that is already loaded.
    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return import_module(f"{__name__}.{name}")

    def __dir__() -> list[str]:
        return [*_MODULES, "install"]
