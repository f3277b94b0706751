"""Between a `Workspace` and the `schema.Document` that is saved for it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from bpelab.codes import Codes, Convention, Dialect, dialect_of
from bpelab.storage import schema
from bpelab.training.balance import Balance, check_balance
from bpelab.training.learner import LearningLimits
from bpelab.vocabulary import Vocabulary
from bpelab.words import WordCounts
from bpelab.workspace.languages import Corpus, GivenVocabulary, HeldOut, Language
from bpelab.workspace.model import Checkpoint, ExportPlan, FolderPlan, Workspace
from bpelab.workspace.open_tokenizer import Exported, OpenTokenizer, Pin, Training
from bpelab.workspace.places import Place
from bpelab.workspace.pruning import Pruning

if TYPE_CHECKING:
    from bpelab.schemes.trainers.base import Trainer

T = TypeVar("T")

_MOST_INLINE_WORDS = 20_000  # of a text with no file; more are left to the count cache


def _as(kind: type[T], value: object) -> T:
    """Copy a value field by field, between two classes whose fields have the same names."""
    return msgspec.convert(value, kind, from_attributes=True)


# ---- Saving ----


def distinct_codes(workspace: Workspace) -> list[Codes]:
    """The merge tables that the workspace refers to, each once."""
    steps = (*workspace.undo_stack, *workspace.redo_stack)
    tokenizers = [*workspace.tokenizers, *(step.tokenizer for step in steps)]
    tokenizers += [tokenizer.base for tokenizer in tokenizers if tokenizer.base]
    return list({id(tokenizer.codes): tokenizer.codes for tokenizer in tokenizers}.values())


def saved_codes(codes: Codes) -> schema.Codes:
    """A merge table as it is saved."""
    dialect = dialect_of(codes)
    return schema.Codes(
        merges=codes.merges,
        frequencies=codes.frequencies,
        convention=codes.convention.value,
        alphabet=dialect.alphabet,
        start_marker=dialect.start_marker,
        lowercase=dialect.lowercase,
        format=codes.format,
        skipped_steps=dialect.skipped_steps,
        missing_tokens=dialect.missing_tokens,
        pipeline=msgspec.to_builtins(dialect.pipeline),
        refusal=dialect.refusal,
    )


def _saved_corpus(corpus: Corpus) -> schema.Corpus:
    words = None
    if not corpus.paths and corpus.words and len(corpus.words) <= _MOST_INLINE_WORDS:
        words = dict(corpus.words)
    return schema.Corpus(
        name=corpus.name,
        paths=corpus.paths,
        encoding=corpus.encoding,
        is_word_list=corpus.is_word_list,
        was_segmented=corpus.was_segmented,
        words=words,
        first_lines=corpus.first_lines,
        cache_key=corpus.cache_key,
        size=corpus.size,
        field=corpus.text_field,
    )


def _saved_vocabulary(given: GivenVocabulary) -> schema.Vocabulary:
    if given.path is not None or given.units is None:
        return schema.Vocabulary(given.name, given.path, None, True)
    return schema.Vocabulary(given.name, None, dict(given.units.counts), given.units.has_counts)


def _saved_language(language: Language) -> schema.Language:
    return schema.Language(
        training=_saved_corpus(language.training) if language.training else None,
        vocabulary=_saved_vocabulary(language.vocabulary) if language.vocabulary else None,
        held_out=tuple(map(_saved_corpus, language.held_out.texts)),
        threshold=language.threshold,
        test_text=language.test_text,
    )


def document_of(workspace: Workspace) -> schema.Document:
    """The workspace as it is saved, less its `codes`: those are `distinct_codes`, in that order."""
    places = {id(codes): place for place, codes in enumerate(distinct_codes(workspace))}

    def training(how: Training) -> schema.Training:
        seed = None if how.seed is None else dict(how.seed)
        if how.base:
            return schema.Training(None, tokenizer(how.base), seed)
        return schema.Training(msgspec.to_builtins(how.trainer), None, seed)

    def tokenizer(opened: OpenTokenizer) -> schema.Tokenizer:
        return schema.Tokenizer(
            codes=places[id(opened.codes)],
            cursor=opened.cursor,
            chosen=tuple(sorted(opened.chosen)),
            name=opened.name,
            path=opened.path,
            read_as=opened.read_as,
            pattern=opened.pattern,
            training=training(opened.training) if opened.training else None,
            turns=opened.turns,
            learned_from=opened.learned_from,
            learned_on=opened.learned_on,
            exported=_as(schema.Exported, opened.exported) if opened.exported else None,
            pins=tuple(_as(schema.Pin, pin) for pin in opened.pins),
            pruning=_as(schema.Pruning, opened.pruning),
            kept_tokens=opened.kept_tokens,
        )

    def checkpoint(step: Checkpoint) -> schema.Checkpoint:
        limits = _as(schema.Limits, step.limits)
        balance = schema.Balance(*step.balance)
        return schema.Checkpoint(step.index, tokenizer(step.tokenizer), limits, balance)

    plan = workspace.unfinished_export
    return schema.Document(
        tokenizers=tuple(map(tokenizer, workspace.tokenizers)),
        active=workspace.active_index,
        compared=workspace.compared_index,
        languages=tuple(map(_saved_language, workspace.languages)),
        limits=_as(schema.Limits, workspace.limits),
        separator=workspace.separator,
        is_learning=workspace.is_learning,
        undo=tuple(map(checkpoint, workspace.undo_stack)),
        redo=tuple(map(checkpoint, workspace.redo_stack)),
        place=_as(schema.Place, workspace.place),
        unfinished_export=_as(schema.ExportPlan, plan) if isinstance(plan, ExportPlan) else None,
        unfinished_folder=_as(schema.FolderPlan, plan) if isinstance(plan, FolderPlan) else None,
        folder_plan=_as(schema.FolderPlan, workspace.folder_plan),
        codes=(),
        budget=workspace.budget,
        balance=schema.Balance(*workspace.balance),
        embedding_width=workspace.embedding_width,
    )


# ---- Loading ----


def _loaded_pipeline(saved: dict[str, Any] | None) -> object:
    if saved is None:
        return None
    from bpelab.formats.tokenizers.huggingface_pipeline import check_merges
    from bpelab.schemes.pipeline.definition import Pipeline
    from bpelab.schemes.pipeline.models import MergeModel

    pipeline = msgspec.convert(saved, Pipeline)
    if isinstance(pipeline.model, MergeModel):
        check_merges(pipeline.model)
    return pipeline


def _loaded_codes(saved: schema.Codes) -> Codes:
    dialect = Dialect(
        saved.alphabet,
        saved.start_marker,
        saved.lowercase,
        saved.skipped_steps,
        saved.missing_tokens,
        _loaded_pipeline(saved.pipeline),
        saved.refusal,
    )
    convention = Convention(saved.convention)
    return Codes(saved.merges, convention, saved.frequencies, format=saved.format, _dialect=dialect)


def _loaded_trainer(saved: dict[str, Any] | None) -> "Trainer":
    from bpelab.schemes.trainers.byte_level import ByteLevelTrainer
    from bpelab.schemes.trainers.sentencepiece import PieceTrainer

    trainer: Trainer = msgspec.convert(saved, ByteLevelTrainer | PieceTrainer)
    _ = trainer.reading  # which checks the options
    return trainer


def _loaded_balance(saved: schema.Balance) -> Balance:
    balance = Balance(saved.weights, saved.temperature, saved.parity)
    check_balance(balance, len(saved.weights or ()))
    return balance


def _loaded_corpus(saved: schema.Corpus) -> Corpus:
    return Corpus(
        name=saved.name,
        words=None if saved.words is None else WordCounts.of(saved.words),
        paths=saved.paths,
        encoding=saved.encoding,
        is_word_list=saved.is_word_list,
        was_segmented=saved.was_segmented,
        first_lines=saved.first_lines,
        cache_key=saved.cache_key,
        saved_size=saved.size,
        text_field=saved.field,
    )


def _loaded_vocabulary(saved: schema.Vocabulary) -> GivenVocabulary:
    if saved.counts is not None:
        return GivenVocabulary(saved.name, Vocabulary(saved.counts, saved.has_counts), saved.path)
    if saved.path is None:
        raise ValueError("a vocabulary has neither a path nor counts")
    return GivenVocabulary(saved.name, None, saved.path)


def _loaded_language(saved: schema.Language) -> Language:
    if saved.training is None and saved.vocabulary is None:
        raise ValueError("a language has neither a text nor a vocabulary")
    return Language(
        training=_loaded_corpus(saved.training) if saved.training else None,
        vocabulary=_loaded_vocabulary(saved.vocabulary) if saved.vocabulary else None,
        held_out=HeldOut(tuple(map(_loaded_corpus, saved.held_out))),
        threshold=saved.threshold,
        test_text=saved.test_text,
    )


def _unfinished_export(document: schema.Document) -> ExportPlan | FolderPlan | None:
    if document.unfinished_folder:
        return _as(FolderPlan, document.unfinished_folder)
    return _as(ExportPlan, document.unfinished_export) if document.unfinished_export else None


def _checked(index: int, things: Sequence[object], what: str) -> int:
    if index >= len(things):
        raise ValueError(f"there is no {what} {index}")
    return index


def workspace_of(document: schema.Document) -> Workspace:
    """The saved workspace. Raises ValueError or BpeError if its parts don't fit together."""
    tables = [_loaded_codes(saved) for saved in document.codes]
    languages = tuple(map(_loaded_language, document.languages))

    def training(saved: schema.Training) -> Training:
        seed = None if saved.seed is None else WordCounts.of(saved.seed)
        if saved.base is None:
            return Training(_loaded_trainer(saved.trainer), None, seed)
        return Training.extending(tokenizer(saved.base), seed)

    def tokenizer(saved: schema.Tokenizer) -> OpenTokenizer:
        codes = tables[_checked(saved.codes, tables, "merge table")]
        pins = [
            Pin(
                min(pin.merges, len(codes)),
                pin.thresholds[: len(languages)],
                _as(Pruning, pin.pruning),
            )
            for pin in saved.pins
        ]
        return OpenTokenizer(
            codes=codes,
            cursor=min(saved.cursor, len(codes)),
            chosen=frozenset(saved.chosen),
            name=saved.name,
            path=saved.path,
            read_as=saved.read_as,
            pattern=saved.pattern,
            training=training(saved.training) if saved.training else None,
            turns=saved.turns[: len(codes)],
            learned_from=saved.learned_from,
            learned_on=tuple(_checked(index, languages, "language") for index in saved.learned_on),
            exported=_as(Exported, saved.exported) if saved.exported else None,
            pins=tuple(pins),
            pruning=_as(Pruning, saved.pruning),
            kept_tokens=saved.kept_tokens,
        )

    def checkpoint(saved: schema.Checkpoint) -> Checkpoint:
        index = _checked(saved.index, document.tokenizers, "tokeniser")
        limits = _as(LearningLimits, saved.limits)
        return Checkpoint(index, tokenizer(saved.tokenizer), limits, _loaded_balance(saved.balance))

    _checked(document.active, document.tokenizers, "tokeniser")
    if document.compared == document.active:
        raise ValueError("a tokeniser is compared with itself")
    if document.compared is not None:
        _checked(document.compared, document.tokenizers, "tokeniser")
    if document.place.language:
        _checked(document.place.language, languages, "language")
    return Workspace(
        tokenizers=tuple(map(tokenizer, document.tokenizers)),
        active_index=document.active,
        compared_index=document.compared,
        languages=languages,
        limits=_as(LearningLimits, document.limits),
        separator=document.separator,
        budget=document.budget,
        balance=_loaded_balance(document.balance),
        embedding_width=document.embedding_width,
        is_learning=document.is_learning,
        undo_stack=tuple(map(checkpoint, document.undo)),
        redo_stack=tuple(map(checkpoint, document.redo)),
        place=_as(Place, document.place),
        unfinished_export=_unfinished_export(document),
        folder_plan=_as(FolderPlan, document.folder_plan),
    )
