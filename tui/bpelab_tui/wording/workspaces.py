"""What a workspace holds, in words."""

from bpelab.support.display import plural
from bpelab.words import WordCounts
from bpelab.workspace.languages import DEFAULT_THRESHOLD, Corpus, Threshold
from bpelab.workspace.model import Workspace
from bpelab.workspace.open_tokenizer import Pin


def threshold(value: Threshold) -> str:
    """A threshold as it is shown."""
    return "off" if value is None else f"{value:,}"


def _size(words: WordCounts) -> str:
    return f"{plural(words.total, 'word')}, {len(words):,} distinct"


def _field_note(corpus: Corpus) -> str:
    return "" if corpus.text_field is None else f" (field '{corpus.text_field}')"


def sources(workspace: Workspace) -> list[str]:
    """What each of the languages' files was found to be."""
    lines = []
    for name, language in zip(workspace.language_names, workspace.languages, strict=True):
        if language.training and language.words:
            role = "word-count list" if language.training.is_word_list else "corpus"
            lines.append(f"{name}: {role}{_field_note(language.training)}, {_size(language.words)}")
        for text in language.held_out.texts:
            if text.words:
                role = "word-count list" if text.is_word_list else "held-out text"
                lines.append(f"{text.name}: {role}{_field_note(text)}, {_size(text.words)}")
        if language.vocabulary and (units := language.given_units) is not None:
            shown = language.vocabulary.name if language.training else name
            counts = "" if units.has_counts else " with no counts"
            lines.append(f"{shown}: vocabulary, {plural(len(units), 'unit')}{counts}")
    return lines


def _thresholds(workspace: Workspace, setting: Pin) -> str:
    values = list(map(threshold, setting.thresholds))
    if len(values) == 1:
        return values[0]
    named = zip(values, workspace.language_names, strict=True)
    return ", ".join(f"{value} for {name}" for value, name in named)


def _has_thresholds(workspace: Workspace) -> bool:
    return any(language.threshold != DEFAULT_THRESHOLD for language in workspace.languages)


def _setting(workspace: Workspace, pin: Pin) -> str:
    if workspace.id_rule is None:
        return f"{plural(pin.merges, 'merge')}, threshold {_thresholds(workspace, pin)}"
    from bpelab.workbench.current import current_label  # it brings numpy

    return current_label(workspace, pin)


def setting_rows(workspace: Workspace) -> list[tuple[str, str]]:
    """The thresholds, pins and unfinished learning, if there are any, as (label, text)."""
    rows = []
    if workspace.id_rule and workspace.is_tuned:
        rows.append(("setting", _setting(workspace, workspace.setting)))
    elif _has_thresholds(workspace):
        rows.append(("threshold", _thresholds(workspace, workspace.setting)))
    rows += [("pinned", _setting(workspace, pin)) for pin in workspace.pins]
    if workspace.is_learning:
        limits = workspace.limits
        limit = limits.vocab_size if workspace.active.is_sized else limits.merge_limit
        rows.append(("learning", f"not finished; the limit is {limit:,}"))
    return rows


def _progress(saved: Workspace) -> str:
    if saved.id_rule and saved.is_tuned:
        return _setting(saved, saved.setting)
    parts = [f"at merge {saved.active.cursor:,}"]
    if saved.is_learning:
        parts.append("still learning")
    if _has_thresholds(saved):
        parts.append(f"threshold {_thresholds(saved, saved.setting)}")
    return ", ".join(parts)


def resume_question(saved: Workspace) -> str:
    """Offer earlier work on the files that were just opened."""
    return f"These files were open before, {_progress(saved)}. Carry on from there?"


def cut_off_notice(saved: Workspace) -> str:
    """Offer work that a dropped link or a kill has ended."""
    return (
        f"Your work on {saved.title} was cut off, {_progress(saved)}. "
        "Press R to resume it, or run bpelab --resume."
    )


def joint_question(workspace: Workspace) -> str:
    """Offer to learn again, now that there is another language."""
    names = workspace.language_names
    old = "merges and their pins" if workspace.pins else "merges"
    return (
        f"The {plural(len(workspace.active.codes), 'merge')} here knew nothing of {names[-1]}. "
        f"Learn a joint table on {' + '.join(names)} instead? That drops the old {old}; "
        "u on Learn brings them back."
    )


def several_tables(workspace: Workspace) -> str:
    """Say that a third table has joined the other two."""
    names = workspace.tokenizer_names
    return (
        f"{len(names)} tables are open: {', '.join(names)}. "
        f"B is now {names[workspace.compared_index or 0]}; X goes through the others."
    )
