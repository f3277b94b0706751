"""One job of the races with ids, as a process of its own: `id_jobs.py FUNCTION ARGUMENT...`.

A peer's job runs in the peers' environment. Each imports only what it uses, as start-up counts.
"""

import sys

# As published with each tokeniser.
GPT2_PATTERN = r"""'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"""
_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_BEFORE, _CONTRACTION = r"[^\r\n\p{L}\p{N}]?", r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
O200K_PATTERN = (
    f"{_BEFORE}{_UPPER}*{_LOWER}+{_CONTRACTION}|{_BEFORE}{_UPPER}+{_LOWER}*{_CONTRACTION}"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
LINE = "The quick brown fox jumps over the lazy dog, in 2024."
CALLS = 20_000
PART_CHARACTERS = 10_000
PARTS_IN_A_BATCH = 200
RECORD_LINES = 20


def _batches_of_parts(corpus):
    """The text in parts for a peer's threads. Each but the first starts at a space between letters.

    None of the tokenisers has a token that reaches over such a place.
    """
    import re

    with open(corpus, encoding="utf-8", newline="") as file:
        text = file.read()
    next_cut = re.compile(r"(?<=[a-z]) (?=[a-z])|\Z").search
    start = 0
    while start < len(text):
        batch = []
        while start < len(text) and len(batch) < PARTS_IN_A_BATCH:
            end = next_cut(text, min(start + PART_CHARACTERS, len(text))).start()
            batch.append(text[start:end])
            start = end
        yield batch


def _write_ids(ids):
    from array import array

    array("I", ids).tofile(sys.stdout.buffer)


def _tiktoken(model):
    import tiktoken

    if model.endswith(".json"):
        import json

        printable = [byte for byte in range(256) if chr(byte).isprintable() and byte != ord(" ")]
        others = sorted(set(range(256)).difference(printable))
        byte_of = {256 + number: byte for number, byte in enumerate(others)}
        with open(model, encoding="utf-8") as file:
            tokens = json.load(file)["model"]["vocab"]
        ranks = {token.translate(byte_of).encode("latin-1"): id for token, id in tokens.items()}
        return tiktoken.Encoding("", pat_str=GPT2_PATTERN, mergeable_ranks=ranks, special_tokens={})
    import os

    from tiktoken.load import load_tiktoken_bpe

    os.environ["TIKTOKEN_CACHE_DIR"] = ""  # or it keeps a copy of the file
    ranks = load_tiktoken_bpe(model)
    return tiktoken.Encoding("", pat_str=O200K_PATTERN, mergeable_ranks=ranks, special_tokens={})


def encode_tiktoken(corpus, model, cores):
    encoding = _tiktoken(model)
    for batch in _batches_of_parts(corpus):
        for ids in encoding.encode_ordinary_batch(batch, num_threads=cores):
            _write_ids(ids)


def encode_sentencepiece(corpus, model, cores):
    import sentencepiece

    processor = sentencepiece.SentencePieceProcessor(model)
    for batch in _batches_of_parts(corpus):
        # It puts a space before each text itself.
        for ids in processor.encode([part.removeprefix(" ") for part in batch], num_threads=cores):
            _write_ids(ids)


def encode_gigatoken(corpus, model, cores):
    import awkward
    import gigatoken

    if model.endswith(".json"):
        tokenizer = gigatoken.Tokenizer(model)
    elif model.endswith(".model"):
        tokenizer = gigatoken.Tokenizer.from_sentencepiece(model)
    else:
        tokenizer = gigatoken.Tokenizer.from_tiktoken(model, pretokenizer="o200k")
    ids = tokenizer.encode_files(gigatoken.TextFileSource([corpus]))
    sys.stdout.buffer.write(awkward.to_numpy(ids.layout.content).data)


def _encode_function(library, model):
    if library == "tiktoken":
        return _tiktoken(model).encode_ordinary
    import bpelab

    return bpelab.read_tokenizer(model).encode


def encode_one_line(library, model):
    print(_encode_function(library, model)(LINE))


def time_a_call(library, model, corpus):
    """Print the ids of the corpus's first short lines, and then the seconds that one call took."""
    import itertools
    import time

    encode = _encode_function(library, model)
    encode(LINE)
    with open(corpus, encoding="utf-8") as file:
        lines = [line.rstrip("\n")[: len(LINE)] for line in itertools.islice(file, CALLS)]
    began = time.perf_counter()
    ids = [encode(line) for line in lines]
    seconds = time.perf_counter() - began
    print(ids)
    print(seconds / len(lines))


def learn_gigabpe(corpus, model, size, cores):
    import gigabpe

    gigabpe.train_tokenizer([corpus], size, model, pretokenizer="bytelevel", threads=cores)


def learn_tokenizers(corpus, model, size, cores):
    from tokenizers import Tokenizer, models, pre_tokenizers, trainers

    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    options = {"initial_alphabet": pre_tokenizers.ByteLevel.alphabet(), "show_progress": False}
    tokenizer.train([corpus], trainers.BpeTrainer(vocab_size=size, **options))
    tokenizer.save(model)


def learn_sentencepiece(corpus, model, size, cores):
    import sentencepiece

    with open(model, "wb") as writer:
        sentencepiece.SentencePieceTrainer.train(
            input=corpus, model_writer=writer, model_type="bpe", vocab_size=size, num_threads=cores
        )


def write_records(corpus, jsonl, parquet):
    """Write the corpus as records of RECORD_LINES lines each, in both formats."""
    import gzip
    import itertools
    import json

    import pyarrow.parquet

    with open(corpus, encoding="utf-8", newline="\n") as file:
        texts = list(iter(lambda: "".join(itertools.islice(file, RECORD_LINES)), ""))
    with gzip.open(jsonl, "wt", 6, encoding="utf-8") as file:
        file.writelines(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts)
    pyarrow.parquet.write_table(pyarrow.table({"text": texts}), parquet, row_group_size=10_000)


def decode_jsonl(path):
    import gzip
    import json

    with gzip.open(path) as file:
        print(sum(len(json.loads(line)["text"]) for line in file))


def decode_parquet(path):
    import pyarrow.parquet

    batches = pyarrow.parquet.ParquetFile(path).iter_batches(1000, columns=["text"])
    print(sum(len(text) for batch in batches for text in batch.column(0).to_pylist()))


def print_digest(kind, path):
    """Print a digest of what a result means, however its file is laid out."""
    import hashlib

    if kind == "array":
        import numpy

        meaning = numpy.load(path).astype("uint32").tobytes()
    elif kind == "merges":
        import json

        with open(path, encoding="utf-8") as file:
            merges = json.load(file)["model"]["merges"]
        meaning = repr([m if isinstance(m, str) else " ".join(m) for m in merges]).encode()
    else:
        import sentencepiece

        model = sentencepiece.SentencePieceProcessor(path)
        pieces = [(model.id_to_piece(id), model.get_score(id)) for id in range(len(model))]
        meaning = repr(pieces).encode()
    print(hashlib.sha256(meaning).hexdigest()[:16])


if __name__ == "__main__":
    globals()[sys.argv[1]](*(int(word) if word.isdigit() else word for word in sys.argv[2:]))
