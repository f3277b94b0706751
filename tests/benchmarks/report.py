"""The results as Markdown tables, and the check that the outputs agree."""

from tests.benchmarks.peers import LEARNERS, REFERENCE, WRITE_IDS, WRITE_TEXT

OURS = "bpelab"
APPLIERS = [*WRITE_IDS, *WRITE_TEXT]
# Label, task, whose time, against the fastest of whom.
WITH_CODES = [
    ("learn, against the fastest peer", "learn", OURS, LEARNERS),
    ("learn, against subword-nmt", "learn", OURS, [REFERENCE]),
    ("learn on the Python kernels, against subword-nmt", "learn", "Python kernels", [REFERENCE]),
    ("apply, against the fastest peer", "apply", OURS, APPLIERS),
    ("apply, against the fastest that writes text", "apply", OURS, list(WRITE_TEXT)),
    ("apply, against subword-nmt", "apply", OURS, [REFERENCE]),
    ("with a filter, against the fastest peer", "apply", "filtered", APPLIERS),
    ("with a filter, against subword-nmt", "apply", "filtered", [f"{REFERENCE} filtered"]),
    ("get-vocab, against subword-nmt", "count", OURS, [REFERENCE]),
    ("stats, against subword-nmt's get-vocab", "count", "stats", [REFERENCE]),
    ("restore, against sed", "count", "restore", ["sed"]),
    ("seeded dropout, against subword-nmt", "dropout", OURS, [REFERENCE]),
    ("glossaries, against subword-nmt", "glossaries", OURS, [REFERENCE]),
    ("`BPE.process_line`, against subword-nmt", "process_line", OURS, [REFERENCE]),
    ("apply to one line, against subword-nmt", "one_line", OURS, [REFERENCE]),
]
WITH_IDS = [
    ("encode with GPT-2, against gigatoken", "gpt2", OURS, ["gigatoken"]),
    ("encode with o200k, against gigatoken", "o200k", OURS, ["gigatoken"]),
    ("encode with Mistral, against gigatoken", "mistral", OURS, ["gigatoken"]),
    ("encode with GPT-2, against tiktoken", "gpt2", OURS, ["tiktoken"]),
    ("encode with o200k, against tiktoken", "o200k", OURS, ["tiktoken"]),
    ("encode with Mistral, against sentencepiece", "mistral", OURS, ["sentencepiece"]),
    ("learn byte-level, against gigabpe", "bytes", OURS, ["gigabpe"]),
    ("learn byte-level, against tokenizers", "bytes", OURS, ["tokenizers"]),
    ("learn SentencePiece, against sentencepiece", "pieces", OURS, ["sentencepiece"]),
    ("`Tokenizer.encode` on a short line, against tiktoken", "call", OURS, ["tiktoken"]),
    ("load o200k and encode one line, against tiktoken", "load", OURS, ["tiktoken"]),
]
WITH_THREADS = [
    ("get-vocab", "count", OURS, ["one thread"]),
    ("apply-bpe", "apply", OURS, ["one thread"]),
    ("encode with GPT-2", "gpt2", OURS, ["one thread"]),
    ("encode with o200k", "o200k", OURS, ["one thread"]),
    ("encode with Mistral", "mistral", OURS, ["one thread"]),
]
# Label, task, whose time, divided by the sum of whose.
COSTS = [
    (
        "gzipped JSONL, to decoding it plus plain text",
        "records",
        "JSONL",
        ["decode JSONL", "plain"],
    ),
    ("Parquet, to decoding it plus plain text", "records", "Parquet", ["decode Parquet", "plain"]),
    *(
        (f"{task}: ten times the text", task, OURS, ["a tenth"])
        for task in ("learn", "apply", "gpt2", "o200k", "mistral", "bytes", "pieces")
    ),
    *(
        (f"{job}: the longest word, to a tenth of it", task, f"{job} long", [f"{job} a tenth"])
        for task, jobs in {
            "long_word": ["learn", "apply"],
            "long_ids": ["GPT-2", "o200k", "Mistral", "byte-level"],
        }.items()
        for job in jobs
    ),
    ("count, to reading the file", "count", OURS, ["read"]),
    ("apply, to copying the file", "apply", OURS, ["copy"]),
]
# For each task, whose times and peak memory are listed.
LISTED = {
    "learn": [OURS, *LEARNERS, "Python kernels", REFERENCE],
    "apply": [OURS, "filtered", *APPLIERS, REFERENCE],
    "gpt2": [OURS, "gigatoken", "tiktoken"],
    "o200k": [OURS, "gigatoken", "tiktoken"],
    "mistral": [OURS, "gigatoken", "sentencepiece"],
    "bytes": [OURS, "gigabpe", "tokenizers"],
    "pieces": [OURS, "sentencepiece"],
    "load": [OURS, "tiktoken"],
}
# In any task, these pairs must give the same output. In a task with ids, so must every peer.
SAME_OUTPUT = [(OURS, REFERENCE), ("filtered", f"{REFERENCE} filtered"), (OURS, "Python kernels")]
SAME_OUTPUT += [(OURS, "one thread"), ("restore", "sed"), ("JSONL", "Parquet")]


def faults(results):
    for corpus, tasks in results.items():
        for task, entries in tasks.items():
            peers = [(OURS, peer) for _, of, _, rivals in WITH_IDS if of == task for peer in rivals]
            for pair in SAME_OUTPUT + peers:
                digests = {entries.get(name, {}).get("sha") for name in pair}
                if None not in digests and len(digests) > 1:
                    yield f"{corpus}, {task}: {pair[0]} and {pair[1]} differ"
            for name, entry in entries.items():
                if entry.get("failure", "").startswith("failed"):
                    yield f"{corpus}, {task}: {name} {entry['failure']}"


def table(head, rows):
    lines = [head, ["---", *["--:"] * (len(head) - 1)], *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _speed_up(entries, ours, rivals):
    """A rival that passed the time limit gives a lower bound."""
    times = [entries.get(name, {}) for name in rivals]
    finished = [entry["seconds"] for entry in times if "seconds" in entry]
    limits = [
        float(e["failure"].split()[1]) for e in times if e.get("failure", "").startswith("over")
    ]
    if "seconds" not in entries.get(ours, {}) or not (finished or limits):
        return "–"
    ratio = min(finished or limits) / entries[ours]["seconds"]
    return f"{'' if finished else '> '}{ratio:.{0 if ratio >= 20 else 1 if ratio >= 3 else 2}f}"


def _cost(entries, ours, bases):
    if not all("seconds" in entries.get(name, {}) for name in (ours, *bases)):
        return "–"
    return f"{entries[ours]['seconds'] / sum(entries[base]['seconds'] for base in bases):.1f}"


def _cell(entry):
    if not entry or entry.get("failure") == "left out":
        return "–"
    return entry.get("failure") or f"{entry['seconds']:.2f} ({entry['mb']})"


def markdown(results):
    def section(head, rows):
        """The table, without the rows of which nothing was measured."""
        return table([head, *results], [row for row in rows if set(row[1:]) != {"–"}])

    def across(task):
        return [tasks.get(task, {}) for tasks in results.values()]

    def ratios(head, rows, ratio):
        return section(
            head,
            [
                [label, *(ratio(entries, ours, others) for entries in across(task))]
                for label, task, ours, others in rows
            ],
        )

    times = [
        [f"{task}: {name}", *(_cell(entries.get(name)) for entries in across(task))]
        for task, names in LISTED.items()
        for name in names
    ]
    return "\n".join(
        [
            ratios("with codes, times as fast", WITH_CODES, _speed_up),
            ratios("with ids, times as fast", WITH_IDS, _speed_up),
            ratios("all threads against one, times as fast", WITH_THREADS, _speed_up),
            ratios("times as long", COSTS, _cost),
            section("seconds (peak MB)", times),
        ]
    )
