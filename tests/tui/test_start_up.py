"""What a start may not import. Start-up is much of a short run, and each module adds to it."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import C, put
from tests.tui.terminal.emulator import Terminal

RUN_AND_LIST_MODULES = """
import sys
from bpelab_tui.cli import main
status = main(sys.argv[1:])
open("modules", "w").write("\\n".join(sys.modules))
sys.exit(status)
"""
NOTHING_AFTER_THE_FIRST_FRAME = """
from bpelab_tui.terminal.lean_import import import_textual
import_textual()
import bpelab_tui.app
bpelab_tui.app._FIRST_FRAME_SECONDS = 3600
bpelab_tui.app.opening._PATIENCE_SECONDS = 3600
"""

# Of these packages, a start may import the listed modules and no others.
ALLOWED = {
    "bpelab.schemes": "alphabet base notation pre_tokenizers registry subword_nmt trainers",
    "bpelab.schemes.trainers": "registry tables",
    "bpelab.formats": "byte_level_guess codes_files merge_list merge_rows registry "
    "model_folders row_shapes rows saving sniff vocabularies",
    "bpelab.formats.saving": "forms",
    "bpelab.formats.vocabularies": "count_lists unit_guess vocabulary vocabulary_writer",
    "bpelab.encoding": "trace vocabulary_filter",
    "bpelab.analysis": "queries subwords",
    "bpelab_tui.screens": "base common_keys header learn place_keeping trace_rows word_steps",
}
NEVER = (
    "numpy msgspec regex pyarrow distributed huggingface_hub tokenizers tiktoken sentencepiece "
    "bpelab.compat bpelab.workbench.refresh bpelab_tui.dialogs bpelab_tui.report textual.command"
)
NOT_IN_A_COMMAND = (
    "textual rich asyncio concurrent json logging shutil tempfile pathlib random "
    "bpelab.analysis bpelab.encoding bpelab.engine "
    "bpelab.kernels.python bpelab.storage bpelab.workbench bpelab.workspace"
)


def unwanted_modules(forbidden):
    modules = set(Path("modules").read_text().split())
    assert "bpelab.kernels._native" in modules
    unwanted = modules & set(forbidden.split())
    for module in modules:
        package, _, name = module.rpartition(".")
        if package in ALLOWED and name not in ALLOWED[package].split():
            unwanted.add(module)
    return unwanted


@pytest.mark.parametrize("command", ["apply-bpe -c codes", "learn-bpe", "get-vocab", "restore"])
def test_a_plain_command_imports_only_what_it_needs(native, command):
    put("codes", C)
    text = put("text", "the cats sat\n" * 50_000)  # two blocks, so that threads are used
    arguments = [*command.split(), "-i", text, "-o", "output"]
    subprocess.run([sys.executable, "-c", RUN_AND_LIST_MODULES, *arguments], check=True)
    # An editable install, or any other .pth file, may import modules before we start.
    bare = [sys.executable, "-c", "import sys; print(*sys.modules)"]
    not_ours = set(subprocess.check_output(bare, text=True).split())
    assert unwanted_modules(f"{NEVER} {NOT_IN_A_COMMAND}") - not_ours == set()


@pytest.mark.terminal
def test_the_first_frame_imports_only_what_it_needs(native):
    script = NOTHING_AFTER_THE_FIRST_FRAME + RUN_AND_LIST_MODULES
    with Terminal([sys.executable, "-c", script]) as terminal:
        terminal.until("Pairs")
        terminal.send("q")
        assert terminal.exit_status() == 0
    assert unwanted_modules(NEVER) == set()
