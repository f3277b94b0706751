"""Reading a whole tokeniser, in any format that has ids."""

from bpelab.formats import huggingface
from bpelab.formats.huggingface_pipeline import pipeline_of
from bpelab.io.json_text import load_json, read_json_text
from bpelab.io.stream import Path, open_stream
from bpelab.schemes.pipeline.definition import Pipeline


def read_pipeline(source: Path, *, pattern: str | None = None) -> Pipeline:
    """Read a tokeniser from a file, a model's folder or `hf:owner/name`.

    `pattern` is a name or a regular expression, for a file that doesn't hold its own. The
    pipeline's `notes` are for the caller to show.
    """
    with open_stream(source) as stream:
        document = load_json(read_json_text(stream), stream.name)
        huggingface.model_of(document, stream.name)
        return pipeline_of(document, stream.name)
