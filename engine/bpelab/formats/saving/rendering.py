"""The files of a tokeniser in each form, and the tokeniser that they give when they are read."""

import json
import os
import tempfile
from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from bpelab.errors import BpeError, os_errors, warn
from bpelab.formats.conversion import to_vocab_merges
from bpelab.formats.conversion.probes import verify
from bpelab.formats.conversion.to_huggingface import merge_model
from bpelab.formats.conversion.to_tiktoken import Ranks
from bpelab.formats.pipeline_files import read_pipeline
from bpelab.formats.saving import model_folder, piece_model, ranks, tekken, tokenizer_json
from bpelab.formats.saving.forms import Form
from bpelab.formats.saving.original import Original
from bpelab.formats.tokenizers.huggingface_pipeline import check_merges
from bpelab.schemes.pipeline.definition import Pipeline, Template
from bpelab.schemes.pipeline.models import MergeModel, PieceModel

_JSON_FORMS = ("huggingface", "transformers")


class Rendered(NamedTuple):
    """A tokeniser's files, by name."""

    form: Form
    files: dict[str, bytes]
    ranks: Ranks | None = None  # for tiktoken, with what it must be told


def _warn_of_losses(form: Form, pipeline: Pipeline, original: Original | None) -> None:
    if form in ("sentencepiece", "tekken") and pipeline.template != Template():
        warn("the post-processor is left out: ask the library for bos and eos")
    if original is None:
        return
    if original.folder and form != "transformers":
        warn("the folder's settings and the model's configuration are left out: -o DIR/ has them")
    if original.form == "huggingface" and form not in _JSON_FORMS:
        warn("settings for offsets, pairs of texts, padding and truncation aren't kept")


def render(
    form: Form, pipeline: Pipeline, original: Original | None, id_map: Mapping[int, int]
) -> Rendered:
    """Make the files, and warn of all that they lack."""
    _warn_of_losses(form, pipeline, original)
    match form:
        case "huggingface":
            files = {"tokenizer.json": tokenizer_json.render(pipeline, original, id_map)}
        case "transformers":
            files = model_folder.render(pipeline, original, id_map)
        case "sentencepiece":
            files = {"tokenizer.model": piece_model.render(pipeline, original, id_map)}
        case "tekken":
            files = {"tekken.json": tekken.render(pipeline, original)}
        case "vocab-merges":
            files = to_vocab_merges.convert(pipeline)
        case "tiktoken":
            exact = ranks.exact_ranks(pipeline)
            warn(
                "a file of ranks holds neither the pattern nor the special tokens: tiktoken must "
                "be given both. A tokenizer.json would hold them"
            )
            return Rendered(form, {"tokenizer.tiktoken": exact.data}, exact)
    return Rendered(form, files)


def _read_files(rendered: Rendered, pattern: str | None) -> Pipeline:
    """Read the files just as they will be read from their destination."""
    with os_errors("write", tempfile.gettempdir()), tempfile.TemporaryDirectory() as folder:
        for name, data in rendered.files.items():
            with open(os.path.join(folder, name), "wb") as file:
                file.write(data)
        try:
            return read_pipeline(folder, pattern=pattern)
        except BpeError as error:
            raise BpeError(f"the new files can't be read back: {error.reason}") from None


def _check_guess(rendered: Rendered, written: Ranks, pipeline: Pipeline) -> None:
    """See what the reader makes of ranks when it is told nothing about them."""
    try:
        guessed = _read_files(rendered, None)
    except BpeError:  # it asks for a pattern
        warn("bpelab reads these ranks only with --pattern, and then with no other step or token")
    else:
        ranks.refuse_mistaken(written, guessed, pipeline)


def _read_pair(files: Mapping[str, bytes], pipeline: Pipeline) -> Pipeline:
    """Read `vocab.json` and `merges.txt` as `tokenizers` does, and supply all that they lack."""
    _, *lines, _ = files["merges.txt"].decode().split("\n")
    merges = tuple((left, right) for left, _, right in (line.partition(" ") for line in lines))
    model = replace(
        merge_model(pipeline.model), vocab=json.loads(files["vocab.json"]), merges=merges
    )
    check_merges(model)
    return replace(pipeline, model=model)


def _require(is_same: bool, what: str) -> None:
    if not is_same:
        raise BpeError(f"read back, the new files have other {what}, so nothing was written")


def _was_probed(found: Pipeline, pipeline: Pipeline, form: Form) -> bool:
    """Whether a conversion made the files, and so has compared the ids of some texts."""
    if form in _JSON_FORMS:
        return tokenizer_json.needs_conversion(pipeline)
    return form != "tiktoken" and type(found.model) is not type(pipeline.model)


def _require_same(found: Pipeline, pipeline: Pipeline, form: Form) -> None:
    """Compare what was read with what was meant."""
    if found == pipeline:
        return
    if form == "tiktoken":  # which leaves out the tokens that no text gives
        _require(found.ids.items() <= pipeline.ids.items(), "ids")
    else:
        _require(found.ids == pipeline.ids, "ids")
    if form in _JSON_FORMS:
        _require(found.template == pipeline.template, "tokens around a text")
    match pipeline.model, found.model:
        case MergeModel() as meant, MergeModel() as read:
            _require(replace(meant, vocab={}) == replace(read, vocab={}), "merges")
            _require(found.normalizers == pipeline.normalizers, "normalizers")
            _require(found.decoders == pipeline.decoders, "decoders")
        case PieceModel() as meant_pieces, PieceModel() as read_pieces:
            _require(meant_pieces.rules() == read_pieces.rules(), "scores")
    if not _was_probed(found, pipeline, form):
        verify(pipeline, replace(found, template=pipeline.template))


def read_back(rendered: Rendered, pipeline: Pipeline) -> Pipeline:
    """Read the files, and refuse them unless they hold `pipeline`."""
    if rendered.form == "vocab-merges":
        found = _read_pair(rendered.files, pipeline)
    else:
        found = _read_files(rendered, rendered.ranks.pattern if rendered.ranks else None)
    if rendered.ranks:
        _check_guess(rendered, rendered.ranks, pipeline)
        found = replace(pipeline, model=found.model, pre_tokenizers=found.pre_tokenizers)
    _require_same(found, pipeline, rendered.form)
    return found
