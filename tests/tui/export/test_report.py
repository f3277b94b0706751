"""The report's figures are those of the exported text, and no name in it is markup."""

import csv
import hashlib
import io
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from tests.conftest import put
from tests.tui.export.folders import exported, learned, opened, prose, text_of, with_thresholds


def rows_of(path):
    return list(csv.DictReader(io.StringIO(text_of(path))))


def test_the_figures_are_those_of_the_files(cli):
    trains = [put(name, prose(seed)) for seed, name in enumerate(["en", "de"])]
    devs = [("held-out", put(f"{name}.dev", prose(7, "abcdez"))) for name in trains]
    pinned = learned(opened(*trains, *devs)).with_pin_toggled()
    exported(cli, with_thresholds(pinned.with_cursor(30), 8, None))
    english, german, shared = rows_of("out/languages.csv")
    for row, names in ((english, ["en"]), (german, ["de"]), (shared, ["en", "de"])):
        train = [token for name in names for token in text_of(f"out/{name}.bpe").split()]
        dev = [token for name in names for token in text_of(f"out/{name}.dev.bpe").split()]
        assert (int(row["types"]), int(row["tokens"])) == (len(set(train)), len(train))
        unknown = sum(token not in train for token in dev) / len(dev)
        assert float(row["unknown_tokens"]) == pytest.approx(unknown)
        assert f" {unknown:.2%} |" in text_of("out/report.md")
        assert f" {100 * unknown:.2f}\\% \\\\" in text_of("out/languages.tex")
    settings = [(row["pin"], row["merges"], row["threshold"]) for row in rows_of("out/pins.csv")]
    assert settings == [("1", "60", "off"), ("now", "30", "8 off")]
    for path in ("en", "de.dev"):
        assert hashlib.sha256(Path(path).read_bytes()).hexdigest() in text_of("out/report.md")
    texts = set(ElementTree.parse("out/merges.svg").getroot().itertext())
    assert {"exported: 30", "merges", "types", "held-out tokens/word", "60"} < texts


def test_a_name_is_never_markup(cli):
    name = "=[a](b) | <i>_x_ *&amp;* `$%#{^~\\"
    exported(cli, learned(opened(put(name, prose(1)))))
    html = MarkdownIt("commonmark").enable("table").render(text_of("out/report.md"))
    assert "<td>=[a](b) | &lt;i&gt;_x_ *&amp;amp;* `$%#{^~\\</td>" in html
    assert "<i>" not in html and 'href="b"' not in html
    assert rows_of("out/languages.csv")[0]["language"] == f"'{name}"
    assert (
        r"={[}a](b) \textbar{} \textless{}i\textgreater{}\_x\_ {*}\&amp;{*} `\$\%\#\{"
        r"\textasciicircum{}\textasciitilde{}\textbackslash{} & off &"
    ) in text_of("out/languages.tex")
