"""Ways to import less, for a sooner first frame. They are for the workbench's own process."""

import dataclasses
import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any, NoReturn

# The names that Textual takes from each module as it loads. They serve only its own command
# palette, its table of a theme's colours, and downloads.
_UNUSED = {
    "textual.command": (
        "CommandListItem CommandPalette DiscoveryHit Hit Hits Provider SimpleProvider"
    ),
    "rich.table": "Table",
    "platformdirs": "user_downloads_path",
}
_SELDOM_CALLED = {"__repr__", "__eq__", "__hash__", "__setattr__", "__delattr__"}


class _LeftOut:
    """Stands for a class or a function that was not loaded."""

    def __new__(cls, *arguments: object, **named: object) -> NoReturn:
        raise RuntimeError(f"this part of Textual was left out by {__name__}")


def import_textual() -> None:
    """Import Textual's app. Whoever imports one of the unused modules later gets the real one."""
    stand_ins: dict[str, Any] = {"ssl": None}  # asyncio can do without; it opens no connection
    for name, taken in _UNUSED.items():
        stand_ins[name] = ModuleType(name)
        vars(stand_ins[name]).update(dict.fromkeys(taken.split(), _LeftOut))
    missing = {name: module for name, module in stand_ins.items() if name not in sys.modules}
    sys.modules.update(missing)
    try:
        import_module("textual.app")
    finally:
        for name in missing:
            del sys.modules[name]


def defer_dataclass_methods() -> None:
    """Have each method of a dataclass, except `__init__`, compiled when it is first called.

    Python 3.11 and 3.12 compile them one by one as the class is defined, and most are never
    called. Later versions compile them together, and are left alone.
    """
    compile_method = vars(dataclasses).get("_create_fn")
    if compile_method is None:
        return

    def defer(name: str, *source: Any, **settings: Any) -> Any:
        if name not in _SELDOM_CALLED:
            return compile_method(name, *source, **settings)
        compiled: Callable[..., Any] | None = None

        def method(*arguments: Any) -> Any:
            nonlocal compiled
            compiled = compiled or compile_method(name, *source, **settings)
            return compiled(*arguments)

        method.__name__ = name
        return method

    vars(dataclasses)["_create_fn"] = defer
