"""Show or clear the word counts that the workbench keeps for large corpora.

BPELAB_CACHE_MB sets the limit (default: 1024); 0 turns the cache off.
"""

import argparse

from bpelab.storage.count_cache import CountCache
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags
from bpelab_tui.commands.shared.console import show, show_json

EXAMPLE = "bpelab cache --clear"


def add_arguments(parser: Parser) -> None:
    """Add the arguments of `cache`."""
    parser.add_argument("--clear", action="store_true", help="remove every entry")
    flags.add_json(parser)


def run(options: argparse.Namespace) -> None:
    """Clear the cache if that is asked, and print its size."""
    cache = CountCache()
    if options.clear:
        cache.clear()
    sizes = [status.st_size for _, status in cache.entries()]
    if options.json:
        used = {"entries": len(sizes), "bytes": sum(sizes), "limit": cache.limit}
        show_json({"folder": cache.folder, **used})
    else:
        used_mb = f"{sum(sizes) / 2**20:,.1f} of {cache.limit >> 20:,} MB"
        show([f"folder   {cache.folder}", f"entries  {len(sizes):,}", f"size     {used_mb}"])
