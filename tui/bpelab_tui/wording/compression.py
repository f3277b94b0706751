"""The compression of a string in words, for the `compress` command and the lesson."""

from collections.abc import Sequence

from bpelab.support.display import plural, visible
from bpelab.training.string_compression import Replacement, expand


def _shown(pair: str) -> str:
    return pair.replace(" ", "␣")


def compression_rows(text: str, steps: Sequence[Replacement]) -> list[tuple[str, str]]:
    """Each state of the string, with how it came about."""
    shortest = len(steps[-1].text if steps else text)
    rows = [(text, plural(len(text), "character"))]
    rows += [
        (step.text, f"{step.letter} = {_shown(step.pair)}, {step.count} times") for step in steps
    ]
    rows.append(("", f"no pair occurs twice: {plural(shortest, 'character')} left"))
    rows += [(step.text, f"back: {step.letter} → {_shown(step.pair)}") for step in expand(steps)]
    return [(visible(state), visible(note)) for state, note in rows]
