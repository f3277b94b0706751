"""No file is misread in silence: it is read as what it is, or named in a warning or an error."""

import json

import pytest

from bpelab import BpeError, read_codes, read_vocabulary
from bpelab.schemes import byte_level
from tests.conftest import C, put
from tests.oracles import reference_apply

HEADER, BODY = C.split("\n", 1)


@pytest.fixture
def apply(cli):
    return lambda text, *flags, codes=C: cli(
        "apply-bpe", "-c", put("codes", codes), *flags, stdin=text
    )


@pytest.fixture
def tokenizer(cli):
    """Writes our own tokenizer.json for C, with some of its settings replaced."""

    def write(model=(), **settings):
        document = json.loads(cli("convert", put("own", C), "--to", "huggingface").out)
        document["model"].update(model)
        return put("tokenizer.json", json.dumps({**document, **settings}))

    return write


@pytest.mark.parametrize(
    "vocabulary",
    [
        "cat: 2\ndo@@: 3\n",
        "</s>: 0\n<unk>: 1\ncat: 2  # note: checked\ndo@@: 3\n",
        "# made by Marian\n</s>: 0\n<unk>: 1\n\"cat\": 2\n'do@@': 3\n",
        '{"<pad>": 0, "cat": 1, "do@@": 2}',
        '{\n  "cat</w>": 1,\n  "do": 2\n}\n',
    ],
)
def test_a_map_of_ids_filters_but_takes_no_threshold(apply, vocabulary):
    result = apply("cat dog", "--vocabulary", put("v", vocabulary))
    assert (result.out, result.err) == ("cat do@@ g", "")
    assert apply("cat", "--vocabulary", "v", "--vocabulary-threshold", 2).refused("no counts")
    assert apply("cat", codes=vocabulary).refused("vocabulary of ids, not codes")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ('{"a": 0, "b": 1, "c": 2, "d": null}', "the id of 'd' is not a whole number"),
        ('{"a": 0, "b": 1, "c": 2,\n"d": 3,}', "the JSON is cut off or garbled"),
        ('{"a": 0, "\\ud800": 1}', "lone surrogate"),
        ('</s>: 0\n<unk>: 1\n"a: 2\n', "line 3: expected a unit, a colon and an id"),
    ],
)
def test_a_damaged_map_of_ids_is_refused_with_the_cause(apply, content, reason):
    assert apply("cat", "--vocabulary", put("map", content)).refused("map", reason)


def test_a_toolkits_vocabulary_opened_alone_is_named(cli):
    assert cli(put("v", '{"cat": 0}')).refused("JSON vocabulary of ids: open it with its codes")
    assert "a fairseq dictionary" in cli(put("v", "cat 3\nmadeupword0000 0\n")).err


def test_a_pruned_tokenisers_map_of_ids_is_named(cli):
    assert cli(put("map", '{\n"0": 0,\n"7": 1\n}\n')).refused("map from old ids to new ones")


def test_a_guessed_code_page_is_named_with_its_script(cli):
    result = cli("get-vocab", stdin="هذا هو بيتنا الجديد على النهر".encode("cp1256"))
    assert result.refused("may be Arabic text in cp1256: try --encoding cp1256")


def test_units_that_end_in_a_colon_keep_their_counts():
    assert read_vocabulary(put("v", "note: 9\nto: 2\n")).counts == {"note:": 9, "to:": 2}


@pytest.mark.parametrize(
    ("vocabulary", "warning"),
    [("620 900\n", "the merges make no unit"), ("cat 3\ndo￭ 2\n", "marks its units with '￭'")],
)
def test_a_vocabulary_that_does_not_fit_gives_the_same_bytes_and_a_warning(
    apply, cli, vocabulary, warning
):
    result = apply("cat dog", "--vocabulary", put("v", vocabulary))
    assert result.out == reference_apply(C, "cat dog", vocabulary)
    assert warning in result.err
    assert warning in cli("explain", "-c", "codes", "--vocabulary", "v", "cat").err


def test_a_vocabulary_that_fits_earns_no_warning(apply):
    assert apply("dog", "--vocabulary", put("v", "do￭ 2\n"), "-s", "￭").err == ""
    assert apply("dog", "--vocabulary", put("v", "cat 2\n"), "-m", 2).err == ""
    assert apply("dog", "--vocabulary", put("v", "d@@ 2\ng 1\n")).err == ""


def test_merges_with_no_word_end_name_the_flag_that_applies_them(apply, cli):
    codes = f"{HEADER}\nC C\n"
    result = apply("CC", codes=codes)
    assert result.out == reference_apply(codes, "CC") == "C@@ C"
    assert "Hugging Face merges.txt, add --codes-format textbook" in result.err
    assert "Hugging Face" in cli("check", "codes").err
    result = apply("CC", "--codes-format", "textbook", codes=codes)
    assert (result.out, result.err) == ("CC", "")


def test_polish_is_not_taken_for_bytes(apply, cli):
    result = apply("stół kół", codes=cli("learn-bpe", stdin="stół pół stół pół kół kół").out)
    assert (result.out, result.err) == ("stół kół", "")


def test_the_flag_overrides_the_guess_in_every_command(apply, cli):
    codes, flag = f"{HEADER}\nĠ t\nh e\nĠt he\n", ["--codes-format", "subword-nmt"]
    assert apply("Ġthey", codes=codes).refused("byte-level", " ".join(flag))
    assert apply("Ġthey", *flag, codes=codes).out == "Ġthe@@ y"
    assert "= Ġthe@@ y" in cli("explain", "-c", "codes", "Ġthey", *flag).out
    assert json.loads(cli("check", "codes", "--json", *flag).out)["format"] == "subword-nmt 0.2"
    assert cli("convert", "codes", *flag).out == codes
    compared = cli("diff", "codes", "codes", *flag, "--codes-format", "byte-level").out
    assert compared.index("subword-nmt 0.2") < compared.index("GPT-2")
    assert read_codes(put("digits", "a 1 5\n"), format="fastbpe").merges == (("a", "1"),)
    with pytest.raises(BpeError, match="can be read as"):
        read_codes("codes", format="gpt")


@pytest.mark.parametrize(
    ("settings", "step"),
    [
        ({"normalizer": {"type": "Lowercase"}}, "normalizer (Lowercase)"),
        (
            {"pre_tokenizer": {"type": "Sequence", "pretokenizers": [{"type": "Digits"}]}},
            "pre-tokenizer (Digits)",
        ),
        ({"pre_tokenizer": None}, "merging across spaces"),
        ({"added_tokens": [{"content": "[CLS]"}]}, "special and added tokens"),
        ({"post_processor": {"type": "TemplateProcessing"}}, "post-processor"),
        ({"model": {"ignore_merges": True}}, "ignore_merges"),
        ({"model": {"unk_token": None}}, "dropping of unknown characters"),
    ],
)
def test_each_skipped_step_of_a_tokenizer_is_named(cli, tokenizer, settings, step):
    path = tokenizer(**settings)
    applied = cli("apply-bpe", "-c", path, stdin="cat")
    assert applied.out == "cat" and step in applied.err
    converted = cli("convert", path, "--to", "huggingface")
    assert step in converted.err and "ids are renumbered" in converted.err
    assert step in cli("explain", "-c", path, "cat").out


def test_our_own_tokenizer_is_exact(cli, tokenizer):
    assert cli("apply-bpe", "-c", tokenizer(), stdin="cat").err == ""
    (trace,) = json.loads(cli("explain", "-c", "tokenizer.json", "cat", "--json").out)
    assert (trace["approximate"], trace["note"]) == (False, None)


@pytest.mark.parametrize("table", [f"{HEADER}\nĠ t\nh e\nĠt he\n", "IQ== 0\nIg== 1\n"])
def test_traces_of_byte_level_tables_are_marked_as_approximate(cli, table):
    shown = cli("explain", "-c", put("table", table), "the").out
    assert "≈" in shown and "approximate" in shown and "=" not in shown
    (trace,) = json.loads(cli("explain", "-c", "table", "the", "--json").out)
    assert trace["approximate"] is True and "pre-tokenizer" in trace["note"]


def test_a_result_that_has_no_id_is_a_fault(cli, tokenizer):
    assert cli("check", tokenizer()).status == 0
    tokens = ["c", "a", "ca", "t</w>", "d", "o", "do", "g</w>", "dog</w>"]
    result = cli("check", tokenizer({"vocab": {t: n for n, t in enumerate(tokens)}}))
    assert result.status == 1
    assert "model.vocab lacks cat</w>" in result.out and "1 fault;" in result.out


def test_byte_mode_codes_are_refused_by_name(apply):
    assert apply("cat", codes=b"#version: 0.2 byte\n\xc3 \xa9\n\x01 \x02\n").refused("byte mode")


@pytest.mark.parametrize("row", ["the\tNaN", "the\t", "the ", "the null"])
def test_a_first_row_with_no_count_is_an_error_that_quotes_it(cli, row):
    result = cli("learn-bpe", "--dict-input", stdin=f"{row}\ncat\t5\ndog\t3\n")
    assert result.refused("line 1", repr(row))


def test_only_a_plain_header_is_passed_over_in_silence(cli):
    def log(header):
        return cli("learn-bpe", "--dict-input", "-s", 1, stdin=f"{header}\ncat\t5\n").err

    assert log("word\tfrequency") == ""
    assert "'the\\tmany' has no count" in log("the\tmany")


def test_a_bad_merge_is_quoted_with_its_whitespace(apply):
    assert apply("cat", codes=f"{C}ab \n").refused("line 6", "'ab '")


@pytest.mark.parametrize(
    "pairs", ["32 100\n101 32\n256 101\n", "32 100\n32 97\n101 114\n", "32 100\n"]
)
def test_pairs_of_ids_are_refused_by_name(apply, cli, pairs):
    assert apply("cat", codes=pairs).refused("pairs of token ids")
    assert cli("--codes", "codes").refused("pairs of token ids")


def test_pairs_of_ids_are_no_corpus_unless_a_flag_says_so(cli):
    assert cli(put("pairs", "32 100\n101 32\n256 101\n")).refused("pairs of token ids")
    assert "3 distinct" in cli("pairs", "--dict-input").out


@pytest.mark.parametrize(
    ("model", "format", "merges"),
    [
        ("minbpe v1\n\n1\n<|end|> 300\n32 116\n256 104\n", "minbpe", "Ġ t,Ġt h"),
        ("minbpe v1\n\\w+| \n0\n32 116\n", "minbpe", "Ġ t"),
        ("3 2\n97 5\n9601 4\n98 6\n4 5 7\n7 6 8\n1 0 -1 3\n", "YouTokenToMe", "▁ a,▁a b"),
        ("C4 E4 9\nD4 F4 8\nC4E4 G4 7\n", "multi-character atoms", "C4 E4,D4 F4,C4E4 G4"),
    ],
)
@pytest.mark.filterwarnings("ignore::bpelab.BpeWarning")
def test_other_tools_models_open_as_what_they_are(cli, model, format, merges):
    assert ",".join(map(" ".join, read_codes(put("model", model)).merges)) == merges
    assert format in cli("model").out and format in cli("--codes", "model").out


def test_a_minbpe_model_has_the_merges_that_minbpe_lists(shared):
    codes = read_codes(shared / "wild/minbpe-tamil.model")
    listed = (shared / "wild/minbpe-tamil.vocab").read_text().split("\n")[256:-1]
    assert len(listed) == len(codes)
    for (left, right), line in zip(codes.merges, listed, strict=True):
        token = byte_level.to_bytes(left + right).decode(errors="replace")
        assert f"-> [{token}]" in line


@pytest.mark.parametrize(
    "comments", ["# learned on news\n", "# v 2\n# by\n", "# a b c\n# \n# note\n"]
)
def test_comments_are_passed_over_and_merges_of_hashes_are_not(comments):
    codes = read_codes(put("codes", f"{HEADER}\n{comments}# #\n## a</w>\n{BODY}"))
    assert codes.merges[:3] == (("#", "#"), ("##", "a</w>"), ("c", "a"))


def test_a_fairseq_dictionary_with_an_overwrite_mark_keeps_every_line_in_place(cli):
    dictionary = "<unk> 0 #fairseq:overwrite\ncat 3\ndog 5\n"
    result = cli("convert", put("dict", dictionary), "--to", "fairseq")
    assert (result.out, result.err) == (dictionary, "")


@pytest.mark.parametrize(
    ("source", "format", "loss"),
    [
        ("<unk> 0 #fairseq:overwrite\ncat 3\n", "vocab", "#fairseq:overwrite marks"),
        ("<unk> 7\ncat 3\n", "fairseq", "left out: <unk>"),
        ("cat 3 0.5\ndog 3 0.5\n", "vocab", "third column"),
        ("cat 3\ndog 2\ncat 1\n", "vocab", "lines that repeat a unit (1)"),
        ("cat 3\n", "sockeye", "ids, not counts"),
        ("dog 3\ncat 3\nmadeupword0000 0\n", "fairseq", "2 of the ids are renumbered"),
        ("cat 3\nmadeupword0000 0\n", "marian", "madeupword padding"),
        ("</s>: 0\n<unk>: 1\ncat: 2\n", "sockeye", "2 of the ids are renumbered"),
        ("c a 5\nca t</w> 4\n", "subword-nmt", "frequencies are left out"),
        (f"{C}c a\n", "huggingface", "left out 1"),
    ],
)
def test_a_conversion_says_what_it_loses(cli, source, format, loss):
    result = cli("convert", put("source", source), "--to", format)
    assert result.status == 0 and loss in result.err


def test_no_encoding_is_suggested_for_a_bad_byte_among_good_utf8(cli):
    result = cli("get-vocab", "-i", put("in", "привет мир\n".encode() * 5 + b"\xff\n"))
    assert result.refused("line 6", "damaged or mixes encodings") and "--encoding" not in result.err
