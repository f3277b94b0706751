"""The `Pipeline` of a `tokenizer.json`. Every step is read, or refused by its name."""

from collections.abc import Iterator
from typing import Any, TypeVar, get_args

import msgspec

from bpelab.errors import BpeError
from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.character_map import Precompiled, character_map
from bpelab.schemes.pipeline.definition import Decoder, Normalizer, Pipeline, PreTokenizer, Template
from bpelab.schemes.pipeline.models import MergeModel, TokenId
from bpelab.schemes.pipeline.step import Sought, Step

Value = TypeVar("Value")

_LONGEST_NAME = 40
_MOST_STEPS = 200
_OUR_OWN_STEP = "SentencePiece"  # no tokenizer.json has it


def _converted(value: Any, kind: type[Value], what: str) -> Value:
    try:
        converted = msgspec.convert(value, kind)
        msgspec.msgpack.encode(converted)  # the quickest way to meet a lone surrogate
    except msgspec.ValidationError as error:
        raise BpeError(f"{what} is garbled: {error}") from None
    except UnicodeError:
        raise BpeError(f"{what} is garbled: it holds half of a surrogate pair") from None
    except OverflowError:
        raise BpeError(f"{what} is garbled: it holds a number that is too large") from None
    return converted


def _flattened(step: Any, list_key: str, what: str) -> Iterator[dict[str, Any]]:
    """Yield the step, or the steps of a Sequence."""
    waiting = [] if step is None else [step]
    for _ in range(_MOST_STEPS):
        if not waiting:
            return
        step = waiting.pop()
        if not isinstance(step, dict):
            raise BpeError(f"the {what} is garbled: a step must be a JSON object")
        if step.get("type") == "Sequence":
            waiting += reversed(_converted(step.get(list_key), list, f"the {what} Sequence"))
        else:
            yield step
    raise BpeError(f"the {what} has more than {_MOST_STEPS} steps, the limit")


def _not_modelled(what: str, step: dict[str, Any]) -> BpeError:
    name = str(step.get("type", "without a type"))[:_LONGEST_NAME]
    return BpeError(f"bpelab can't run the {what} {name}, so it can't give this tokenizer's ids")


def _check(step: Step) -> None:
    """Refuse now what would otherwise fail on the first text."""
    if isinstance(step, Precompiled):
        character_map(step.precompiled_charsmap)
    sought = getattr(step, "pattern", None)
    if isinstance(sought, Sought):
        if (sought.string is None) == (sought.regex is None):
            raise BpeError(f"the pattern of {step.name} must be one String or one Regex")
        sought.pattern.spans("")


def _steps(settings: Any, list_key: str, kinds: Any, what: str) -> tuple[Any, ...]:
    """Read the steps of one stage. `kinds` is the union of the classes that it can have."""
    classes = {kind.__struct_config__.tag: kind for kind in get_args(kinds)}
    steps = []
    for fields in _flattened(settings, list_key, what):
        name = str(fields.get("type"))
        if name not in classes or name == _OUR_OWN_STEP:
            raise _not_modelled(what, fields)
        if name == "Metaspace" and fields.get("add_prefix_space") is False:  # an older spelling
            fields = fields | {"prepend_scheme": "never"}
        steps.append(_converted(fields, classes[name], f"the {what} {name}"))
        _check(steps[-1])
    return tuple(steps)


def _model(fields: dict[str, Any]) -> MergeModel:
    merges = [
        tuple(entry.split(" ")) if isinstance(entry, str) else entry
        for entry in fields["merges"]
        if not (isinstance(entry, str) and entry.startswith("#version"))
    ]
    settings = {key: value for key, value in fields.items() if value is not None}
    model = _converted(settings | {"type": "BPE", "merges": merges}, MergeModel, "the model")
    check_merges(model)
    return model


def check_merges(model: MergeModel) -> None:
    """Refuse a model with a merge whose parts or result have no id, as `tokenizers` does."""
    vocab = model.vocab
    prefix_size = len(model.continuing_subword_prefix or "")
    for place, (left, right) in enumerate(model.merges):
        for token in (left, right, left + right[prefix_size:]):
            if token not in vocab:
                shown = token[:_LONGEST_NAME]
                raise BpeError(f"merge {place + 1:,} needs the token {shown!r}, which has no id")


def _added_tokens(entries: Any, vocab: dict[str, int]) -> tuple[AddedToken, ...]:
    """Read the added tokens. As in `tokenizers`, the ids that the file states for them are ignored.

    A token has its id in the model's vocabulary, or else the next after that vocabulary's size.
    """
    tokens: dict[str, AddedToken] = {}
    next_id = len(vocab)
    for token in _converted(entries or [], list[AddedToken], "added_tokens"):
        if not token.content:
            continue
        if token.content in tokens:
            number = tokens[token.content].id
        elif token.content in vocab:
            number = vocab[token.content]
        else:
            number = next_id
            next_id += 1
        stated_id = None if token.id == number else token.id
        tokens[token.content] = msgspec.structs.replace(token, id=number, stated_id=stated_id)
    return tuple(tokens.values())


def _listed_template(step: dict[str, Any]) -> Template:
    """Read the template for a single text of a TemplateProcessing step."""
    before: list[int] = []
    after: list[int] = []
    texts = 0
    for item in step["single"]:
        if "Sequence" in item:
            texts += 1
        else:
            ids = step["special_tokens"][item["SpecialToken"]["id"]]["ids"]
            (after if texts else before).extend(_converted(ids, list[TokenId], "the template"))
    if texts != 1:
        raise BpeError("bpelab can't run a TemplateProcessing that doesn't hold the text once")
    return Template(tuple(before), tuple(after))


def _template(settings: Any) -> Template:
    whole = Template()
    for step in _flattened(settings, "processors", "post-processor"):
        name = step.get("type")
        try:
            if name == "ByteLevel":  # it changes only offsets
                continue
            if name in ("RobertaProcessing", "BertProcessing"):
                ends = {"before": step["cls"][1:], "after": step["sep"][1:]}
                part = _converted(ends, Template, f"the post-processor {name}")
            elif name == "TemplateProcessing":
                part = _listed_template(step)
            else:
                raise _not_modelled("post-processor", step)
        except (KeyError, TypeError):
            raise BpeError(f"the post-processor {name} is garbled") from None
        if whole != Template():
            raise BpeError(f"bpelab can't run the post-processor {name} after another template")
        whole = part
    return whole


def _notes(document: dict[str, Any], model: MergeModel) -> Iterator[str]:
    if len(set(model.vocab.values())) < len(model.vocab):
        yield (
            "some tokens share an id, and tokenizers takes them for each other, so its ids and "
            "text may differ from these where one occurs. `bpelab check` lists them"
        )
    if document.get("truncation"):
        yield "the file's truncation is not applied: every text is encoded whole"
    padding = document.get("padding")
    # Padding to the longest text of a batch leaves a single text as it is.
    if isinstance(padding, dict) and (
        padding.get("strategy") != "BatchLongest" or padding.get("pad_to_multiple_of")
    ):
        yield "the file's padding is not applied"
    if document["model"].get("dropout"):
        yield "the file's dropout is not applied, unless it is asked for"


def pipeline_of(document: dict[str, Any], file: str) -> Pipeline:
    """Read a parsed `tokenizer.json` whose model is a BPE with a list of merges."""
    try:
        model = _model(document["model"])
        decoder = document.get("decoder")
        return Pipeline(
            model,
            _added_tokens(document.get("added_tokens"), model.vocab),
            _steps(document.get("normalizer"), "normalizers", Normalizer, "normalizer"),
            _steps(document.get("pre_tokenizer"), "pretokenizers", PreTokenizer, "pre-tokenizer"),
            _template(document.get("post_processor")),
            None if decoder is None else _steps(decoder, "decoders", Decoder, "decoder"),
            tuple(_notes(document, model)),
        )
    except BpeError as error:
        raise BpeError(error.reason, file) from None
