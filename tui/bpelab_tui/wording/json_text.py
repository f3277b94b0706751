"""JSON that is safe to print."""

import json


def _escaped(line: str) -> str:
    """Replace each character that isn't printable by its escape in JSON."""
    return "".join(char if char.isprintable() else json.dumps(char).strip('"') for char in line)


def safe_json(value: object) -> str:
    """Return a value as lines of JSON, with nothing in them that a terminal would act on."""
    lines = json.dumps(value, ensure_ascii=False, indent=2).split("\n")
    return "".join(f"{line if line.isprintable() else _escaped(line)}\n" for line in lines)
