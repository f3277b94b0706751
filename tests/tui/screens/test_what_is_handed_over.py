"""What is exported or copied is what the screen shows."""

import json
import os
import random
import re
from pathlib import Path

import pytest
import yaml

from bpelab.io.shell import quote
from bpelab.workbench import segmented_text
from bpelab.workbench.samples import sample_path
from tests.conftest import C, put
from tests.oracles import reference_apply, reference_learn, reference_vocabulary
from tests.tui.screens.commands import (
    copied_command,
    copied_command_gives_the_figures,
    figures_of,
    figures_on_screen,
    in_a_shell,
)
from tests.tui.screens.pilot import using

ENGLISH, CHINESE = (Path(sample_path(name)).read_text() for name in ("english", "chinese"))
MORE = "the keeper keeps the lighthouse keepers \n" * 9
CODES = reference_learn(ENGLISH, 200)


@pytest.fixture
def files():
    return put("codes", CODES), put("train.txt", ENGLISH)


async def enter(user, key, text):
    await user.press(key)
    await user.type(str(text))


async def export(user, path=None, format=0, vocabulary=0, text=False):
    """The numbers are steps to the right in the form's choices. Whatever is there is replaced."""
    await user.press("e")
    if path:
        await user.type(path, None)
    keys = ["down", *["right"] * format, "down", *["right"] * vocabulary, "down"]
    await user.press(*keys, *["right"] * text, "enter")
    if "Overwrite?" in user.text:
        await user.press("y")


async def add(user, path, role=0):
    await user.press("o")
    await user.type(path, None)
    await user.press("down", *["right"] * role, "up", "up", "right", "enter")


def units_in(dictionary):
    text = dictionary.read_text()
    if dictionary.suffix == ".txt":
        return {line.split(" ")[0] for line in text.splitlines() if "madeupword" not in line}
    ids = yaml.safe_load(text) if dictionary.suffix == ".yml" else json.loads(text)
    return set(ids) - {"<pad>", "<unk>", "<s>", "</s>"}


@pytest.mark.parametrize(("steps", "suffix"), [(1, "dict.txt"), (2, "yml"), (3, "json")])
async def test_a_toolkits_dictionary_lists_the_units_of_the_filtered_text(steps, suffix):
    text = "low low low low ab ab\n"
    async with using(put("codes", reference_learn(text, 9)), put("train", text)) as user:
        await enter(user, "t", 3)
        await export(user, vocabulary=steps, text=True)
    assert Path("train.3.t3.bpe").read_text() == "low low low low a@@ b a@@ b\n"
    assert units_in(Path(f"train.3.t3.{suffix}")) == {"low", "a@@", "b"}
    if suffix == "dict.txt":
        assert Path("train.3.t3.dict.txt").read_text().startswith("low 4\na@@ 2\nb 2\n")


async def test_the_command_after_the_corpus_has_grown_between_two_runs(files):
    async with using(*files) as user:
        await enter(user, "t", 5)
        await export(user)
        assert "get-vocab" not in await copied_command(user)
    put("train.txt", ENGLISH + MORE)
    async with using(resume=True) as user:
        assert await copied_command_gives_the_figures(user)


async def test_the_command_after_another_vocabulary_is_added(files):
    async with using(*files) as user:
        await enter(user, "t", 5)
        await export(user)
        await add(user, put("other.vcb", reference_vocabulary(reference_apply(CODES, MORE))))
        assert "--vocabulary other.vcb" in await copied_command(user)
        assert await copied_command_gives_the_figures(user)


async def test_the_command_after_fewer_merges_took_the_place_of_the_codes(files):
    async with using(*files) as user:
        await enter(user, "g", 40)
        await export(user, "codes", format=3)
        assert len(Path("codes").read_text().splitlines()) == 40
        await enter(user, "g", 200)
        assert "Export first" in user.text
        await export(user)
        assert await copied_command_gives_the_figures(user)


async def test_no_command_names_a_stale_file_that_an_export_would_replace(files):
    put("codes.200.codes", C)
    async with using(*files) as user:
        put("codes", C)
        await user.until("codes.200.codes holds something else")
        await user.press("y")
        assert not user.app.clipboard


async def test_a_corpus_that_changes_is_counted_again_by_itself_and_before_an_export(files):
    async with using(*files) as user:
        await enter(user, "t", 3)
        put("train.txt", MORE)
        await export(user, text=True)
        assert "train.txt has changed on disk" in user.messages
        vocabulary = reference_vocabulary(reference_apply(CODES, MORE))
        assert Path("train.200.vcb").read_text() == vocabulary
        assert Path("train.200.t3.bpe").read_text() == reference_apply(CODES, MORE, vocabulary, 3)
        await enter(user, "t", 1)
        put("train.txt", ENGLISH)
        expected = figures_of(reference_apply(CODES, ENGLISH))
        await user.until(lambda: "raw types" in user.text and figures_on_screen(user) == expected)


async def test_a_corpus_that_changes_during_an_export_is_refused(files, monkeypatch):
    run = segmented_text.run_job

    def change_and_run(*arguments):
        put("train.txt", MORE)
        run(*arguments)

    monkeypatch.setattr(segmented_text, "run_job", change_and_run)
    async with using(*files) as user:
        await export(user, text=True)
        assert "has changed since its words were counted" in user.messages
    assert sorted(os.listdir()) == ["codes", "train.txt"]


async def test_a_corpus_that_has_gone_is_said_and_is_no_longer_in_the_command(files):
    async with using(*files) as user:
        os.unlink("train.txt")
        await export(user)
        assert "as it was" in user.messages
        assert "train.txt" not in await copied_command(user)
        assert await copied_command_gives_the_figures(user, ENGLISH)


@pytest.mark.parametrize("agrees", [True, False])
async def test_codes_are_called_joint_only_if_they_were_learned_jointly(agrees):
    async with using(put("english.tok", ENGLISH), symbols=150) as user:
        await user.press("plus", "plus", "plus")
        await user.until("150 · done")
        await add(user, put("chinese.tok", CHINESE))
        assert "Learn jointly?" in user.text
        await user.press("y" if agrees else "n", "1", "plus", "plus", "plus")
        await user.until("150 · done")
        await export(user)
    name, text = ("joint", ENGLISH + CHINESE) if agrees else ("english", ENGLISH)
    assert [path.name for path in Path().glob("*.codes")] == [f"{name}.150.codes"]
    assert Path(f"{name}.150.codes").read_text() == reference_learn(text, 150)


async def test_the_summary_of_a_workspace_gives_its_saved_setting(files, cli):
    async with using(*files) as user:
        await enter(user, "g", 120)
        await enter(user, "t", 7)
        await enter(user, "S", "saved")
    summary = " ".join(cli("./saved").out.split())
    assert "size 120 merges" in summary and "80 more" in summary and "threshold 7" in summary


@pytest.mark.parametrize("name", ["my $(x) ws", "check", "-s", "it's"])
async def test_the_command_that_opens_a_saved_workspace_works(files, name):
    async with using(*files) as user:
        await enter(user, "S", name)
        command = re.search("Open it with: (.*)", user.messages)[1]
    assert "train.txt: corpus" in in_a_shell(command)


@pytest.mark.parametrize("name", [b"caf\xe9.txt", b"a\tb\n\x1b[2J %s\\'.txt"])
async def test_the_command_names_a_file_whose_name_cannot_be_shown(name):
    put("cafe.txt", MORE)
    async with using(put("codes", CODES), put(os.fsdecode(name), ENGLISH), size=(140, 40)) as user:
        await enter(user, "t", 4)
        assert await copied_command_gives_the_figures(user)


@pytest.mark.parametrize("seed", range(5))
def test_any_name_is_one_word_to_a_shell(seed):
    rng = random.Random(seed)
    parts = [*" a'\"$`\\%-~*\n\t\x1bé非\u202e", "\udce9", "$(x)"]
    names = ["".join(rng.choices(parts, k=rng.randint(1, 6))) for _ in range(30)]
    script = f"printf '%s\\0' {' '.join(map(quote, names))} > names"
    in_a_shell(script)
    assert Path("names").read_bytes().split(b"\0")[:-1] == list(map(os.fsencode, names))


async def test_files_of_one_name_are_told_apart_on_screen_and_in_an_export():
    texts = put("en/train.txt", ENGLISH), put("zh/train.txt", CHINESE)
    async with using(put("codes", CODES), *texts) as user:
        for language, name in ((1, " zh/train.txt  "), (0, " en/train.txt  ")):
            y, row = next((y, r) for y, r in enumerate(user.text.split("\n")) if f"│{name}" in r)
            await user.pilot.click(offset=(row.index(name), y))
            await user.settle()
            assert user.workspace.place.language == language
        await export(user)
    assert sorted(map(str, Path().glob("*.vcb"))) == ["en_train.200.vcb", "zh_train.200.vcb"]


class Walk:
    """Random actions in the workbench and on the disk."""

    def __init__(self, rng):
        self.rng = rng
        self.made = 0

    def text(self):
        lines = self.rng.choice([ENGLISH, ENGLISH, CHINESE]).splitlines(keepends=True)
        return "".join(self.rng.sample(lines, 25))

    def vocabulary(self):
        return reference_vocabulary(reference_apply(CODES, self.text()))

    def new_file(self, content):
        self.made += 1
        return put(f"file{self.made}", content)

    async def move(self, user):
        await enter(user, "t", self.rng.randint(1, 9))
        if self.rng.random() < 0.5:
            await enter(user, "g", self.rng.choice([30, 30, 90, 200]))

    async def switch_language(self, user):
        await user.press("right_square_bracket")

    async def choose_a_pair(self, user):
        await user.press("1", "left", "down", "enter", *["u"] * self.rng.randint(0, 1), "2")

    async def export(self, user):
        path = self.rng.choice([None, None, "codes", "out"])
        format, vocabulary = self.rng.choice([0, 0, 3, 4]), self.rng.choice([0, 0, 1])
        await export(user, path, format, vocabulary, text=True)
        await user.press("escape")

    async def open(self, user):
        lacks_vocabulary = any(not language.vocabulary for language in user.workspace.languages)
        makers = [self.text, self.vocabulary] if lacks_vocabulary else [self.text]
        await add(user, self.new_file(self.rng.choice(makers)()))
        if "Learn jointly?" in user.text:
            await user.press("n")

    async def change_a_file(self, user):
        path = self.rng.choice(sorted(Path().iterdir()))
        old = path.read_text()
        if "codes" in path.name or path.name == "out":
            path.write_text(reference_learn(self.text(), 40))
        elif re.match(r"\S+ \d+\n", old):
            path.write_text(self.vocabulary())
        else:
            path.write_text(self.rng.choice([old, ""]) + self.text())

    async def check(self, user):
        """Do as the screen says, and get its figures."""
        await user.press("u")  # which brings the details into view
        await user.press("y")
        if "Export first" in user.text:
            await export(user)
        command = await copied_command(user)
        before = {path: path.read_bytes() for path in Path().iterdir()}
        assert figures_of(in_a_shell(command)) == figures_on_screen(user), command
        assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize("seed", range(int(os.environ.get("BPELAB_WALKS", "6"))))
async def test_after_any_actions_the_command_on_screen_gives_the_figures_on_screen(seed):
    rng = random.Random(seed)
    walk = Walk(rng)
    actions = [walk.move, walk.export, walk.change_a_file] * 2
    actions += [walk.open, walk.switch_language, walk.choose_a_pair]
    opening = using(put("codes", CODES), put("train.txt", walk.text()), size=(100, 30))
    for _ in range(2):
        async with opening as user:
            for _ in range(2):
                for action in rng.choices(actions, k=3):
                    await action(user)
                await walk.check(user)
        await walk.change_a_file(None)
        opening = using(resume=True, size=(100, 30))
