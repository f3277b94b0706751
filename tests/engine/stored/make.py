"""Writes this folder's files, with whichever bpelab is installed. See README.md."""

import asyncio
import io
import json
import pickle
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import bpelab
from bpelab.compat.apply_bpe import BPE
from tests.engine import surface

CODES = "#version: 0.2\nc a\nca t</w>\nd o\ndo g</w>\n"
LUA_CODES = "v3;true;true;true;<w>;</w>\n<w> c\n<w>c a\nt </w>\na t</w>\n"


def read(text):
    Path("table").write_text(text)
    return bpelab.read_codes("table")


async def snapshot(words):
    async with bpelab.Engine() as engine:
        await engine.load(words)
        await engine.step()
        return await engine.merge(("d", "o"))


def objects():
    words = bpelab.WordCounts.of({"cat": 3, "dog": 2})
    vocabulary = bpelab.Vocabulary({"dog": 5, "ca+": 3, "cat": 1})
    return {
        "segmenter": bpelab.Segmenter(read(CODES)),
        "segmenter-options": bpelab.Segmenter(
            read(CODES),
            separator="+",
            vocabulary=vocabulary,
            threshold=2,
            glossaries=["[0-9]+"],
            protect=["[MASK]"],
            columns=True,
        ),
        "segmenter-lua": bpelab.Segmenter(read(LUA_CODES)),
        "codes": read("c a 3\nca t</w> 2\n"),
        "vocabulary": vocabulary,
        "word-counts": words,
        "snapshot": asyncio.run(snapshot(words)),
        "error": bpelab.BpeError("not a merge", "codes", 7),
        "compat-bpe": BPE(io.StringIO(CODES), 3, "+", {"cat", "ca+"}, ["[0-9]+"]),
    }


def one_entry_a_line(sections):
    parts = []
    for title, entries in sections.items():
        lines = [f"  {json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items()]
        parts.append(f' "{title}": {{\n' + ",\n".join(lines) + "\n }")
    return "{\n" + ",\n".join(parts) + "\n}\n"


if __name__ == "__main__":
    folder = Path(sys.argv[1]).absolute()
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for name, value in objects().items():
            (folder / f"{name}.pickle").write_bytes(pickle.dumps(value, protocol=4))
        found = {
            "signatures": surface.signatures(),
            "json": {command: surface.json_keys(command) for command in surface.JSON_COMMANDS},
        }
    (folder / "surface.json").write_text(one_entry_a_line(found))
