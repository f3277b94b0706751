"""Files of records, written by the libraries that people write them with."""

import csv
import io
import json
import tarfile
import zipfile
from xml.sax.saxutils import escape

from bpelab.errors import warnings_to
from bpelab.formats.records import read_records
from bpelab.io.stream import open_stream

TEXTS = [
    "the cat, the dog; and a | bird",
    'she said "low" & <left>',
    "two\nlines\twith a tab",
    "",
    " café 猫 \U0001f408 \u2028 ",
    "lowest",
]


def jsonl(texts):
    return "".join(json.dumps({"id": n, "text": t}) + "\n" for n, t in enumerate(texts)).encode()


def table(texts, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([("id", "text"), *enumerate(texts)])
    return text.getvalue().encode()


def parquet(columns, **options):
    import pyarrow
    from pyarrow import parquet

    file = io.BytesIO()
    parquet.write_table(pyarrow.table(columns), file, **options)
    return file.getvalue()


def tmx(texts):
    units = "".join(f'<tu><tuv xml:lang="en"><seg>{escape(t)}</seg></tuv></tu>\n' for t in texts)
    prologue = '<?xml version="1.0"?>\n<!DOCTYPE tmx SYSTEM "tmx14.dtd">\n'
    return f'{prologue}<tmx version="1.4"><header/><body>\n{units}</body></tmx>\n'.encode()


def sgm(texts):
    segments = "".join(f'<seg id="{n}">{escape(t)}</seg>\n' for n, t in enumerate(texts))
    return f'<srcset srclang="en">\n<doc docid="a">\n{segments}</doc>\n</srcset>\n'.encode()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def tarred(members, compression=""):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode=f"w:{compression}") as archive:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return file.getvalue()


# By a file's name: how to make it of some texts, and its field.
MAKERS = {
    "a.jsonl": (jsonl, "text"),
    "a.csv": (table, "text"),
    "semicolon.csv": (lambda texts: table(texts, delimiter=";"), "text"),
    "pipe.csv": (lambda texts: table(texts, delimiter="|", lineterminator="\n"), "text"),
    "a.tsv": (lambda texts: table(texts, delimiter="\t"), "text"),
    "quoted.tsv": (lambda texts: table(texts, delimiter="\t", quoting=csv.QUOTE_ALL), "text"),
    "a.tmx": (tmx, "en"),
    "a.sgm": (sgm, "seg"),
    "a.parquet": (lambda t: parquet({"id": range(len(t)), "text": t}, row_group_size=4), "text"),
    "a.zip": (lambda t: zipped({"d/1.jsonl": jsonl(t[:2]), "d/2.csv": table(t[2:])}), "text"),
    "a.tar.gz": (
        lambda t: tarred({"1.parquet": parquet({"text": t[:2]}), "2": jsonl(t[2:])}, "gz"),
        "text",
    ),
}


def made(name, texts=TEXTS):
    return MAKERS[name][0](texts)


def read(path, field=None, encoding=None, said=None, **options):
    """The records of a file, or None. Warnings are added to `said`."""
    with warnings_to((said if said is not None else []).append), open_stream(path, encoding) as s:
        records = read_records(s, field, **{"guess": True, **options})
        return records and list(records)
