"""A file as people really save it gives the clean file's result."""

import bz2
import gzip
import lzma
import sys

import pytest

from bpelab import BpeError, count_words, read_codes, read_vocabulary
from tests.conftest import C, put

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

COMPRESSORS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zstd": zstd.compress,
}
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "no last line end": lambda text: text.rstrip("\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "trailing spaces": lambda text: text.replace("\n", " \n"),
    "two gzip members": lambda text: (
        gzip.compress(text.encode()[:9]) + gzip.compress(text.encode()[9:])
    ),
    "gzipped utf-16": lambda text: gzip.compress(text.encode("utf-16")),
    **{name: lambda text, pack=pack: pack(text.encode()) for name, pack in COMPRESSORS.items()},
}
VOCABULARY = "cat 3\nd@@ 60\n非洲 7\n"
HEADER, BODY = C.split("\n", 1)


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_every_reader_takes_every_way_of_saving(save):
    assert dict(count_words(put("text", save("a 非洲\na b\n")))) == {"a": 2, "非洲": 1, "b": 1}
    assert read_codes(put("codes", save(C))) == read_codes(put("clean", C))
    assert read_vocabulary(put("vocab", save(VOCABULARY))).counts == {
        "cat": 3,
        "d@@": 60,
        "非洲": 7,
    }


@pytest.mark.parametrize(
    "text",
    [
        C.replace(" ", "\t"),
        HEADER + "\n" + BODY.replace("\n", " 5000000000\n"),
        HEADER + "\nleft\tright\tcount\n" + BODY.replace("\n", " 5\n").replace(" ", "\t"),
        "left right\n" + C,
        BODY.replace("\n", " 7\n"),
    ],
)
def test_codes_with_tabs_counts_or_titles(text):
    assert read_codes(put("codes", text)) == read_codes(put("clean", C))


@pytest.mark.parametrize(
    "text",
    [
        VOCABULARY.replace(" ", "\t"),
        "Word\tWord counts\n" + VOCABULARY.replace(" ", "\t"),
        "unit count\n" + VOCABULARY,
        VOCABULARY.replace("\n", " #fairseq:overwrite\n"),
        VOCABULARY.replace("\n", " 0.25\n"),
        VOCABULARY.replace("\n", " 1\n").replace(" ", "\t"),
        VOCABULARY + "cat 1\n",
    ],
)
def test_vocabularies_with_tabs_titles_or_a_third_column(text):
    assert read_vocabulary(put("vocab", text)).counts == {"cat": 3, "d@@": 60, "非洲": 7}


@pytest.mark.parametrize("row", ["{},{}", "{};{}", '"{}"\t"{}"', "{}\t{}.0", "{} {}E+00"])
def test_a_spreadsheets_way_of_writing_a_vocabulary_is_refused_with_the_line(row):
    text = "".join(row.format(*line.split()) + "\n" for line in VOCABULARY.splitlines())
    with pytest.raises(BpeError, match=r"line 1: .*whole number"):
        read_vocabulary(put("vocab", text))


def test_odd_units_and_symbols_are_kept_as_they_are():
    units = ["\t", "a\tb", "\xa0", "\x1b[0m", "\r", "x\u2028", "\0", "#"]
    assert (
        list(read_vocabulary(put("v", "".join(f"{unit} 12\n" for unit in units))).counts) == units
    )
    merges = (("\t", "a"), ("#", "\xa0"), ("#version:", "0.2"), ("\ta", "\t</w>"))
    assert read_codes(put("c", HEADER + "".join(f"\n{a} {b}" for a, b in merges))).merges == merges


def test_a_vocabulary_with_no_counts_filters_but_takes_no_threshold():
    vocabulary = read_vocabulary(put("vocab", "cat\nd@@\n"))
    assert vocabulary.passing() == {"cat", "d@@"}
    with pytest.raises(BpeError, match="no counts"):
        vocabulary.passing(2)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("un café crème", "cp1252"),
        ("非洲 统一 组织 是 一 个 国际 组织", "gb18030"),
        ("これ は ペン です", "shift_jis"),
        ("это наш новый дом у реки", "cp1251"),
        ("это наш новый дом у реки", "koi8_r"),
        ("هذا هو بيتنا الجديد على النهر", "cp1256"),
        ("זהו הבית החדש שלנו ליד הנהר", "cp1255"),
        ("αυτό είναι το νέο μας σπίτι στο ποτάμι", "cp1253"),
    ],
)
def test_another_encoding_is_named_and_then_read(text, encoding):
    put("text", f"first\n{text}\n".encode(encoding))
    with pytest.raises(BpeError, match=f"text, line 2: .*--encoding {encoding}"):
        count_words("text")
    assert [word for word, _ in count_words("text", encoding=encoding)][1:3] == text.split()[:2]


@pytest.mark.parametrize("name", COMPRESSORS)
def test_a_cut_off_archive_is_an_error_not_a_shorter_text(name):
    packed = COMPRESSORS[name](" ".join(map(str, range(5000))).encode())
    with pytest.raises(BpeError, match=f"{name} data is cut off"):
        count_words(put("text", packed[:-20]))


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (bytes(range(256)) * 4, "binary file"),
        (b"PK\x03\x04\x14\0\0\0", "zip archive"),
        ("some words here".encode("utf-16-le"), "UTF-16 with no byte-order mark"),
    ],
)
def test_what_is_no_text_is_named(content, reason):
    with pytest.raises(BpeError, match=reason):
        count_words(put("text", content))


def test_text_that_starts_like_an_archive_is_text():
    assert dict(count_words(put("text", "BZh9 is a word"))).get("BZh9") == 1
