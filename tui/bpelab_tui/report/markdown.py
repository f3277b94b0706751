"""`report.md`: what was exported, from what, and with which figures."""

from collections.abc import Iterator

from bpelab.analysis.rules import threshold_rules
from bpelab.formats.vocabularies.dictionaries import TOOLKIT_NAMES
from bpelab.support.display import enumerated, plural
from bpelab.version import __version__
from bpelab.workbench.folder.layout import CODES, RECIPE, TOKENIZER_JSON
from bpelab.workbench.folder.writer import Contents
from bpelab.workspace.languages import Corpus
from bpelab_tui.report.tables import as_markdown, escape_markdown, markdown_rows
from bpelab_tui.wording import tuning
from bpelab_tui.wording.tuning_tables import Table, thresholds_of

_CODES_ORIGINS = {
    "learned": "It learns the codes again from the training text.",
    "converted": "It takes the codes from the file that they were opened from.",
    "embedded": "No training file gives these codes when learned from, and no input holds them.",
}
_LEGEND = (
    "*Types* are the distinct units of the segmented training text, and *tokens/word* is its "
    "length. *Held-out* is the tokens per word of the held-out texts together, and *unknown* the "
    "share of their tokens that the segmented training text lacks."
)
_SHARED_LEGEND = "The row *shared* is for one vocabulary, the union of the languages' types."


def _setting(contents: Contents) -> Iterator[str]:
    workspace = contents.workspace
    setting = contents.narrowed(workspace.setting)
    merges = f"{setting.merges:,}"
    if len(workspace.active.codes) > setting.merges:
        merges += f", the first of {len(workspace.active.codes):,}"
    rows = [
        ("merges", merges),
        ("threshold", thresholds_of(setting)),
        ("separator", workspace.separator),
        ("end-of-word convention", workspace.active.codes.convention.value),
    ]
    if chosen := sum(rank < setting.merges for rank in workspace.active.chosen):
        rows.append(("merges chosen out of turn", f"{chosen:,}"))
    if workspace.budget is not None:
        rows.append(("budget", plural(workspace.budget, "type")))
    yield "## Setting"
    yield markdown_rows(("setting", "value"), rows, "<<")


def setting_warnings(contents: Contents) -> Iterator[str]:
    """Yield the Tune screen's warnings about the setting that was exported."""
    joint, setting = contents.joint, contents.narrowed(contents.workspace.setting)
    names = [files.name for files in contents.layout.languages]
    now = joint.figures(setting.merges, setting.thresholds)
    unfiltered = joint.figures(setting.merges, joint.all_at(None))
    yield from tuning.setting_warnings(names, unfiltered, now)
    budget = contents.workspace.budget
    if budget is not None and now.shared.types > budget:
        yield f"The vocabulary is {plural(now.shared.types - budget, 'type')} over the budget."
    for name, tuner in zip(names, joint.tuners, strict=True):
        if tuner.misfit:
            yield f"For {name}: {tuning.misfit(tuner.misfit)}"
        elif tuner.words is None:
            yield f"For {name}: {tuning.UNVERIFIED}"


def _caveats(contents: Contents) -> Iterator[str]:
    """Yield the warnings about the setting, and then what else may mislead."""
    yield from setting_warnings(contents)
    setting = contents.narrowed(contents.workspace.setting)
    names = [files.name for files in contents.layout.languages]
    now = contents.joint.figures(setting.merges, setting.thresholds)
    if flattery := tuning.flattery(names, now):
        yield flattery
    yield from contents.notes


def _figures(contents: Contents, languages: Table, pins: Table) -> Iterator[str]:
    yield "## Languages"
    yield as_markdown(languages)
    yield f"{_LEGEND} {_SHARED_LEGEND}" if len(languages.rows) > 1 else _LEGEND
    yield "Also as [CSV](languages.csv) and [LaTeX](languages.tex)."
    if caveats := list(_caveats(contents)):
        yield "## Warnings"
        yield "\n".join(f"- {escape_markdown(caveat)}" for caveat in caveats)
    yield "## Pins"
    yield as_markdown(pins)
    yield "The row *now* is what was exported. Also as [CSV](pins.csv) and [LaTeX](pins.tex)."


def _curves(contents: Contents) -> Iterator[str]:
    joint, merges = contents.joint, contents.workspace.active.cursor
    yield "## Curves"
    yield "![The figures by the number of merges](merges.svg)"
    yield escape_markdown(tuning.plain_reading(joint.last_merges(merges)))
    yield "![The figures by the threshold](threshold.svg)"
    rules = [("merges", rule) for rule in joint.merge_rules]
    rules += [("threshold", rule) for rule in threshold_rules(joint.highest_count(merges))]
    rows = [(rule.name, setting, tuning.rule_answer(rule), rule.source) for setting, rule in rules]
    yield markdown_rows(("published rule", "for", "picks", "source"), rows, "<<<<")


def _how_read(corpus: Corpus) -> Iterator[str]:
    if corpus.is_word_list:
        yield "word counts"
    if corpus.encoding:
        yield corpus.encoding
    if corpus.text_field is not None:
        yield f"field {corpus.text_field}"
    if corpus.was_segmented:
        yield "restored"


def _inputs(contents: Contents) -> Iterator[str]:
    corpora = [source for source in contents.workspace.sources if isinstance(source, Corpus)]
    ways = {path: list(_how_read(corpus)) for corpus in corpora for path in corpus.paths}
    rows = []
    for file in contents.inputs:
        role = ", ".join([file.role, *ways.get(file.path, [])])
        rows.append((file.language, role, file.path, f"{file.size:,}", file.digest))
    digested = {file.path for file in contents.inputs}
    for files in contents.layout.languages:
        for source in files.language.sources:
            if not source.paths:
                rows.append((files.name, "typed or piped in", source.name, "-", "-"))
            for path in source.paths:
                if path not in digested:
                    rows.append((files.name, "gone or unreadable", path, "-", "-"))
    yield "## Inputs"
    yield markdown_rows(("language", "role", "file", "bytes", "SHA-256"), rows, "<<<><")


def _files(contents: Contents) -> Iterator[str]:
    layout = contents.layout
    rows = [(CODES, "the merges")]
    for files in layout.languages:
        rows.append((files.vocabulary, f"the vocabulary that the filter reads, for {files.name}"))
        for text in files.texts:
            role = "training" if text is files.training else "held-out"
            rows.append((text.name, f"{role} text of {files.name}, from {text.corpus.name}"))
    for dictionary in layout.dictionaries:
        tokens = plural(contents.dictionary_sizes[dictionary.name], "token")
        what = f"the dictionary for {TOOLKIT_NAMES[dictionary.format]}: {tokens}"
        if contents.plan.has_every_character:
            what += " with every training character"
        rows.append((dictionary.name, f"{what}, besides the toolkit's special and padding tokens"))
    if layout.has_tokenizer_json:
        rows.append((TOKENIZER_JSON, "the merges, every training character and the special tokens"))
    yield "## Files"
    yield markdown_rows(("file", "what it holds"), rows, "<<")
    sentences = [
        f"`sh {RECIPE}` checks the inputs' digests and makes every file again.",
        _CODES_ORIGINS[contents.codes_origin],
    ]
    copied = enumerated([*contents.embedded, "this report with its tables and curves"])
    sentences.append(f"It holds a copy of {escape_markdown(copied)}.")
    yield " ".join(sentences)


def report_text(contents: Contents, languages: Table, pins: Table) -> str:
    """Return the report, around these tables of the languages and of the pins."""
    names = tuning.listed([files.name for files in contents.layout.languages])
    paragraphs = [
        f"# Subword segmentation of {escape_markdown(names)}",
        f"Exported by bpelab {__version__}.",
        *_setting(contents),
        *_figures(contents, languages, pins),
        *_curves(contents),
        *_inputs(contents),
        *_files(contents),
    ]
    return "\n\n".join(paragraphs) + "\n"
