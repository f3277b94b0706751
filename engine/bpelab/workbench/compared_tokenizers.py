"""A workspace's tokenisers, its setting and its pins, as the columns of a comparison."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from bpelab.analysis.compare.cutters import Cutter, IdCutter, UnitCutter, cutter_of
from bpelab.errors import BpeError
from bpelab.formats.model_folders import table_stamps
from bpelab.segmenter import Segmenter, config_of
from bpelab.tokenizer import Tokenizer
from bpelab.workbench.current import (
    current_key,
    current_label,
    current_tokenizer,
    has_own_filters,
)
from bpelab.workbench.export import NamedProgress
from bpelab.workspace.model import Workspace
from bpelab.workspace.names import numbered_apart
from bpelab.workspace.open_tokenizer import OpenTokenizer

if TYPE_CHECKING:
    from bpelab.workbench.id_tuners import IdTuners

MakeCutter = Callable[[int, NamedProgress], Cutter]  # for a language; it can be slow


class Column(NamedTuple):
    """A tokeniser to compare."""

    name: str
    key: tuple[object, ...]  # all that its tokens depend on, for `are_same`
    make_cutter: MakeCutter
    codes: Tokenizer | None = None  # if it is run as codes, without ids
    setting: str = ""  # in a few words; empty for a file as it is
    has_own_filters: bool = False  # so that each language has a cutter of its own
    is_fitted: bool = False  # it was learned or tuned on the workspace's corpora
    is_outdated: bool = False  # its file has changed since it was opened


def _has_changed(opened: OpenTokenizer) -> bool:
    if not (opened.path and opened.stamps):
        return False
    return table_stamps(opened.path) != opened.stamps


def _opened_column(name: str, opened: OpenTokenizer, separator: str) -> Column:
    """A file with all its merges, or else a table from here with those that are in force."""
    tokenizer = opened.tokenizer(separator)
    merges = len(tokenizer.codes) if opened.name or opened.training else opened.cursor

    def make_cutter(language: int, progress: NamedProgress) -> Cutter:
        return cutter_of(tokenizer if merges == len(tokenizer.codes) else tokenizer.cut(merges))

    key = tokenizer.codes, merges, separator
    codes = None if tokenizer.pipeline else tokenizer
    is_outdated = _has_changed(opened)
    return Column(name, key, make_cutter, codes, is_fitted=not opened.name, is_outdated=is_outdated)


def _setting_column(name: str, workspace: Workspace, tuners: "IdTuners") -> Column:
    def make_cutter(language: int, progress: NamedProgress) -> Cutter:
        found = current_tokenizer(workspace, tuners, language, progress)
        return UnitCutter(config_of(found)) if isinstance(found, Segmenter) else IdCutter(found)

    return Column(
        name,
        current_key(workspace),
        make_cutter,
        codes=None if workspace.id_rule else workspace.tokenizer,
        setting=current_label(workspace),
        has_own_filters=has_own_filters(workspace),
        is_fitted=workspace.is_tuned or not workspace.active.name,
    )


def _still_learning(language: int, progress: NamedProgress) -> Cutter:
    raise BpeError("it is still being learned; space stops it here")


def _is_the_file(workspace: Workspace) -> bool:
    """Whether the setting is that of the active tokeniser's file as it is."""
    active = workspace.active
    has_all_merges = workspace.id_rule is not None or active.cursor == len(active.codes)
    return bool(active.name) and has_all_merges and not workspace.is_tuned


def _setting_columns(workspace: Workspace, tuners: "IdTuners") -> Iterator[Column]:
    """The setting and the pins, each unless another column is the same."""
    active = workspace.active
    name = "setting" if active.name else workspace.tokenizer_names[workspace.active_index]
    if workspace.is_learning:
        yield Column(name, (_still_learning,), _still_learning)
        return
    if not active.is_blank and not _is_the_file(workspace):
        yield _setting_column(name, workspace, tuners)
    for number, pin in enumerate(workspace.pins, 1):
        pinned = workspace.with_setting(pin)
        if pin != workspace.setting and not _is_the_file(pinned):
            yield _setting_column(f"pin {number}", pinned, tuners)


def columns_of(workspace: Workspace, tuners: "IdTuners") -> list[Column]:
    """The tokenisers that are open, each after any that it extends, and then the settings."""
    columns = []
    for index, opened in enumerate(workspace.tokenizers):
        if opened.base:
            columns.append(_opened_column(opened.base.name, opened.base, workspace.separator))
        if opened.name or not (opened.is_blank or index == workspace.active_index):
            name = workspace.tokenizer_names[index]
            columns.append(_opened_column(name, opened, workspace.separator))
    columns += _setting_columns(workspace, tuners)
    names = numbered_apart([column.name for column in columns], "{name} ({number})")
    return [column._replace(name=name) for column, name in zip(columns, names, strict=True)]
