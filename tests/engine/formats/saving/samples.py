"""Small tokenisers and folders, and prunings and extensions of them that are made by hand."""

import json
from pathlib import Path

from msgspec.structs import replace

from bpelab.formats.pipeline_files import read_pipeline
from bpelab.formats.saving.output import plan_output
from bpelab.schemes.byte_level import from_bytes
from bpelab.schemes.pipeline.definition import Template
from bpelab.schemes.pipeline.models import MergeModel, Piece, PieceModel, RankModel
from tests.conftest import put

LETTERS = list(from_bytes(bytes(range(256))))
# Their tokens have the ids 256 to 260, and the special tokens 261 to 264.
MERGES = [("t", "h"), ("th", "e"), ("Ġ", "the"), ("1", "2"), ("a", "n")]
SPECIAL = ["<s>", "</s>", "<pad>", "<|endoftext|>"]
BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
ROBERTA = {
    "type": "RobertaProcessing",
    "sep": ["</s>", 262],
    "cls": ["<s>", 261],
    "trim_offsets": False,
    "add_prefix_space": False,
}
TEXTS = ["the theme, and 123 ants", " ünï 中文\n\tthen", "a<|endoftext|>the </s>", "", "[PAD] qzqz"]


def added_token(number, content):
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    return {"id": number, "content": content, **flags, "special": True}


def document(**changes):
    """A tokenizer.json whose special tokens are not in its model's vocabulary."""
    tokens = [*LETTERS, *map("".join, MERGES)]
    vocab = {token: number for number, token in enumerate(tokens)}
    return {
        "version": "1.0",
        "added_tokens": [added_token(*entry) for entry in enumerate(SPECIAL, len(vocab))],
        "pre_tokenizer": BYTE_LEVEL,
        "decoder": BYTE_LEVEL,
        "model": {"type": "BPE", "vocab": vocab, "merges": MERGES},
    } | changes


def put_json(name, value):
    return put(name, json.dumps(value))


def json_of(name):
    return json.loads(Path(name).read_bytes())


def model_folder(tokenizer=None, **files):
    """The folder `model`, with a file NAME.json for each argument."""
    for name, value in ({"tokenizer": tokenizer or document()} | files).items():
        put_json(f"model/{name}.json", value)
    return "model"


def pruned(pipeline, gone):
    """The pipeline without these tokens, which nothing else may need, and its map of ids."""
    kept = sorted(number for token, number in pipeline.ids.items() if token not in gone)
    id_map = {old: new for new, old in enumerate(kept)}
    model = pipeline.model
    vocab = {token: id_map[old] for token, old in model.vocab.items() if old in id_map}
    if isinstance(model, PieceModel):
        model = replace(model, pieces=tuple(model.pieces[old] for old in kept))
    elif isinstance(model, RankModel):
        model = RankModel(vocab)
    else:
        merges = tuple(merge for merge in model.merges if "".join(merge) not in gone)
        model = replace(model, vocab=vocab, merges=merges)
    added = tuple(replace(token, id=id_map[token.id]) for token in pipeline.added_tokens)
    ends = pipeline.template.before, pipeline.template.after
    template = Template(*(tuple(id_map[old] for old in ids) for ids in ends))
    return replace(pipeline, model=model, added_tokens=added, template=template), id_map


def extended(pipeline, left="q", right="z"):
    """The pipeline with one more token, after all the others."""
    model = pipeline.model
    vocab = model.vocab | {left + right: pipeline.vocab_size}
    if isinstance(model, MergeModel):
        model = replace(model, vocab=vocab, merges=(*model.merges, (left, right)))
    elif isinstance(model, RankModel):
        model = RankModel(vocab)
    else:
        model = replace(model, pieces=(*model.pieces, Piece(left + right, -1e6)))
    return replace(pipeline, model=model)


def save_pruned(source, destination, gone=("Ġthe", "an"), **options):
    base = read_pipeline(source)
    output = plan_output(destination, base, source=source, **options)
    return output.draft(*pruned(base, gone)).write()


def save_extended(source, destination, **options):
    base = read_pipeline(source)
    return plan_output(destination, base, source=source, **options).draft(extended(base)).write()


def says(written, words):
    return any(words in note for note in written.notes)
