"""Records come back as they were written, and a bad one is placed."""

import csv
import gzip
import io
import json
import os
import pickle
import random
import sys

import pytest

from bpelab.errors import BpeError
from bpelab.formats.records import PLAIN, FieldNeeded, lines, read_records
from bpelab.io.inputs import may_hold_records, spans
from bpelab.io.stream import open_stream
from tests.conftest import put
from tests.engine.formats.records import files
from tests.engine.formats.records.files import MAKERS, TEXTS, made, read, tarred, zipped

TEXT_FILES = [name for name in MAKERS if not name.endswith(("parquet", "zip", "gz"))]


@pytest.mark.parametrize("name", MAKERS)
def test_the_field_is_named_or_announced_whatever_the_file_is_called(name):
    field = MAKERS[name][1]
    for path in (put(name, made(name)), put("nameless", made(name))):
        said = []
        assert read(path, field, said=said) == TEXTS
        assert said == []
        assert read(path, said=said) == TEXTS
        assert len(said) == 1 and f"reading its field '{field}'" in said[0]
        assert name not in TEXT_FILES or may_hold_records(path, made(name))


@pytest.mark.parametrize("name", TEXT_FILES)
def test_marks_encodings_and_compression_change_nothing(name):
    text = made(name).decode()
    for data in (text.encode("utf-8-sig"), text.encode("utf-16"), text.rstrip().encode()):
        assert read(put(name, data)) == TEXTS
    assert read(put(f"{name}.gz", gzip.compress(text.encode("gb18030"))), None, "gb18030") == TEXTS


@pytest.mark.parametrize("name", TEXT_FILES)
@pytest.mark.parametrize("options", [{"guess": False}, {"field": PLAIN}, {"whole": True}])
def test_a_text_file_can_be_plain_and_is_then_unread(name, options):
    with open_stream(put(name, made(name))) as stream:
        assert read_records(stream, **{"field": None, "guess": True, **options}) is None
        assert stream.read_all() == made(name)


@pytest.mark.parametrize("name", TEXT_FILES)
def test_the_spans_of_a_file_give_each_record_once(name):
    found = []
    parts = spans(put(name, made(name)), 30, None)
    for span in parts:
        found += read(span)
    assert len(parts) > 2 and found == TEXTS


@pytest.mark.parametrize("separator", ",;|\t")
def test_random_tables_are_read_as_they_were_written(separator):
    rng = random.Random(1)
    for _ in range(60):
        cells = ["".join(rng.choices('ab ,;|\t"\n\ré', k=rng.randrange(9))) for _ in range(36)]
        rows = [cells[at : at + 3] for at in range(0, len(cells), 3)]
        text = io.StringIO()
        csv.writer(text, delimiter=separator).writerows([["x", "y", "z"], *rows])
        assert read(put("a.csv", text.getvalue()), "y") == [row[1] for row in rows]


@pytest.mark.parametrize(
    "text",
    [
        "Well, the cat came\nYes, it did\nNo, never\n",
        "The text, however\nis short, they say\n",
        "the cat\tdie Katze\nthe dog\tder Hund\n",
        "a,b\nc,d\ne,f\n",
        "Text, he said, is all\nWell, yes, indeed\n",
        '{"a": 1}\nis an object, and\nthis is prose\n',
        '{\n  "text": "pretty"\n}\n',
        "<b>bold</b> words\n",
        '{"a": 1}\n{"a": 2}\n',
        "PAR1 is a gene\n",
        "",
    ],
)
def test_prose_is_plain(text):
    assert read(put("a.txt", text)) is None


@pytest.mark.parametrize("line", [b"the text, and more\n", b"<s> cat\n", b"\n", b"{ a\n"])
def test_a_pipe_of_plain_text_is_known_by_its_first_line(line):
    read_end, write_end = os.pipe()
    os.write(write_end, line)  # and it stays open, so to wait for more would be to hang
    with open_stream(f"/dev/fd/{read_end}") as stream:
        assert read_records(stream, None, guess=True) is None
    os.close(read_end)
    os.close(write_end)


def test_plain_text_has_no_field():
    with pytest.raises(BpeError, match="plain text, which has no field 'text'"):
        read(put("a.txt", "the cat, the dog\nsat\n"), "text")


def test_paths_lead_into_objects_and_lists():
    record = {"translation": {"en": "cat", "id": "kucing"}, "a.b": "dot", "turns": [{"say": "hi"}]}
    columns = {key: [value] for key, value in record.items()}
    for path in put("a.jsonl", json.dumps(record)), put("a.parquet", files.parquet(columns)):
        with pytest.raises(FieldNeeded) as caught:
            read(path)
        listed = pickle.loads(pickle.dumps(caught.value)).fields
        expected = {"translation.en": "cat", "translation.id": "kucing", "a.b": "dot"}
        assert dict(listed) == {**expected, "turns.0.say": "hi"}
        assert all(read(path, name) == [example] for name, example in listed)


def test_a_star_takes_each_item_of_a_list():
    chats = [[{"say": "hi"}, {"say": "ho"}], [], [{"say": "bye"}]]
    text = "".join(json.dumps({"turns": chat}) + "\n" for chat in chats)
    for path in put("a.jsonl", text), put("a.parquet", files.parquet({"turns": chats})):
        assert read(path, "turns.*.say") == ["hi", "ho", "bye"]
        with pytest.raises(FieldNeeded, match=r"picks from 'turns\.\*\.say', 'turns\.0\.say'"):
            read(path)
    with pytest.raises(BpeError, match=r"line 4: the record has no field 'turns\.\*\.say'"):
        read(put("a.jsonl", text + '{"turns": [{"say": "a"}, {}]}'), "turns.*.say")


def test_lines_of_json_lists_are_not_csv():
    assert read(put("a", '["a", "b, c"]\n["d", "e"]\n'), "1") == ["b, c", "e"]
    assert read(put("a", '["a", "b"]\tc\n["d"]\te\n'), "2") == ["c", "e"]
    assert read(put("a.json", '[{"text": "a"}, {"text": "b"}]'), "*.text") == ["a", "b"]


def test_json_lines_that_were_joined_with_their_marks():
    assert read(put("a", '\ufeff{"text": "a"}\n' * 3)) == ["a"] * 3


def test_plain_text_under_the_name_of_json_lines():
    with pytest.raises(BpeError, match=r"line 1: .*--field :lines"):
        read(put("a.jsonl", "the c@@ at\n"))


def test_a_map_in_parquet():
    import pyarrow

    kind = pyarrow.map_(pyarrow.string(), pyarrow.string())
    column = pyarrow.array([[("en", "cat"), ("de", "Katze")]], kind)
    assert read(put("a", files.parquet({"in": column})), "in.de") == ["Katze"]


@pytest.mark.parametrize(
    ("keys", "obvious"),
    [
        ("url title text", "text"),
        ("repo content", "content"),
        ("id doc_id lang article", "article"),
        ("question answer", None),
        ("en id", None),
    ],
)
def test_what_is_obvious(keys, obvious):
    path = put("a.jsonl", json.dumps({key: key for key in keys.split()}))
    if obvious:
        assert read(path) == [obvious]
    else:
        with pytest.raises(FieldNeeded, match=" and ".join(f"'{key}'" for key in keys.split())):
            read(path)


@pytest.mark.parametrize(
    ("name", "text", "field", "expected", "warning"),
    [
        ("a.tsv", "a b\tc, d\ne\tf, g\n", "2", ["c, d", "f, g"], ""),
        ("a.tsv", 'a b\t"No," he said\n"Go\t5" nail\n', "2", ['"No," he said', '5" nail'], ""),
        (
            "a.tsv",
            '"I came\tIch kam.\nand left"\tund ging\n',
            "2",
            ["Ich kam.", "und ging"],
            "marks",
        ),
        ("a.tsv", 'a b\tc\n"Yes."\t"Ja."\n', "1", ["a b", '"Yes."'], "line 2: the quotation"),
        ("a.tsv", "one, two\nthree, four\n", "1", ["one, two", "three, four"], ""),
        ("a.csv", "id,text\n7,cat\n", "2", ["cat"], "taken for a header"),
        ("a.csv", "Hi,Hallo\nthe dog,der Hund\n", "1", ["Hi", "the dog"], "read as text"),
        ("a.csv", 'ID, Text\n1, "a, b"\n  \n2, c\n', "text", ["a, b", "c"], ""),
        ("a.csv", "Report,\n\nid,text\n1,cat\n", "text", ["cat"], "before the header on line 3"),
        ("a.csv", 'id,text\r1,"a\nb"\r', "text", ["a\nb"], ""),
        ("a", "sequence,label\nACGT,1\n", None, ["ACGT"], "field 'sequence'"),
        ("a.csv", "1,cat\n2,dog\n", "1", ["1", "2"], ""),
        ("a.csv", "sep=;\r\nid;text\r\n1;a,b\r\n", "text", ["a,b"], ""),
        ("a.csv", "id,text\r1,cat\r2,dog\r", "text", ["cat", "dog"], ""),
        ("a.csv", '\ntext\ncat\n\n"a,b"\n', "text", ["cat", "a,b"], ""),
        ("a.csv", ",review\n0,good\n1,bad\n", None, ["good", "bad"], "field 'review'"),
        ("a.csv", "0,1\nthe cat,5\n", None, ["the cat"], "field '0'"),
        ("a.csv", ",0,1\n0,a cat,a dog\n", "1", ["a dog"], "'1' is column 3"),
        ("a.csv", 'id,text\n1,a\n\ufeff"id",text\n2,text\n', "text", ["a", "text"], "from line 3"),
        ("a.csv", "text\na\ntext\n", "text", ["a", "text"], ""),
        ("a.csv", 'L1|"No, he said|x\nL2|a 5" nail|y\n', "2", ['"No, he said', 'a 5" nail'], ""),
        ("a.tsv", "id\ttext\n" + '1\t"a, b"\n2\tc\n' * 3, "text", ["a, b", "c"] * 3, ""),
        ("a.tsv", "id\ttext\n" + '1\t"a, b"\n2\tc,\n' * 3, "text", ['"a, b"', "c,"] * 3, "marks"),
        ("a.csv", f"id,text\n1,{'x' * 200_000}\n", "text", ["x" * 200_000], ""),
    ],
    ids=lambda value: str(value)[:20],
)
def test_tables_by_hand(name, text, field, expected, warning):
    said = []
    assert read(put(name, text), field, said=said) == expected
    assert warning in "".join(said) and bool(said) == bool(warning)


def test_quoting_that_starts_late_is_still_found():
    texts = ["plain words"] * 9000 + ['a "b"', "c\nd"]
    assert read(put("a.tsv", made("a.tsv", texts))) == texts


MEMORY = """<?xml version="1.0" encoding="ISO-8859-1"?>
<tmx><body>
<tu><note>no text</note>
<tuv xml:lang="EN-GB"><seg>a <bpt>&lt;b></bpt>bold<ept>&lt;/b></ept> <hi>colour</hi></seg></tuv>
<tuv xml:lang="en-US"><seg>color</seg></tuv><tuv lang="fr-FR"><seg>café</seg></tuv></tu>
<tu><tuv xml:lang="en-GB"><seg><![CDATA[a < b]]></seg></tuv></tu>
</body></tmx>""".encode("latin-1")


def test_a_translation_memory():
    path = put("a.tmx", MEMORY)
    assert read(path, "en-gb") == ["a bold colour", "a < b"]
    said = []
    assert read(path, "fr", said=said) == ["café"]
    assert "left out 1 of 2" in said[0]
    with pytest.raises(FieldNeeded, match=r"several versions.*'EN-GB' and 'en-US'"):
        read(path, "en")
    with pytest.raises(FieldNeeded, match=r"no text in 'de'.*'fr-FR'"):
        read(path, "de")


def test_a_unit_with_a_language_twice_is_reported():
    text = '<tmx><tu><tuv lang="en"><seg>a</seg></tuv><tuv lang="en"><seg>b</seg></tuv></tu></tmx>'
    said = []
    assert read(put("a.tmx", text), "en", said=said) == ["a", "b"]
    assert said == ["a.tmx: read several texts in 'en' from 1 of 1 <tu> element"]


def test_a_test_set_in_xml():
    text = """<dataset id="x"><collection><doc id="1">
    <src lang="en"><p><seg id="1">cat</seg><seg id="2">dog</seg></p></src>
    <ref lang="de" translator="A"><p><seg id="1">Katze</seg><seg id="2">Hund</seg></p></ref>
    <hyp lang="de" system="S"><p><seg id="1">Kater</seg><seg id="2"/></p></hyp>
    </doc></collection></dataset>"""
    path = put("a.xml", text)
    assert read(path, "src") == read(path, "en") == ["cat", "dog"]
    assert read(path, "ref") == read(path, "de") == read(path, "ref.A") == ["Katze", "Hund"]
    assert read(path, "hyp.S") == ["Kater", ""]


def test_sgm_is_not_xml():
    text = "<refset trglang=de>\r\n<SEG id=1>AT&T: 1 < 2 &amp;lt; &#228;&nbsp;</SEG>\r\n</refset>"
    assert read(put("a", text), "de") == ["AT&T: 1 < 2 &lt; ä&nbsp;"]


def test_sgm_with_comments_and_without_its_end():
    text = "<srcset>\n<!-- <seg>old</seg>\n<seg> -->\n<seg>a <!-- b </srcset> --></seg>\n"
    said = []
    assert read(put("a", text), "seg", said=said) == ["a <!-- b </srcset> -->"]
    assert len(said) == 1 and "may be cut off" in said[0]


def test_tar_archives_that_were_joined():
    first, second = tarred({"a": b"one\n"}), tarred({"b": b"two\n"})
    said = []
    assert read(put("a", first + second), said=said) == ["one", "two"] and not said
    assert read(put("a", first + b"x" + second), said=said) == ["one"]
    assert said == ["a: left out what follows the end of the tar archive"]
    with pytest.raises(BpeError, match="cut off"):
        read(put("a", first + second[:1024]))


def test_side_files_in_an_archive_of_records():
    path = put("a.zip", zipped({"info.json": '{\n"rows": 1}', "a.jsonl": files.jsonl(["cat"])}))
    said = []
    assert read(path, "text", said=said) == ["cat"]
    assert len(said) == 1 and "left out a.zip/info.json" in said[0]
    assert read(path, said=said) == ["{", '"rows": 1}', "cat"]
    assert "read a.zip/info.json as plain text, among records" in said[-1]


def test_an_archive_of_plain_text():
    members = {
        "b.txt": "é\r\ntwo".encode("latin-1"),
        "d/a.gz": gzip.compress("three\n".encode("utf-16")),
        "d/README.md": b"about",
        "d/.hidden": b"no",
        "__MACOSX/b.txt": b"no",
        "logo.png": b"\x89PNG\0\0\0\1",
        "in.zip": zipped({"c": b"four\n"}),
    }
    for path in put("a.zip", zipped(members)), put("a.tar.xz", tarred(members, "xz")):
        said = []
        assert read(path, None, "latin-1", said, guess=False) == ["é", "two", "three", "four"]
        assert len(said) == 2 and "README.md" in said[0] and "logo.png" in said[1]
        assert read(path, None, "latin-1", whole=True) == ["é\r\ntwo", "three\n", "four\n"]


ENTITY = (
    '<!DOCTYPE tmx [\n<!ENTITY a {}>]>\n<tmx><tu><tuv lang="text"><seg>&a;</seg></tuv></tu></tmx>'
)
TWO_FILES = tarred({"a": files.jsonl(["a"]), "b": files.jsonl(["b"])})
GOOD = '{"text": "a"}\n\n'
FAULTS = [
    ("a.jsonl", GOOD + '{"text": "b"\n', "a.jsonl, line 3: the JSON is cut off"),
    ("a", GOOD + "prose\nprose\n", "a, line 3: the JSON"),
    ("a.jsonl", GOOD + '{"txt": "b"}\n', "line 3: the record has no field 'text'"),
    ("a.jsonl", GOOD + '{"text": null}\n', "line 3: 'text' is null"),
    ("a.jsonl", GOOD + '{"text": "\\ud83d"}\n', r"line 3: the text holds \ud83d"),
    ("a.jsonl", GOOD.encode() + b'{"text": "\xe9"}\n', "line 3: byte 11 (0xE9)"),
    ("a.jsonl", GOOD + "[" * 200_000, "line 3: the JSON is nested"),
    ("a.jsonl", '{"body": "a"}\n', "--field picks from 'body'"),
    ("a.json", '[{"text": "a"}]', "not JSON Lines"),
    ("a.csv", 'id,text\n1,"a\nb"\n2,c,d\n', "line 4: the row has 3 columns, but the first has 2"),
    ("a.csv", 'id,text\n1,a\n2,"b\n3,c\n', "line 3: a quotation mark opens"),
    ("a.csv", 'id,text\n1,"a"b\n', "line 2: a quoted cell goes on"),
    ("a.csv", "text,text\na,b\n", "several columns"),
    ("a.tsv", "id\ttext\n1\ta\n2\n", "line 3: the row has 1 column,"),
    ("a.sgm", "<srcset>\n<seg>a\n<seg>b</seg>", "line 2: this <seg> is not closed"),
    ("a.sgm", "<srcset>\n<!-- <seg>a</seg>", "line 2: this comment is not closed"),
    ("a.tmx", "<tmx>\n<tu>\n</tmx>", "line 3: the XML is cut off or garbled"),
    ("a.tmx", ENTITY.format('"aaaa"'), "line 2: the XML declares the entity 'a'"),
    ("a.tmx", ENTITY.format('SYSTEM "a.tmx"'), "line 2: the XML declares the entity 'a'"),
    ("a.tmx", '<!DOCTYPE tmx SYSTEM "a.dtd">\n<tmx>&a;</tmx>', "line 2: the entity &a;"),
    ("a.zip", zipped({"d/b.jsonl": GOOD + "{\n"}), "a.zip/d/b.jsonl, line 3"),
    ("a.zip", made("a.zip")[:-30], "zip archive is cut off"),
    ("a.zip", zipped({"a.txt": "prose"}), "no file in this archive has a field 'text'"),
    ("a.docx", zipped({"[Content_Types].xml": "<a/>"}), "Office document"),
    ("a.tar", TWO_FILES[:520], "tar archive is cut off"),
    ("a.tar", TWO_FILES[:1024], "tar archive is cut off"),
    ("a.tar", TWO_FILES[:1024] + b"x" + TWO_FILES[1025:], "tar archive is cut off or damaged"),
    ("a.zip", zipped({"a": zipped({"a": zipped({"a": zipped({})})})}), "nested too deeply"),
]


@pytest.mark.parametrize(("name", "data", "message"), FAULTS, ids=[row[2] for row in FAULTS])
def test_a_fault_is_named_and_placed(name, data, message):
    with pytest.raises(BpeError) as caught:
        read(put(name, data), "text")
    assert message in str(caught.value)


def test_a_bad_line_in_a_span_has_its_number_in_the_file():
    *_, last = spans(put("a.jsonl", GOOD * 9 + "{\n"), 30, None)
    with pytest.raises(BpeError, match="line 19"):
        read(last, "text")


def test_faults_of_parquet(monkeypatch):
    data = files.parquet({"text": ["a", None], "n": [1, 2]})
    with pytest.raises(BpeError, match="row 2: 'text' is null"):
        read(put("a", data))
    with pytest.raises(FieldNeeded, match=r"'n' is a number.*'text'"):
        read("a", "n")
    with pytest.raises(BpeError, match="Parquet data is cut off"):
        read(put("b", data[:-9]))
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(BpeError, match=r"pip install 'bpelab\[parquet\]'"):
        read("a")


def test_a_record_has_a_limit(monkeypatch):
    monkeypatch.setattr(lines, "MAX_RECORD_BYTES", 1 << 20)
    with pytest.raises(BpeError, match="line 3: a record is longer than 1 MiB"):
        read(put("a.jsonl", GOOD + "x" * (2 << 20)), "text")


@pytest.mark.parametrize("name", MAKERS)
def test_garbled_files_raise_nothing_but_our_error(name):
    rng = random.Random(name)
    refused = 0
    for _ in range(60):
        data = bytearray(made(name))
        at = rng.randrange(len(data))
        data[at : at + rng.choice([0, 1, 9, 999])] = rng.choice([b"", b'"', b"\r", b"\xff", b"<"])
        try:
            read(put(name, bytes(data)), rng.choice([None, MAKERS[name][1]]))
        except BpeError:
            refused += 1
    assert refused


def test_real_files(shared):
    wild = shared / "wild"
    rows = (wild / "gsm8k-test.jsonl").read_bytes().splitlines()
    assert read(wild / "gsm8k-test.jsonl", "answer") == [json.loads(row)["answer"] for row in rows]
    rows = (wild / "dna-train.csv").read_text().split()[1:]
    assert read(wild / "dna-train.csv") == [row.partition(",")[0] for row in rows]
    rows = (wild / "marian-score.tsv").read_text().splitlines()
    assert read(wild / "marian-score.tsv", "2") == [row.split("\t")[1] for row in rows]
