"""The figures of `stats -c`."""

import argparse

from bpelab.corpus.encoded_batches import BatchEncoder
from bpelab.corpus.runners import choose_runner
from bpelab.corpus.token_counts import TokenCountingJob, TokenCounts
from bpelab.encoding.ids.encoder import EncodeOptions
from bpelab.io.inputs import expand, reporting_to
from bpelab.schemes.pipeline.decoders import byte_of
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab_tui.commands.shared import flags, ids
from bpelab_tui.commands.shared.console import meter
from bpelab_tui.commands.shared.memory import trimming


def _ratio(part: int, whole: int) -> float:
    return round(part / whole, 4) if whole else 0.0


def _figures(counts: TokenCounts, pipeline: Pipeline, options: EncodeOptions) -> dict[str, float]:
    rules = pipeline.model.rules()
    of_text = counts.ids.copy()  # CLIP, for one, ends each text with its unknown token
    for number in (*options.before, *options.after):
        of_text[number] -= counts.documents
    tokens = rules.ids.items() if rules.byte_fallback else ()
    byte_ids = [number for token, number in tokens if byte_of(token) is not None]
    unknown = None if rules.unknown is None else rules.ids.get(rules.unknown)
    return {
        "documents": counts.documents,
        "bytes": counts.bytes,
        "characters": counts.characters,
        "tokens": counts.ids.total(),
        "bytes_per_token": _ratio(counts.bytes, counts.ids.total()),
        "types": len(counts.ids),
        "vocab_size": pipeline.vocab_size,
        "share_used": _ratio(len(counts.ids), pipeline.vocab_size),
        "unknown": 0 if unknown is None else of_text[unknown],
        "byte_fallback": sum(of_text[number] for number in byte_ids),
    }


def token_figures(options: argparse.Namespace) -> dict[str, float]:
    """Encode the files as `encode` does, and return the figures by their names in JSON."""
    if options.columns:
        raise argparse.ArgumentTypeError("with -c, name a column with --field, not --columns")
    pipeline = ids.tokenizer(options, options.files)
    encode_options = ids.encoding_options(options, pipeline)
    job = TokenCountingJob(BatchEncoder(pipeline), ids.documents(options), encode_options)
    files = expand(options.files)
    with flags.cluster(options) as client, meter("counting", "MB", options.progress) as progress:
        runner = choose_runner(options.num_workers, client)
        counts = runner.sum(job, files, reporting_to(trimming(progress), files))
    return _figures(counts, pipeline, encode_options)
