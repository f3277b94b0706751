"""`python -m bpelab_tui`, which is the same as `bpelab`."""

from bpelab_tui.cli import run

if __name__ == "__main__":
    run()
