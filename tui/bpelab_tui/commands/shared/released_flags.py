"""The long flags of each release, whose abbreviations must keep their meaning.

`explain --co` meant `--codes` before there was a `--codes-format`, so it still does. Never edit a
release's entry: add one at the end of RELEASES for the next.
"""

_VERSION_0_1 = {
    "workbench": (
        "--help --version --sample --resume --codes --corpus --vocabulary --held-out --dict-input "
        "--symbols --min-frequency --textbook --separator --encoding --ascii --no-mouse "
        "--no-cache --cluster --dashboard"
    ),
    "learn-bpe": (
        "--help --input --output --dict-input --symbols --min-frequency --total-symbols --verbose "
        "--textbook --extend --min-word-count --encoding --columns --num-workers --progress "
        "--cluster --dashboard"
    ),
    "apply-bpe": (
        "--help --codes --input --output --output-dir --merges --separator --vocabulary "
        "--vocabulary-threshold --glossaries --protect --protect-file --dropout --seed --encoding "
        "--columns --num-workers --progress --cluster --dashboard"
    ),
    "get-vocab": (
        "--help --input --output --encoding --columns --num-workers --progress --cluster "
        "--dashboard"
    ),
    "learn-joint-bpe-and-vocab": (
        "--help --input --output --write-vocabulary --separator --symbols --min-frequency "
        "--total-symbols --verbose --textbook --extend --min-word-count --encoding --columns "
        "--num-workers --progress --cluster --dashboard"
    ),
    "restore": ("--help --input --output --separator --encoding"),
    "stats": (
        "--help --separator --json --encoding --columns --num-workers --progress --cluster "
        "--dashboard"
    ),
    "explain": ("--help --codes --merges --separator --vocabulary --vocabulary-threshold --json"),
    "thresholds": (
        "--help --codes --vocabulary --held-out --at --target-size --separator --encoding --json "
        "--merges"
    ),
    "sizes": (
        "--help --codes --vocabulary --held-out --at --target-size --separator --encoding --json "
        "--vocabulary-threshold"
    ),
    "check": ("--help --limit --separator --encoding --json"),
    "diff": ("--help --limit --separator --encoding --json"),
    "convert": ("--help --output --to --merges --prune --alphabet --separator --encoding"),
    "compress": ("--help --json"),
    "cache": ("--help --clear --json"),
    "completion": ("--help"),
}

RELEASES = (_VERSION_0_1,)
