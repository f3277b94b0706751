"""Converting to `vocab.json` with `merges.txt`, which hold a model and none of its settings."""

from collections.abc import Iterator

from msgspec.structs import replace

from bpelab.errors import warn
from bpelab.formats.conversion.probes import verify
from bpelab.formats.conversion.to_huggingface import merge_model
from bpelab.formats.writers.vocab_merges import render
from bpelab.schemes.pipeline.definition import Pipeline, Template
from bpelab.schemes.pipeline.models import MergeModel
from bpelab.schemes.pipeline.pre_tokenizers import ByteLevel, Split
from bpelab.support.display import enumerated, plural

_SETTINGS = (
    "unk_token",
    "continuing_subword_prefix",
    "end_of_word_suffix",
    "fuse_unk",
    "byte_fallback",
    "ignore_merges",
)


def _splitting(source: Pipeline) -> str | None:
    """Name the way that the source splits text, unless it is GPT-2's."""
    match source.pre_tokenizers:
        case [ByteLevel(add_prefix_space=False, use_regex=True)]:
            return None
        case [Split(pattern=sought), ByteLevel(add_prefix_space=False, use_regex=False)]:
            name = sought.pattern.scanner
            return None if name == "gpt2" else f"the pattern {name or sought.pattern.source}"
        case []:
            return "its lack of a pre-tokenizer"
    return f"the pre-tokenizer ({', '.join(step.name for step in source.pre_tokenizers)})"


def _lost_steps(source: Pipeline, model: MergeModel) -> Iterator[str]:
    if source.normalizers:
        yield f"the normalizer ({', '.join(step.name for step in source.normalizers)})"
    if splitting := _splitting(source):
        yield splitting
    yield from (setting for setting in _SETTINGS if getattr(model, setting))
    if source.added_tokens:
        yield f"the way to find {plural(len(source.added_tokens), 'added token')} in text"
    if source.template != Template():
        yield "the post-processor"


def convert(source: Pipeline) -> dict[str, bytes]:
    """The two files, by name. They give the same ids if the steps that they lack are supplied."""
    model = merge_model(source.model)
    pipeline = replace(source, model=model)
    files = render(pipeline)
    if lost := list(_lost_steps(source, model)):
        warn(
            f"vocab.json and merges.txt don't hold {enumerated(lost)}: "
            "read as GPT-2's are, they can give other ids"
        )
    verify(source, pipeline)
    return files
