"""What the workbench learns, step by step, against the `learn-bpe` command that it shows."""

import json
import random
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from bpelab.errors import BpeError, warnings_to
from bpelab.storage.workspace_file import WorkspaceWriter, parse_workspace
from bpelab.training.balance import Balance
from bpelab.workbench import refresh
from bpelab.workbench.corpus_loader import CorpusLoader
from bpelab.workbench.export import export
from bpelab.workbench.id_export import export_with_ids
from bpelab.workbench.id_tuners import IdTuners
from bpelab.workbench.learn_command import Unreproducible, learning_command, with_output
from bpelab.workbench.opening import open_workspace
from bpelab.workspace import history
from bpelab.workspace.model import ExportPlan
from bpelab.workspace.settings import settings_of, with_learning_settings
from bpelab_tui import commands
from bpelab_tui.commands import workbench
from tests.conftest import ROOT, C, put
from tests.engine.formats.saving.samples import model_folder
from tests.toy_tokenizers import BYTES, PIECES
from tests.tui.screens.small_tokenizers import lowercasing, ranks
from tests.tui.test_session import observing

PIECE_FLAGS = "--scheme sentencepiece --normalization-rule-name identity"
JOBS = {
    "codes": ("--min-frequency 1", "out.codes"),
    "textbook": ("--textbook", "out.codes"),
    "bytes": ("--scheme byte-level", "out.json"),
    "ranks": ("--scheme byte-level --pattern o200k --special-tokens=-x --special-tokens an", "o/"),
    "pieces": ("--scheme sentencepiece", "out.model"),
    "piece options": (
        f"{PIECE_FLAGS} --byte-fallback --character-coverage 0.98 --no-add-dummy-prefix "
        """--user-defined-symbols '"a,b",the' --bos-id -1 --min-frequency 2""",
        "out.model",
    ),
    "extended bytes": ("--extend bytes.json", "out.json"),
    "extended letters": ("--extend pieces.json --min-frequency 3", "out.json"),
    "extended ranks": ("--extend small.tiktoken --pattern gpt2", "out.tiktoken"),
    "extended folder": ("--extend model", "o/"),
}
FORMS = {
    ".json": "huggingface",
    ".model": "sentencepiece",
    ".tiktoken": "tiktoken",
    "": "transformers",
}
BALANCES = ["", "--weights 1 2.5", "--temperature 3", "--parity dev.en dev.ru"]


@pytest.fixture(autouse=True)
def files():
    for language, lines in (("en", 20), ("ru", 8)):
        text = (ROOT / f"sample_data/parallel/train.{language}").read_text()
        put(language, "".join(text.splitlines(keepends=True)[:lines]))
        shutil.copy(ROOT / f"sample_data/parallel/dev.{language}", ".")
    put("bytes.json", BYTES)
    put("pieces.json", PIECES)
    ranks()
    model_folder()


def opened(arguments):
    parser = commands.Parser()
    commands.configure("workbench", parser)
    request = workbench.request_of(parser.parse(shlex.split(arguments)))
    return replace(open_workspace(request, CorpusLoader()), is_learning=False)


def resumed(workspace):
    saved = parse_workspace(WorkspaceWriter().render(workspace).encode(), "saved")
    with warnings_to(lambda message: None):
        return refresh.resume(saved, CorpusLoader())


async def after(workspace, *cursors):
    async with observing(workspace) as (observer, session):
        for cursor in cursors:
            session.seek(cursor)
            await observer.settled()
        assert not session.failure
        return session.workspace


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def ignore(*progress):
    pass


def write(workspace, path):
    """Export as the form would for this name, and return the form."""
    if workspace.active.training is None:
        export(workspace, ExportPlan(path), ignore)
        return None
    form = FORMS[Path(path).suffix]
    export_with_ids(workspace, ExportPlan(path, form), IdTuners(CorpusLoader()), ignore)
    return form


def assert_same_as_command(cli, workspace, name):
    for folder in ("ours", "theirs"):
        Path(folder).mkdir()
    form = write(workspace, f"ours/{name}")
    command = with_output(learning_command(workspace), f"theirs/{name}", form)
    result = cli(*shlex.split(str(command))[1:])
    assert result.status == 0, (command, result.err)
    assert contents("ours") == contents("theirs") != {}


@pytest.mark.parametrize("balance", BALANCES)
@pytest.mark.parametrize("job", JOBS)
async def test_an_export_is_what_its_command_writes_after_rewinding_and_resuming(cli, job, balance):
    flags, name = JOBS[job]
    chance = random.Random(job + balance)
    first, last = chance.randint(20, 40), chance.randint(1, 60)
    workspace = await after(opened(f"en ru {flags} {balance}"), first, chance.randint(0, 20))
    again = resumed(workspace)
    assert again.active.tokenizer().pipeline == workspace.active.tokenizer().pipeline
    workspace = await after(again, 60, last)
    assert workspace.active.cursor == last
    assert_same_as_command(cli, workspace, name)


async def test_learning_ends_at_the_size_even_past_the_last_pair(cli, each_kernel):
    put("low", "low lower lowest\n")
    workspace = await after(opened(f"low {PIECE_FLAGS} --vocab-size 22"), 1000)
    assert workspace.tokenizer.pipeline.vocab_size == 22
    workspace = resumed(workspace)
    more = settings_of(workspace)._replace(limits=replace(workspace.limits, vocab_size=100))
    workspace = await after(with_learning_settings(workspace, more), 1000)
    assert workspace.tokenizer.pipeline.vocab_size == 26
    assert_same_as_command(cli, workspace, "low.model")


async def test_a_tokeniser_that_could_pass_for_codes_is_extended_with_its_ids(cli):
    workspace = opened(f"{lowercasing()} en")
    extending = with_learning_settings(workspace, settings_of(workspace)._replace(extends=True))
    workspace = await after(extending, 25)
    assert_same_as_command(cli, workspace, "out.json")
    assert json.loads(Path("ours/out.json").read_text())["model"]["vocab"]["cat</w>"] == 7


async def test_records_and_a_folder_for_a_language(cli):
    for path, source in (("a/1.jsonl", "en"), ("a/2.jsonl", "dev.en"), ("b.jsonl", "ru")):
        lines = Path(source).read_text().splitlines()
        put(path, "".join(json.dumps({"t": line, "u": "x"}) + "\n" for line in lines))
    workspace = await after(opened("a b.jsonl --field t --scheme byte-level --weights 1 2"), 30)
    assert "-i a b.jsonl --field t" in str(learning_command(workspace))
    assert_same_as_command(cli, workspace, "out.json")


async def test_there_is_no_command_while_a_merge_out_of_turn_is_in_force():
    async with observing(opened("en --scheme byte-level")) as (observer, session):
        session.seek(3)
        session.choose(("v", "e"))
        session.step(2)
        await observer.settled()
        workspace = session.workspace
    assert learning_command(workspace) == Unreproducible("merge 4 was made out of turn")
    assert "--vocab-size 259 " in str(learning_command(workspace.with_cursor(3)))
    assert "--vocab-size 259 " in str(learning_command(history.undo(workspace)))


async def test_a_changed_text_leaves_the_ids_but_no_command_until_learning_starts_again(cli):
    workspace = await after(opened(f"en {PIECE_FLAGS}"), 10)
    letters = workspace.active.training.start.tokens
    put("en", Path("ru").read_text() + Path("en").read_text())
    assert "these files as they are now" in learning_command(resumed(workspace)).reason
    workspace = await after(resumed(workspace), 20)
    assert workspace.active.training.start.tokens == letters
    assert isinstance(learning_command(workspace), Unreproducible)
    afresh = with_learning_settings(workspace, settings_of(workspace)._replace(restarts=True))
    workspace = await after(afresh, 20)
    assert "р" in workspace.tokenizer.pipeline.ids
    assert_same_as_command(cli, workspace, "out.model")


async def test_an_extension_outlives_its_file():
    workspace = await after(opened("--extend bytes.json en"), 10)
    put("bytes.json", PIECES)
    assert learning_command(workspace).reason == "no file holds bytes.json as it was opened"
    workspace = await after(resumed(workspace), 12)
    write(workspace, "out.json")
    assert len(json.loads(Path("out.parts.json").read_text())) == 12


async def test_a_change_of_balance_starts_again_and_can_be_undone():
    workspace = await after(opened("en ru --scheme byte-level"), 10)
    warm = settings_of(workspace)._replace(balance=Balance(temperature=2))
    changed = with_learning_settings(workspace, warm)
    assert not changed.active.codes
    undone = history.undo(resumed(changed))
    assert (undone.active, undone.balance) == (workspace.active, workspace.balance)


@pytest.mark.parametrize("output", ["bytes.json", "taken.json"])
async def test_no_input_is_replaced(output):
    shutil.copy("en", "taken.parts.json")
    workspace = await after(opened("--extend bytes.json en --corpus taken.parts.json"), 3)
    with pytest.raises(BpeError, match="input"):
        write(workspace, output)


async def test_a_model_whose_reserved_id_lies_beyond_its_end_is_not_written():
    workspace = await after(opened(f"en {PIECE_FLAGS} --pad-id 500"), 3)
    with pytest.raises(BpeError, match="<pad> can't have the id 500"):
        write(workspace, "out.model")


def test_extended_codes_get_that_many_more_merges():
    assert opened(f"--extend {put('codes', C)} -s 5 en").limits.merge_limit == 9


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("en --vocab-size 300", "--vocab-size needs --scheme"),
        ("en --split-digits", "--split-digits needs --scheme sentencepiece"),
        ("en --scheme byte-level -s 5", "give this scheme a --vocab-size"),
        ("en --scheme byte-level --vocab-size 100", "alone take 256"),
        ("en --scheme byte-level --pattern '('", "("),
        ("en --scheme sentencepiece --character-coverage 0.5", "from 0.98 to 1"),
        ("en --pattern gpt2", "--scheme byte-level"),
        ("--extend bytes.json", "needs a corpus"),
        ("--extend bytes.json en --scheme byte-level", "can't change what --extend continues"),
        ("en --weights 1", "two or more languages"),
        ("en ru --weights 1", "1 weight for 2"),
        ("en ru --parity dev.en", "there is none for ru"),
        ("--resume --temperature 2", "can't go with --resume"),
    ],
)
def test_flags_that_dont_go_together_are_refused(cli, arguments, reason):
    result = cli(*shlex.split(arguments))
    assert result.status and result.err.count("\n") == 1 and reason in result.err
