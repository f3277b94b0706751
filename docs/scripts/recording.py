"""Record the README's animation from the running command: `python -m docs.scripts.recording`.

Needs what `screenshots` needs. Each frame is the screen once it has answered a key, and is shown
for a set time, so the animation says nothing about speed.
"""

import os
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw

from docs.scripts.screenshots import BOLD, HEIGHT, IMAGES, MARGIN, WIDTH, picture
from tests.conftest import BPELAB, SHARED
from tests.tui.terminal.emulator import ENTER, LEFT, RIGHT, Terminal

SIZE = 80, 24
CAPTION_HEIGHT = HEIGHT + 2 * MARGIN
COLOURS = 64
SETTLING_SECONDS = 1
MESSAGE_SECONDS = 12  # until the messages about the opened files have gone


class Step(NamedTuple):
    """Keys, the text that they lead to, and how long that frame is shown."""

    keys: str
    awaited: str
    seconds: float
    caption: str


SCENES = {
    "": [
        Step("", "Pairs", 2, "watch BPE learn"),
        *(Step(RIGHT, f"merge {n} ", 1.5, "→ makes the next merge") for n in range(1, 5)),
    ],
    "llama3.tiktoken": [
        Step("", "128,256", 1, "see why a text gets its tokens"),
        Step(f"wIn 2024, tokenisers{ENTER}", "Token 62380", 2.5, "see why a text gets its tokens"),
        Step(LEFT * 4, "Token 2366", 2.5, "see why a text gets its tokens"),
    ],
    "llama3.tiktoken train --held-out dev": [
        Step("", "by threshold", 1.5, "cut a vocabulary down"),
        *(
            Step(f"n{size}{ENTER}", f"--vocab-size {size}", 1.5, "cut a vocabulary down")
            for size in (64000, 32000, 16000)
        ),
    ],
}


def frame(screen, arguments, caption):
    """The screen, under a line with the command and what it is doing."""
    shot = picture(screen)
    image = Image.new("RGB", (shot.width, shot.height + CAPTION_HEIGHT), "#e8e8e8")
    image.paste(shot, (0, CAPTION_HEIGHT))
    draw = ImageDraw.Draw(image)
    draw.text((MARGIN, MARGIN), f"$ bpelab {arguments}", "#101010", BOLD)
    draw.text((shot.width - MARGIN - len(caption) * WIDTH, MARGIN), caption, "#204a87", BOLD)
    return image


def record(arguments, steps):
    """Yield the frames of one run."""
    state = tempfile.mkdtemp(dir=".")
    command = [BPELAB, *arguments.split()]
    with Terminal(command, SIZE, XDG_STATE_HOME=os.path.abspath(state)) as terminal:
        for step in steps:
            terminal.type(step.keys, step.awaited)
            terminal.idle(SETTLING_SECONDS if step.keys else MESSAGE_SECONDS)
            yield frame(terminal.screen, arguments, step.caption)


def save(frames, seconds):
    """Write the GIF. With one palette for all the frames, each stores only what has changed."""
    width, height = frames[0].size
    sheet = Image.new("RGB", (width, height * len(frames)))
    for number, image in enumerate(frames):
        sheet.paste(image, (0, height * number))
    palette = sheet.quantize(COLOURS, Image.Quantize.FASTOCTREE)
    first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in frames)
    durations = [round(1000 * time) for time in seconds]
    first.save(IMAGES / "demo.gif", save_all=True, append_images=rest, duration=durations, loop=0)


def main():
    shutil.copy(Path(os.environ["BPELAB_TEST_TOKENIZERS"]) / "llama3.tiktoken", ".")
    lines = (SHARED / "ntrex/eng.txt").read_bytes().splitlines(keepends=True)
    Path("train").write_bytes(b"".join(lines[:1500]))
    Path("dev").write_bytes(b"".join(lines[1500:]))
    frames = [image for scene in SCENES.items() for image in record(*scene)]
    save(frames, [step.seconds for steps in SCENES.values() for step in steps])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
