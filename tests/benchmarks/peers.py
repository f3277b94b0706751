"""The peers, and an environment of their own, filled by package name."""

import subprocess
import sys
from pathlib import Path

JOBS = Path(__file__).with_name("peer_jobs.py")
REFERENCE = "subword-nmt"
LEARNERS = ["gigabpe", "youtokentome", "sentencepiece", "tokenizers", "pyonmttok"]
LEARNERS += ["rustbpe", "ffbpe", "gigatoken"]
# Each applier, and whose model it uses. Those with no learner, or no way to save, get ours.
WRITE_TEXT = {name: name for name in ("youtokentome", "sentencepiece", "tokenizers", "pyonmttok")}
WRITE_TEXT["fastBPE"] = "fastBPE"
WRITE_IDS = {"gigatoken": "ranks", "tiktoken": "ranks", "ffbpe": "ffbpe"}
ALL = sorted({REFERENCE, *LEARNERS, *WRITE_TEXT, *WRITE_IDS})
SLOW = set(ALL) - {"gigabpe", "gigatoken"}  # together they take over ten minutes for a corpus

_REQUIREMENTS = {
    REFERENCE: ["subword-nmt==0.3.8"],
    "tokenizers": ["tokenizers<1"],  # 1.0 has no trainer
    "youtokentome": ["--no-build-isolation", "youtokentome"],
    "fastBPE": ["--no-build-isolation", "fastBPE"],
}


def install(folder, names):
    """The version of each peer that is installed, or could be."""
    python = folder / "bin" / "python"
    pip = [python, "-m", "pip", "install", "--quiet"]
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([*pip, "cython", "setuptools", "wheel"], check=True, capture_output=True)

    def version(name):
        code = f"import importlib.metadata as m; print(m.version({name!r}))"
        return subprocess.run([python, "-c", code], capture_output=True, text=True).stdout.strip()

    for name in names:
        if not version(name):
            subprocess.run([*pip, *_REQUIREMENTS.get(name, [name])], capture_output=True)
    return {name: found for name in names if (found := version(name))}
