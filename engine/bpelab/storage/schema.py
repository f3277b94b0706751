"""The current format of a saved workspace. These classes are the format: a field is a JSON key.

A field that is added needs a default. Any other change needs a new version, and a migration like
the one in `schema_v1.py`. `conversion.py` goes between these and the app's own classes.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

VERSION = 2

Count = Annotated[int, Meta(ge=0)]
Threshold = Count | None  # null: the filter is off


class Codes(Struct):
    """A merge table. Tokenisers refer to one by its place, since undo steps often share it."""

    merges: tuple[tuple[str, str], ...]
    frequencies: tuple[Count, ...]
    convention: Literal["attached", "separate", "textbook"]
    alphabet: Literal["characters", "bytes", "pieces"]
    start_marker: bool
    lowercase: bool
    format: str
    skipped_steps: tuple[str, ...] = ()
    missing_tokens: tuple[str, ...] = ()
    # A `schemes.pipeline.definition.Pipeline`, whose classes are thereby part of the format. They
    # are loaded only for a table that has one.
    pipeline: dict[str, Any] | None = None
    refusal: str = ""


class Pruning(Struct):
    """How a tokeniser with ids is made smaller."""

    rule: Literal["prune", "split"] | None = None
    merges: Count | None = None
    size: Count | None = None


class Pin(Struct):
    """A setting that is kept to compare with."""

    merges: Count
    thresholds: tuple[Threshold, ...]
    pruning: Pruning = field(default_factory=Pruning)


class Exported(Struct):
    """The files of the latest export."""

    merges: Count
    codes_path: str
    vocabulary_paths: tuple[str, ...]


class Training(Struct):
    """How a tokeniser with ids is learned or extended. Its merges are only those learned so."""

    # The options of a class in `schemes.trainers`, which are thereby part of the format, and its
    # tag as "type". An extension has none: it is known by its `base`.
    trainer: dict[str, Any] | None
    base: "Tokenizer | None"
    seed: dict[str, Count] | None  # the words that settle the alphabet


class Tokenizer(Struct):
    """An open tokeniser. `codes` is a place in the document's list of merge tables."""

    codes: Count
    cursor: Count
    chosen: tuple[Count, ...]
    name: str
    path: str | None
    learned_on: tuple[Count, ...]
    exported: Exported | None
    pins: tuple[Pin, ...]
    pruning: Pruning = field(default_factory=Pruning)
    kept_tokens: tuple[str, ...] = ()
    read_as: str | None = None
    pattern: str | None = None
    training: Training | None = None
    turns: tuple[Annotated[int, Meta(ge=-1)], ...] = ()  # -1 is nobody's
    learned_from: str = ""


class Corpus(Struct):
    """A text, by its paths. One that was typed or piped in has `words` or a `cache_key`."""

    name: str
    paths: tuple[str, ...]
    encoding: str | None
    is_word_list: bool
    was_segmented: bool
    words: dict[str, Count] | None
    first_lines: tuple[str, ...]
    cache_key: str | None
    size: tuple[Count, Count] | None = None  # running and distinct words, to notice a change
    field: str | None = None  # that holds the text of records


class Vocabulary(Struct):
    """A vocabulary, by its path. One that was piped in has `counts`."""

    name: str
    path: str | None
    counts: dict[str, Count] | None
    has_counts: bool


class Language(Struct):
    """One language's files and threshold."""

    training: Corpus | None
    vocabulary: Vocabulary | None
    held_out: tuple[Corpus, ...]
    threshold: Threshold
    test_text: str | None = None  # while another language is chosen; null if it has none


class Limits(Struct):
    """When learning stops."""

    merge_limit: Count
    min_frequency: Count
    vocab_size: Count = 32_000


class Balance(Struct):
    """How the languages are balanced in learning."""

    weights: tuple[float, ...] | None = None
    temperature: float | None = None
    parity: bool = False


class Checkpoint(Struct):
    """A step of undo or redo."""

    index: Count
    tokenizer: Tokenizer
    limits: Limits
    balance: Balance = field(default_factory=Balance)


class ExportPlan(Struct):
    """An export that was begun."""

    path: str
    codes_format: str | None
    vocabulary_format: Literal["vocab", "fairseq", "marian", "sockeye"] | None
    segmented: bool


class FolderPlan(Struct):
    """The options of the export of a folder."""

    folder: str = ""
    dictionary_format: Literal["fairseq", "marian", "sockeye"] | None = "fairseq"
    is_joint: bool = False
    has_every_character: bool = False
    has_tokenizer_json: bool = False


class ListPlace(Struct):
    """A list's selected row, and the first row in view."""

    name: str
    row: Count = 0
    top: Count = 0


class PanesPlace(Struct):
    """A screen's pane in use, and its lists. Their names may change: an unknown one is ignored."""

    focus: str = ""
    is_zoomed: bool = False
    lists: tuple[ListPlace, ...] = ()


class LearnPlace(Struct):
    """The user's place on the Learn screen."""

    pace: Count | None = None  # null is flat out; 0 is one that fits the corpus
    shows_text: bool = False
    shows_subwords: bool = False
    corpus_search: str = ""
    pairs_search: str = ""
    merges_search: str = ""
    panes: PanesPlace = field(default_factory=PanesPlace)


class TunePlace(Struct):
    """The user's place on the Tune screen."""

    slider: Literal["merges", "size", "threshold"] = "threshold"
    moves_all: bool = False
    view: Literal["overview", "details", "pins"] | None = None
    first_plot: Count = 0
    listing: Literal["split", "rare", "unknown", "kept"] = "split"
    search: str = ""
    line_limit: Count | None = None
    panes: PanesPlace = field(default_factory=PanesPlace)


class Query(Struct):
    """A search among merges or tokens."""

    text: str = ""
    final: bool | None = None
    digits: bool | None = None
    script: str = ""
    min_length: Count = 0
    max_length: Count = 0
    finding: str = ""
    order: Literal["rank", "result", "length", "frequency", "use"] = "rank"


class Stop(Struct):
    """A merge or a token to walk back to."""

    lists_tokens: bool
    number: Count  # a token's id, or a merge's rank from 0
    query: Query = field(default_factory=Query)
    top: Count = 0


class InspectPlace(Struct):
    """The user's place on the Inspect screen."""

    query: Query = field(default_factory=Query)
    lists_tokens: bool = False
    token_query: Query = field(default_factory=Query)
    chosen_token: Count = 0
    opens_text: bool = False
    trail: tuple[Stop, ...] = ()
    panes: PanesPlace = field(default_factory=PanesPlace)


class ComparePlace(Struct):
    """The user's place on the Compare screen."""

    measure: Literal[
        "bytes-per-token",
        "characters-per-token",
        "tokens",
        "relative-cost",
        "vocabulary-used",
        "unknown",
        "byte-fallback",
        "partial",
        "lost",
    ] = "bytes-per-token"
    hidden: tuple[str, ...] = ()
    shows_held_out: bool | None = None
    first_language: Count = 0
    column: Count = 0
    row: Count = 0
    view: Literal["text", "figures", "words", "shared"] = "text"
    line: Count = 1
    lists_common: bool = False
    search: str = ""
    panes: PanesPlace = field(default_factory=PanesPlace)


class Place(Struct):
    """The user's place in the workbench."""

    screen: Literal["learn", "tune", "inspect", "compare"]
    language: Count
    test_text: str
    learn: LearnPlace = field(default_factory=LearnPlace)
    tune: TunePlace = field(default_factory=TunePlace)
    inspect: InspectPlace = field(default_factory=InspectPlace)
    compare: ComparePlace = field(default_factory=ComparePlace)


class Document(Struct):
    """The whole file, after its `format` and `version`."""

    tokenizers: tuple[Tokenizer, ...]
    active: Count
    compared: Count | None
    languages: tuple[Language, ...]
    limits: Limits
    separator: str
    is_learning: bool
    undo: tuple[Checkpoint, ...]
    redo: tuple[Checkpoint, ...]
    place: Place
    unfinished_export: ExportPlan | None
    codes: tuple[Codes, ...]
    folder_plan: FolderPlan = field(default_factory=FolderPlan)
    unfinished_folder: FolderPlan | None = None
    budget: Count | None = None
    balance: Balance = field(default_factory=Balance)
    embedding_width: Count | None = None
