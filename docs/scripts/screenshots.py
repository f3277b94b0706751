"""Take the manual's pictures from the running command: `python -m docs.scripts.screenshots`.

Needs the `bench` extra, whose matplotlib brings Pillow and the DejaVu fonts, and the NTREX texts.
"""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont

import bpelab
from bpelab.workbench.samples import sample_path
from tests.conftest import BPELAB, ROOT, SHARED
from tests.tui.terminal.emulator import Terminal

IMAGES = Path(__file__).resolve().parents[1] / "images"
WIDTH, HEIGHT, MARGIN = 12, 24, 10
PLAIN, BOLD, BRAILLE = (
    ImageFont.truetype(f"{get_data_path()}/fonts/ttf/DejaVuSans{name}.ttf", size)
    for name, size in (("Mono", 20), ("Mono-Bold", 20), ("", 17))
)


def picture(screen):
    size = screen.columns * WIDTH + 2 * MARGIN, screen.lines * HEIGHT + 2 * MARGIN
    image = Image.new("RGB", size, f"#{screen.buffer[1][0].bg}")
    draw, letters = ImageDraw.Draw(image), []
    for row in range(screen.lines):
        for column in range(screen.columns):
            cell, x, y = screen.buffer[row][column], MARGIN + column * WIDTH, MARGIN + row * HEIGHT
            ink, paper = (cell.bg, cell.fg) if cell.reverse else (cell.fg, cell.bg)
            draw.rectangle([x, y, x + WIDTH - 1, y + HEIGHT - 1], f"#{paper}")
            font = BRAILLE if "\u2800" <= cell.data <= "\u28ff" else BOLD if cell.bold else PLAIN
            letters += [((x, y), cell.data, f"#{ink}", font)] * (cell.data != " ")
    for letter in letters:
        draw.text(*letter)
    return image


def take(name, arguments, size, *steps):
    """Each step is keys, and the text that they lead to."""
    state = os.path.abspath(name)
    with Terminal([BPELAB, *arguments], size, XDG_STATE_HOME=state) as terminal:
        for keys, text in steps:
            terminal.type(keys, text)
        terminal.idle(8)  # until the messages have gone; the one about opened files stays longer
        terminal.until(lambda: " distinct" not in terminal.text)
        terminal.idle(1)
        picture(terminal.screen).save(IMAGES / f"{name}.png", optimize=True)


def take_the_tuning_job():
    """The commands of the translation page's last section, and then its keys."""
    os.symlink(SHARED / "ntrex", "ntrex")
    page = (ROOT / "docs/translation.md").read_text().partition("## Choose the merge")[2]
    for command in re.findall(r"(?m)^\$ (.*)", page):
        subprocess.run(command, shell=True, check=True, capture_output=True)
    arguments = re.search(r"(?m)^bpelab (codes .*)", page)[1].split()
    steps = ("", "shared types"), ("n8000\rpat2\rn8000\rpwtowns\r", "8,516 merges")
    take("tune", arguments, (140, 40), *steps)


def take_the_pruning():
    """GPT-2, from the folder that BPELAB_TEST_TOKENIZERS names."""
    shutil.copy(Path(os.environ["BPELAB_TEST_TOKENIZERS"]) / "gpt2.json", "gpt2.json")
    for name, source in (("en", "eng"), ("de", "deu")):
        lines = (SHARED / f"ntrex/{source}.txt").read_bytes().splitlines(keepends=True)
        Path(name).write_bytes(b"".join(lines[:1600]))
        Path(f"{name}.dev").write_bytes(b"".join(lines[1600:]))
    arguments = ["gpt2.json", "en", "de", "--held-out", "en.dev", "de.dev"]
    steps = ("", "by threshold"), ("W768\rt1\rpn8000\rwthe footage\r", "--vocab-size 8000")
    take("prune", arguments, (140, 40), *steps)


def take_the_comparison():
    """Real tokenisers, from the folder that the tests use, on some languages of ntrex."""
    names = ("gpt2.json", "mistral-v1.model", "llama3.tiktoken", "o200k.tiktoken")
    files = [os.path.join(os.environ["BPELAB_TEST_TOKENIZERS"], name) for name in names]
    files += [f"ntrex/{name}.txt" for name in ("eng", "deu", "tur", "swa", "rus", "hin", "zho")]
    take("compare", files, (140, 36), ("", "4 tokenisers"), ("j", "Line 1 of deu.txt"))


def main():
    shutil.copy(sample_path("austen"), "austen")
    bpelab.write_codes(bpelab.learn(bpelab.read_vocabulary("austen").counts, 8000), "codes")
    files, ready = ["codes", "austen", "--dict-input"], ("", "Split, filter off")
    take("learn", [], (80, 24), ("", "Pairs"), ("g10\r", "merge 10"), ("g2\r", "merge 2 "))
    inspect = ("3", "alphabet"), ("wunhappiness\r/ness\rjj", " of 8,000")
    take("inspect", files, (100, 28), ready, *inspect)
    take_the_tuning_job()
    take_the_pruning()
    take_the_comparison()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
