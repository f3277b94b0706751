"""Compress a string by byte-pair encoding, and expand it again, step by step."""

import argparse
from dataclasses import asdict

from bpelab.io.encodings import decode_utf8
from bpelab.io.stream import STDIN, open_stream
from bpelab.training.string_compression import compress, expand
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags
from bpelab_tui.commands.shared.console import columns, show, show_json
from bpelab_tui.wording.compression import compression_rows

EXAMPLE = "bpelab compress aabaadaab"
_MAX_INPUT_BYTES = 1 << 20


def add_arguments(parser: Parser) -> None:
    """Add the arguments of `compress`."""
    parser.add_argument(
        "string", nargs="?", type=flags.text, metavar="STRING", help="default: standard input"
    )
    flags.add_json(parser)


def run(options: argparse.Namespace) -> None:
    """Print the steps."""
    text = options.string
    if text is None:
        with open_stream(STDIN) as stream:
            text = decode_utf8(stream.read_all(_MAX_INPUT_BYTES), stream.name).rstrip("\r\n")
    steps = compress(text)
    if options.json:
        show_json(
            {
                "input": text,
                "steps": [asdict(step) for step in steps],
                "compressed": steps[-1].text if steps else text,
                "expanded": expand(steps)[-1].text if steps else text,
            }
        )
    else:
        show(columns(compression_rows(text, steps), "<<"))
