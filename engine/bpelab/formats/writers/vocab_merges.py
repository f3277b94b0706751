"""Writing `vocab.json` and `merges.txt`, as GPT-2 has them."""

import json
from collections.abc import Sequence

from bpelab.codes import Pair
from bpelab.errors import BpeError
from bpelab.formats.rows import excerpt
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import MergeModel

_HEADER = "#version"  # `tokenizers` passes over any line that starts so


def fits_line(merge: Pair) -> bool:
    """Whether a merge would be read back from `merges.txt` as it is."""
    left, right = merge
    has_separator = " " in left + right or "\n" in left + right or right.endswith("\r")
    return not (has_separator or left.startswith(_HEADER))


def render_merges(merges: Sequence[Pair]) -> bytes:
    """The lines of `merges.txt`. A merge that would be read back as another is refused."""
    for left, right in merges:
        if not fits_line((left, right)):
            raise BpeError(
                f"a line of merges.txt can't hold the merge that makes {excerpt(left + right)}; "
                "tokenizer.json can"
            )
    lines = [f"{_HEADER}: 0.2", *map(" ".join, merges), ""]
    return "\n".join(lines).encode()


def render(pipeline: Pipeline) -> dict[str, bytes]:
    """The two files of a pipeline that has merges, by name. Added tokens are in the vocabulary."""
    if not isinstance(pipeline.model, MergeModel):
        raise BpeError("merges.txt needs a model with a list of merges")
    vocab = dict(sorted(pipeline.ids.items(), key=lambda entry: entry[1]))
    return {
        "vocab.json": json.dumps(vocab, ensure_ascii=False, separators=(",", ":")).encode(),
        "merges.txt": render_merges(pipeline.model.merges),
    }
